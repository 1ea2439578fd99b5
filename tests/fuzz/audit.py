"""Holds the end state of a simulation to what its clones were told."""

import posixpath
import re
import subprocess
from collections import Counter
from dataclasses import dataclass

from gitmem import Vault
from tests.fuzz.clone import TITLE, TOKEN, note_path, tokens
from tests.running import git

_LINK = re.compile(rf"- ({TOKEN.pattern}) (?:\[\[(.+)\]\]|\[it\]\((.+)\)) is (\w+)")


@dataclass
class Report:
    counts: dict[str, int]
    """How often each step was taken, and how much was checked."""
    faults: dict[str, list[str]]
    """By kind; empty if the run passed."""


def audit(remote, roots, journal):
    """The first clone has every note checked out."""
    paths = git(roots[0], "ls-files", "*.md").split()
    notes = {path: (roots[0] / path).read_text() for path in paths}
    with Vault.open(roots[0]) as vault:
        recorded = {token for conflict in vault.conflicts().conflicts for token in tokens(conflict.other)}
    present = Counter(token for text in notes.values() for token in TOKEN.findall(text))
    disputed = tokens(git(roots[0], "log", "-p", "-m", "--full-history", "--format=", "--", ".gitmem-conflicts"))
    pushed = tokens(_every_object(remote))
    on_disk = tokens("".join(file.read_text() for root in roots for file in root.glob("[!.]*/*.md")))
    on_disk |= tokens("".join(file.read_text() for root in roots for file in root.glob("*.md")))
    links = [
        (token, _destination(wiki, plain, path), title)
        for path, text in notes.items()
        for token, wiki, plain, title in _LINK.findall(text)
        if journal.unfollowed.isdisjoint((token, title))
        and any(title in TITLE.findall(each) for each in notes.values())
    ]
    faults = {
        "heads": sorted(heads)
        if len(heads := {git(root, "rev-parse", "main") for root in (remote, *roots)}) > 1
        else [],
        "lost": journal.written - journal.removed - recorded - present.keys(),
        "doubled": {token for token, times in present.items() if times > 1} - journal.kept_twice,
        "revived": journal.cut & present.keys() - disputed,
        "refused but written": journal.refused & pushed,
        "private but pushed": journal.private & pushed,
        "private and lost": journal.private - journal.removed - on_disk,
        "links astray": [token for token, path, title in links if title not in TITLE.findall(notes.get(path, ""))],
        "markers": [path for path, text in notes.items() if "<<<<<<<" in text],
        "uncommitted": [root.name for root in roots if git(root, "status", "--porcelain")],
        "fsck": [root.name for root in (remote, *roots) if not _is_sound(root)],
    }
    merges = int(git(remote, "rev-list", "--count", "--merges", "main"))
    checked = {"lines": len(journal.written), "links": len(links), "private lines": len(journal.private)}
    counts = {**journal.done, **checked, "merges": merges}
    return Report(counts, {kind: sorted(found) for kind, found in faults.items() if found})


def _destination(wiki, plain, source):
    """Worked out without gitmem. A note's name decides its folder."""
    if wiki:
        return note_path(int(wiki.rpartition("n")[2]))
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(source), plain))[1:]


def _is_sound(repository):
    return subprocess.run(["git", "-C", repository, "fsck", "--strict"], capture_output=True).returncode == 0


def _every_object(repository):
    listing = ["git", "-C", repository, "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(listing, capture_output=True, check=True).stdout.decode("latin-1")
