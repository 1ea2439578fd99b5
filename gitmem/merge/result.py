"""What a merge gives back: merged text with conflicts in their places, and the ways to write it out."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document

Keep = Literal["ours", "theirs", "both"]


@dataclass(frozen=True)
class Conflict:
    """One passage or frontmatter key in each version, as whole lines. `both` is what keeping both writes."""

    base: str
    ours: str
    theirs: str
    both: str
    key: str | None = None

    def text(self, keep: Keep) -> str:
        return {"ours": self.ours, "theirs": self.theirs, "both": self.both}[keep]


TextOrConflict = str | Conflict


@dataclass(frozen=True)
class FileFormat:
    """How a note is saved: its encoding, byte order mark and line ends."""

    encoding: str = "utf-8"
    bom: bytes = b""
    newline: str = "\n"
    final_newline: bool = True

    def encode(self, text: str) -> bytes:
        if not self.final_newline:
            text = text.removesuffix("\n").removesuffix("\r")
        try:
            return Document(text, self.encoding, self.bom).encode()
        except GitmemError:
            # The encoding cannot hold the other side's text. The size limit is the writer's to enforce.
            return text.encode("utf-8", "backslashreplace")


@dataclass(frozen=True)
class Merged:
    """A merge's result. `files` holds ours and theirs when whole files were compared and no text was read."""

    parts: tuple[TextOrConflict, ...] = ()
    form: FileFormat = FileFormat()
    files: tuple[bytes, bytes] | None = None

    @property
    def conflicts(self) -> tuple[Conflict, ...]:
        return tuple(part for part in self.parts if isinstance(part, Conflict))

    @property
    def clean(self) -> bool:
        return not self.conflicts

    @property
    def binary(self) -> bool:
        """Whether this is one conflict over a whole file that is not text, or is too large to merge."""
        return self.files is not None and not self.clean

    def render(self, keep: Keep = "ours") -> bytes:
        """The merged file, with one side or both at each conflict. "Both" of a binary file is ours."""
        if self.files:
            return self.files[keep == "theirs"]
        return self.form.encode(joined(self.parts, keep))

    def with_markers(self, ours_label: str = "ours", theirs_label: str = "theirs", marker_size: int = 7) -> bytes:
        """The text with conflict markers, as `git merge-file` writes them. A binary file stays ours."""
        if self.files or self.clean:
            return self.render()
        form = self.form
        start = f"{'<' * marker_size} {ours_label}{form.newline}"
        middle = "=" * marker_size + form.newline
        end = f"{'>' * marker_size} {theirs_label}{form.newline}"
        text = "".join(
            part if isinstance(part, str) else start + part.ours + middle + part.theirs + end for part in self.parts
        )
        return FileFormat(form.encoding, form.bom, form.newline).encode(text)


def joined(parts: Iterable[TextOrConflict], keep: Keep = "ours") -> str:
    return "".join(part if isinstance(part, str) else part.text(keep) for part in parts)


def is_clean(parts: Iterable[TextOrConflict]) -> bool:
    return not any(isinstance(part, Conflict) for part in parts)
