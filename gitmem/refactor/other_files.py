"""What a move means for files that are not notes: canvases follow it, and others that hold an old path are named."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from urllib.parse import quote

from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.refactor.relink import Relinked, Relinker
from gitmem.values import without_suffix

CANVAS = ".canvas"
# Obsidian's bases, a site's navigation and pages, drawings and outlines.
_MAY_HOLD_PATHS = (".base", ".yml", ".yaml", ".toml", ".json", ".html", ".mdx", ".rst", ".org", ".excalidraw")

_STRING = r'"(?:[^"\\]|\\.)*+"'
_MEMBER = re.compile(rf"({_STRING})(?:(\s*:\s*)({_STRING}))?")  # A string alone too, so that none is read into.


def relinked_canvas(relinker: Relinker, data: bytes, old: str, new: str) -> Relinked:
    """Rewrites the cards that show a file, the backgrounds of groups, and the links in cards of text."""
    changed = stuck = 0

    def followed(member: re.Match[str]) -> str:
        nonlocal changed, stuck
        if member[1] not in ('"file"', '"background"', '"text"') or not member[3]:
            return member[0]
        value = json.loads(member[3])
        if member[1] == '"text"':
            text = relinker.relink(value.encode(), old, new)
            wanted, count, stuck = text.data.decode(), text.changed, stuck + text.stuck
        else:
            wanted, count = relinker.moves.get(value, value), 1
        if wanted == value:
            return member[0]
        changed += count
        return member[1] + member[2] + json.dumps(wanted, ensure_ascii=False)

    try:
        doc = Document.parse(data)
        return Relinked(doc.with_text(_MEMBER.sub(followed, doc.text)).encode(), changed, stuck)
    except (GitmemError, ValueError):
        return Relinked(data, 0, sum(path.encode() in data for path in relinker.moves))


def holding_old_paths(draft: Draft, moves: Mapping[str, str]) -> Iterator[str]:
    """The files in formats that gitmem does not rewrite, which have a moved file's path or a [[link]] to its name."""
    paths = {spelt for old in moves for spelt in (old, quote(old, errors="surrogateescape"))}
    names = {without_suffix(old) for old in moves} | {
        name for old, new in moves.items() if (name := _name(old)) != _name(new)
    }
    for path in files_ending(draft, *_MAY_HOLD_PATHS):
        with suppress(GitmemError, OSError):
            text = Document.parse(draft.files.read(path) or b"").text
            linked = {name.strip() for found in re.findall(r'\[\[([^\]|#]+)|link\("([^"]+)', text) for name in found}
            if linked & names or any(old in text and _stands_alone(old, text) for old in paths):
                yield path


def files_ending(draft: Draft, *suffixes: str) -> list[str]:
    drafted = (path for path in draft.files.changed if path.lower().endswith(suffixes))
    return [path for path in sorted({*draft.index.links.files_ending(suffixes), *drafted}) if draft.files.exists(path)]


def _name(path: str) -> str:
    return without_suffix(path.rpartition("/")[2])


def _stands_alone(path: str, text: str) -> bool:
    """Whether a text has this whole path. `plan.md` is in `./plan.md`, and not in `old/plan.md` or `floorplan.md`."""
    return re.search(rf"(?<![\w-])(?<![\w-]/){re.escape(path)}(?![\w-])", text) is not None
