"""A project's vault shares the code's remote, and nothing else."""

from pathlib import Path

import pytest

from tests.running import commit_by_hand, git, gitmem, gitmem_json
from tests.support.team import bare, branches, head


@pytest.fixture
def remote(tmp_path):
    remote = bare(tmp_path / "code.git")
    git(tmp_path, "clone", "-q", remote, "seed")
    commit_by_hand(tmp_path / "seed", {"src/app.py": "pass\n"})
    git(tmp_path / "seed", "tag", "v1")
    git(tmp_path / "seed", "push", "-q", "origin", "main", "v1", "main:gitmem-feature", "main:proposals/code")
    return remote


def checkout(remote, name):
    git(remote.parent, "clone", "-q", remote, name)
    git(remote.parent / name, "remote", "set-url", "origin", "../code.git")
    return remote.parent / name


def test_a_project_vault_travels_on_gitmem_branches_alone(remote):
    one, two, before = checkout(remote, "one"), checkout(remote, "two"), branches(remote)
    assert gitmem_json(two, "clone", "--project", code=3)["error"]["code"] == "not_found"
    gitmem(one, "init", "--project")
    gitmem(one, "write", "plan", "--content", "Plan")
    gitmem(one, "write", "idea", "--content", "Idea", "--propose", "idea")
    assert gitmem_json(one / "src", "sync")["upstream"] == "origin/gitmem"
    assert {*branches(remote)} == {*before, "gitmem", "gitmem-proposals/idea"}
    assert Path(gitmem_json(two / "src", "clone", "--project")["root"]) == two / ".gitmem"
    gitmem(two, "reject", "idea")
    gitmem(two, "sync")
    assert {*branches(remote)} == {*before, "gitmem", "gitmem-closed"}
    for code in (one, two):
        git(code / ".gitmem", "fetch", "-q")
        assert head(remote, "main") not in git(code / ".gitmem", "cat-file", "--batch-all-objects", "--batch-check")
        assert git(code, "status", "--porcelain") == "" and (code / ".gitmem/plan.md").exists()


def test_two_teammates_who_each_started_one_are_told_to_join(remote):
    one, two = checkout(remote, "one"), checkout(remote, "two")
    for code in (one, two):
        gitmem(code, "init", "--project", "-m", code.name)
        gitmem(code, "write", code.name, "--content", "Mine")
    gitmem(one, "sync")
    assert gitmem_json(two, "sync", code=6)["error"]["hint"].endswith("gitmem sync --join")
    gitmem(two, "sync", "--join")
    assert (two / ".gitmem/one.md").exists()


def test_a_branch_of_code_named_gitmem_is_never_joined(remote):
    code = checkout(remote, "one")
    git(remote, "branch", "gitmem", "main")
    gitmem(code, "init", "--project")
    assert b"not a vault" in gitmem(code, "sync", "--join", code=6).stderr
    assert head(remote, "gitmem") == head(remote, "main")
