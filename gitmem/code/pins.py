"""Makes pins: for a source that is given, for one that is verified, and for one that never had any."""

import os
from posixpath import basename
from typing import NamedTuple

from gitmem.code.compare import best_of, in_reach
from gitmem.code.file import CodeFile
from gitmem.code.tree import CodeTree
from gitmem.markdown.code_refs import CodeRef, Pin

_MOST_CANDIDATES = 5


class Pinning(NamedTuple):
    pin: Pin | None
    """None for a source that is plain text, a folder or a glob."""
    warning: str | None = None


def pin_given(code: CodeTree, source: str) -> Pinning:
    """Pin a source as it is typed."""
    if (ref := _typed(code, source)) is None:
        return Pinning(None)
    if (file := code.file(ref.path)) is None:
        return Pinning(None, _perhaps_meant(code, source, ref))
    if code.is_ignored(ref.path):  # Teammates do not have it, and a checksum of a line of `.env` gives that line away.
        return Pinning(None, f"Git ignores {ref.path}, so that source is kept as plain text.")
    return pin_in(code, file, source, ref.anchor)


def pin_again(code: CodeTree, earlier: list[Pin]) -> Pinning:
    """Pin what the cited text has become, wherever it has moved."""
    pin, found = best_of(code, [in_reach(code, pin) for pin in earlier])
    if not found.path or not (file := code.file(found.path)) or code.is_ignored(found.path):
        gone = f"{pin.source} names no file in the code any more, so it is kept as plain text."
        return given if (given := pin_given(code, pin.source)).pin else Pinning(Pin(pin.source), pin.ref and gone)
    typed = _typed(code, pin.source)
    anchor = (found.ref and found.ref.anchor) or (typed.anchor if typed else "")
    return pin_in(code, file, pin.source, anchor)


def pin_in(code: CodeTree, file: CodeFile, source: str, anchor: str) -> Pinning:
    """Pins what an anchor names in a file, or the whole file if that is not there."""
    blob, exact = code.blob_of(file.path), file.cite(anchor)
    warning = _unresolved(file, anchor) if anchor and not exact else None
    if excerpt := exact or file.cite(""):
        return Pinning(Pin(source, excerpt.ref, blob, excerpt.checksum, excerpt.size), warning)
    return Pinning(Pin(source, CodeRef(file.path), blob, blob[:12]), warning)


def _typed(code: CodeTree, source: str) -> CodeRef | None:
    """Agents know files by their absolute paths. A name such as `notes#2.txt` is a file if there is one."""
    if os.path.isabs(source) and source.isprintable():
        path, sign, anchor = source.partition("#")
        source = f"{inner}{sign}{anchor}" if (inner := code.repo.inner_path(path)) else ""
    ref = CodeRef.of(source)
    if ref and ref.anchor and not code.file(ref.path) and (whole := CodeRef.whole(source)) and code.file(whole.path):
        return whole
    return ref


def _unresolved(file: CodeFile, anchor: str) -> str:
    if file.text is None:
        return f"{file.path} is binary or very large, so the whole file is pinned."
    if CodeRef(file.path, anchor).lines:
        return f"{file.path} has no code at {anchor}, of its {len(file.lines):,} lines, so the whole file is pinned."
    rivals = file.rivals(anchor)
    candidates = ", ".join((rivals or file.nearest(anchor))[:_MOST_CANDIDATES])
    advice = f"Candidates: {candidates}." if candidates else "To cite a part of it, give lines, as in #L10-L20."
    fault = f"has several definitions named {anchor}" if rivals else f"has no definition or heading {anchor}"
    return f"{file.path} {fault}, so the whole file is pinned. {advice}"


def _perhaps_meant(code: CodeTree, source: str, ref: CodeRef) -> str | None:
    """A warning for a source that looks like a path from some other folder than the root. Plain text gets none."""
    if "." not in basename(ref.path) or " " in ref.path or "*" in ref.path:
        return None
    meant = [path for path in code.repo.files if f"/{path}".lower().endswith(f"/{ref.path}".lower())]
    if not (meant := [path for path in meant[:_MOST_CANDIDATES] if code.file(path)]):
        return None
    return f"{source} names no file, since paths start at the code's root. Candidates: {', '.join(meant)}."
