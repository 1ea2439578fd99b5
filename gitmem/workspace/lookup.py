"""Resolves an identifier to exactly one note, or raises an error that lists the candidates."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.paths import inside, with_slashes, without_scheme
from gitmem.values import fold, is_note, slug, stem, with_suffix, without_suffix
from gitmem.workspace.view import View

_MOST_CANDIDATES = 20
_MOST_MARKS = 10


class Located(NamedTuple):
    path: str
    old_address: str | None = None


def find(view: View, identifier: str) -> Located:
    if not without_scheme(identifier).strip():
        raise GitmemError("usage", "No note was named.", command("list"))
    if found := first_match(view, identifier):
        return found
    raise _not_found(view, identifier, without_scheme(identifier))


def split_heading(view: View, identifier: str) -> tuple[str, str | None]:
    """The note and the heading in `NOTE#Heading`. The longest name that is a note wins, so a name may hold a `#`."""
    marks = [mark.start() for mark in re.finditer(r"(?<=.)#(?=\S)", identifier)][:_MOST_MARKS]
    if not marks:
        return identifier, None
    for end in (len(identifier), *reversed(marks)):
        try:
            if first_match(view, identifier[:end]):
                return identifier[:end], identifier[end + 1 :] or None
        except GitmemError as error:
            if error.code != "invalid_path":  # A heading need not be a valid path.
                raise
    return identifier[: marks[0]], identifier[marks[0] + 1 :]


def first_match(view: View, identifier: str) -> Located | None:
    """As `find`, but None if no note fits."""
    name = without_scheme(identifier)
    # An address may have been percent-encoded on its way.
    for spelling in dict.fromkeys((name, unquote(name) if name != identifier else name)):
        for paths, old_address in _matches(view, spelling):
            if len(paths) > 1:
                raise _ambiguous(identifier, sorted(paths))
            if paths:
                return Located(paths[0], old_address)
    return None


def find_path(view: View, identifier: str) -> str:
    """The path of the one note that an identifier means."""
    return find(view, identifier).path


def _matches(view: View, name: str) -> Iterator[tuple[list[str], str | None]]:
    """Yields the notes that a name matches under each way to read it, in order. The first ways need no index."""
    if name != with_slashes(name) and view.committed.exists(with_suffix(name)):  # Named so on another system.
        yield _by_path(view, with_suffix(name)), None
    try:
        path = with_suffix(inside(view.repo.root, name))
    except GitmemError:
        if not (titled := view.named(name)["title"]):
            raise
        yield titled, None
        return
    yield _by_path(view, path), None
    if inner := view.repo.place.from_work_tree(path):
        yield _by_path(view, inner), None
    named = view.named(name)
    yield named["id"], None
    if (target := view.history.moved_to(path)) and view.files.exists(target):
        yield [target], path
    yield _live(view, named["title"]), None
    stems = named["stem"] if name == without_suffix(name) else view.named(without_suffix(name))["stem"]
    if "/" in path:
        ending = "/" + slug(without_suffix(path))
        stems = [
            found for found in view.named(stem(path))["stem"] if f"/{slug(without_suffix(found))}".endswith(ending)
        ]
    yield [found for found in stems if fold(stem(found)) == fold(stem(path))] or stems, None


def _by_path(view: View, path: str) -> list[str]:
    if view.on_disk:
        path = view.workspace.disk.real_path(path)
    if view.files.exists(path) and (not view.on_disk or _is_spelt_so(view, path)):
        found = [path]
    else:
        found = [""]
        for name in path.split("/"):
            found = [f"{folder}/{child}".lstrip("/") for folder in found for child in view.spellings(folder, name)]
    return [path for path in found if is_note(path) and view.files.exists(path) and not view.files.is_ignored(path)]


def _is_spelt_so(view: View, path: str) -> bool:
    """Whether a file has exactly this spelling.

    Some file systems open `Plan.md` for `plan.md`, and git would see two.
    """
    if view.committed.exists(path):
        return True
    names = path.split("/")
    return all(name in view.spellings("/".join(names[:depth]), name) for depth, name in enumerate(names))


def _live(view: View, paths: list[str]) -> list[str]:
    """Reduces the notes of one supersession chain to its newest, so that a title which they share is not ambiguous."""
    if len(paths) < 2:
        return paths
    latest = [path for path in paths if not set(view.claims.onward(path)[1:]) & set(paths)]
    return [view.claims.current(latest[0])] if len(latest) == 1 else latest or paths


def _ambiguous(identifier: str, paths: list[str]) -> GitmemError:
    shown = paths[:_MOST_CANDIDATES]
    message = f"{identifier!r} fits {len(paths)} notes: {', '.join(shown)}."
    return GitmemError("ambiguous", message, "Name one by its path: " + command("read", shown[0]), candidates=shown)


def _not_found(view: View, identifier: str, name: str) -> GitmemError:
    from difflib import get_close_matches

    if (folder := inside(view.repo.root, name)) and not folder.startswith(".") and view.files.children(folder):
        message = f"{identifier!r} is a folder, not a note."
        return GitmemError("not_found", message, "Name one of its notes: " + command("list", folder), candidates=[])
    by_stem: dict[str, list[str]] = {}
    for path in view.paths():
        by_stem.setdefault(slug(stem(path)), []).append(path)
    close = get_close_matches(slug(stem(name))[:200], by_stem, n=5, cutoff=0.7)
    candidates = [path for found in close for path in sorted(by_stem[found])][:_MOST_CANDIDATES]
    message = f"There is no note {identifier!r}." + (f" Close to it: {', '.join(candidates)}." if candidates else "")
    last = view.history.last_change(with_suffix(name))
    if view.on_disk and last:
        hint = "It was deleted. To bring it back: " + command("restore", last.path)
    else:
        hint = command("read", candidates[0]) if candidates else command("search", name)
    return GitmemError("not_found", message, hint, candidates=candidates)


def find_then(view: View, identifier: str) -> Located:
    """As `find`; but in a view of the past, a note may also be asked for by the name that it has today."""
    try:
        return find(view, identifier)
    except GitmemError as error:
        if view.on_disk or error.code != "not_found":
            raise
        today = View.now(view.workspace)
        with suppress(GitmemError):
            for revision in today.history.lineage(find_path(today, identifier)):
                if revision.moved_from and view.files.exists(revision.moved_from):
                    return Located(revision.moved_from)
        raise


def find_in_history(view: View, identifier: str) -> str:
    """As `find`; but the path of a deleted note, or of a file that is no note, counts too."""
    try:
        given = inside(view.repo.root, identifier)
    except GitmemError:  # A title may look like a path that leads out.
        return find_path(view, identifier)
    if view.files.exists(given) and view.repo.place.holds(given):
        return given
    if view.files.exists(with_suffix(given)):
        return find_path(view, identifier)
    for path in (with_suffix(given), given):
        if not view.files.exists(path) and view.history.last_change(path) and not view.history.moved_to(path):
            return path
    return find(view, identifier).path
