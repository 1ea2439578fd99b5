"""Finds the hook files that gitmem ships: inside the package when it came from a wheel, else beside it."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def hook_file(relative: str) -> Path:
    """A file or folder under `hooks/`, such as `git/hook`."""
    shipped = _PACKAGE / "hook_files"
    return (shipped if shipped.is_dir() else _PACKAGE.parent / "hooks") / relative
