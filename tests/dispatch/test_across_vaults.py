"""A command covers one vault, and says so wherever another is the one that was meant."""

import json
import shlex

import pytest

from gitmem import Vault
from gitmem.discovery.project import uncloned
from tests.hooks.test_agent_hooks import context_of, stdin_of
from tests.running import git, gitmem, gitmem_json, put, refusal

CLONE = "gitmem clone --project"


@pytest.fixture
def personal(home):
    with Vault.init(home / ".gitmem") as opened:
        yield opened


@pytest.fixture
def project(code, personal, vault, monkeypatch):
    """With a global vault, and another that is named `work`."""
    Vault.init(code, project=True).close()
    vault.vaults("add", "work", vault.root)
    monkeypatch.chdir(code)
    with Vault.open() as opened:
        yield opened


@pytest.fixture
def teammate(code, tmp_path):
    """A clone of code whose vault has been shared."""
    git(tmp_path, "clone", "-q", "--bare", code, "remote.git")
    git(code, "remote", "add", "origin", tmp_path / "remote.git")
    with Vault.init(code, project=True) as shared:
        shared.write("rules", "Never on Friday.", authority="mandatory")
        shared.sync()
    git(tmp_path, "clone", "-q", "remote.git", "teammate")
    return tmp_path / "teammate"


def start_of_conversation(folder):
    told = stdin_of("claude-code", "SessionStart", folder)
    return json.loads(gitmem(folder, "agent-hook", "claude-code", "SessionStart", input=told).stdout)


def follow(folder, text):
    """Run the command that ends a warning or a hint."""
    return gitmem(folder, *shlex.split(text.rpartition("gitmem ")[2])).stdout.decode()


def test_a_teammate_with_a_global_vault_is_told_to_clone(teammate, personal, tmp_path):
    reply = start_of_conversation(teammate)
    assert CLONE in context_of(reply) and reply["systemMessage"].count(CLONE) == 1
    for words in (["recall"], ["status"], ["write", "x", "--content", "x", "--agent", "claude"]):
        assert [CLONE in each for each in gitmem_json(teammate / "src", *words)["warnings"]] == [True]
    assert [each["hint"] for each in gitmem_json(teammate, "doctor")["checks"] if each["name"] == "project"] == [CLONE]
    for words in (["sync"], ["sync", "--remote", tmp_path / "remote.git"], ["list", "--scope", "project"]):
        assert gitmem_json(teammate, *words, code=3)["error"]["hint"] == CLONE
    for words in (["read", "global/x"], ["-C", "global", "recall"], ["-C", "global", "doctor"]):
        assert CLONE not in str(gitmem_json(teammate, *words))
    follow(teammate, CLONE)
    reply = start_of_conversation(teammate)
    assert "Never on Friday." in context_of(reply) and CLONE not in str(reply)


def test_a_teammate_with_no_vault_is_told_to_clone(teammate, home):
    reply = start_of_conversation(teammate)
    assert CLONE in context_of(reply) and CLONE in reply["systemMessage"]
    for name in ("recall", "sync"):
        assert gitmem_json(teammate, name, code=3)["error"]["hint"] == CLONE
    assert CLONE in [check["hint"] for check in gitmem_json(teammate, "doctor", code=1)["checks"]]
    assert not (home / ".gitmem").exists()


def test_the_branch_is_seen_packed_or_loose_and_from_a_worktree(teammate, tmp_path):
    git(teammate, "worktree", "add", "-q", tmp_path / "linked")
    assert uncloned(teammate).hint == uncloned(tmp_path / "linked").hint == CLONE
    git(teammate, "update-ref", "-d", "refs/remotes/origin/gitmem")
    assert uncloned(teammate) is None
    git(teammate, "fetch", "-q")
    assert uncloned(teammate).hint == CLONE


def test_a_branch_of_code_with_that_name_is_no_vault(code):
    git(code, "update-ref", "refs/remotes/origin/gitmem", "HEAD")
    assert uncloned(code) is None


def test_code_without_the_branch_costs_no_process(code, monkeypatch):
    git(code, "pack-refs", "--all")
    monkeypatch.setattr("subprocess.run", None)
    assert uncloned(code) is None


