"""gitmem in repositories that people also use, and have set up their own way."""

import shutil
import subprocess
import threading
import time

import pytest

from gitmem import Vault
from gitmem.index.commits import FILE as HISTORY_CACHE
from gitmem.store import packing
from tests.running import assert_clean, commit_by_hand, git, put, refusal
from tests.support.platforms import has, require


@pytest.fixture
def head(vault):
    return vault.write("a", "- one").commit


def assert_untouched(vault, head):
    assert (git(vault, "rev-parse", "HEAD"), (vault.root / "a.md").read_text()) == (head, "- one\n")


@pytest.mark.parametrize("name", ["index.lock", "refs/heads/main.lock"])
def test_someone_elses_lock_is_waited_for_and_never_removed(vault, head, name):
    lock = put(vault, f".git/{name}", "")
    refusal("busy", vault.edit, "a", "append", "- two")
    assert lock.exists()
    assert_untouched(vault, head)
    threading.Timer(1, lock.unlink).start()
    assert vault.edit("a", "append", "- two").commit
    assert_clean(vault)


def test_a_merge_in_progress_is_left_alone(vault, head):
    git(vault, "switch", "-c", "topic")
    commit_by_hand(vault, {"b.md": "theirs\n"})
    git(vault, "switch", "main")
    git(vault, "merge", "--no-ff", "--no-commit", "topic")
    assert "git merge --continue" in refusal("busy", vault.edit, "a", "append", "- two").hint
    refusal("busy", vault.commit)
    assert (vault.status().in_progress, vault.read("b").content) == ("merge", "theirs\n")
    assert_untouched(vault, head)


def test_a_persons_next_commit_keeps_what_gitmem_wrote(vault, head):
    put(vault, "b.md", "mine\n")
    git(vault, "add", "b.md")
    vault.write("c", "the agent's")
    git(vault, "commit", "-am", "Mine")
    assert git(vault, "show", "--format=", "--name-status") == "A\tb.md"


@pytest.mark.parametrize("index_version", [2, 4])
def test_git_still_sees_a_same_size_edit_made_just_after_a_write(vault, index_version):
    git(vault, "update-index", "--index-version", index_version)
    vault.write("a", "- one")
    put(vault, "a.md", "- two\n")
    time.sleep(1.1)
    vault.write("b", "x")
    assert git(vault, "status", "--porcelain") == " M a.md"


def test_a_failure_to_sign_is_named_and_the_next_write_is_signed(vault, head, home):
    git(vault, "config", "commit.gpgsign", "true")
    assert "Signing" in refusal("io", vault.edit, "a", "append", "- two").message
    assert_untouched(vault, head)
    if not shutil.which("ssh-keygen"):
        pytest.skip("ssh-keygen is not installed")
    require("file modes")  # ssh-keygen refuses a key that others can read.
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key"], check=True)
    allowed = put(home, "allowed", f"person@example.com {(home / 'key.pub').read_text()}")
    for key, value in (
        ("gpg.format", "ssh"),
        ("user.signingkey", home / "key"),
        ("gpg.ssh.allowedSignersFile", allowed),
    ):
        git(vault, "config", key, value)
    git(vault, "verify-commit", vault.edit("a", "append", "- two", agent="bot").commit)
    assert_clean(vault)


@pytest.mark.needs("a shell")
def test_a_clean_filter_keeps_plain_text_out_of_the_repository(vault):
    for direction in ("clean", "smudge"):
        git(vault, "config", f"filter.rot.{direction}", "tr a-zA-Z n-za-mN-ZA-M")
    commit_by_hand(vault, {"private/.gitattributes": "*.md filter=rot\n"})
    first = vault.write("private/a", "hello")
    assert first.checksum == git(vault, "hash-object", "private/a.md") == vault.read("private/a").checksum
    put(vault, "private/a.md", "hello\nthere\n")
    vault.edit("private/a", "append", "world")
    assert git(vault, "show", "HEAD:private/a.md") == "uryyb\ngurer\n\njbeyq"
    assert vault.read("private/a", at=first.commit).content == "hello\n"
    blobs = git(vault, "cat-file", "--batch-all-objects", "--batch-check=%(objecttype) %(objectname)").split("\n")
    assert not any("hello" in git(vault, "cat-file", *line.split()) for line in blobs if line.startswith("blob"))
    assert_clean(vault)


def test_a_required_filter_that_fails_refuses_the_write(vault, head):
    git(vault, "config", "filter.broken.clean", "false")
    git(vault, "config", "filter.broken.required", "true")
    put(vault, ".git/info/attributes", "a.md filter=broken\n")
    refusal("io", vault.edit, "a", "append", "- two")
    assert_untouched(vault, head)


