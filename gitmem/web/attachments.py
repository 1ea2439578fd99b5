"""Which of the vault's files the site serves, and which of those are images."""

import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Literal

from gitmem.values import is_note
from gitmem.workspace.workspace import Workspace

IMAGES = {f".{kind}": f"image/{kind}" for kind in ("avif", "bmp", "gif", "jpeg", "png", "webp")}
IMAGES |= {".jpg": "image/jpeg", ".svg": "image/svg+xml"}
_LARGEST_ICON = 50_000  # bytes
_COLOUR = re.compile(
    rb"""<image|(?:fill|stroke|color)\s*[:=]\s*+["']?+(?!none|currentcolor|inherit|black|#000(?:000)?\b)""",
    re.IGNORECASE,
)


def is_served(workspace: Workspace, path: str) -> bool:
    """Whether a file may be served: it is visible, not ignored, and not behind a symlink or in another repository."""
    is_visible = (is_note(path) or "/." not in f"/{path}") and workspace.repo.place.holds(path)
    return is_visible and workspace.disk.exists(path) and not workspace.disk.is_ignored(path)


def is_image(path: str) -> bool:
    return suffix_of(path) in IMAGES


def svg_kind(workspace: Workspace, path: str) -> Literal["ink", "drawing"] | None:
    """How the dark theme keeps an SVG in sight: it inverts one that is all black, and puts paper behind the others."""
    if suffix_of(path) != ".svg":
        return None
    with suppress(OSError), open(workspace.root / path, "rb") as file:
        start = file.read(_LARGEST_ICON)
        return "ink" if len(start) < _LARGEST_ICON and not _COLOUR.search(start) else "drawing"
    return "drawing"


def suffix_of(path: str) -> str:
    return PurePosixPath(path).suffix.lower()
