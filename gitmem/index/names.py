"""The names that a file answers to, and the key under which a name or a link's target is looked up.

A link can only lead to a file that has a name with the link's key, so neither side needs a pass over the vault.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from gitmem.values import URI_SCHEME, is_note, slug, stem, without_suffix

if TYPE_CHECKING:
    from gitmem.markdown.document import Document
    from gitmem.markdown.labels import Labels

# `stem` is a note's file name and `file` an attachment's; `folder` is the folder that a note introduces.
Kind = Literal["stem", "file", "title", "alias", "id", "folder"]

_FOLDER_NOTES = ("readme", "index", "_index")


class Name(NamedTuple):
    kind: Kind
    text: str
    path: str


def key(name: str) -> str:
    """What every way to write a name, or a path that ends in it, has in common."""
    return slug(without_suffix(name.removeprefix(URI_SCHEME).rstrip("/").rpartition("/")[2]))


def path_names(path: str) -> list[Name]:
    """The names that a file has whatever it holds."""
    folder, _, file = path.rpartition("/")
    if not is_note(path):
        return [Name("file", file, path)]
    names = [Name("stem", stem(path), path)]
    if folder and stem(path).lower() in _FOLDER_NOTES:
        names.append(Name("folder", folder, path))
    if "___" in file or "%" in file:  # Logseq's file names for the page `a/b`
        from urllib.parse import unquote

        names.append(Name("alias", unquote(stem(path).replace("___", "/")), path))
    return names


def declared_names(path: str, doc: "Document", labels: "Labels") -> list[Name]:
    """The names that a note gives itself."""
    titles = [labels.title] if labels.title != stem(path) or _declares_title(doc) else []
    named: dict[Kind, Sequence[str]] = {"title": titles, "alias": labels.aliases, "id": labels.ids}
    return [Name(kind, text, path) for kind, texts in named.items() for text in texts if text]


def _declares_title(doc: "Document") -> bool:
    from gitmem.markdown.labels import declared_title

    return declared_title(doc) is not None
