"""Whatever gitmem's own operations allow must pass the server."""

import random
from contextlib import suppress

import pytest

from gitmem import GitmemError, Vault
from gitmem.dispatch.operation import VaultChoice
from gitmem.ops.hooks import hooks_install
from tests.running import git, gitmem, put
from tests.support.hooks import EPISODE, TOKEN, set_policy

NAMES = ["a", "b", "c", "dir/d", "rules/r", "rules/s"]


def make_team(vault, folder):
    """Two clones of a server that enforces every rule."""
    put(vault, "adopted.md", "From before there were rules.\n")
    Vault.init(vault.root)
    set_policy(vault, "require_concepts = true", 'protected = ["rules/", "sessions/"]')
    for name in ("a", "rules/r"):
        vault.write(name, content="[[x]]\n\nlimit: 5\n\n- one\n")
    vault.write("log", content=EPISODE + "[[x]]\n\nlimit: 5\n")
    git(folder, "init", "--bare", "server.git")
    hooks_install(VaultChoice(str(folder / "server.git")))
    vault.sync(remote=str(folder / "server.git"))
    gitmem(folder, "clone", "server.git", "other")
    return vault, Vault.open(folder / "other")


@pytest.fixture
def clones(vault, tmp_path):
    return make_team(vault, tmp_path)


def sync(*vaults):
    for vault in vaults:
        result = vault.sync(agent="bot")
        assert not [warning for warning in result.warnings if "gitmem: error" in warning]
        assert git(vault, "rev-parse", "HEAD") == git(vault, "rev-parse", "origin/main")


def test_sessions_proposals_and_reorganising_pass(clones):
    one, two = clones
    session = one.session_open("chat", agent="bot").session
    one.edit("rules/r", "append", content="- proposed [[x]]", agent="bot", propose="idea")
    one.write("rules/no", content="[[x]]", agent="bot", propose="bad")
    sync(one, two)
    one.session_log(session=session, agent="bot", exchange=1, content="An answer")
    one.session_close(session=session, agent="bot")
    two.edit("rules/r", "prepend", content="By a person, [[x]].")
    two.accept("idea")
    two.reject("bad")
    two.move("log", "2026/log")
    two.move("adopted", "dir/adopted", agent="bot")
    deletion = two.delete("a", agent="bot").commit
    sync(one, two, one)
    one.undo(deletion, agent="bot")
    one.delete("2026/log", force=True)
    sync(one)
    one.restore("2026/log")
    sync(one, two)
    assert "- proposed" in one.read("rules/r").content and two.check().ok


def test_conflicts_and_their_resolution_pass_even_over_guarded_notes(clones):
    one, two = clones
    one.edit("a", "find_replace", find="limit: 5", content=f"limit: {TOKEN}", force=True)
    sync(one, two)
    for vault, limit in ((one, "10"), (two, "20")):
        vault.edit("a", "find_replace", find=TOKEN, content=limit)
        vault.edit("log", "find_replace", find="5", content=limit, force=True)
        vault.edit("rules/r", "append", content=f"- [[x]] {limit}")
    one.move("rules/r", "rules/moved")
    sync(one, two, one)
    assert [(each.code, each.path) for each in one.check().findings if each.code == "conflict"] == [
        ("conflict", "a.md"),
        ("conflict", "log.md"),
    ]
    one.resolve("log", keep="other", agent="bot")
    one.resolve("a", keep="current")
    sync(one, two)
    assert two.check().ok


def act(vault, rng, step):
    note, other, text = rng.choice([*NAMES, "log", "adopted"]), rng.choice(NAMES), f"- [[x]] {step}"
    who = rng.choice([{}, {"agent": "bot"}, {"agent": "bot"}, {"force": True}])
    labels = rng.choice([{}, {}, {"layer": "episodic"}, {"metadata": {"locked": True}}])
    actions = [
        lambda: vault.write(other, content=text, **labels, **who),
        lambda: vault.edit(note, "append", content=text, **who),
        lambda: vault.edit(note, "append", content=f"- [[{other}]]", tags=[f"t{step}"], **who),
        lambda: vault.edit(note, "set_metadata", **labels, **who),
        lambda: vault.edit(note, "append", content=text, agent="bot", propose="idea"),
        lambda: vault.accept("idea", force="force" in who),
        lambda: vault.revise(note, content=text, **who),
        lambda: vault.supersede(note, other, **who),
        lambda: vault.reinstate(note, **who),
        lambda: vault.move(note, other, **who),
        lambda: vault.copy(note, other, **who),
        lambda: vault.delete(note, **who),
        lambda: vault.restore(note, **who),
        lambda: vault.undo(rng.choice(git(vault, "rev-list", "-4", "HEAD").split()), **who),
        lambda: vault.resolve(note, keep=rng.choice(["current", "other", "both"]), **who),
        lambda: vault.check(fix=True, **who),
    ]
    with suppress(GitmemError):
        rng.choice(actions)()


def run_at_random(clones, seed, rounds):
    rng = random.Random(seed)
    for turn in range(rounds):
        for step in range(16):
            act(rng.choice(clones), rng, f"{turn}.{step}")
        sync(rng.choice(clones))
    sync(*clones)


def test_random_operations_pass(clones):
    run_at_random(clones, seed=1, rounds=5)
    assert int(git(clones[1], "rev-list", "--count", "HEAD")) > 20
