"""The empty results of `recall`, `search` and `list` before any vault exists. Agents call these first."""

from typing import Any

from gitmem.dispatch.results import Result
from gitmem.ops.list_notes import Listing
from gitmem.ops.log import Log
from gitmem.ops.recall import Bundle
from gitmem.ops.search import SearchResults
from gitmem.ops.stale import Stale


def empty_result(name: str, arguments: dict[str, Any]) -> Result | None:
    """The result of a tool when there is no vault. None for a tool that has no empty answer, such as `read`."""
    match name:
        case "recall":
            query, budget = arguments.get("query"), arguments["budget"]
            return Bundle(query=query, notes=[], recent=[], map=[], omitted=[], tokens=0, budget=budget, markdown="")
        case "search":
            return SearchResults(query=arguments["query"], results=[], more=False, next_offset=None)
        case "list":
            return Listing(results=[], total=0, more=False)
        case "log" if "note" not in arguments:
            return Log(entries=[], more=False, shallow=False)
        case "stale" if "note" not in arguments:
            return Stale(results=[])
    return None
