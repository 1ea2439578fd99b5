"""Notes as `memory://` resources: each is the whole file, as `read` sees it."""

from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from gitmem.errors import GitmemError
from gitmem.values import URI_SCHEME

if TYPE_CHECKING:
    from gitmem.mcp.dispatch import Dispatcher

_PAGE = 200
_MARKDOWN = "text/markdown"
_ANY_NAME = "surrogateescape"  # A file's name need not be UTF-8.

TEMPLATE = {
    "uriTemplate": URI_SCHEME + "{+path}",
    "name": "note",
    "description": "A note's whole file, by its path, title or id.",
    "mimeType": _MARKDOWN,
}


def page(dispatcher: "Dispatcher", cursor: str) -> dict[str, Any]:
    if cursor and not (cursor.isascii() and cursor.isdecimal() and len(cursor) < 10):
        raise GitmemError("usage", f"{cursor!r} is no cursor of this server.", "List again from the start.")
    if not dispatcher.vaults.exists():
        return {"resources": []}
    offset = int(cursor or 0)
    found = _look(dispatcher, "list", {"offset": offset, "limit": _PAGE})
    following = {"nextCursor": str(offset + _PAGE)} if found["more"] else {}
    return {"resources": list(map(_resource, found["results"])), **following}


def contents(dispatcher: "Dispatcher", uri: str) -> dict[str, Any]:
    if not uri.startswith(URI_SCHEME):
        raise GitmemError("not_found", f"{uri!r} is no note's address.", f"Give {URI_SCHEME} and a note's path.")
    text = _look(dispatcher, "read", {"note": unquote(uri, errors=_ANY_NAME), "raw": True})["content"]
    return {"contents": [{"uri": uri, "mimeType": _MARKDOWN, "text": text}]}


def _look(dispatcher: "Dispatcher", tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    from gitmem.store.repository import faults_as_errors

    with faults_as_errors():
        return dispatcher.look(dispatcher.tools[tool].operations[tool], dispatcher.vaults.open(), arguments).to_json()


def _resource(note: dict[str, Any]) -> dict[str, Any]:
    uri = URI_SCHEME + quote(note["uri"].removeprefix(URI_SCHEME), errors=_ANY_NAME)
    remark = {"description": f"Superseded by {note['superseded_by']}."} if note["superseded_by"] else {}
    return {"uri": uri, "name": note["path"], "title": note["title"], "mimeType": _MARKDOWN, **remark}
