"""Git's configuration as the git program sees it; libgit2 misses environment overrides and some includes."""

import getpass
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pygit2
from pygit2.enums import ConfigLevel

from gitmem.encoding import decode_path
from gitmem.errors import GitmemError
from gitmem.store.disk import stamp
from gitmem.store.gitdir import git_dir_of

_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG")


@dataclass(frozen=True)
class Identity:
    """The name and email of an author or a committer."""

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
    """Caches the output of `git config`. `refresh` reloads it if a file or variable behind it has changed."""

    def __init__(self, git: Callable[..., bytes], folder: Path, own_files: list[Path]) -> None:
        """`own_files` are the repository's files that settings depend on."""
        self._git = git
        self._folder = folder
        self._own_files = own_files
        self._included: set[Path] = set()
        self._values: dict[str, str] | None = None
        self._seen: list[object] = []

    def refresh(self) -> None:
        if self.have_changed():
            self._values = None

    def have_changed(self) -> bool:
        return self._values is not None and self._seen != self._sources()

    def stamp(self) -> list[object]:
        """Changes with the variables and the usual files that settings come from. It does not run git."""
        variables = {name: os.environ[name] for name in os.environ if name.startswith(_VARIABLES)}
        user_folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        files = [os.path.expanduser("~/.gitconfig"), os.path.join(user_folder, "git", "config"), *self._own_files]
        named = filter(None, map(variables.get, ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")))
        return [variables, *(stamp(str(file)) for file in (*files, *named))]

    def get(self, key: str, default: str = "") -> str:
        """A setting's value. Give `key` as `git config --list` prints it, with the section and name in lower case."""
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
        fields = decode_path(self._git("config", "--list", "--show-origin", "-z")).split("\0")
        values = {}
        for origin, entry in zip(fields[0::2], fields[1::2], strict=False):
            key, has_value, value = entry.partition("\n")
            values[key] = value if has_value else "true"
            if key.startswith("includeif.onbranch:"):
                self._included.add(git_dir_of(self._folder) / "HEAD")
            if origin.startswith("file:"):
                self._included.add(file := self._folder / origin.removeprefix("file:"))
                if key.startswith(("include.", "includeif.")):  # The file that it names may be made later.
                    self._included.add(file.parent / os.path.expanduser(value))
        self._seen = self._sources()
        return values

    def _sources(self) -> list[object]:
        return [*self.stamp(), *map(stamp, self._included)]


def reread_home() -> None:
    """Have libgit2 look for the user's config files again, after HOME or XDG_CONFIG_HOME changed in this process."""
    for level in (ConfigLevel.GLOBAL, ConfigLevel.XDG):
        pygit2.settings.search_path[level] = None  # type: ignore[assignment]
    pygit2.settings.homedir = os.path.expanduser("~")


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
