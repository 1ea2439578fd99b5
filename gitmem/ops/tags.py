"""`tags` and `tags rename`: which tags the notes have, and a new name for one in all of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Unpack

from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument
from gitmem.dispatch.results import Result, Written
from gitmem.dispatch.write import WriteOptions, writes
from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.selection import Selection, Summary
from gitmem.markdown import labels
from gitmem.markdown.document import Document
from gitmem.markdown.tags import rename_tag, renamed
from gitmem.ops.options import At, Subject
from gitmem.query.source import Source
from gitmem.refactor.move import Skipped
from gitmem.refactor.rewrites import Rewrites
from gitmem.values import fold
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True)
class TagCount:
    tag: str
    """As it is most often spelt."""
    count: int
    """How many notes have it."""


@dataclass(frozen=True, kw_only=True)
class Tags(Result):
    results: list[TagCount]


@dataclass(frozen=True, kw_only=True)
class TagRenamed(Written):
    left: list[Skipped] = field(default_factory=list)
    """The notes that keep the old tag, since they may not or cannot be changed."""


@operation
def tags(workspace: Workspace, *, at: At = None, **filters: Unpack[Subject]) -> Tags:
    """List the tags, with how many notes have each.

    Example:
        gitmem tags
    """
    source = Source(View.at(workspace, at))
    return Tags(results=_counted(source.index.select(source.selection(filters))))


@writes
def tags_rename(
    draft: Draft,
    old: Annotated[str, Argument("The tag.")],
    new: Annotated[str, Argument("Its new name; a tag that exists takes it in.")],
    **options: Unpack[WriteOptions],
) -> TagRenamed:
    """Rename a tag and those below it, in frontmatter and text.

    Example:
        gitmem tags rename planning plans
    """
    old, new = (name.strip().removeprefix("#").rstrip("/") for name in (old, new))
    _require_tag(new, may_have_spaces=" " in old)
    rewrites, is_known = Rewrites(draft), False
    for path in sorted({*draft.index.checksums(Selection(tags=[old])), *draft.files.changed}):
        doc = draft.names.document(path)
        if doc and any(renamed(tag, old, "") != tag for tag in labels.tags(doc)):
            is_known = True
            _rename_in(rewrites, path, doc, old, new)
    if not is_known:
        raise _unknown(draft, old)
    for path, doc in rewrites.finish("Tags").items():
        draft.save(path, doc)
    draft.subject = f"Rename the tag {old} to {new}"
    return TagRenamed(left=rewrites.left)


def _counted(notes: Iterable[Summary]) -> list[TagCount]:
    spellings = defaultdict[str, Counter[str]](Counter)
    for tag in (tag for note in notes for tag in note.tags):
        spellings[fold(tag)][tag] += 1
    found = (TagCount(counts.most_common(1)[0][0], counts.total()) for counts in spellings.values())
    return sorted(found, key=lambda each: (-each.count, fold(each.tag)))


def _rename_in(rewrites: Rewrites, path: str, doc: Document, old: str, new: str) -> None:
    try:
        edited = rename_tag(doc, old, new)
        rewrites.add(path, doc, edited or doc, changed=int(edited not in (None, doc)), stuck=int(edited is None))
    except GitmemError as error:
        rewrites.leave(
            path, "invalid frontmatter" if error.code == "invalid_frontmatter" else "cannot hold the new name"
        )


def _require_tag(name: str, may_have_spaces: bool) -> None:
    """Refuses a name that would not read back as one tag. Only a tag that has spaces, as in Logseq, may get others."""
    inline = name.replace(" ", "-") if may_have_spaces else name
    if list(labels.inline_tag_spans(f"#{inline}")) != [(1, 1 + len(inline))] or "" in name.split("/"):
        hint = "Use letters, digits, `-` and `_`, with `/` between levels, and not digits alone."
        raise GitmemError("usage", f"{name!r} cannot be a tag.", hint)


def _unknown(draft: Draft, tag: str) -> GitmemError:
    from difflib import get_close_matches

    close = get_close_matches(tag[:200], [each.tag for each in _counted(draft.index.select(Selection()))])
    message = f"No note has the tag {tag!r}." + (f" Close to it: {', '.join(close)}." if close else "")
    return GitmemError("not_found", message, command("tags"), candidates=close)
