"""Where a cited file is today, if it has been renamed."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from posixpath import basename

from gitmem.code.definitions import name_of
from gitmem.code.grammars import grammar_for, suffix_of
from gitmem.code.tree import CodeTree
from gitmem.markdown.code_refs import CodeRef, Pin
from gitmem.store.code import Removal

_MOST_RENAMES = 20
_MOST_TRIED = 12  # files, since each is parsed
_ALIKE = 0.5  # the share of their lines that two files need in common, as in git


def present_path(code: CodeTree, ref: CodeRef, pin: Pin) -> str | None:
    """A cited file's present path, from history.

    If history lacks the path, as in a shallow clone, the text is sought.
    """
    path: str | None = ref.path
    for _ in range(_MOST_RENAMES):
        if path is None or code.file(path):
            return path
        if (removal := code.removal(path)) is None:
            return _holder(code, ref, pin, _suspects(code, ref, pin))
        added = _likeliest(path, removal.added)
        path = removal.renamed_to or _most_alike(code, path, removal, added) or _holder(code, ref, pin, added)
    return None


def _suspects(code: CodeTree, ref: CodeRef, pin: Pin) -> list[str]:
    files = code.repo.files
    copies = [path for path, blob in files.items() if blob == pin.blob]
    name = name_of(ref.anchor) if grammar_for(ref.path) and not ref.lines else ()
    return _likeliest(ref.path, copies) + _likeliest(ref.path, code.repo.containing(name[-1]) if name else files)


def _likeliest(path: str, others: Iterable[str]) -> list[str]:
    """The files of the same language whose names are nearest."""
    matcher = SequenceMatcher(b=basename(path))

    def nearness(other: str) -> tuple[float, bool]:
        matcher.set_seq1(basename(other))
        return matcher.quick_ratio(), other.startswith(path.removesuffix(basename(path)))

    akin = sorted(other for other in others if _language(other) == _language(path))
    return sorted(akin, key=nearness, reverse=True)[:_MOST_TRIED]


def _language(path: str) -> str:
    grammar = grammar_for(path)
    return grammar.package if grammar else suffix_of(path) if "." in basename(path) else ""


def _most_alike(code: CodeTree, path: str, removal: Removal, added: list[str]) -> str | None:
    old = code.version(path, removal.blob) if added and removal.blob else None
    lines = set(old.lines) if old else set()

    def likeness(other: str) -> float:
        theirs = set(file.lines) if (file := code.file(other)) else set()
        return sum(map(len, lines & theirs)) / max(sum(map(len, lines)), sum(map(len, theirs)), 1)

    best = max(added, key=likeness, default=None)
    return best if best and likeness(best) >= _ALIKE else None


def _holder(code: CodeTree, ref: CodeRef, pin: Pin, paths: list[str]) -> str | None:
    """The first of some files that has the cited text, unchanged."""
    for file in filter(None, map(code.file, paths)):
        found = file.copies(pin.checksum, pin.size) if ref.lines else filter(None, [file.cite(ref.anchor)])
        if file.is_blob(pin.blob) or any(excerpt.checksum == pin.checksum for excerpt in found):
            return file.path
    return None
