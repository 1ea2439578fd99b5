"""Changing git's index gives what `git update-index` gives."""

import os
import random
import shutil
import subprocess

import pytest

from gitmem.store.index_file import IndexFile, Unusual
from gitmem.store.trees import EXECUTABLE, FILE, SYMLINK, Entry, index_info
from tests.running import assert_clean, commit_by_hand, git, put, refusal
from tests.support.platforms import posix_only

# Every padding, names that sort around "/", and one that is not UTF-8.
NAMES = ["a", "a.", "a0", "a-b", "TREE", "é", "\udcff", "\n", *("x" * length for length in range(1, 10))]


def plumbing(root, index, *words, input=b""):
    environment = {**os.environ, "GIT_INDEX_FILE": str(index)}
    return subprocess.check_output(["git", "-C", root, *words], input=input, env=environment)


@posix_only("git on Windows refuses these names")
@pytest.mark.parametrize("seed", range(6))
def test_any_changes_give_gits_own_entries_and_tree(tmp_path, seed):
    git(tmp_path, "init")
    rng, ours, theirs = random.Random(seed), tmp_path / "ours", tmp_path / "theirs"
    blobs = [git(tmp_path, "hash-object", "-w", "--stdin", input=text) for text in "123"]
    paths = ["/".join([*rng.choices(NAMES[:2], k=rng.randrange(3)), rng.choice(NAMES)]) for _ in range(40)]
    paths.append("/".join(["long" * 50] * 25))
    for _ in range(8):
        index = IndexFile(ours.read_bytes() if ours.exists() else None)
        changes = {
            path: rng.choice([None, *(Entry(rng.choice(blobs), mode) for mode in (FILE, EXECUTABLE, SYMLINK))])
            for path in rng.sample(paths, rng.choice([1, 3, 25]))
        }
        for path, entry in changes.items():
            index.put(path, entry, None) if entry else index.remove(path)
            assert (staged.entry if (staged := index.get(path)) else None) == entry
        ours.write_bytes(b"".join(index.encode()))
        stream = b"".join(index_info({path: entry}) for path, entry in changes.items())
        plumbing(tmp_path, theirs, "update-index", "-z", "--index-info", input=stream)

        # `write-tree` trusts the tree cache, and leaves a full one for the next round.
        for asking in (["ls-files", "--stage", "-t", "-z"], ["write-tree"]):
            assert plumbing(tmp_path, ours, *asking) == plumbing(tmp_path, theirs, *asking)
        if listed := plumbing(tmp_path, ours, "ls-files", "-z").split(b"\0")[:-1]:
            flagged = rng.choice(listed)
            for file in (ours, theirs):
                plumbing(tmp_path, file, "update-index", "--skip-worktree", "--", flagged)


def test_an_index_cut_anywhere_is_not_taken_for_whole(vault):
    commit_by_hand(vault, {"a/b.md": "x", "c.md": "y"})
    data = (vault.root / ".git/index").read_bytes()
    assert b"".join(IndexFile(data).encode()) == data
    for end in range(len(data)):
        with pytest.raises(Unusual):
            IndexFile(data[:end])


def test_a_damaged_index_stops_a_write_and_is_left_as_it_is(vault):
    head = vault.write("a", "- one").commit
    damaged = (vault.root / ".git/index").read_bytes()[:50]
    put(vault, ".git/index", damaged)
    refusal("io", vault.edit, "a", "append", "- two")
    assert (git(vault, "rev-parse", "HEAD"), (vault.root / ".git/index").read_bytes()) == (head, damaged)


@pytest.mark.parametrize(
    "setting",
    ["core.untrackedCache=true", "index.threads=2", "index.skipHash=true", "index.version=4", "core.splitIndex=true"],
)
def test_a_persons_flags_and_intentions_outlive_a_write(vault, setting):
    commit_by_hand(vault, {"a.md": "- one\n", "assumed.md": "x", "skipped.md": "x"})
    git(vault, "config", *setting.split("="))
    (vault.root / ".git/index").unlink()
    git(vault, "reset", "-q")
    put(vault, "later.md", "x")
    git(vault, "add", "--intent-to-add", "later.md")
    git(vault, "update-index", "--assume-unchanged", "assumed.md")
    git(vault, "update-index", "--skip-worktree", "skipped.md")

    def state():
        is_compressed = (vault.root / ".git/index").read_bytes()[7] == 4
        return git(vault, "status", "--porcelain"), git(vault, "ls-files", "-v"), is_compressed

    before = state()
    for line in ("- two", "- three"):
        vault.edit("a", "append", line)
        assert git(vault, "diff-files", "--name-only") == "later.md"
    assert state() == before


def test_a_settled_conflict_can_still_be_reopened_after_a_write(vault):
    commit_by_hand(vault, {"a.txt": "base\n"})
    git(vault, "switch", "-c", "side")
    commit_by_hand(vault, {"a.txt": "side\n"})
    git(vault, "switch", "main")
    commit_by_hand(vault, {"a.txt": "main\n"})
    git(vault, "merge", "side", check=False)
    commit_by_hand(vault, {"a.txt": "both\n"})
    vault.write("b", "x")
    assert len(git(vault, "ls-files", "--resolve-undo").splitlines()) == 3
    assert_clean(vault)


def test_a_missing_index_is_no_obstacle(vault, tmp_path):
    vault.write("a", "- one")
    shutil.move(vault.root / ".git/index", tmp_path / "index")
    vault.edit("a", "append", "- two")
    assert git(vault, "show", "--format=", "--name-status") == "M\ta.md"
    git(vault, "reset", "-q")
    assert_clean(vault)
