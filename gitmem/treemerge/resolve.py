"""Computes a file's text once its conflict is resolved. Later edits are kept, or the resolution is refused."""

from typing import Literal

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.markdown.document import Document
from gitmem.markdown.lines import terminated, with_newline
from gitmem.merge import Merged, Replacement, merge
from gitmem.merge.note import merge_by_line
from gitmem.merge.resolve import settle_merged
from gitmem.store.ancestry import commits_changing
from gitmem.store.commits import parents_of
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.treemerge.conflicts import Record
from gitmem.treemerge.files import merge_texts
from gitmem.values import is_note

Keep = Literal["current", "other", "both"]


def merged_again(repo: Repository, record: Record) -> Merged:
    """The merge that the record stands for. Where another release saw a conflict and this one sees none, git's."""
    facts, texts = record.facts(repo), record.versions().texts(repo)
    merged = merge_texts(record.path, *texts, facts.appended)
    is_lost = merged.clean and not merged.files and facts.kind == "passage" and is_note(record.path)
    return merge_by_line(*texts) if is_lost else merged


def keeping(repo: Repository, record: Record, today: bytes | None, keep: Keep) -> bytes | None:
    """The file once this side of the conflict is kept; None if that deletes it."""
    facts, texts = record.facts(repo), record.versions().texts(repo)
    _, current, other = texts
    if keep == "current" or (facts.kind == "deletion" and keep == "both"):
        return today
    if facts.kind == "deletion":
        if today not in (None, current):
            raise _undecidable(record, "it has been edited since, and deleting it would lose that")
        return None
    if facts.other_type != "file":
        raise _undecidable(record, f"the other version is a {facts.other_type}")
    merged = merged_again(repo, record)
    if keep == "both" and (merged.binary or (facts.kind == "file" and not is_note(record.path))):
        raise _undecidable(record, "its two versions cannot stand in one file")
    if facts.kind == "passage":
        stored, wanted = merged.render("ours"), merged.render("theirs" if keep == "other" else "both")
    else:
        stored, wanted = current, other if keep == "other" else merged.render("both")
    if today is None:
        return wanted
    in_passages = facts.kind == "passage" and is_note(record.path)
    has_gaps = False
    if in_passages and not facts.same_rules:
        # Other rules may have kept out of the note what ours would merge in.
        has_gaps = bool(_lines(stored) - _lines(current) - _lines(today))
        stored = _as_synced(repo, record) or current
    if in_passages and not has_gaps and (settled := settle_merged(today, merged, keep)) is not None:
        return settled
    if (later := merge_texts(record.path, stored, today, wanted)).clean:
        return later.render()
    raise _undecidable(record, "the passage in conflict has been edited since")


def _as_synced(repo: Repository, record: Record) -> bytes | None:
    """The note as the merge that wrote the record left it. None if that merge is out of reach."""
    sides = {version and version.entry.blob for version in record.versions()[1:]}
    for commit in commits_changing(repo, "HEAD", next(iter(record.entries())), 1):
        if sides == {Tree(repo, parent).blob(record.path) for parent in parents_of(repo, commit)}:
            return Tree(repo, commit).read(record.path)
    return None


def _lines(data: bytes) -> set[bytes]:
    return set(data.splitlines())


def rewritten(repo: Repository, records: list[Record], today: bytes | None, text: str) -> tuple[bytes, bool]:
    """Resolves a conflict with a person's own text. Also returns whether that was taken as the whole file."""
    record = records[0]
    kind, merged = record.facts(repo).kind, merged_again(repo, record)
    if today is None or not is_note(record.path):
        return in_form_of(today, text), True
    # As in an overwrite, text without frontmatter leaves the note's alone.
    brings_head = Document(text).head or (kind == "passage" and any(each.key for each in merged.conflicts))
    head = "" if brings_head else Document.parse(today).head
    if kind != "passage":
        return in_form_of(today, head + text), True
    if _is_whole_note(merged, text, head):
        # The text may have been prepared before the note's later edits.
        stored = merged.render("ours") if len(records) == 1 else today
        return merge(stored, today, in_form_of(today, head + text)).render("theirs"), True
    if (passages := sum(len(merged_again(repo, each).conflicts) for each in records)) > 1:
        message = f"{record.path} has {passages} passages in conflict, and this text is not the whole note."
        raise GitmemError("usage", message, _by_hand(record))
    settled = settle_merged(today, merged, Replacement((text,)))
    if settled is None:
        raise _undecidable(record, "the passage in conflict has been edited since")
    return settled, False


def in_form_of(today: bytes | None, text: str) -> bytes:
    """Text in the encoding and line ends that the file has."""
    doc = Document.parse(today or b"")
    text = terminated(text, "\n") if doc.text.endswith(("\n", "\r")) else text
    return Document(with_newline(text, doc.newline) if today else text, doc.encoding, doc.bom).encode()


def _is_whole_note(merged: Merged, text: str, head: str) -> bool:
    """Whether a text is meant as the whole note: it starts alike, or repeats half of the undisputed lines."""
    rest = "".join(part for part in merged.parts if isinstance(part, str))
    agreed, given = (
        [line for line in each.splitlines() if line.strip()] for each in (Document(rest).body if head else rest, text)
    )
    return given[:1] == agreed[:1] or len({*agreed} & {*given}) * 2 >= len({*agreed})


def _undecidable(record: Record, reason: str) -> GitmemError:
    message = f"The conflict in {record.path} cannot be settled that way: {reason}."
    return GitmemError("conflict", message, _by_hand(record), path=record.path)


def _by_hand(record: Record) -> str:
    return "Make the file what it should be, then: " + command("resolve", record.path, "--keep", "current")
