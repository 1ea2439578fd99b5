"""The branch never names an object that is not there, whatever git or the disk does meanwhile."""

import os
import stat
import subprocess
import sys
import threading
from itertools import count
from pathlib import Path

import psutil
import pytest

from gitmem.store.network import Reply, unreachable
from tests.running import assert_clean, git, refusal
from tests.support.platforms import posix_only
from tests.support.team import head


@pytest.mark.parametrize("packed_before", [False, True])
def test_a_gc_at_any_step_of_a_write_does_not_break_the_branch(vault, monkeypatch, packed_before):
    def fsync_after_gc(descriptor):
        if next(syncs) == step:
            git(vault, "gc", "--prune=now", "--quiet", check=False)

    lines = [vault.write("a", "- 0") and "- 0"]
    monkeypatch.setattr(os, "fsync", fsync_after_gc)
    for step in count(1):
        syncs = count(1)
        if packed_before:  # libgit2 then finds the new text in a pack, which the gc deletes.
            blob = git(vault, "hash-object", "-w", "--stdin", input="\n".join([*lines, f"- {step}\n"]))
            git(vault, "pack-objects", ".git/objects/pack/pack", input=blob + "\n")
            git(vault, "prune-packed")
        vault.edit("a", "append", f"- {step}")
        lines.append(f"- {step}")
        assert git(vault, "show", "HEAD:a.md").split("\n") == lines
        if next(syncs) <= step:
            break
    assert step > 4
    assert_clean(vault)


@posix_only("Windows cannot delete a pack that is being read")
def test_writes_succeed_while_git_repacks_in_a_loop(vault):
    def repack():
        while not done.is_set():
            git(vault, "repack", "-adq", check=False)

    vault.write("a", "- start")
    done = threading.Event()
    (thread := threading.Thread(target=repack)).start()
    try:
        for number in range(80):
            vault.edit("a", "append", f"- {number}")
    finally:
        done.set()
        thread.join()
    assert len(vault.read("a").content.splitlines()) == 81
    assert_clean(vault)


@posix_only("needs a limit on the size of files")
def test_a_commit_that_could_not_be_stored_is_refused(vault):
    before = vault.write("a", "- one").commit
    limited = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)); import gitmem.__main__ as m"
    )
    arguments = ["edit", "a", "append", "--content", "- two", "-m", os.urandom(50_000).hex()]
    done = subprocess.run(
        [sys.executable, "-B", "-c", limited + "; raise SystemExit(m.main())", *arguments],
        cwd=vault.root,
        capture_output=True,
    )
    assert (done.returncode, head(vault)) == (6, before)
    assert vault.edit("a", "append", "- three").commit
    assert_clean(vault)


def test_a_fetch_onto_a_full_disk_does_not_blame_the_network():
    said = "fatal: unable to write loose object file: No space left on device"
    assert [unreachable(Reply(False, "", who + said)).code for who in ("", "remote: ")] == ["io", "remote"]


def test_deleted_packs_are_closed(vault):
    def open_packs():
        return [
            file for file in psutil.Process().open_files() if file.path.startswith(str(vault.root / ".git/objects"))
        ]

    first = vault.write("a", "- start").commit
    for number in range(5):
        vault.edit("a", "append", f"- {number}")
        git(vault, "repack", "-adq")
        vault.read("a", at=first)
    assert len(open_packs()) <= (2 if sys.platform == "win32" else 1)  # There a pack's index stays open too.
    assert len({Path(file.path).stem for file in open_packs()}) <= 1
    vault.close()
    assert not open_packs()


@pytest.mark.needs("file modes")
@pytest.mark.parametrize("setting", ["group", "0660"])
def test_in_a_shared_repository_the_group_gets_the_owners_rights(vault, setting):
    git(vault, "init", f"--shared={setting}")
    subprocess.run(["chmod", "-R", "g=u", vault.root], check=True)
    umask = os.umask(0o077)
    try:
        vault.write("dir/new", "Some text.")
        vault.write("dir/other", "More.", propose="idea")
        vault.search("text")
    finally:
        os.umask(umask)
    modes = {file: file.stat().st_mode for file in (vault.root / ".git").rglob("*")}
    assert [file for file, mode in modes.items() if (mode & stat.S_IRWXU) >> 3 != mode & stat.S_IRWXG] == []


@pytest.fixture(params=["tree:0", "tree:1", "blob:none"])
def partial(request, team, one):
    one.write("dir/n", "first")
    one.edit("dir/n", "append", "second")
    one.sync()
    git(team.remote, "config", "uploadpack.allowFilter", "true")
    git(team.folder, "clone", f"--filter={request.param}", "--branch=main", team.remote.as_uri(), "partial")
    return team.open("partial")


def test_a_partial_clone_fetches_what_it_lacks(partial, one):
    assert partial.read("dir/n", at="HEAD~1").content == "first\n"
    assert [entry.op for entry in partial.log("dir/n").entries] == ["edit", "write"]
    partial.edit("dir/n", "append", "third")
    one.write("dir/deep/other", "Theirs.")
    one.sync()
    partial.sync()
    assert partial.read("other").content == "Theirs.\n"
    assert git(partial, "status", "--porcelain") == ""


def test_a_partial_clone_that_is_offline_says_what_it_is(partial, team):
    team.remote.rename(team.folder / "gone.git")
    assert "partial clone" in refusal("remote", partial.read, "dir/n", at="HEAD~1").message
