"""Git's index file, as gitformat-index(5) describes it, with each entry kept as the bytes that git wrote.

libgit2 encodes every entry again for any change, which at 10,000 notes is a quarter of a whole write.
"""

import hashlib
import os
import re
import struct
from bisect import bisect_left
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gitmem.encoding import decode_path, encode_path
from gitmem.store.disk import stamp
from gitmem.store.trees import Entry

_HEADER = struct.Struct(">4sII")
_EXTENSION = struct.Struct(">4sI")
_FIELDS = struct.Struct(">10I20sH")  # Times, device, inode, mode, owner, group, size; blob; flags.
_FLAGS = 60
_SKIP_WORKTREE = b"\x40\0"
_STAGE, _MORE_FLAGS, _ASSUME_UNCHANGED, _LONGEST_NAME, _HASH = 0x30, 0x40, 0x80, 0xFFF, 20
# NULs pad an entry to a multiple of eight bytes. Its path starts two bytes later if it has more flags.
_ENTRY = re.compile(rb"(?s)(?>.{60}[\x40-\x7f\xc0-\xff].{10}|.{63})(?:[^\0].{7})*+\0")
_CACHED_TREE = re.compile(rb"(?s)(?P<name>[^\0]*)\0(?P<stale>-)?\d+ (?P<folders>\d+)\n(?(stale)|.{20})")


class Unusual(ValueError):
    """The index is split, sparse, compressed or damaged."""


class Staged(NamedTuple):
    entry: Entry
    in_conflict: bool
    times: tuple[int, int]
    """Its file's change and modification times when it was staged, in nanoseconds."""
    is_skipped: bool
    is_assumed_unchanged: bool


