"""Merges of text, and second opinions on them: git's result, and a comparison of lines and values."""

import subprocess
import tempfile
from pathlib import Path

from gitmem.markdown.document import Document
from gitmem.merge import merge


def run(*versions):
    return merge(*(text.encode() for text in versions))


def clean(*versions):
    merged = run(*versions)
    assert merged.clean, merged.with_markers().decode()
    return merged.render().decode()


def git_merge(base, ours, theirs):
    """What `git merge-file` makes of the three, or None if it conflicts."""
    with tempfile.TemporaryDirectory() as folder:
        for name, data in (("base", base), ("ours", ours), ("theirs", theirs)):
            Path(folder, name).write_bytes(data)
        done = subprocess.run(["git", "merge-file", "-p", "ours", "base", "theirs"], cwd=folder, capture_output=True)
    return None if done.returncode else done.stdout


def facts(data):
    """A note's body lines and frontmatter values."""
    document = Document.parse(data)
    found = {line for line in document.body.splitlines() if line.strip()}
    for key, value in document.metadata.items():
        found |= {(key, repr(item)) for item in (value if isinstance(value, list) else [value])}
    return found


def faults(base, ours, theirs, result):
    """What a clean result lacks that a side added, or keeps that a side deleted. Older timestamps may go."""
    old, left, right, merged = map(facts, (base, ours, theirs, result))
    lost, revived = (left | right) - old - merged, (old - (left & right)) & merged
    updated = max((fact for fact in left | right if fact[0] == "updated"), default=None)
    return {fact for fact in lost if fact[0] != "updated" or fact == updated} | revived
