"""Attachments. Only a plain, visible file of the vault is served, and never as something that could run."""

import os
from contextlib import suppress

from starlette.responses import FileResponse, PlainTextResponse, Response

from gitmem.errors import GitmemError
from gitmem.values import is_note
from gitmem.web.attachments import IMAGES, is_served, suffix_of
from gitmem.web.text import visible
from gitmem.web.visit import Visit

_TEXT = dict.fromkeys((".txt", ".csv", ".json", ".yaml", ".yml", ".toml", ".log", ".htm", ".html"), "text/plain")
# An SVG may style itself; it may not run script, or load anything.
_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


def file(visit: Visit) -> Response:
    path = visit.path()
    if not is_served(visit.workspace, path):
        raise GitmemError("not_found", f"There is no file {path} that this site serves.")
    place = visit.workspace.root / path
    is_on_disk = bool(visit.workspace.disk.mode(path))
    if is_on_disk and not os.access(place, os.R_OK):
        raise GitmemError("protected", f"{path} cannot be read.", "Check the file's permissions.")
    if is_note(path):
        with suppress(GitmemError):  # In UTF-8, however it was saved.
            return PlainTextResponse(
                visible(visit.view.load(path).doc.text), headers={"Content-Security-Policy": _POLICY}
            )
    kind = (IMAGES | _TEXT).get(suffix_of(path))
    headers = {"Content-Security-Policy": _POLICY, "Content-Disposition": "inline" if kind else "attachment"}
    if not is_on_disk:
        return Response(visit.workspace.disk.read(path), headers=headers, media_type=kind or "application/octet-stream")
    return FileResponse(place, headers=headers, media_type=kind or "application/octet-stream")
