"""How a link spells a path, and the same spelling for another path."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import quote

from gitmem.search.links import ZOLA_ROOT, site_roots
from gitmem.values import URI_SCHEME, fold, is_note, slug, stem, without_suffix

Form = Literal["relative", "rooted", "tail", "name"]

_UNSAFE = r"""[\s()<>%#?&\\"'`\[\]|]"""
_UNSAFE_IN_BRACKETS = r"""[<>%#?&\\"'`|]"""


@dataclass(frozen=True)
class Style:
    """The way in which a link spells its target: relative or rooted, with or without `.md`, and so on."""

    form: Form
    """`tail` is the last `depth` names of the path; `name` is a title, an alias or an id."""
    prefix: str = ""
    suffix: bool = False
    """Whether a note's `.md` is written."""
    depth: int = 1
    slash: str = ""
    """What ends a link to a folder."""
    root: str = ""
    """The folder that a `rooted` link starts from, with its slash."""

    @classmethod
    def of(cls, kind: str, target: str, source: str, path: str) -> "Style":
        """The style in which a link in the note `source` spells `path`."""
        prefix = next(start for start in (URI_SCHEME, "/", ZOLA_ROOT, "./", "") if target.startswith(start))
        plain = posixpath.normpath(target.removeprefix(prefix) or ".")
        style = cls("name", prefix, plain != without_suffix(plain), plain.count("/") + 1, "/" * target.endswith("/"))
        if prefix in (URI_SCHEME, "/", ZOLA_ROOT):
            forms: tuple[Form, ...] = ("rooted", "tail")
        elif kind == "markdown" or target.startswith(("./", "../")):
            forms = ("relative", "rooted", "tail")
            style = replace(style, prefix="./") if kind == "wiki" else style
        else:
            forms = ("rooted", "relative", "tail") if "/" in plain else ("tail",)
        folder = posixpath.dirname(source)
        spelt = {"relative": posixpath.normpath(posixpath.join(folder, plain)), "rooted": plain}
        for form in forms:
            wanted = path if form in spelt else _tail(path, style.depth)
            if fold(without_suffix(spelt.get(form, plain))) == fold(without_suffix(wanted)):
                root = path.removesuffix(wanted)
                is_rooted = kind == "markdown" and (prefix or "/" in plain) and root[:-1] in site_roots(folder)
                return replace(style, form="rooted", root=root) if root and is_rooted else replace(style, form=form)
        written = without_suffix(plain)
        if fold(written).endswith(fold(f"/{without_suffix(path)}")):  # It starts above the vault.
            above = written.rsplit("/", path.count("/") + 1)[0]
            return replace(style, form="rooted", prefix=f"{prefix}{above}/")
        return replace(style, form="tail") if "/" in plain and slug(plain) in slug(path) else style

    def spell(self, source: str, path: str) -> str:
        path = without_suffix(path) if is_note(path) and not self.suffix else path
        if self.form == "relative":
            path = relative(path, source)
            return ("" if path.startswith("..") or path == "." else self.prefix) + path + self.slash
        return (
            self.prefix
            + (path.removeprefix(self.root) if self.form == "rooted" else _tail(path, self.depth))
            + self.slash
        )

    def spellings(self, kind: str, source: str, path: str, *, crowded: bool) -> Iterator[str]:
        """Spellings of a path to try: this style, then more exact ones.

        `crowded` means that its file name is not unique.
        """
        if kind == "wiki" and self.form == "name" and "___" in path:  # Logseq's file for the page `a/b`
            yield stem(path).replace("___", "/")
        if self.form in ("relative", "rooted") or not crowded:
            yield self.spell(source, path)
        prefix = self.prefix if self.prefix == URI_SCHEME else ""
        if kind == "wiki":
            yield replace(self, form="rooted", prefix=prefix).spell(source, path)
            yield replace(self, form="rooted", prefix=prefix, suffix=True).spell(source, path)
        else:
            yield replace(self, form="relative", prefix="").spell(source, path)
        yield replace(self, form="relative", prefix="./").spell(source, path)
        yield replace(self, form="relative", prefix="./", suffix=True).spell(source, path)


def relative(path: str, source: str) -> str:
    """The way from a note to a path, which may lie above the vault."""
    here, there = source.split("/")[:-1], [name for name in path.split("/") if name != "."]
    shared = len(posixpath.commonprefix([here, there]))
    return "/".join([*[".."] * (len(here) - shared), *there[shared:]]) or "."


def escaped(target: str, written: str, *, bracketed: bool, ascii_only: bool) -> str:
    """Percent-encodes a Markdown link's new target in the same manner as its old one, which is `written`."""
    unsafe = _UNSAFE_IN_BRACKETS if bracketed and "%20" not in written else _UNSAFE
    if ascii_only or re.search(r"%[89A-Fa-f][0-9A-Fa-f]", written):
        unsafe += r"|[^\0-\x7f]"
    return re.sub(unsafe, lambda found: quote(found[0], safe="", errors="surrogateescape"), target)


def _tail(path: str, depth: int) -> str:
    return "/".join(path.split("/")[-depth:])
