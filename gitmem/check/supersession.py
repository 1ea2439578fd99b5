"""Problems with supersession: chains that fork, loop or lead nowhere, and frontmatter that disagrees with history."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitmem.draft.draft import Draft
from gitmem.draft.supersede import SUPERSEDED_BY, SUPERSEDES, record, unlink, write_copy
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.markdown.lines import split_lines
from gitmem.markdown.supersession import Copies, Pair
from gitmem.policy.findings import Finding, Severity
from gitmem.policy.rules import is_immutable
from gitmem.workspace.view import View

_FIX = command("check", "--fix")


class Mend(NamedTuple):
    """A repair that adds a claim to one note's frontmatter, or removes it. With no note, it ends the claim itself."""

    pair: Pair
    note: str | None
    holds: bool


Fault = tuple[Finding, Mend | None]


def claim_problems(view: View, with_copies: Iterable[str]) -> Iterator[Fault]:
    """Yields each problem, with its repair if there is one.

    `with_copies` are the notes with either supersession key.
    """
    copies = {path: Copies.of(view.files.read(path)).pairs(path) for path in with_copies}
    ends = {*copies, *view.claims.candidates}
    held = dict.fromkeys((claim.old, claim.new) for path in sorted(ends) for claim in view.claims.around(path))
    yield from ((problem, None) for problem in _shape_problems(view, list(held)))
    for path, pairs in copies.items():
        yield from (_unfounded(view, path, pair) for pair in sorted(pairs) if pair not in held)
    for pair in held:
        lacking = [path for path in pair if pair not in copies.get(path, ())]
        yield from (_uncopied(view, path, pair, is_alone=len(lacking) == 1) for path in lacking)
    for old, new in ((claim.old, claim.new) for claim in view.claims.recorded):
        gone = [path for path in (old, new) if not view.committed.exists(path)]
        if gone and not any((old, new) in copies.get(path, ()) for path in (old, new)):
            message = f"A commit says that {new} supersedes {old}, but there is no note {gone[0]}."
            problem = Finding("dangling_supersession", new if old in gone else old, message, _FIX)
            yield problem, Mend((old, new), None, False)


def apply(draft: Draft, mend: Mend) -> bool:
    """Makes a repair in the draft. Returns False if a rule forbids it, or the frontmatter cannot be edited."""
    (old, new), note = mend.pair, mend.note
    if note is None:
        unlink(draft, old, new)
        return True
    obstacles = [
        found
        for path in {note, *([old] if mend.holds else [])}
        for found in draft.policy.against_superseding(path, draft.files.read(path), draft.actor)
    ]
    if (obstacles and not draft.actor.overrides_rules) or _is_frozen(draft, note):
        return False
    draft.enforce(obstacles)
    key, other = (SUPERSEDED_BY, new) if note == old else (SUPERSEDES, old)
    write_copy(draft, note, key, add=other if mend.holds else None, remove=None if mend.holds else other)
    return True


def keep_claims(draft: Draft, held: Iterable[Pair]) -> None:
    """Records again the claims that a repair ended by accident, as it does by dropping a moved note's old name."""
    for old, new in held:
        if new not in draft.claims.successors(old):
            record(draft, old, new)


def _shape_problems(view: View, held: list[Pair]) -> Iterator[Finding]:
    onward: dict[str, list[str]] = {}
    for old, new in held:
        onward.setdefault(old, []).append(new)
    for old, news in onward.items():
        if len(news) > 1:
            message = f"Several notes supersede this one: {', '.join(news)}."
            hint = "Let one supersede the other: " + command("supersede", news[0], news[1])
            if len({view.claims.current(new) for new in news}) > 1:
                yield Finding("forked_supersession", old, message, hint)
    for cycle in _cycles(onward):
        message = f"Supersession runs in a circle: {' → '.join([*cycle, cycle[0]])}."
        hint = "Say which note is current: " + command("reinstate", cycle[0])
        yield Finding("cyclic_supersession", cycle[0], message, hint)


def _cycles(onward: dict[str, list[str]]) -> Iterator[list[str]]:
    seen: set[str] = set()
    for start in onward:
        trail: dict[str, Iterator[str]] = {} if start in seen else {start: iter(onward[start])}
        while trail:
            seen.add(path := next(reversed(trail)))
            following = next(trail[path], None)
            if following is None:
                del trail[path]
            elif following in trail:
                yield list(trail)[list(trail).index(following) :]
            elif following not in seen:
                trail[following] = iter(onward.get(following, ()))


def _unfounded(view: View, path: str, pair: Pair) -> Fault:
    """The problem of frontmatter that states a claim which history does not have."""
    key, other = (SUPERSEDED_BY, pair[1]) if path == pair[0] else (SUPERSEDES, pair[0])
    severity, hint = _if_mendable(view, [path], "error")
    line, mend = _line_of(view, path, key), Mend(pair, path, False)
    if other == path:
        message = f"`{key}` names this note itself."
        return Finding("cyclic_supersession", path, message, "Correct it in an editor.", severity, line=line), None
    if view.files.exists(other):
        message = f"`{key}` names {other}, but that supersession has ended."
        return Finding("stale_copy", path, message, hint, severity, line=line), mend
    message = f"`{key}` names {other}, which is no note."
    if view.history.last_change(other):
        return Finding("dangling_supersession", path, message, hint, severity, line=line), mend
    # It may be a typo, or another tool's id: only a person can tell.
    meant = next((paths[0] for paths in view.named(other[:-3]).values() if paths), None)
    hint = command("edit", path, "set_metadata", *(("--meta", f"{key}={meant}") if meant else ("--unset", key)))
    return Finding("dangling_supersession", path, message, hint, "warning" if meant else severity, line=line), None


def _uncopied(view: View, path: str, pair: Pair, *, is_alone: bool) -> Fault:
    """The problem of a claim that frontmatter lacks.

    If both notes lack it, a squash or a shallow clone would lose it.
    """
    key = SUPERSEDED_BY if path == pair[0] else SUPERSEDES
    severity, hint = _if_mendable(view, [path, pair[0]], "warning" if is_alone else "error")
    message = f"{pair[1]} supersedes {pair[0]}, but this note's `{key}` does not say so."
    return Finding("missing_copy", path, message, hint, severity), Mend(pair, path, True)


def _if_mendable(view: View, paths: list[str], severity: Severity) -> tuple[Severity, str]:
    if any(is_immutable(view.files.read(path)) for path in paths):
        return "warning", "An episodic note is involved, so only a person can: " + command("check", "--fix", "--force")
    return severity, _FIX


def _is_frozen(view: View, path: str) -> bool:
    try:
        return view.load(path).doc.problem is not None
    except GitmemError:
        return True


def _line_of(view: View, path: str, key: str) -> int | None:
    lines = split_lines(view.load(path).doc.head)
    return next((at for at, line in enumerate(lines, 1) if line.lstrip("\"'").startswith(key)), None)
