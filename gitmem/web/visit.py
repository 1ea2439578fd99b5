"""One request as a page function sees it: the vault, the checked parts of its address, and paging."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.paths import inside
from gitmem.query.source import Source
from gitmem.web import urls
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

T = TypeVar("T")
Memory = dict[str, tuple[object, Any]]
"""What a site keeps from one request to the next: by name, a value and the state that it was made from."""


class Page(NamedTuple):
    template: str
    values: dict[str, Any]
    status: int = 200


@dataclass(frozen=True)
class Pager:
    number: int
    previous: str | None
    next: str | None


class Visit:
    """One request: its address, and the vault as it is at that moment."""

    def __init__(self, workspace: Workspace, address: str, rest: str, query: bytes, memory: Memory) -> None:
        self.workspace = workspace
        self._memory = memory
        self.address = address
        self.rest = rest
        """What follows the route's own prefix."""
        pairs = parse_qsl(query.decode("utf-8", "replace"), errors="surrogateescape")
        self.query = {name: value for name, value in pairs if value.strip()}

    @cached_property
    def view(self) -> View:
        return View.now(self.workspace)

    @cached_property
    def source(self) -> Source:
        return Source(self.view)

    @cached_property
    def stale(self) -> dict[str, list[str]]:
        """The sources whose code has changed, for each live note that has any."""
        return self.source.code.stale_among(self.source.code.of_live_notes())

    def marks(self, path: str) -> list[str]:
        """Why a note may be out of date. They show wherever the note does."""
        return ["superseded"] if self.source.standing.successor(path) else ["stale"] * (path in self.stale)

    def remembered(self, name: str, state: object, make: Callable[[], T]) -> T:
        """A value that is slow to make, made again only when `state` has changed."""
        if name not in self._memory or self._memory[name][0] != state:
            self._memory[name] = state, make()
        value: T = self._memory[name][1]
        return value

    def path(self) -> str:
        """The vault path in the address. Raises if it is not in normal form, or is in a dot-folder."""
        path = self.rest.removesuffix("/")
        if is_hidden(self.rest) or "\\" in path or path.startswith("/") or inside(self.workspace.root, path) != path:
            raise GitmemError("invalid_path", "That is not a path that this site serves.", command("list"))
        return path

    def commit(self, sha: str) -> str:
        """Resolves a commit id. Other revisions are refused, since they could name a stash or search every ref."""
        if found := re.fullmatch("[0-9a-f]{7,40}", sha) and self.workspace.repo.find_commit(sha):
            return found
        raise GitmemError("not_found", f"There is no commit {sha!r}.", command("log"))

    def given(self, *names: str) -> dict[str, Any]:
        return {name: self.query[name].strip() for name in names if name in self.query}

    def number(self, name: str, default: int) -> int:
        text = self.query.get(name, str(default))
        if not re.fullmatch("[0-9]{1,9}", text) or int(text) < default:
            raise GitmemError("usage", f"`{name}` takes a whole number from {default} up, not {text!r}.")
        return int(text)

    def offset(self, size: int) -> int:
        return (self.number("page", 1) - 1) * size

    def page_of(self, items: Sequence[T], size: int) -> tuple[Sequence[T], Pager]:
        """Past the end it is the last page, since a list shrinks as a person works through it."""
        number = min(self.number("page", 1), max(len(items) - 1, 0) // size + 1)
        return items[(number - 1) * size : number * size], self.pager(number * size < len(items), number)

    def pager(self, more: bool, number: int | None = None) -> Pager:
        number = number or self.number("page", 1)
        previous = self.url(page=number - 1 if number > 2 else None) if number > 1 else None
        return Pager(number, previous, self.url(page=number + 1) if more else None)

    def url(self, **changed: object) -> str:
        """This address with some of its query changed, back on its first page."""
        return urls.page(self.address, **{**self.query, "page": None, **changed})


def as_mistake(error: GitmemError) -> GitmemError:
    """A refusal of what was typed in a form, which the page shows beside that form. Any other error is raised."""
    if error.code not in ("usage", "invalid_path"):
        raise error
    return error


def is_hidden(path: str) -> bool:
    """Whether a file is in a dot-folder."""
    return "/." in "/" + path.rpartition("/")[0]
