"""Finds the hook files that gitmem ships: inside the package when it came from a wheel, else beside it."""

from pathlib import Path

OBJECTION = 10
"""How a git hook refuses and the driver reports a conflict. Python's own failures exit with 1, and mean neither."""

_PACKAGE = Path(__file__).resolve().parent.parent


def hook_file(relative: str) -> Path:
    """A file or folder under `hooks/`, such as `git/hook`."""
    shipped = _PACKAGE / "hook_files"
    return (shipped if shipped.is_dir() else _PACKAGE.parent / "hooks") / relative
