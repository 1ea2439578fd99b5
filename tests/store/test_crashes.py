"""A real process is killed, or finds the disk full, at each step of a write in turn."""

import errno
import os
import shutil
import subprocess
import sys
from functools import partial
from itertools import count

import pytest

from gitmem import GitmemError, Vault
from tests.running import assert_clean, commit_by_hand, git, put
from tests.support.crashes import is_killed
from tests.support.platforms import posix_only

# Dies just before it moves the note's new file into place. On Windows, a write first renames the file to itself.
VICTIM = """
import os, sys
from gitmem import Vault

def watch(event, details):
    if event in ("os.rename", "os.link") and details[0] != details[1] and str(details[1]).endswith("a.md"):
        os._exit(9)

vault = Vault.open(sys.argv[1])
sys.addaudithook(watch)
vault.edit("a", "append", "- two")
"""


def kill_an_append(vault):
    done = subprocess.run([sys.executable, "-B", "-c", VICTIM, vault.root], capture_output=True)
    assert done.returncode == 9, done.stderr


def revise(folder):
    Vault.open(folder).revise("a", "new", key="k")


def test_after_a_kill_at_any_step_the_write_is_whole_or_absent_and_a_retry_makes_it_once(vault, tmp_path):
    vault.write("a", "- one")
    put(vault, "a.md", "- one\n- by hand\n")
    vault.close()
    outcomes, left_locks = set(), set()
    for step in count():
        folder = shutil.copytree(vault.root, tmp_path / f"step{step}")
        if not is_killed(partial(revise, folder), step):
            break
        left_locks.update(lock.name for lock in folder.glob(".git/**/*.lock") if "claims" not in lock.parts)
        with Vault.open(folder) as survivor:
            done = survivor.read("a").is_superseded
            assert git(folder, "status", "--porcelain") == ("" if done else " M a.md")
            assert not list(folder.glob(".git/**/*.lock"))
            assert survivor.revise("a", "new", key="k").replayed == done
            assert [survivor.read(name).content for name in ("a", "a-v2")] == ["- one\n- by hand\n", "new\n"]
            assert [entry.op for entry in survivor.log().entries] == ["revise", "capture", "write", "init"]
        assert_clean(folder)
        outcomes.add(done)
    assert (outcomes, left_locks) == ({False, True}, {"index.lock", "main.lock"})


def test_a_hand_edit_made_after_a_crash_is_merged_with_the_dead_writers(vault):
    vault.write("a", "- one")
    kill_an_append(vault)
    put(vault, "a.md", "- zero\n- one\n")
    vault.edit("a", "append", "- three")
    assert vault.read("a").content == "- zero\n- one\n- two\n- three\n"
    assert_clean(vault)


def test_a_lock_that_replaced_the_dead_writers_is_not_removed(vault):
    vault.write("a", "- one")
    kill_an_append(vault)
    lock = vault.root / ".git/index.lock"
    lock.unlink()
    lock.write_text("someone else's")
    with pytest.raises(GitmemError, match=r"index\.lock"):
        vault.edit("a", "append", "- three")
    lock.unlink()
    assert vault.read("a").content == "- one\n- two\n"
    assert_clean(vault)


def test_what_a_person_commits_after_a_crash_stands(vault):
    vault.write("a", "- one")
    kill_an_append(vault)
    (vault.root / ".git/index.lock").unlink()
    commit_by_hand(vault, {"a.md": "mine\n"})
    assert vault.read("a").content == "mine\n"
    assert_clean(vault)


def test_a_disk_that_fills_at_any_step_either_refuses_the_write_or_keeps_it(vault, monkeypatch):
    def sync_until_full(descriptor):
        if next(syncs) >= step:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    vault.write("a", "- 0")
    acknowledged, refused = ["- 0"], 0
    for step in range(1, 15):
        syncs = count(1)
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", sync_until_full)
            try:
                vault.edit("a", "append", f"- {step}")
                acknowledged.append(f"- {step}")
            except GitmemError as error:
                assert (error.code, "No space left" in error.message) == ("io", True)
                refused += 1
        assert vault.read("a").content.splitlines() == acknowledged
        assert_clean(vault)
    assert 0 < refused < 14


@posix_only("needs a limit on the size of files")
def test_a_file_size_limit_refuses_the_write_cleanly(vault):
    head = vault.write("a", "- one").commit
    script = f'ulimit -f 400; "{sys.executable}" -m gitmem edit a append'
    done = subprocess.run(
        ["sh", "-c", script], cwd=vault.root, input=os.urandom(2**19).hex().encode(), capture_output=True
    )
    assert (done.returncode, git(vault, "rev-parse", "HEAD")) == (6, head)
    assert done.stderr.startswith(b"error (io)")
    assert_clean(vault)
