"""Fills templates. Every value is escaped, and every finished page has its hidden characters made visible."""

from contextlib import suppress

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse

from gitmem.errors import GitmemError
from gitmem.index.cache import despite_cache_resets
from gitmem.store.repository import faults_as_errors
from gitmem.values import is_note
from gitmem.web import text, urls
from gitmem.web.pages.review import Waiting
from gitmem.web.visit import Page, Visit
from gitmem.workspace.workspace import Workspace


class Templates:
    def __init__(self, workspace: Workspace) -> None:
        self._option = text.vault_option(workspace)
        self._waiting = Waiting()
        self._jinja = Environment(
            loader=PackageLoader("gitmem.web"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        folder = workspace.root.parent if workspace.scope == "project" else workspace.root
        name = "global" if workspace.scope == "global" else folder.name
        self._jinja.globals |= {"urls": urls, "vault_name": name, "shell": self._command}
        self._jinja.tests |= {"note": is_note}
        self._jinja.filters |= {
            shape.__name__: shape for shape in (text.age, text.counted, text.date, text.day, text.local, text.marked)
        }

    def respond(self, visit: Visit, page: Page, status: int = 200) -> HTMLResponse:
        counts: dict[str, int] = {}
        with suppress(GitmemError), faults_as_errors():  # The page that says why the vault fails must still show.
            counts = despite_cache_resets(lambda: self._waiting.counts(visit.view))
        html = self._jinja.get_template(f"{page.template}.html").render(page.values, visit=visit, waiting=counts)
        return HTMLResponse(text.visible(html), status)

    def _command(self, name: str, subject: str | None = None, *options: str) -> str:
        """A path that starts with a dash gets `./`, or it would be taken for an option."""
        words = [*(["./" * subject.startswith("-") + subject] if subject else []), *options]
        return " ".join(["gitmem", name, *map(text.shell_word, words), self._option])
