"""The names that a file answers to, and the key under which a name or a link's target is looked up.

A link can only lead to a file that has a name with the link's key, so neither side needs a pass over the vault.
"""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from gitmem.markdown.document import Document, text_list
from gitmem.values import URI_SCHEME, fold, is_note, slug, stem, without_suffix

if TYPE_CHECKING:
    from gitmem.markdown.labels import Labels

# `stem` is a note's file name and `file` an attachment's; `folder` is the folder that a note introduces, and
# `address` the path of its page on a web site.
Kind = Literal["stem", "file", "title", "alias", "id", "folder", "address"]

_FOLDER_NOTES = ("readme", "index", "_index")
_ADDRESS_KEYS = ("url", "path", "permalink", "slug", "aliases", "redirect_from")  # Hugo, Zola, Jekyll, Docusaurus
_JOURNAL = re.compile(r"(?:.*/)?journals/(\d{4})_(0[1-9]|1[0-2])_(\d\d)\.md")
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"


class Name(NamedTuple):
    kind: Kind
    text: str
    path: str


def key(name: str) -> str:
    """The lookup key of a name. It is the same for every spelling of the name, and for a path that ends in it."""
    return slug(without_suffix(name.removeprefix(URI_SCHEME).rstrip("/").rpartition("/")[2]))


def path_names(path: str) -> list[Name]:
    """The names that a file gets from its path."""
    folder, _, file = path.rpartition("/")
    if not is_note(path):
        return [Name("file", file, path)]
    names = [Name("stem", stem(path), path)]
    if folder and stem(path).lower() in _FOLDER_NOTES:
        names.append(Name("folder", folder, path))
    if "___" in file or "%" in file:  # Logseq's file names for the page `a/b`
        from urllib.parse import unquote

        names.append(Name("alias", unquote(stem(path).replace("___", "/")), path))
    if day := _JOURNAL.fullmatch(path):
        names.append(Name("alias", _logseq_date(*map(int, day.groups())), path))
    return names


def declared_names(path: str, doc: Document, labels: "Labels") -> list[Name]:
    """The names that a note gets from its text: its title, aliases, ids and web addresses."""
    titles = [labels.title] if _declares_title(path, doc, labels) else []
    named: dict[Kind, Sequence[str]] = {"title": titles, "alias": labels.aliases, "id": labels.ids}
    named["address"] = _addresses(doc)
    return [Name(kind, text, path) for kind, texts in named.items() for text in texts if text]


def _addresses(doc: Document) -> list[str]:
    texts = (text for key in _ADDRESS_KEYS for text in text_list(doc.frontmatter.get(key)))
    return [text.strip("/") for text in texts if "/" in text and "//" not in text]


def _logseq_date(year: int, month: int, day: int) -> str:
    """The name that Logseq gives a journal's page by default: `Jun 1st, 2021`."""
    ending = {1: "st", 2: "nd", 3: "rd"}.get(day if day < 20 else day % 10, "th")
    return f"{_MONTHS[3 * month - 3 : 3 * month]} {day}{ending}, {year}"


def _declares_title(path: str, doc: Document, labels: "Labels") -> bool:
    from gitmem.markdown.labels import declared_title, title_from_name

    return labels.title != title_from_name(path) or declared_title(doc) is not None


def notes_called(name: str, among: Sequence[Name]) -> dict[str, list[str]]:
    """The notes that have `name` as their `id`, as their `title` or an alias, and as their file's `stem`."""
    same = [found for found in among if fold(found.text) == fold(name)]
    return {
        "id": sorted({found.path for found in same if found.kind == "id"}),
        "title": sorted({found.path for found in same if found.kind in ("title", "alias")}),
        "stem": sorted(found.path for found in among if found.kind == "stem" and slug(found.text) == slug(name)),
    }
