"""Small values that every layer shares: limits, actors, changes, and how names compare."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

MAX_NOTE_BYTES = 16 * 2**20
MAX_FRONTMATTER_BYTES = 2**20
MAX_NESTING = 100
MAX_BATCH = 10_000

CONFIG_FILE = ".gitmem.toml"
_SETTINGS_FILES = (CONFIG_FILE, ".gitattributes", ".gitignore")
CONFLICTS_FOLDER = ".gitmem-conflicts"
URI_SCHEME = "memory://"
PINS = "source_pins"
"""The frontmatter key of a note's pins. It holds a list of texts, since every release merges such a list as a set."""
_ATTACHMENTS = (
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".bmp", ".heic", ".tif", ".tiff"),
    *(".mp3", ".m4a", ".ogg", ".opus", ".flac", ".wav", ".mp4", ".mkv", ".mov", ".ogv", ".webm"),
    *(".pdf", ".epub", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".odt", ".ods", ".odp", ".rtf"),
    *(".canvas", ".base", ".excalidraw", ".drawio"),
)

Progress = Callable[[str, int, int], None]
"""Told a long task's name, how much is done, and how much there is: 0 if that is not known."""

PROJECT_BRANCH = "gitmem"
"""The branch of the code's remote that holds a project's vault."""


@dataclass(frozen=True)
class Actor:
    """Who writes: an agent by its self-declared name, or else the person at the keyboard."""

    agent: str | None = None
    force: bool = False

    @property
    def overrides_rules(self) -> bool:
        """Whether the rules are set aside. Only a person's `--force` does that."""
        return self.force and not self.agent


@dataclass(frozen=True)
class Change:
    """One file before and after; None means that it does not exist."""

    path: str
    old: bytes | None
    new: bytes | None
    moved_from: str | None = None

    @property
    def source(self) -> str:
        """The path that it had before."""
        return self.moved_from or self.path


def is_note(path: str) -> bool:
    """Whether a vault path has the shape of a note: Markdown, outside dot-folders."""
    folder = "/" + path.rpartition("/")[0]
    return path[-3:].lower() == ".md" and "/." not in folder


def is_note_or_settings(path: str) -> bool:
    """Whether a file is gitmem's to commit, even if no note links to it."""
    return is_note(path) or path in _SETTINGS_FILES


def is_attachment(path: str) -> bool:
    """Whether a path is that of a picture, a recording or a document, and is not hidden."""
    return path.lower().endswith(_ATTACHMENTS) and "/." not in "/" + path


def is_vault_file(path: str) -> bool:
    """Whether a file that lies among code belongs to the notes: a note, a picture or document, or gitmem's own."""
    return is_note(path) or is_attachment(path) or path == CONFIG_FILE or path.startswith(CONFLICTS_FOLDER + "/")


def is_text(path: str) -> bool:
    """Whether a file name is valid UTF-8. Python holds the bytes of other names as lone surrogates."""
    return path.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in path)


def fold(name: str) -> str:
    """The form in which names compare: letter case and Unicode normal form are ignored."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def slug(name: str) -> str:
    """The form in which concepts and file names compare: as `fold`, with space, `_` and `-` alike."""
    return "-".join(fold(name).replace("_", " ").replace("-", " ").split())


def stem(path: str) -> str:
    """A note's file name without its folder and `.md`."""
    return without_suffix(path.rpartition("/")[2])


def without_suffix(path: str) -> str:
    return path[:-3] if path[-3:].lower() == ".md" else path


def with_suffix(path: str) -> str:
    return path if path[-3:].lower() == ".md" else path + ".md"


def uri(path: str) -> str:
    return URI_SCHEME + without_suffix(path)


def in_local_time(moment: datetime) -> datetime:
    """As `astimezone`. Windows knows no zone before 1970 or after 3000, so today's offset stands in there."""
    try:
        return moment.astimezone()
    except OSError:
        zone = datetime.now().astimezone().tzinfo
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def no_progress(task: str, done: int, total: int) -> None:
    """The `Progress` of a caller that shows none."""


def conflict_folder(path: str) -> str:
    """Where the records of a file's open conflicts are kept; it has none if the folder is missing."""
    return f"{CONFLICTS_FOLDER}/{path}"


def named_path(text: str) -> str:
    """The path that a person means by `db`, `./db.md`, `[[db]]` or `memory://db`."""
    text = text.strip()
    if text.startswith("[[") and text.endswith("]]"):
        text = text[2:-2].partition("|")[0]
    return with_suffix(text.removeprefix("memory://").removeprefix("./"))
