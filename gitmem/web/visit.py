"""One request as a page function sees it: the vault, the checked parts of its address, and paging."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from gitmem.errors import GitmemError
from gitmem.paths import inside
from gitmem.web import urls
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


class Page(NamedTuple):
    template: str
    values: dict[str, Any]


@dataclass(frozen=True)
class Pager:
    number: int
    previous: str | None
    next: str | None


class Visit:
    def __init__(self, workspace: Workspace, address: str, rest: str, query: bytes) -> None:
        self.workspace = workspace
        self.address = address
        self.rest = rest
        """What follows the route's own prefix."""
        pairs = parse_qsl(query.decode("utf-8", "replace"), errors="surrogateescape")
        self.query = {name: value for name, value in pairs if value.strip()}

    @cached_property
    def view(self) -> View:
        return View.now(self.workspace)

    def path(self) -> str:
        """The vault path in the address. It has one spelling, and is in no dot-folder."""
        path = self.rest.removesuffix("/")
        if is_hidden(self.rest) or "\\" in path or path.startswith("/") or inside(self.workspace.root, path) != path:
            raise GitmemError("invalid_path", "That is not a path that this site serves.", "gitmem list")
        return path

    def commit(self, sha: str) -> str:
        """Only an id: other revisions could name a stash, or search every ref."""
        if found := re.fullmatch("[0-9a-f]{7,40}", sha) and self.workspace.repo.find_commit(sha):
            return found
        raise GitmemError("not_found", f"There is no commit {sha!r}.", "gitmem log")

    def given(self, *names: str) -> dict[str, Any]:
        return {name: self.query[name].strip() for name in names if name in self.query}

    def number(self, name: str, default: int) -> int:
        text = self.query.get(name, str(default))
        if not re.fullmatch("[0-9]{1,9}", text) or int(text) < default:
            raise GitmemError("usage", f"`{name}` takes a whole number from {default} up, not {text!r}.")
        return int(text)

    def offset(self, size: int) -> int:
        return (self.number("page", 1) - 1) * size

    def pager(self, more: bool) -> Pager:
        number = self.number("page", 1)
        previous = self.url(page=number - 1 if number > 2 else None) if number > 1 else None
        return Pager(number, previous, self.url(page=number + 1) if more else None)

    def url(self, **changed: object) -> str:
        """This address with some of its query changed, back on its first page."""
        return urls.page(self.address, **{**self.query, "page": None, **changed})


def is_hidden(path: str) -> bool:
    """Whether a file is in a dot-folder."""
    return "/." in "/" + path.rpartition("/")[0]
