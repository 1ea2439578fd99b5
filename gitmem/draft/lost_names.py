"""Warns when a write takes from a note the title, alias or id by which other notes link to it."""

import json
from collections.abc import Iterator

from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.names import declared_names, key
from gitmem.markdown.document import Document
from gitmem.markdown.labels import Labels
from gitmem.values import Change, is_note
from gitmem.wording import first_few


def lost_name_warnings(draft: Draft) -> Iterator[str]:
    for change in draft.changes():
        for name in _lost_names(change):
            if linking := sorted(_cut_off(draft, change, name)):
                yield (
                    f"{change.path} is no longer called {name!r}, so links by that name no longer lead to it, in: "
                    f"{first_few(linking)}. To keep them, add that name to its `aliases`: "
                    + command("edit", change.path, "set_metadata", "--meta", _aliases(change, name))
                )


def _lost_names(change: Change) -> list[str]:
    """An append loses none, which spares it the parse."""
    if not (change.old and change.new and is_note(change.path)) or change.new.startswith(change.old):
        return []
    try:
        docs = [Document.parse(change.old), Document.parse(change.new)]
    except GitmemError:
        return []
    if docs[0].head == docs[1].head and _opening(docs[0]).startswith("# ") and _opening(docs[0]) == _opening(docs[1]):
        return []
    had, has = (declared_names(change.path, doc, Labels.of(doc, change.path)) for doc in docs)
    kept = {key(name.text) for name in has}
    return list({key(name.text): name.text for name in had if key(name.text) not in kept}.values())


def _opening(doc: Document) -> str:
    return doc.body[:1000].lstrip().partition("\n")[0]


def _cut_off(draft: Draft, change: Change, name: str) -> Iterator[str]:
    from gitmem.search.links import Resolver

    before = Resolver(draft.index.links.named, draft.claims.successor, draft.repo.prefix)
    after = Resolver(draft.names.named, draft.claims.successor, draft.repo.prefix)
    for note in draft.names.mentioning([name]):
        links = (link for link in draft.names.links_in(note) if key(link.target) == key(name))
        if any(
            before.resolve(link, note) == change.source and after.resolve(link, note) != change.path for link in links
        ):
            yield note


def _aliases(change: Change, name: str) -> str:
    aliases = Labels.of(Document.parse(change.new or b""), change.path).aliases
    return "aliases:=" + json.dumps([*aliases, name], ensure_ascii=False)
