"""Keeps footnotes and reference links pointing at the definition that their writer meant."""

import re
from collections.abc import Iterator
from itertools import count

from gitmem.markdown.lines import line_end, line_start, spliced
from gitmem.markdown.prose import prose
from gitmem.merge.diff import ThreeWay
from gitmem.merge.lines import BodyLine, Lines

_FOOTNOTE = re.compile(r"\[\^([^\s\[\]]+)\]")
_DEFINITION = re.compile(r" {0,3}\[([^\[\]]+)\]:")
_REFERENCE = re.compile(r"(?<!\[)\[([^\[\]]+)\](?![\](])")


def with_distinct_footnotes(bodies: ThreeWay[str]) -> ThreeWay[str]:
    """Where each side gave one label to a new footnote of its own, gives theirs another label."""
    if "[^" not in bodies.ours or "[^" not in bodies.theirs:
        return bodies
    base, ours, theirs = map(_Footnotes, bodies)
    taken = {*base.labels, *ours.labels, *theirs.labels}
    by_text = {text: label for label, text in ours.definitions.items() if label not in theirs.labels}
    renamed = {}
    for label, text in theirs.definitions.items():
        if label in base.labels or ours.definitions.get(label, text) == text:
            continue
        # With one line citing both, they are rival texts of one footnote.
        if label in ours.citations and ours.citations[label].isdisjoint(
            theirs.citations.get(label, ours.citations[label])
        ):
            free = (str(n) if label.isdigit() else f"{label}-{n}" for n in count(2))
            renamed[label] = by_text.get(text) or next(each for each in free if each not in taken)
            taken.add(renamed[label])
    return bodies._replace(theirs=theirs.relabelled(renamed))


class _Footnotes:
    """The footnote labels in a body's prose, with the first line of each definition and the lines that cite it."""

    def __init__(self, body: str) -> None:
        self._body, self._found = body, list(_FOOTNOTE.finditer(prose(body)))
        self.labels = {found[1] for found in self._found}
        self.definitions: dict[str, str] = {}
        self.citations: dict[str, set[str]] = {}
        for found in self._found:
            start, end = line_start(body, found.start()), line_end(body, found.end())
            if body.startswith(":", found.end()) and not body[start : found.start()].strip():
                self.definitions[found[1]] = body[found.end() + 1 : end].strip()
            else:
                self.citations.setdefault(found[1], set()).add(body[start:end].strip())

    def relabelled(self, renamed: dict[str, str]) -> str:
        return spliced(self._body, ((*found.span(1), renamed.get(found[1], found[1])) for found in self._found))


def misdirected_lines(versions: ThreeWay[Lines]) -> Iterator[BodyLine]:
    """The definitions of each label that the sides use for different things, and the new lines that cite it."""
    base, ours, theirs = definitions = [_definitions(lines) for lines in versions]
    if not ours and not theirs:
        return
    old = {line.text for line in versions.base}
    cited = [_citations([line for line in lines if line.text not in old]) for lines in versions[1:]]
    labels = {
        label for label in ours.keys() & theirs.keys() - base.keys() if _target(ours[label]) != _target(theirs[label])
    }
    for side, other, citations in zip((ours, theirs), (theirs, ours), cited, strict=True):
        targets = {_target(lines): label for label, lines in other.items()}
        for label in citations.keys() & base.keys() & side.keys():
            # The other side removed the definition, or gave it another label.
            was_changed = label not in other or _target(other[label]) != _target(base[label])
            if was_changed and (label not in other or _target(base[label]) in targets):
                labels.add(label)
    for label in labels:
        for found in (*definitions, *cited):
            yield from found.get(label, ())


def _definitions(lines: Lines) -> dict[str, Lines]:
    """The lines of each label's first definition."""
    found: dict[str, Lines] = {}
    latest: Lines = []
    for line in lines:
        if line.kind in ("definition", "footnote"):
            if line.opens and (label := _DEFINITION.match(line.text)):
                found.setdefault(label[1].lower(), latest := [])
            latest.append(line)
    found.pop("//", None)  # the usual label of a comment
    return found


def _target(definition: Lines) -> str:
    return " ".join("".join(line.text for line in definition).partition("]:")[2].split())


def _citations(lines: Lines) -> dict[str, Lines]:
    found: dict[str, Lines] = {}
    for line in lines:
        if line.kind not in ("fence", "code", "definition"):
            for label in _REFERENCE.findall(
                _DEFINITION.sub("", line.text, count=1) if line.kind == "footnote" else line.text
            ):
                found.setdefault(label.lower(), []).append(line)
    return found
