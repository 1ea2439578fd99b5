import os
import shutil
import subprocess
import sys

import pytest

from gitmem import Vault
from gitmem.dispatch.operation import VaultChoice
from gitmem.ops.hooks import hooks_install, hooks_uninstall
from gitmem.store.hook_files import hook_file
from gitmem.vaults.git_hooks import install
from tests.running import git, gitmem, gitmem_json, put, refusal
from tests.support.hooks import TOKEN, attempt, commit, off_path, passes, refused, script, without_gitmem


def here(vault):
    return VaultChoice(str(vault.root))


def listing(vault):
    files = sorted((vault.root / ".git").glob("hooks*/**/*"))
    return {
        file: os.readlink(file) if file.is_symlink() else (file.read_bytes(), file.stat().st_mode) for file in files
    }


@pytest.fixture
def hooks(vault):
    """The hooks folder, with nothing of gitmem's in it."""
    hooks_uninstall(here(vault))
    return vault.root / ".git" / "hooks"


def test_init_installs_the_hooks_and_the_driver(vault):
    assert (vault.root / ".git/hooks/commit-msg").read_bytes() == hook_file("git/hook").read_bytes()
    assert "merge-driver" in git(vault, "config", "merge.gitmem.driver")
    refused(commit(vault, {"a.md": TOKEN}), "secret")


def test_an_earlier_hook_keeps_its_name_neighbours_arguments_and_veto(vault, hooks):
    script(hooks / "shared.sh", 'echo "$(basename "$0") $(head -n1 "$1")" >> .git/ran; ! grep -q veto "$1"')
    script(hooks / "commit-msg", '. "$(dirname "$0")/shared.sh"')
    before = listing(vault)
    assert hooks_install(here(vault)).earlier == hooks_install(here(vault)).earlier == ["commit-msg"]
    passes(commit(vault, {"a.md": "a"}, "-m", "Fine"))
    assert commit(vault, {"a.md": "b"}, "-m", "A veto").returncode == 1
    assert (vault.root / ".git/ran").read_text() == "commit-msg Fine\ncommit-msg A veto\n"
    refused(commit(vault, {"a.md": TOKEN}), "secret")
    assert hooks_uninstall(here(vault)).hooks == hooks_uninstall(here(vault)).hooks == []
    assert listing(vault) == before
    assert "gitmem" not in (vault.root / ".git/config").read_text()


@pytest.mark.needs("symlinks")
def test_earlier_hooks_that_are_links_keep_running(vault, hooks):
    script(vault.root / "tools/run", 'basename "$0" >> .git/ran')
    (hooks / "pre-commit").symlink_to("../../tools/run")
    (hooks / "post-commit").symlink_to("pre-commit")
    before = listing(vault)
    hooks_install(here(vault))
    passes(commit(vault, {"a.md": "a"}))
    assert (vault.root / ".git/ran").read_text() == "pre-commit\npost-commit\n"
    hooks_uninstall(here(vault))
    assert listing(vault) == before


def test_a_hook_that_replaced_ours_is_never_overwritten(vault, hooks):
    script(hooks / "pre-commit", "echo first")
    hooks_install(here(vault))
    script(hooks / "pre-commit", "echo second")
    assert "stays at" in hooks_uninstall(here(vault)).warnings[0]
    assert "replaced-1" in hooks_install(here(vault)).warnings[0]
    assert "second" in passes(commit(vault, {"a.md": "a"})).stderr
    assert "first" in (vault.root / ".git/hooks.before-gitmem/pre-commit.replaced-1").read_text()


def test_hooks_work_off_the_path_and_import_nothing_from_the_vault(vault):
    for module in ("gitmem/__init__.py", "pygit2.py"):
        put(vault, module, "open('imported', 'w')")
    refused(commit(vault, {"a.md": TOKEN}, env=off_path()), "secret")
    assert not (vault.root / "imported").exists()


def test_hooks_fall_back_to_the_path_and_then_let_commits_through(vault):
    gone = without_gitmem(vault)
    refused(commit(vault, {"a.md": TOKEN}), "secret")
    done = commit(vault, {}, env=gone)
    assert done.returncode == 0 and "warning: gitmem could not run" in done.stderr


