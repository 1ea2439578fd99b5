"""Which of the vault's files the site serves, and which of those are images."""

from pathlib import PurePosixPath

from gitmem.values import is_note
from gitmem.workspace.workspace import Workspace

IMAGES = {f".{kind}": f"image/{kind}" for kind in ("avif", "bmp", "gif", "jpeg", "png", "webp")}


def is_served(workspace: Workspace, path: str) -> bool:
    """`exists` follows no symlink, and enters no other repository."""
    is_visible = is_note(path) or "/." not in f"/{path}"
    return is_visible and workspace.disk.exists(path) and not workspace.disk.is_ignored(path)


def is_image(path: str) -> bool:
    return suffix_of(path) in IMAGES


def suffix_of(path: str) -> str:
    return PurePosixPath(path).suffix.lower()
