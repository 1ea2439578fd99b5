"""Merges three versions of one file: a note by its structure, other text by line, and anything else not at all."""

from gitmem.config import Config
from gitmem.errors import GitmemError
from gitmem.markdown.lines import split_lines, terminated
from gitmem.markdown.supersession import Copies
from gitmem.merge import Conflict, Merged, merge
from gitmem.merge.diff import common_start, disputed, merge_lines, pick
from gitmem.merge.result import FileFormat
from gitmem.store import filters
from gitmem.store.repository import Repository
from gitmem.store.trees import Entry
from gitmem.treemerge.versions import Favour, Kind, Versions
from gitmem.values import CONFIG_FILE, MAX_NOTE_BYTES, is_note

# Lists of rules, in which both sides' lines can stand. Git also forbids folders with these names.
_LISTS = (".gitattributes", ".gitignore", ".gitmodules")


def merge_file(
    repo: Repository, path: str, versions: Versions, favour: Favour, appended: bool = False
) -> tuple[Entry | None, Kind | None]:
    """Merges one file. Returns its new entry, and the kind of conflict if there is one."""
    base, current, other = (version.entry if version else None for version in versions)
    if other in (base, current):
        return current, None
    if current == base:
        return other, None

    return merge_disputed(repo, path, versions, favour, appended)


def merge_disputed(
    repo: Repository, path: str, versions: Versions, favour: Favour, appended: bool
) -> tuple[Entry | None, Kind | None]:
    """Merges a file that both sides changed. If one edited it and the other deleted it, the edit is kept."""
    base, current, other = (version.entry if version else None for version in versions)
    favoured = {"base": base, "current": current, "other": other}[favour]
    if current is None or other is None:
        return base if favour == "base" else current or other, None if _is_list(path) else "deletion"
    if not (current.is_file and other.is_file):
        return favoured, None if _is_list(path) else "file"
    mode = pick(base.mode if base and base.is_file else None, current.mode, other.mode) or current.mode
    if not disputed(base.blob if base else "", current.blob, other.blob):
        return Entry(pick(base.blob if base else "", current.blob, other.blob), mode), None
    texts = versions.texts(repo)
    merged = merge_texts(path, *texts, appended)
    rule = filters.attribute(repo, path, "merge")
    kind: Kind | None
    if _is_list(path) or (rule == "union" and not merged.binary):
        data, kind = merged.render("both"), None
    elif merged.binary or rule in (False, "binary") or _are_rival_revisions(*texts):
        return favoured, "file"
    else:
        data, kind = _rendered(merged, favour), None if merged.clean else "passage"
    if not _is_usable(path, data):
        return favoured, "file"
    return Entry(repo.write_blob(filters.clean(repo, path, data, current.blob)), mode), kind


def merge_texts(path: str, base: bytes, current: bytes, other: bytes, appended: bool = False) -> Merged:
    """Merges a note by the Markdown rules, and any other file by lines: keeping both sides would break most formats."""
    if is_note(path) or not disputed(base, current, other):
        return merge(base, current, other, appended=appended)
    if any(b"\0" in data or len(data) > MAX_NOTE_BYTES for data in (base, current, other)):
        return Merged((Conflict("", "", "", ""),), files=(current, other))
    texts = [data.decode("latin-1") for data in (base, current, other)]
    old, ours, theirs = (split_lines(terminated(text, "\n")) for text in texts)
    parts = merge_lines(old or ours[: common_start(ours, theirs)], ours, theirs)
    return Merged(tuple(parts), _Bytes(final_newline=pick(*(text[-1:] in "\r\n" for text in texts))))


class _Bytes(FileFormat):
    """The format of a file that was decoded as Latin-1, one byte to a character, whatever its real encoding."""

    def encode(self, text: str) -> bytes:
        return (text if self.final_newline else text.removesuffix("\n")).encode("latin-1")


def _rendered(merged: Merged, favour: Favour) -> bytes:
    if favour == "base" and not merged.clean:
        return merged.form.encode("".join(part if isinstance(part, str) else part.base for part in merged.parts))
    return merged.render("theirs" if favour == "other" else "ours")


def _is_list(path: str) -> bool:
    return path.rpartition("/")[2] in _LISTS


def _are_rival_revisions(base: bytes, current: bytes, other: bytes) -> bool:
    """Whether both sides created a different note that supersedes the same one. Merged, it would say two things."""
    return not base and current != other and bool({*Copies.of(current).supersedes} & {*Copies.of(other).supersedes})


def _is_usable(path: str, data: bytes) -> bool:
    if path == CONFIG_FILE:
        try:
            Config.parse(data)
        except GitmemError:
            return False
    return not is_note(path) or len(data) <= MAX_NOTE_BYTES
