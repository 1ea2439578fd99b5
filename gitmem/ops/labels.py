"""The label flags of a write, and the frontmatter keys that they stand for."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from gitmem.dispatch.parameters import Option
from gitmem.dispatch.write import WriteOptions
from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.markdown.document import Document, text_list
from gitmem.markdown.frontmatter import set_metadata, with_invalid_lines_as_comments
from gitmem.markdown.labels import ID_KEYS
from gitmem.workspace.view import Note

Authority = Literal["advisory", "mandatory"]
Layer = Literal["semantic", "identity", "procedural", "meta", "working", "episodic"]

_NOT_INHERITED = (*ID_KEYS, "aliases", "alias", "valid_until", "supersedes", "superseded_by")


class LabelOptions(WriteOptions, total=False):
    title: Annotated[str | None, Option("The note's title.", metavar="TEXT")]
    tags: Annotated[list[str] | None, Option("A tag; repeat for more.", flag="--tag", metavar="TAG")]
    sources: Annotated[list[str] | None, Option("Its basis, like db.py#connect; repeat.", "--source", metavar="TEXT")]
    type: Annotated[str | None, Option("What kind of note it is; `fact` if not given.", metavar="TEXT")]
    status: Annotated[str | None, Option("`active` if not given; recall takes only active notes.", metavar="TEXT")]
    authority: Annotated[Authority | None, Option("Mandatory notes are in every recall.")]
    layer: Annotated[Layer | None, Option("`semantic` if not given; episodic notes are immutable.")]
    project_id: Annotated[str | None, Option("The project that it belongs to.", metavar="TEXT")]
    origin: Annotated[str | None, Option("How it came to be written: `curation_origin`.", metavar="TEXT")]
    metadata: Annotated[dict[str, Any] | None, Option("Frontmatter keys to set.", flag="--meta")]
    unset: Annotated[list[str] | None, Option("A frontmatter key to remove; repeat for more.", metavar="KEY")]


def labelled(doc: Document, labels: Mapping[str, Any]) -> Document:
    """The note with the given labels set, and every other as it was."""
    flags = {
        "curation_origin" if name == "origin" else name: labels[name]
        for name in LabelOptions.__annotations__
        if name in labels and name not in ("metadata", "unset")
    }
    if "tags" in flags:  # As in frontmatter, `a, b` is two tags.
        flags["tags"] = [tag for given in flags["tags"] for part in given.split(",") if (tag := part.strip())]
    metadata = labels.get("metadata", {})
    for key in flags.keys() & metadata.keys():
        if flags[key] != metadata[key]:
            raise GitmemError("usage", f"`{key}` is given twice, with two values.", "Give it once.")
    return set_metadata(doc, flags | metadata, labels.get("unset", ()))


def given_sources(labels: Mapping[str, Any]) -> list[str]:
    return text_list([labels.get("sources"), labels.get("metadata", {}).get("sources")])


def inherited(draft: Draft, note: Note) -> Document:
    """A note's text for a copy or a revision, without the keys that belong to one note alone, such as its id."""
    doc, invalid = with_invalid_lines_as_comments(Document(note.doc.text))
    if invalid:
        quoted = ", ".join(repr(line) for line in invalid)
        draft.warnings.append(f"The frontmatter of {note.path} is invalid. The new note has as a comment: {quoted}.")
    return set_metadata(doc, {}, _NOT_INHERITED)