@pytest.mark.parametrize("run", [{"session": "s1"}, {"by": "bot", "since": "1h"}])
def test_undoing_a_run_names_the_vaults_that_it_leaves_out(project, personal, vault, code, run):
    for note in ("near", "global/far", "work/far"):
        project.write(note, "x", session="s1", agent="bot")
    assert all(each.endswith("--dry-run") for each in project.undo(**run, dry_run=True).warnings)
    warnings = project.undo(**run).warnings
    assert [each.split()[1] for each in warnings] == ["global", "work"]
    for warning in warnings:
        follow(code, warning)
    assert personal.list().results == vault.list().results == project.list().results == []
    assert project.undo(**run).warnings == []


def test_a_run_that_wrote_only_elsewhere_is_pointed_to(project, code):
    project.write("global/far", "x", session="s1", agent="bot")
    assert refusal("not_found", project.undo, session="s1").hint == "gitmem -C global undo --session s1"
    for wanted in ({"session": "s1"}, {"agent": "bot"}):
        (warning,) = project.log(**wanted).warnings
        assert "Write far.md" in follow(code, warning)
    assert project.log(session="s2").warnings == project.log().warnings == []


def test_a_proposal_in_another_vault_is_pointed_to(project, code):
    project.write("global/pp", "x", agent="bot", propose="bot")
    for result in (project.proposals(), project.status()):
        assert result.proposals == [] and "pp.md" in follow(code, *result.warnings)
    for method in (project.review, project.accept, project.reject):
        assert refusal("not_found", method, "bot").hint == "gitmem -C global review bot"
    assert "gitmem -C global accept bot" in gitmem(code, "-C", "global", "review", "bot").stdout.decode()
    assert refusal("not_found", project.review, "other").hint == "gitmem sync"


def test_a_broken_named_vault_fails_no_other_command(project, vault):
    put(vault, ".git/HEAD", "nonsense")
    assert project.proposals().warnings == project.log(session="s1").warnings == []
    refusal("not_found", project.undo, "abcdef0")


def test_a_chosen_vault_starts_no_folder_called_global(vault):
    vault.write("a", "x")
    for call in (
        lambda: vault.write("global/zz", "x"),
        lambda: vault.write("memory://global/zz", "x", propose="p"),
        lambda: vault.copy("a", "global/zz"),
        lambda: vault.move("a", "global/zz"),
        lambda: vault.revise("a", "y", to="global/zz"),
        lambda: vault.apply([{"op": "write", "note": "global/zz", "content": "x"}]),
    ):
        assert refusal("invalid_path", call).suggestion == "./global/zz"
    assert vault.write("./global/zz", "x").path == "global/zz.md"
    vault.delete("global/zz")
    vault.restore("global/zz")
    assert vault.write("global/more", "x").path == "global/more.md"


def test_text_names_the_vault_that_answered(project, code):
    def first_line(*words):
        return gitmem(code, *words).stdout.decode().partition("\n")[0]

    assert "global/" in first_line("write", "global/style", "--content", "Tabs.")
    for words in ("read style", "links style", "context global/style", "log style", "copy global/style b"):
        assert first_line(*words.split()).startswith("In the global vault")
    assert first_line("write", "work/x", "--content", "x").startswith("In the work vault")
    assert "vault" not in first_line("write", "near", "--content", "x")
    assert gitmem(code, "read", "global/style", "--raw").stdout == b"Tabs.\n"
    assert "vault" not in first_line("context", "global/style", "--mermaid")
    project.revise("global/style", "Spaces.")
    assert b"Superseded by global/style-v2.md" in gitmem(code, "read", "global/style").stdout
    for words in (["list", "global/"], ["search", "tabs"]):
        assert b"[superseded by global/style-v2.md]" in gitmem(code, *words).stdout
    assert "other_vault" not in gitmem_json(code, "read", "global/style")


def test_a_commit_of_a_named_vault_is_found_by_its_id(project, vault):
    commit = project.write("work/x", "far").commit[:10]
    assert "+far" in project.diff("work/x", commit=commit).diff
    assert project.undo(commit).scope == "work"
    assert vault.list().results == []


@pytest.mark.parametrize(("typed", "meant"), [("wrk", "work"), ("Work", "work"), ("globl", "global")])
def test_a_mistyped_name_is_offered(project, typed, meant):
    assert f"gitmem -C {meant}" in refusal("not_found", Vault.open, typed).hint
    assert refusal("not_found", Vault.open, "notes").hint == "gitmem init notes"
