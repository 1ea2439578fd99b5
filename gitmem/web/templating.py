"""Fills templates. Every value is escaped, and every finished page has its hidden characters made visible."""

from contextlib import suppress
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse

from gitmem.code.cited import code_root
from gitmem.errors import GitmemError
from gitmem.index.cache import despite_cache_resets
from gitmem.proposals import pending
from gitmem.store.proposals import branches
from gitmem.store.repository import faults_as_errors
from gitmem.values import is_note
from gitmem.web import advice, text, urls
from gitmem.web.slow import ProgressStep
from gitmem.web.visit import Page, Visit
from gitmem.wording import counted
from gitmem.workspace.workspace import Workspace


class Templates:
    """The site's templates, with the values and filters that all of them can use."""

    def __init__(self, workspace: Workspace) -> None:
        self._option = text.vault_option(workspace)
        self._jinja = Environment(
            loader=PackageLoader("gitmem.web"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        code = code_root(workspace)
        name = "global" if workspace.scope == "global" else (code or workspace.root).name
        self._jinja.globals |= {"urls": urls, "vault_name": name, "shell": self._command}
        self._jinja.globals |= {"has_code": code is not None, "in_repo": workspace.repo.in_repo}
        self._jinja.filters |= {"worded": partial(advice.worded, vault_option=self._option)}
        self._jinja.tests |= {"note": is_note}
        self._jinja.filters |= {
            shape.__name__: shape
            for shape in (advice.subject_of, text.age, counted, text.date, text.day, text.local, text.marked)
        }

    def respond(self, visit: Visit, page: Page) -> HTMLResponse:
        counts: dict[str, int] = {}
        with suppress(GitmemError), faults_as_errors():  # The page that says why the vault fails must still show.
            counts = despite_cache_resets(lambda: _waiting(visit))
        return self._filled(page, visit=visit, waiting=counts)

    def progress(self, step: ProgressStep) -> HTMLResponse:
        """This page reloads until the one that was asked for is ready. It must not use the vault, which is busy."""
        return self._filled(Page("progress", {"step": step}, 202), waiting={})

    def _filled(self, page: Page, **shared: object) -> HTMLResponse:
        html = self._jinja.get_template(f"{page.template}.html").render(page.values, status=page.status, **shared)
        return HTMLResponse(text.visible(html), page.status)

    def _command(self, name: str, subject: str | None = None, *options: str) -> str:
        """A gitmem command to show on a page.

        A path that starts with a dash gets `./`, or it would be read as an option.
        """
        words = [*(["./" * subject.startswith("-") + subject] if subject else []), *options]
        return " ".join(["gitmem", name, *map(text.shell_word, words), self._option])


def _waiting(visit: Visit) -> dict[str, int]:
    """The counts in every page's menu. Counting proposals merges each, so it is done only when a ref moves."""
    view = visit.view
    tips = view.committed.commit, branches(view.repo)
    proposals, conflicts = visit.remembered("waiting", tips, lambda: (len(pending(view.repo)), len(view.conflicts())))
    return {"proposals": proposals, "conflicts": conflicts, "stale": len(visit.stale)}
