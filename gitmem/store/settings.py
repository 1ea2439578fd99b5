"""Git's configuration as the git program sees it; libgit2 misses environment overrides and some includes."""

import getpass
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gitmem.errors import GitmemError
from gitmem.store.disk import stamp


@dataclass(frozen=True)
class Identity:
    name: str
    email: str

    @classmethod
    def of(cls, name: str, email: str) -> "Identity":
        return cls(_plain(name) or "unknown", _plain(email) or "unknown")

    @classmethod
    def of_agent(cls, name: str) -> "Identity":
        mailbox = "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in name.lower())
        return cls.of(name, f"{mailbox}@agent.invalid")


def _plain(text: str) -> str:
    # Angle brackets and line ends would break out of a commit's header; git trims the punctuation itself.
    kept = "".join(letter if letter.isprintable() and letter not in "<>" else " " for letter in text)
    return " ".join(kept.split()).strip(" ,:;\"\\'")


class Settings:
    """One run of `git config`, repeated when `refresh` finds that a file or variable behind it changed."""

    def __init__(self, git: Callable[..., bytes], folder: Path, repository_file: Path) -> None:
        self._git = git
        self._folder = folder
        self._files = {repository_file}
        self._values: dict[str, str] | None = None
        self._seen: list[object] = []

    def refresh(self) -> None:
        if self._values is not None and self._seen != self._sources():
            self._values = None

    def get(self, key: str, default: str = "") -> str:
        """`key` as `git config --list` prints it: section and name in lower case."""
        if self._values is None:
            self._values = self._load()
        return self._values.get(key, default)

    def is_on(self, key: str, default: bool = False) -> bool:
        return self.get(key, str(default)).lower() not in ("false", "no", "off", "0", "")

    def set(self, key: str, value: str) -> None:
        self._git("config", "--local", "--replace-all", "--", key, value)
        self._values = None

    def unset(self, key: str) -> None:
        self._remove("--unset-all", key)

    def remove_section(self, name: str) -> None:
        self._remove("--remove-section", name)

    def has_identity(self) -> bool:
        """Whether git has a name and an address that it did not guess."""
        with suppress(GitmemError):
            return bool(self._git("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"))
        return False

    def person(self, role: str) -> Identity:
        """The git user as `author` or `committer`, or the login name where git has none."""
        name, email = (
            os.environ.get(f"GIT_{role.upper()}_{part.upper()}")
            or self.get(f"{role}.{part}")
            or self.get(f"user.{part}")
            for part in ("name", "email")
        )
        return Identity.of(name or _login(), email or os.environ.get("EMAIL") or f"{_login()}@localhost")

    def _remove(self, option: str, name: str) -> None:
        with suppress(GitmemError):  # It was not set.
            self._git("config", "--local", option, name)
        self._values = None

    def _load(self) -> dict[str, str]:
        fields = os.fsdecode(self._git("config", "--list", "--show-origin", "-z")).split("\0")
        values = {}
        for origin, entry in zip(fields[0::2], fields[1::2], strict=False):
            key, has_value, value = entry.partition("\n")
            values[key] = value if has_value else "true"
            if origin.startswith("file:"):
                self._files.add(self._folder / origin.removeprefix("file:"))
        self._seen = self._sources()
        return values

    def _sources(self) -> list[object]:
        names = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS")
        files: list[Path | str] = [
            os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig"),
            *self._files,
        ]
        return [*map(os.environ.get, names), *map(stamp, files)]


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
