"""The arguments and flags that several verbs share."""

from pathlib import Path
from typing import Annotated, Any, TypedDict

from gitmem.dispatch.parameters import Argument, Option
from gitmem.errors import GitmemError
from gitmem.hints import command, flag

NoteName = Annotated[str, Argument("The note: its path, id, title or file name.")]
NoteOrSection = Annotated[str, Argument("The note: its path, id, title or file name; or NOTE#Heading.")]
Content = Annotated[str | None, Option("The text. Without it or --file, standard input.", metavar="TEXT")]
ContentFile = Annotated[Path | None, Option("Take the text from this file.", metavar="FILE", local=True)]
Expect = Annotated[
    str | None,
    Option("Go ahead only if the note is still at this checksum, section checksum or commit.", metavar="CHECKSUM"),
]
Merge = Annotated[bool, Option("If the note has changed since --expect, merge instead of refusing.")]

At = Annotated[str | None, Option("As it was at this revision or time.", metavar="REVISION|DATE")]
Offset = Annotated[int, Option("Skip this many.", metavar="N")]
IncludeSuperseded = Annotated[bool, Option("Show superseded notes too, marked.")]

Timeout = Annotated[
    float | None, Option("Give up after this long; by default, after 30 seconds of silence.", metavar="SECONDS")
]

Destination = Annotated[str, Argument("The new path, or a folder to put it in.")]


def required(content: str | None) -> str:
    if content is None:
        raise GitmemError(
            "usage", "No content was given.", "Pass --content TEXT or " + flag("--file") + " FILE, or pipe it in."
        )
    return content


def one_section(heading: str | None, section: str | None) -> str | None:
    """The section of `NOTE#Heading`, or else of --section."""
    if heading is not None and section not in (None, heading):
        message = f"Two sections were named: {heading!r} after the note, and {section!r} with --section."
        raise GitmemError("usage", message, "Name only one.")
    return heading if section is None else section


def require_counts(name: str, **numbers: int) -> None:
    for option, number in numbers.items():
        if number < 0:
            raise GitmemError("usage", f"--{option} cannot be negative.", command(name, "--help"))


class Subject(TypedDict, total=False):
    """The filters on what a note is about. `recall` takes only these."""

    folder: Annotated[str | None, Option("Only under this folder.", metavar="FOLDER")]
    tags: Annotated[list[str] | None, Option("Only with this tag; repeat for all of several.", "--tag", metavar="TAG")]
    type: Annotated[str | None, Option("Only of this type.", metavar="TEXT")]
    layer: Annotated[str | None, Option("Only in this layer.", metavar="TEXT")]
    metadata: Annotated[dict[str, Any] | None, Option("Only with these frontmatter values.", "--meta")]
    where: Annotated[
        list[str] | None,
        Option("Only where, say, 'status != done', 'due < today', 'owner ~ plat', '!owner'.", metavar="CONDITION"),
    ]


class Filters(Subject, total=False):
    status: Annotated[str | None, Option("Only with this status.", metavar="TEXT")]
    authority: Annotated[str | None, Option("Only `mandatory`, or only `advisory`.", metavar="TEXT")]
    author: Annotated[str | None, Option("Only changed by this person, or their agents.", metavar="NAME")]
    agent: Annotated[str | None, Option("Only changed by this agent.", metavar="NAME")]
    since: Annotated[str | None, Option("Only changed since: 2026-03-01, 2h, yesterday.", metavar="TIME")]
    until: Annotated[str | None, Option("Only changed up to this time.", metavar="TIME")]
