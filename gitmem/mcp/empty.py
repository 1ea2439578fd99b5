"""What the tools that gather notes give before there is any vault. An agent is told to call them first."""

from typing import Any

from gitmem.mcp.fitting import bundle_of
from gitmem.ops.list_notes import Listing
from gitmem.ops.log import Log
from gitmem.ops.recall import Bundle, recall
from gitmem.ops.search import SearchResults


def empty_result(name: str, arguments: dict[str, Any]) -> dict[str, Any] | None:
    """None for a tool that asks for one note, and so has no empty answer."""
    match name:
        case "recall":
            query, budget = arguments.get("query"), arguments.get("budget", recall.parameters["budget"].default)
            bundle = Bundle(query=query, notes=[], recent=[], map=[], omitted=[], tokens=0, budget=budget, markdown="")
            return bundle_of(lambda _: bundle.to_json(), budget)
        case "search":
            return SearchResults(query=arguments["query"], results=[], more=False, next_offset=None).to_json()
        case "list":
            return Listing(results=[], total=0, more=False).to_json()
        case "log" if "note" not in arguments:
            return Log(entries=[], more=False, shallow=False).to_json()
    return None
