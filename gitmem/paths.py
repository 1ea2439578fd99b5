"""Paths as users give them: kept inside the vault, and, when new, fit for every system that may clone it."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.values import URI_SCHEME, is_note, with_suffix, without_suffix

_ADDRESS = re.compile(rf"{URI_SCHEME}/?|docmancer://(?:(?:memory|path|title|project/[^/]+)/)?")
_ILLEGAL = re.compile(r'[<>:"|?*\\\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]')
# What Windows and macOS take for `.git`.
_GIT_FOLDER = re.compile(r"(?:\.git|git~\d)[. ]*", re.IGNORECASE)
_IGNORED_BY_MACOS = re.compile(r"[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_LONGEST_NAME = 255
_LONGEST_PATH = 1024
_LONGEST_ON_WINDOWS = 200  # It allows 259 characters, and the clone's own folder counts too.
_SEPARATOR = os.sep


def without_scheme(identifier: str) -> str:
    found = _ADDRESS.match(identifier)
    return identifier[found.end() :] if found else identifier


def with_slashes(typed: str) -> str:
    """The path with `/` between folders. On Windows a backslash separates them too."""
    return typed.replace(_SEPARATOR, "/")


def is_git_name(name: str) -> bool:
    """Whether some system would open git's own folder for this name."""
    return _GIT_FOLDER.fullmatch(_IGNORED_BY_MACOS.sub("", name)) is not None


def inside(root: Path, given: str) -> str:
    """Normalises a path and makes it relative to the vault. Raises if it leads outside."""
    text = with_slashes(without_scheme(given))
    if Path(text).root:
        real = Path(text).parent.resolve() / Path(text).name if "\0" not in text else Path(text)
        text = real.relative_to(root).as_posix() if real.is_relative_to(root) else ".."
    names = [name for name in text.split("/") if name not in ("", ".")]
    if ".." in names or any(map(is_git_name, names)) or "\0" in text:
        message = f"{given!r} is not a path inside the vault."
        raise GitmemError("invalid_path", message, "Give a path from the vault's root, such as plans/q3.md.")
    return "/".join(names)


def new_note_path(root: Path, given: str) -> str:
    path = unicodedata.normalize("NFC", inside(root, given))
    if not without_suffix(path).rpartition("/")[2].strip() or given.endswith(("/", _SEPARATOR)):
        raise GitmemError("invalid_path", f"{given!r} names no file.", "Give a name, such as plans/q3.md.")
    if not is_note(path := with_suffix(path)):
        raise refusal(
            path, "notes cannot be in a folder whose name starts with a dot", re.sub(r"(^|/)\.+", r"\1", path)
        )
    return path


def unportable(path: str) -> str | None:
    """Why some system could not check this path out, if one could not."""
    from pathvalidate import is_valid_filename

    if found := _ILLEGAL.search(path):
        return f"not every system allows {found[0]!r} in a name"
    if path != unicodedata.normalize("NFC", path):
        return "it is not in Unicode's composed form (NFC)"
    if len(path.encode()) > _LONGEST_PATH or any(len(name.encode()) > _LONGEST_NAME for name in path.split("/")):
        return "it is too long"
    bad = (name for name in path.split("/") if not is_valid_filename(name, platform="windows"))
    return next((f"Windows does not allow the name {name!r}" for name in bad), None)


def length_warnings(path: str) -> Iterator[str]:
    """Warns of a new path that may be too long for Windows. Whether it fits depends on each clone's folder."""
    if (length := len(path.encode("utf-16-le", "surrogatepass")) // 2) > _LONGEST_ON_WINDOWS:
        yield (
            f"{path} has {length} characters, so a clone on Windows may have no file for it."
            " To shorten it: " + command("move", path, "NEW")
        )


def portable(path: str) -> str:
    """The nearest path that every system allows."""
    from pathvalidate import sanitize_filename

    def mend(name: str) -> str:
        spaced = " ".join(_ILLEGAL.sub(" ", name).split())
        return str(sanitize_filename(spaced, platform="windows", max_len=100)).strip(". ") or "note"

    names = without_suffix(unicodedata.normalize("NFC", path).replace("\\", "/")).split("/")[-9:]
    return "/".join(map(mend, names)) + path[len(without_suffix(path)) :]


def twin_of(path: str, spellings: Callable[[str, str], list[str]]) -> str | None:
    """The path in the spelling of an existing file or folder that differs only by case or normal form; else None."""
    names = path.split("/")
    for depth, name in enumerate(names):
        existing = spellings("/".join(names[:depth]), name)
        if not existing:
            break
        if name not in existing:
            names[depth] = existing[0]
    return "/".join(names) if names != path.split("/") else None


def refusal(path: str, reason: str, better: str) -> GitmemError:
    hint = "Use a portable name: " + command("write", better)
    return GitmemError("invalid_path", f"{path!r} cannot be created: {reason}.", hint, suggestion=better)