@pytest.mark.parametrize("rule", ["autocrlf=true", "autocrlf=input", "* text=auto", "* text eol=crlf", "* -text"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("committed_before_the_rule", [False, True])
def test_line_ending_rules_give_gits_blob_and_keep_the_files_endings(
    tmp_path, rule, newline, committed_before_the_rule
):
    git(tmp_path, "init")
    commit_by_hand(tmp_path, {"a.md": f"- one{newline}"} if committed_before_the_rule else {})
    if rule.startswith("autocrlf"):
        git(tmp_path, "config", *f"core.{rule}".split("="))
    else:
        put(tmp_path, ".gitattributes", rule)
    put(tmp_path, "a.md", f"- one{newline}")
    vault = Vault.init(tmp_path)
    result = vault.edit("a", "append", "- two", expect=git(vault, "hash-object", "a.md"))
    assert (tmp_path / "a.md").read_bytes() == f"- one{newline}- two{newline}".encode()
    assert result.checksum == git(vault, "hash-object", "a.md")
    (tmp_path / "a.md").touch()
    git(vault, "add", "a.md")
    assert vault.log(limit=2).entries[1].op == "init"
    assert_clean(vault)


@pytest.mark.parametrize(
    "setup",
    [
        "update-index --split-index",
        "update-index --index-version 4",
        "sparse-checkout set --sparse-index near",
        "sparse-checkout set near",
        "gc --quiet",
    ],
)
def test_each_kind_of_index_takes_a_write(vault, setup):
    commit_by_hand(vault, {"near/a.md": "- one\n", "far/b.md": "far\n"})
    git(vault, *setup.split())
    Vault.open(vault.root).edit("near/a", "append", "- two")
    assert git(vault, "show", "--format=", "--name-status") == "M\tnear/a.md"
    assert_clean(vault)


def test_a_linked_worktree_is_a_vault_on_its_own_branch(vault, head, tmp_path):
    git(vault, "worktree", "add", "-b", "side", tmp_path / "side")
    commit = Vault.open(tmp_path / "side").edit("a", "append", "- two").commit
    assert git(vault, "rev-parse", "side") == commit
    assert_untouched(vault, head)
    assert_clean(tmp_path / "side")


def test_a_copied_vault_does_not_reach_back_to_its_original(vault, head, tmp_path):
    shutil.copytree(vault.root, tmp_path / "copy")
    Vault.open(tmp_path / "copy").edit("a", "append", "- two")
    assert_untouched(vault, head)
    assert_clean(vault)
    assert_clean(tmp_path / "copy")


def test_a_detached_head_is_written_with_a_warning(vault, head):
    git(vault, "switch", "--detach")
    assert "detached" in vault.edit("a", "append", "- two").warnings[0]
    assert git(vault, "rev-parse", "main") == head
    assert_clean(vault)


def test_variables_from_a_git_hook_do_not_misdirect_a_write(vault, head, tmp_path, monkeypatch):
    git(tmp_path, "init", "other")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DIR", str(tmp_path / "other/.git"))
        patch.setenv("GIT_INDEX_FILE", str(tmp_path / "other/.git/index"))
        put(vault, "b.md", "x")
        assert Vault.open(vault.root).commit().paths == ["b.md"]
    assert not (tmp_path / "other/.git/index").exists()
    assert_clean(vault)


@pytest.mark.parametrize("damage", ["delete", "garble", "truncate"])
def test_gitmems_own_folder_can_be_lost_at_any_time(vault, head, damage):
    vault.revise("a", "new")
    assert vault.read("a").is_superseded
    if damage != "delete" or not has("a disk that deletes open files"):
        vault.close()
    if damage == "delete":
        shutil.rmtree(vault.root / ".git/gitmem")
    else:
        file = vault.root / ".git/gitmem" / HISTORY_CACHE
        file.write_bytes(b"garbage" * 999 if damage == "garble" else file.read_bytes()[:9000])
    assert vault.read("a").is_superseded
    assert vault.edit("a-v2", "append", "more").commit
    assert_clean(vault)


def test_loose_objects_are_packed_in_the_background(vault, monkeypatch):
    monkeypatch.setattr(packing, "_LOOSE_OBJECTS", 1)
    while len(list(vault.root.glob(".git/objects/17/*"))) < 2:
        vault.workspace.repo.write_blob(str(time.time_ns()).encode())
    vault.write("a", "x")
    for _ in range(600):
        if list(vault.root.glob(".git/objects/pack/pack-*.idx")) and not (vault.root / ".git/gc.pid").exists():
            break
        time.sleep(0.05)
    assert "packs: 0" not in git(vault, "count-objects", "-v")
    assert vault.edit("a", "append", "y").commit
