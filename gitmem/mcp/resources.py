"""Notes as `memory://` resources: each is the whole file, as `read` sees it."""

from urllib.parse import quote, unquote

from mcp import types
from mcp.shared.exceptions import MCPError

from gitmem.errors import GitmemError
from gitmem.mcp.dispatch import Dispatcher
from gitmem.ops.list_notes import Listed, Listing, list_notes
from gitmem.ops.read import read
from gitmem.values import URI_SCHEME

_PAGE = 200
_MARKDOWN = "text/markdown"
_ANY_NAME = "surrogateescape"  # A file's name need not be UTF-8.

TEMPLATE = types.ResourceTemplate(
    uri_template=URI_SCHEME + "{+path}",
    name="note",
    description="A note's whole file, by its path, title or id.",
    mime_type=_MARKDOWN,
)


def page(dispatcher: Dispatcher, cursor: str | None) -> types.ListResourcesResult:
    if cursor and not (cursor.isascii() and cursor.isdecimal() and len(cursor) < 10):
        raise GitmemError("usage", f"{cursor!r} is no cursor of this server.", "List again from the start.")
    if not dispatcher.vaults.exists():
        return types.ListResourcesResult(resources=[])
    offset = int(cursor or 0)
    found = dispatcher.look(list_notes, dispatcher.vaults.open(), {"offset": offset, "limit": _PAGE})
    assert isinstance(found, Listing)
    following = str(offset + _PAGE) if found.more else None
    return types.ListResourcesResult(resources=list(map(_resource, found.results)), next_cursor=following)


def contents(dispatcher: Dispatcher, uri: str) -> types.ReadResourceResult:
    if not uri.startswith(URI_SCHEME):
        raise GitmemError("not_found", f"{uri!r} is no note's address.", f"Give {URI_SCHEME} and a note's path.")
    wanted = {"note": unquote(uri, errors=_ANY_NAME), "raw": True}
    text = dispatcher.look(read, dispatcher.vaults.open(), wanted).to_json()["content"]
    return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, mime_type=_MARKDOWN, text=text)])


def protocol_error(error: GitmemError) -> MCPError:
    code = types.INTERNAL_ERROR if error.code in ("io", "busy", "unsupported_repo") else types.INVALID_PARAMS
    return MCPError(code, error.message, error.to_json()["error"])


def _resource(note: Listed) -> types.Resource:
    return types.Resource(
        uri=URI_SCHEME + quote(note.uri.removeprefix(URI_SCHEME), errors=_ANY_NAME),
        name=note.path.encode(errors="replace").decode(),
        title=note.title,
        description=f"Superseded by {note.superseded_by}." if note.superseded_by else None,
        mime_type=_MARKDOWN,
    )
