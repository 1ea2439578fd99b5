"""The routes, and how a page function's result or refusal becomes a response."""

import os
import traceback
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from gitmem.errors import GitmemError, unexpected
from gitmem.hints import command
from gitmem.index.cache import despite_cache_resets
from gitmem.store.repository import faults_as_errors
from gitmem.values import CONFIG_FILE
from gitmem.web.gate import Gate
from gitmem.web.pages import activity, conflicts, files, finding, note, proposals, review, stale
from gitmem.web.slow import PageQueue, ProgressStep
from gitmem.web.templating import Templates
from gitmem.web.visit import Memory, Page, Visit
from gitmem.workspace.workspace import Workspace

PageFunction = Callable[[Visit], Page | Response]

_STATIC_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATUS_BY_CODE = {"invalid_path": 404, "ambiguous": 300, "busy": 503}
_STATUS_BY_EXIT = {2: 400, 3: 404, 4: 409, 5: 403, 6: 500}


class _AnyText(PathConvertor):
    regex = "(?s:.*)"  # A file's name may hold a line break.


register_url_convertor("any", _AnyText())


def make_app(workspace: Workspace) -> ASGIApp:
    templates, queue = Templates(workspace), PageQueue(workspace)
    memory: Memory = {}

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        queue.close()

    def route(pattern: str, function: PageFunction) -> Route:
        def endpoint(request: Request) -> Response:
            scope = request.scope
            address = (scope["path"], request.path_params.get("rest", ""), scope["query_string"])
            page = partial(_answer, templates, function, lambda: Visit(workspace, *address, memory))
            # Only a browser asks again by itself. A program waits for its answer.
            is_browser = request.headers.get("sec-fetch-dest") == "document"
            found = queue.run_or_tell(address, page) if is_browser else queue.run(page)
            return templates.progress(found) if isinstance(found, ProgressStep) else found

        return Route(pattern, endpoint)

    routes = [
        route("/", activity.timeline),
        route("/commits/{rest}", activity.commit),
        route("/uncommitted", activity.uncommitted),
        route("/notes", finding.folder),
        route("/notes/{rest:any}", _note_or_folder),
        route("/history/{rest:any}", note.history),
        route("/blame/{rest:any}", note.blame),
        route("/files/{rest:any}", files.file),
        route("/search", finding.search),
        route("/concept", finding.concept),
        route("/proposals", proposals.proposals),
        route("/proposals/{rest:any}", proposals.proposal),
        route("/conflicts", conflicts.conflicts),
        route("/review", review.review),
        route("/review/{rest:any}", review.review),
        route("/stale", stale.stale),
        *(_static(file) for file in (Path(__file__).parent / "static").iterdir() if file.suffix in _STATIC_TYPES),
        route("/{rest:any}", _unknown),
    ]
    return Gate(Starlette(routes=routes, lifespan=lifespan))


def _static(file: Path) -> Route:
    """The route of a static file. Its media type is set here, since Windows may call a script plain text."""
    kind = _STATIC_TYPES[file.suffix]
    return Route(f"/static/{file.name}", lambda request: Response(file.read_bytes(), media_type=kind))


def _answer(templates: Templates, function: PageFunction, new_visit: Callable[[], Visit]) -> Response:
    def attempt() -> Response:
        visit = new_visit()
        visit.workspace.refresh()
        found = function(visit)
        return templates.respond(visit, found) if isinstance(found, Page) else found

    try:
        with faults_as_errors():
            return despite_cache_resets(attempt)
    except Exception as failure:
        error = _as_error(failure)
        return templates.respond(new_visit(), Page("error", {"error": error}, _status(error)))


def _status(error: GitmemError) -> int:
    """The HTTP status of an error. An invalid config or an unreadable note is not the request's fault."""
    if error.message.startswith(CONFIG_FILE):
        return 500
    if error.exit_code == 2 and error.code != "invalid_path" and "path" in error.details:
        return 422
    return _STATUS_BY_CODE.get(error.code) or _STATUS_BY_EXIT[error.exit_code]


def _as_error(failure: Exception) -> GitmemError:
    if isinstance(failure, GitmemError):
        return failure
    if os.environ.get("GITMEM_DEBUG"):
        traceback.print_exception(failure)
    hint = "Run " + command("doctor") + ". If that finds nothing, report what the server prints with GITMEM_DEBUG=1."
    return unexpected(failure, hint)


def _note_or_folder(visit: Visit) -> Page | Response:
    return finding.folder(visit) if visit.address.endswith("/") else note.note(visit)


def _unknown(visit: Visit) -> Page:
    raise GitmemError("not_found", "There is no page at this address.")
