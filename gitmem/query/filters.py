"""Turns the filters of `list`, `search` and `recall` into selections of notes and of commits."""

from collections.abc import Iterable, Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any

from gitmem.history.times import parse_time
from gitmem.index.commits import CommitFilter
from gitmem.index.labels import LabelTable
from gitmem.index.selection import DEFAULTED, Selection, scalars
from gitmem.paths import inside, with_slashes
from gitmem.query.where import Condition, refuse_comparisons
from gitmem.values import fold


def conditions(given: Mapping[str, Any]) -> list[Condition]:
    return [Condition.parse(text) for text in given.get("where", ())]


def by_labels(given: Mapping[str, Any], root: Path, table: LabelTable) -> Selection:
    refuse_comparisons(given.get("metadata", {}))
    labels = [(key, [given[key].strip()]) for key in DEFAULTED if key in given]
    labels += ((key, [text]) for name, value in given.get("metadata", {}).items() for key, text in scalars(name, value))
    tags = [tag.strip().lstrip("#") for text in given.get("tags", ()) for tag in text.split(",") if tag.strip()]
    folder = with_slashes(given.get("folder", ""))
    folder = inside(root, folder if Path(folder).is_relative_to(root) else folder.lstrip("/"))
    selection = Selection([folder] if folder else [], tags, labels)
    for condition in conditions(given):
        selection = condition.narrow(selection, table)
    return selection


def by_history(given: Mapping[str, Any]) -> CommitFilter:
    since, until = (parse_time(given[key], end=key == "until") if key in given else None for key in ("since", "until"))
    return CommitFilter(author=given.get("author"), agent=given.get("agent"), since=since, until=until)


def unknown_folder(name: str, folders: Iterable[str]) -> list[str]:
    """A warning if no note is under this folder, since a misspelt one looks like a folder with no match."""
    from difflib import get_close_matches

    parts = [folder.split("/") for folder in folders if folder]
    known = {fold(top): top for names in parts for top in accumulate(names, "{}/{}".format)}
    if fold(name) in known:
        return []
    near = get_close_matches(fold(name), known, 1)
    return [f"There is no folder {name!r} with notes in it." + (f" Did you mean {known[near[0]]!r}?" if near else "")]
