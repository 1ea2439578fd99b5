"""Every way of meeting SHA-256 or reftable, which Git 3.0 makes the defaults, names the cause and a way out."""

import pytest

from gitmem import Vault
from gitmem.store.outside import git_version_number
from tests.running import commit_by_hand, git, gitmem, gitmem_json, refusal
from tests.support.platforms import notes_in, posix_only, shell
from tests.support.team import bare

SHA256 = "--object-format=sha256"


@pytest.fixture(autouse=True)
def git_3_defaults(vault, monkeypatch):
    """A git older than 2.45 obeys only the first."""
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")


def follow(hint):
    shell(hint.rpartition(": ")[2], check=True)


def new_repository(folder, files):
    git(folder.parent, "init", "-b", "trunk", folder.name)
    if files:
        commit_by_hand(folder, files)
    return folder


@pytest.mark.parametrize("is_empty", [True, False])
def test_a_sha256_remote_is_named_by_sync_and_clone(vault, tmp_path, is_empty):
    remote = bare(tmp_path / "remote.git", SHA256)
    if not is_empty:
        git(new_repository(tmp_path / "other", {"a.md": "a"}), "push", remote, "HEAD:refs/heads/main")
    for error in (
        refusal("remote", vault.sync, remote=str(remote)),
        refusal("remote", Vault.clone, str(remote), tmp_path / "new"),
    ):
        assert "SHA-256" in error.message and "--object-format=sha1" in error.hint
    assert not (tmp_path / "new").exists()
    good = bare(tmp_path / "good.git", "--object-format=sha1")
    assert vault.sync(remote=str(good)).pushed
    with Vault.clone(str(good), tmp_path / "new") as clone:
        assert clone.write("n", "Text.").commit and clone.sync().pushed


def test_a_project_in_sha256_code_has_a_vault_that_syncs_elsewhere(tmp_path):
    code, remote = new_repository(tmp_path / "code", {"app.py": "x = 1\n"}), bare(tmp_path / "code.git", SHA256)
    git(code, "remote", "add", "origin", remote)
    git(code, "push", "origin", "trunk")
    assert "SHA-256" in gitmem_json(code, "clone", "--project", code=6)["error"]["message"]
    error = gitmem_json(code, "init", "notes", "--in-repo", code=6)["error"]
    assert "SHA-256" in error["message"] and error["hint"].endswith("gitmem init --project")
    assert not (code / "notes").exists()
    gitmem(code, "init", "--project")
    gitmem(code, "write", "n", "--content", "About x.", "--source", "app.py")
    assert "SHA-256" in gitmem_json(code, "sync", code=6)["error"]["message"]
    gitmem(code, "sync", "--remote", notes := bare(tmp_path / "notes.git", "--object-format=sha1"))
    assert list(notes_in(notes, "gitmem")) == ["n.md"]


@posix_only("the hint is for a POSIX shell")
def test_a_sha256_repository_gets_a_conversion_that_works(tmp_path):
    old = new_repository(tmp_path / "my notes", {"a.md": "kept\n"})
    follow(refusal("unsupported_repo", Vault.init, old).hint)
    with Vault.init(tmp_path / "my notes-sha1") as converted:
        assert (converted.read("a").content, git(converted, "branch", "--show-current")) == ("kept\n", "trunk")
    git(tmp_path, "clone", "--bare", old, "server.git")
    follow(gitmem_json(tmp_path, "hooks", "install", "-C", "server.git", code=6)["error"]["hint"])
    gitmem(tmp_path, "hooks", "install", "-C", "server-sha1.git")
    assert notes_in(tmp_path / "server-sha1.git", "trunk") == {"a.md": "kept"}


@posix_only("the hint is for a POSIX shell")
def test_an_empty_sha256_repository_is_made_again(tmp_path):
    folder = new_repository(tmp_path / "new", {})
    hint = refusal("unsupported_repo", Vault.init, folder).hint
    assert f"Delete {folder / '.git'}," in hint
    (folder / ".git").rename(tmp_path / "deleted")
    follow(hint)
    Vault.init(folder).close()


@pytest.mark.parametrize("arguments", [["status"], ["init", "notes", "--in-repo"]])
def test_a_reftable_repository_is_told_to_migrate(tmp_path, arguments):
    folder, is_known = tmp_path / "repo", git_version_number() >= (2, 46)
    git(tmp_path, "init", "--object-format=sha1", folder)
    commit_by_hand(folder, {".gitmem.toml": "format = 1\n"} if arguments == ["status"] else {"app.py": ""})
    if not is_known:
        git(folder, "config", "core.repositoryFormatVersion", "1")
        git(folder, "config", "extensions.refStorage", "reftable")
    error = gitmem_json(folder, *arguments, code=6)["error"]
    assert "reftable" in error["message"] and error["hint"].endswith("refs migrate --ref-format=files")
    if is_known:
        follow(error["hint"])
        gitmem(folder, *arguments)
