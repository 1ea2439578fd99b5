"""The names that the user's own config gives to vaults. A vault's config cannot add any, so neither can a teammate."""

import os
import re
import tomllib
from pathlib import Path

from gitmem.encoding import text_of
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store.file_lock import exclusive
from gitmem.store.outside import rewrite

SCOPES = ("global", "project")
_WAIT_SECONDS = 10.0


def user_config_file() -> Path:
    return expanded(os.environ.get("XDG_CONFIG_HOME") or "~/.config") / "gitmem" / "config.toml"


def user_cache_folder() -> Path:
    return expanded(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "gitmem"


def expanded(path: str | os.PathLike[str]) -> Path:
    """Expands `~` as a shell does, leaving an unknown `~name` as it is."""
    return Path(os.path.expanduser(path))


def named_roots() -> dict[str, Path]:
    file = user_config_file()
    try:
        names = tomllib.loads(_text(file)).get("vaults", {})
        return {
            name: (file.parent / expanded(folder)).resolve() for name, folder in names.items() if name not in SCOPES
        }
    except (ValueError, TypeError, AttributeError, RuntimeError) as error:
        hint = 'It holds a table [vaults], with lines such as work = "~/notes/work".'
        raise GitmemError("usage", f"{file} cannot be used: {error}.", hint) from None


def add_name(name: str, root: Path) -> None:
    if name in SCOPES or not re.fullmatch(r"\w[\w.-]{0,63}", name):
        hint = "Use letters, digits and dashes; `global` and `project` are taken."
        raise GitmemError("usage", f"{name!r} cannot name a vault.", hint)
    if (taken := named_roots().get(name)) == root:
        return
    if taken:
        raise GitmemError("exists", f"{name} is the name of {taken}.", command("vaults", "remove", name))
    home = Path.home().resolve()
    _set(name, f"~/{root.relative_to(home).as_posix()}" if root.is_relative_to(home) else str(root))


def remove_name(name: str) -> None:
    if name not in (names := named_roots()):
        raise GitmemError("not_found", f"No vault has the name {name!r}.", command("vaults"), candidates=list(names))
    _set(name, None)


def _set(name: str, folder: str | None) -> None:
    import tomlkit

    file = user_config_file()
    with exclusive(file.with_name(".lock"), _WAIT_SECONDS, f"Another command is changing {file}."):
        text = _text(file)
        settings = tomlkit.parse(text.replace("\r\n", "\n"))
        if folder is None:
            settings.get("vaults", {}).pop(name, None)
        else:
            settings.setdefault("vaults", tomlkit.table())[name] = folder
        rewrite(file, settings.as_string().replace("\n", "\r\n" if "\r\n" in text else "\n").encode())


def _text(file: Path) -> str:
    try:
        return text_of(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return ""