@pytest.mark.parametrize("folder", ["~/everyones-hooks", ".githooks"])
def test_a_shared_or_tracked_hooks_folder_is_written_only_when_asked(home, tmp_path, folder):
    git(home, "config", "--global", "core.hooksPath", folder)
    assert b"--shared" in gitmem(home, "init", tmp_path / "v").stderr
    vault, real = Vault.open(tmp_path / "v"), tmp_path / "v" / os.path.expanduser(folder)
    assert not real.exists() and git(vault, "config", "merge.gitmem.driver")
    assert gitmem_json(vault, "hooks", "install", "--shared")["hooks"] == ["pre-commit", "commit-msg"]
    refused(commit(vault, {"a.md": TOKEN}), "secret")
    assert "--shared" in hooks_uninstall(here(vault)).warnings[0]
    git(tmp_path, "init", "code")
    put(tmp_path / "code", "key.txt", TOKEN)
    git(tmp_path / "code", "add", ".")
    passes(attempt(tmp_path / "code", "commit", "-m", "No vault"))
    hooks_uninstall(here(vault), shared=True)
    assert list(real.iterdir()) == []


def test_a_hooks_path_inside_gits_folder_is_used(vault):
    git(vault, "config", "core.hooksPath", ".git/mine")
    assert hooks_install(here(vault)).folder == str(vault.root / ".git/mine")
    refused(commit(vault, {"a.md": TOKEN}), "secret")


def test_a_failure_to_install_is_only_a_warning(vault, hooks):
    shutil.rmtree(hooks)
    hooks.write_text("not a folder")
    assert "were not installed" in install(vault.workspace)[0]


def test_several_processes_can_install_at_once(vault, hooks):
    script(hooks / "pre-commit", "echo mine")
    before = listing(vault)
    command = [sys.executable, "-m", "gitmem", "hooks", "install", "-C", str(vault.root)]
    running = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [process.wait() for process in running] == [0, 0, 0]
    hooks_uninstall(here(vault))
    assert listing(vault) == before


def test_a_bare_repository_gets_the_server_hook_and_its_earlier_one_gets_stdin(vault, tmp_path):
    git(tmp_path, "init", "--bare", "server.git")
    server = tmp_path / "server.git"
    script(server / "hooks/pre-receive", "cat > seen")
    assert gitmem_json(server / "refs", "hooks", "install")["hooks"] == ["pre-receive"]
    passes(attempt(vault, "push", server, "main"))
    assert (server / "seen").read_text() == f"{'0' * 40} {git(vault, 'rev-parse', 'HEAD')} refs/heads/main\n"
    vault.write("a", content="a")
    done = attempt(vault, "push", server, "main", env=without_gitmem(server))
    assert done.returncode == 1 and "could not run on the server" in done.stderr
    gitmem(tmp_path, "hooks", "uninstall", "-C", "server.git")
    assert (server / "hooks/pre-receive").read_text().endswith("cat > seen\n")


def test_with_no_vault_there_is_nothing_to_install_in():
    refusal("not_found", hooks_install, VaultChoice())


@pytest.mark.parametrize("gitmem_first", [True, False])
def test_the_pre_commit_framework_runs_beside_gitmem_in_either_order(vault, hooks, gitmem_first):
    pytest.importorskip("pre_commit")

    def framework(*words):
        subprocess.run([sys.executable, "-m", "pre_commit", *words], cwd=vault.root, check=True, capture_output=True)

    hook = "{id: mine, name: mine, language: system, entry: sh -c 'echo framework >> .git/ran'}"
    put(vault, ".pre-commit-config.yaml", f"repos: [{{repo: local, hooks: [{hook}]}}]\n")
    script(hooks / "pre-commit", "echo earlier >> .git/ran")
    before = listing(vault)
    if gitmem_first:
        hooks_install(here(vault))
    framework("install")
    hooks_install(here(vault))
    refused(commit(vault, {"a.md": TOKEN}), "secret")
    assert (vault.root / ".git/ran").read_text() == "earlier\nframework\n"
    hooks_uninstall(here(vault))
    framework("uninstall")
    assert listing(vault) == before
