"""The one place where the bytes of a user's file become text: a note, a config or a batch.

A byte order mark decides; otherwise it is UTF-8, or failing that Windows-1252. No library is used, because those guess:
charset-normalizer, limited to these encodings, misread 4 of 2,000 real UTF-8 notes.
"""

import codecs
import sys

from gitmem.errors import GitmemError
from gitmem.values import MAX_NOTE_BYTES

WINDOWS_1252 = "cp1252"

# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
# Python's own codec refuses the five unassigned bytes. Windows keeps them as control characters, and so do we.
_WINDOWS_CHARACTERS = "".join(bytes([byte]).decode(WINDOWS_1252, "ignore") or chr(byte) for byte in range(256))


def text_of(data: bytes, unmarked: str = "utf-8") -> str:
    """The text of a file that is only read. It never fails. `unmarked` is the encoding without a byte order mark."""
    return _decode(data, unmarked, "replace")[0]


def decode(data: bytes) -> tuple[str, str, bytes]:
    """A note's text, encoding and byte order mark, from which `encode` gives the same bytes."""
    _check_size(data)
    try:
        text, encoding, bom = _decode(data, "utf-8", "strict")
    except UnicodeDecodeError as error:
        raise _not_text(f"it is not valid {error.encoding.upper()}") from None
    if "\0" in text:
        raise _not_text("it holds NUL bytes, as binary files and UTF-16 without a byte order mark do")
    return text, encoding, bom


def _decode(data: bytes, unmarked: str, errors: str) -> tuple[str, str, bytes]:
    bom, encoding = next((mark for mark in _MARKS if data.startswith(mark[0])), (b"", unmarked))
    data = data[len(bom) :]
    if encoding != "utf-8":
        return data.decode(encoding, errors), encoding, bom
    try:
        return data.decode(), encoding, bom
    except UnicodeDecodeError:
        return codecs.charmap_decode(data, "strict", _WINDOWS_CHARACTERS)[0], WINDOWS_1252, bom


def encode(text: str, encoding: str, bom: bytes) -> bytes:
    check_text(text)
    data = bom + (_encode_windows(text) if encoding == WINDOWS_1252 else text.encode(encoding))
    _check_size(data)
    return data


def decode_path(data: bytes) -> str:
    """As `os.fsdecode`, which on Windows fails on a name from another system that is not UTF-8."""
    return data.decode(sys.getfilesystemencoding(), "surrogateescape")


def encode_path(path: str) -> bytes:
    return path.encode(sys.getfilesystemencoding(), "surrogateescape")


def check_text(text: str) -> None:
    """Refuse what no note can hold: NUL, and the lone surrogates that undecodable input turns into."""
    if "\0" in text:
        raise GitmemError("usage", "The text holds a NUL character, so it is binary data.", "Pass plain text.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        message = f"The text is not valid Unicode: it holds the lone surrogate U+{ord(text[error.start]):X}."
        raise GitmemError("usage", message, "Pass the text as UTF-8.") from None


def _encode_windows(text: str) -> bytes:
    try:
        return codecs.charmap_encode(text, "strict", codecs.charmap_build(_WINDOWS_CHARACTERS))[0]
    except UnicodeEncodeError as error:
        raise GitmemError(
            "usage",
            f"The note is saved as Windows-1252, which cannot hold {text[error.start]!r}.",
            "Save the note as UTF-8 in an editor, then try again.",
        ) from None


def _check_size(data: bytes) -> None:
    if len(data) > MAX_NOTE_BYTES:
        message = f"The note is over the limit of {MAX_NOTE_BYTES >> 20} MiB."
        raise GitmemError("too_large", message, "Split it into smaller notes.")


def _not_text(reason: str) -> GitmemError:
    return GitmemError("usage", f"The file is not a text note: {reason}.", "Save it as UTF-8 text.")
