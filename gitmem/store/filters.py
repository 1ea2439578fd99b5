"""Converts between a file on disk and as git stores it: line-ending rules and clean/smudge filters."""

import os
import re

import pygit2

from gitmem.encoding import encode_path
from gitmem.store.repository import Repository, blob_id

_LONE_LF = re.compile(rb"(?<!\r)\n")
_BINARY = re.compile(rb"\0|\r(?!\n)")


def checksum(repo: Repository, path: str, data: bytes) -> str:
    """What `git hash-object PATH` prints for a file with these bytes."""
    return blob_id(clean(repo, path, data))


def clean(repo: Repository, path: str, data: bytes, previous: str | None = None) -> bytes:
    """The bytes that `git add` would store, where `previous` is the blob that the path holds now."""
    if needs_git(repo, path, data):
        # Git has no command that only prints the cleaned text.
        options = ("-w", "--stdin", f"--path={repo.prefix}{path}")
        stored = repo.git("-c", "core.fsync=loose-object", "hash-object", *options, stdin=data)
        return repo.blob(stored.decode().strip())
    if b"\r\n" not in data:
        return data
    rule = _text_rule(repo, path)
    if rule == "auto" and (_BINARY.search(data) or (previous and b"\r\n" in repo.blob(previous))):
        return data
    return data.replace(b"\r\n", b"\n") if rule else data


def smudge(repo: Repository, path: str, blob: str) -> bytes:
    """The bytes that `git checkout` would put on disk."""
    data = repo.blob(blob)
    if repo.lib.is_bare:
        return data
    if needs_git(repo, path, data):
        return repo.git("cat-file", "--filters", f"--path={repo.prefix}{path}", blob)
    rule = _text_rule(repo, path)
    if not rule or not _wants_crlf(repo, path) or (rule == "auto" and (b"\r" in data or b"\0" in data)):
        return data
    return _LONE_LF.sub(b"\r\n", data)


def needs_git(repo: Repository, path: str, data: bytes = b"") -> bool:
    """Whether a conversion applies that only the git program can make."""
    names = ("filter", "working-tree-encoding", *(["ident"] if b"$Id" in data else []))
    return any(attribute(repo, path, name) for name in names)


def attribute(repo: Repository, path: str, name: str) -> bool | str | None:
    try:
        return repo.lib.get_attr(encode_path(repo.prefix + path), name)
    except (pygit2.GitError, ValueError):  # libgit2 cannot read a split or sparse index.
        return attribute_by_git(repo, path, name)


def attribute_by_git(repo: Repository, path: str, name: str) -> bool | str | None:
    """An attribute as the git program reads it. libgit2 is quicker, but also applies a deleted rule that is still
    staged.
    """
    value = repo.git("check-attr", "-z", name, "--", repo.prefix + path).split(b"\0")[2].decode()
    return {"set": True, "unset": False, "unspecified": None}.get(value, value)


def _text_rule(repo: Repository, path: str) -> str | None:
    text = attribute(repo, path, "text")
    if text is not None:
        return "auto" if text == "auto" else "text" if text else None
    if attribute(repo, path, "eol"):
        return "text"
    return "auto" if repo.settings.is_on("core.autocrlf") else None


def _wants_crlf(repo: Repository, path: str) -> bool:
    if eol := attribute(repo, path, "eol"):
        return eol == "crlf"
    if repo.settings.is_on("core.autocrlf"):
        return repo.settings.get("core.autocrlf") != "input"
    eol = repo.settings.get("core.eol", "native")
    return eol == "crlf" or (eol == "native" and os.name == "nt")
