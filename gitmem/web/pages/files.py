"""Attachments. Only a plain, visible file of the vault is served, and never as something that could run."""

import os
from contextlib import suppress
from pathlib import PurePosixPath

from starlette.responses import FileResponse, PlainTextResponse, Response

from gitmem.errors import GitmemError
from gitmem.values import is_note
from gitmem.web.text import visible
from gitmem.web.visit import Visit
from gitmem.workspace.workspace import Workspace

_IMAGES = {f".{kind}": f"image/{kind}" for kind in ("avif", "bmp", "gif", "jpeg", "png", "webp")}
_IMAGES |= {".jpg": "image/jpeg", ".svg": "image/svg+xml"}
_TEXT = dict.fromkeys((".txt", ".csv", ".json", ".yaml", ".yml", ".toml", ".log", ".htm", ".html"), "text/plain")
# An SVG may style itself; it may not run script, or load anything.
_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


def file(visit: Visit) -> Response:
    path = visit.path()
    if not is_served(visit.workspace, path):
        raise GitmemError("not_found", f"There is no file {path} that this site serves.")
    place = visit.workspace.root / path
    if not os.access(place, os.R_OK):
        raise GitmemError("protected", f"{path} cannot be read.", "Check the file's permissions.")
    if is_note(path):
        with suppress(GitmemError):  # In UTF-8, however it was saved.
            return PlainTextResponse(
                visible(visit.view.load(path).doc.text), headers={"Content-Security-Policy": _POLICY}
            )
    kind = (_IMAGES | _TEXT).get(_suffix(path))
    headers = {"Content-Security-Policy": _POLICY, "Content-Disposition": "inline" if kind else "attachment"}
    return FileResponse(place, headers=headers, media_type=kind or "application/octet-stream")


def is_served(workspace: Workspace, path: str) -> bool:
    """`exists` follows no symlink, and enters no other repository."""
    is_visible = is_note(path) or "/." not in f"/{path}"
    return is_visible and workspace.disk.exists(path) and not workspace.disk.is_ignored(path)


def is_image(path: str) -> bool:
    return _suffix(path) in _IMAGES


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()