class IndexFile:
    """A parsed git index.

    Of its extensions only the tree cache and resolved conflicts are kept; git rebuilds the rest.
    """

    def __init__(self, data: bytes | None) -> None:
        self._version, self._resolved = 2, b""
        self._trees: dict[bytes, bytes] = {}
        self._entries = bytearray()
        self._starts = [0]
        """Where each entry starts, and the last one ends."""
        if data is not None:
            self._parse(data)

    def get(self, path: str) -> Staged | None:
        found = self._numbers(encode_path(path))
        return _decoded(self._entry(found[0])) if found else None

    def modified_since(self, second: int) -> list[str]:
        entries, since = self._entries, _uint(second).to_bytes(4)
        starts = enumerate(self._starts[:-1])
        return [decode_path(self._name(number)) for number, at in starts if entries[at + 8 : at + 12] >= since]

    def put(self, path: str, entry: Entry, file: os.stat_result | None, *, skip: bool = False) -> None:
        """Sets an entry.

        With no `file`, git will hash the file to see whether it changed; with `skip`, it will not look.
        """
        if skip:
            self._version = 3
        name = encode_path(path)
        if not (old := self._numbers(name)):  # A new file takes the place of a folder, and a new folder that of a file.
            inside = map(self._name, range(self._position(name + b"/"), self._position(name + b"0")))
            for other in [*inside, *(folder[:-1] for folder in _folders(name))]:
                self._replace(other, b"")
        encoded = bytearray(_encoded(name, entry, file, _SKIP_WORKTREE if skip else b""))
        encoded[_FLAGS] |= self._entry(old[0])[_FLAGS] & _ASSUME_UNCHANGED if old else 0
        self._replace(name, bytes(encoded))

    def remove(self, path: str) -> None:
        self._replace(encode_path(path), b"")

    def forget_times(self, path: str) -> None:
        for at in (self._starts[number] for number in self._numbers(encode_path(path))):
            self._entries[at : at + 16] = bytes(16)
            self._entries[at + 36 : at + 40] = bytes(4)  # Git takes a size of 0 to mean that it must look.

    def encode(self) -> list[bytes | bytearray]:
        """The file's bytes, in parts, since joining them would take as long as writing them."""
        extensions = {b"TREE": b"".join(self._trees.values()), b"REUC": self._resolved}
        ending = (_EXTENSION.pack(name, len(body)) + body for name, body in extensions.items() if body)
        parts: list[bytes | bytearray] = [_HEADER.pack(b"DIRC", self._version, len(self._starts) - 1), self._entries]
        parts += ending
        return [*parts, _checksum(parts)]

    def _parse(self, data: bytes) -> None:
        body, checksum = memoryview(data)[:-_HASH], data[-_HASH:]
        if data[:8] not in (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3") or len(body) < _HEADER.size:
            raise Unusual
        if any(checksum) and checksum != _checksum([body]):  # `index.skipHash` leaves it out.
            raise Unusual
        (_, self._version, count), body = _HEADER.unpack_from(body), body[_HEADER.size :]
        self._starts += map(re.Match.end, islice(_ENTRY.finditer(body), count))
        self._entries += body[: (at := self._starts[-1])]
        while at + _EXTENSION.size <= len(body):
            name, size = _EXTENSION.unpack_from(body, at)
            start, at = at + _EXTENSION.size, at + _EXTENSION.size + size
            if name == b"TREE":
                self._trees = _cached_trees(bytes(body[start:at]))
            elif name == b"REUC":
                self._resolved = bytes(body[start:at])
            elif not name[:1].isupper():  # The entries are not whole without it.
                raise Unusual
        if at != len(body) or len(self._starts) != count + 1:
            raise Unusual

    def _entry(self, number: int) -> bytes:
        return bytes(self._entries[self._starts[number] : self._starts[number + 1]])

    def _name(self, number: int) -> bytes:
        return _name_in(self._entry(number))

    def _position(self, name: bytes) -> int:
        return bisect_left(range(len(self._starts) - 1), name, key=self._name)

    def _numbers(self, name: bytes) -> range:
        """The positions of a path's entries. A path in conflict has several."""
        first = after = self._position(name)
        while after < len(self._starts) - 1 and self._name(after) == name:
            after += 1
        return range(first, after)

    def _replace(self, name: bytes, entry: bytes) -> None:
        if not ((old := self._numbers(name)) or entry):
            return
        start, end = self._starts[old.start], self._starts[old.stop]
        self._entries[start:end] = entry
        self._starts[old.start : old.stop] = [start] if entry else []
        if growth := len(entry) - (end - start):
            after = old.start + bool(entry)
            self._starts[after:] = [at + growth for at in self._starts[after:]]
        for folder in _folders(b"/" + name):
            if cached := _CACHED_TREE.match(self._trees.get(folder, b"")):
                self._trees[folder] = b"%b\0-1 %b\n" % cached.group("name", "folders")


def index_stamp(file: Path) -> str:
    """A text that changes whenever the index does. It includes the checksum, since FAT's times are too coarse."""
    try:
        with open(file, "rb", buffering=0) as index:
            index.seek(-_HASH, os.SEEK_END)
            return stamp(file) + index.read().hex()
    except OSError:
        return "absent"


def may_skip_entries(git_dir: Path) -> bool:
    """Whether the index may have skip-worktree entries. The usual version 2 cannot, unless it is split."""
    try:
        with open(git_dir / "index", "rb") as index:
            return index.read(8) != b"DIRC\0\0\0\2" or any(git_dir.glob("sharedindex.*"))
    except FileNotFoundError:
        return False


def _cached_trees(data: bytes) -> dict[bytes, bytes]:
    """Parses the tree cache into its records, by folder, such as `/a/b/`."""
    records, parents = {}, [b""]
    for found in _CACHED_TREE.finditer(data):
        folder = parents.pop() + found["name"] + b"/"
        parents += [folder] * int(found["folders"])
        records[folder] = found[0]
    return records


def _folders(name: bytes) -> list[bytes]:
    return [name[: found.end()] for found in re.finditer(b"/", name)]


def _name_in(entry: bytes) -> bytes:
    return entry[_FIELDS.size + (2 if entry[_FLAGS] & _MORE_FLAGS else 0) :].rstrip(b"\0")


def _decoded(entry: bytes) -> Staged:
    changed, changed_ns, modified, modified_ns, _, _, mode, _, _, _, blob, _ = _FIELDS.unpack_from(entry)
    times = changed * 10**9 + changed_ns, modified * 10**9 + modified_ns
    is_skipped = bool(entry[_FLAGS] & _MORE_FLAGS and entry[_FIELDS.size] & _SKIP_WORKTREE[0])
    is_assumed_unchanged = bool(entry[_FLAGS] & _ASSUME_UNCHANGED)
    return Staged(Entry(blob.hex(), mode), bool(entry[_FLAGS] & _STAGE), times, is_skipped, is_assumed_unchanged)


def _encoded(name: bytes, entry: Entry, file: os.stat_result | None, more_flags: bytes) -> bytes:
    numbers = [0] * 6 + [entry.mode] + [0] * 3
    if file:
        times = (*divmod(file.st_ctime_ns, 10**9), *divmod(file.st_mtime_ns, 10**9))
        identity = (0, 0) if os.name == "nt" else (file.st_dev, file.st_ino)  # Git for Windows expects zeros.
        numbers = [*times, *identity, entry.mode, file.st_uid, file.st_gid, file.st_size]
    flags = min(len(name), _LONGEST_NAME) | (_MORE_FLAGS << 8 if more_flags else 0)
    data = _FIELDS.pack(*map(_uint, numbers), bytes.fromhex(entry.blob), flags) + more_flags + name
    return data + bytes(8 - len(data) % 8)


def _uint(number: int) -> int:
    return number % 2**32


def _checksum(parts: Iterable[bytes | bytearray | memoryview]) -> bytes:
    checksum = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        checksum.update(part)
    return checksum.digest()
