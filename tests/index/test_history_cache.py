import random

import pytest

from gitmem import GitmemError, Vault
from gitmem.index import commits
from gitmem.index.commits import FILE as HISTORY_CACHE
from gitmem.store import log
from tests.running import commit_by_hand, git

NAMES = "abcde"


def answers(vault):
    notes = [vault.read(path.name).to_json() for path in sorted(vault.root.glob("*.md"))]
    return notes, vault.log(limit=0).to_json(), [vault.log(note["path"]).to_json() for note in notes]


def without_cache(vault):
    vault.close()
    for file in vault.workspace.repo.state_dir.glob(HISTORY_CACHE + "*"):
        file.unlink()
    return Vault.open(vault.root)


def random_step(vault, rng, number):
    one, other = (f"{name}.md" for name in rng.sample(NAMES, 2))
    steps = [
        lambda: vault.write(one, f"note {number}\n" * 3),
        lambda: vault.edit(one, "append", f"line {number}"),
        lambda: vault.supersede(one, other),
        lambda: vault.reinstate(one),
        lambda: git(vault, "mv", one, other, check=False) or commit_by_hand(vault, {}),
        lambda: git(vault, "rm", "-q", one, check=False) or commit_by_hand(vault, {}),
        lambda: git(vault, "switch", rng.choice(["main", "side"])),
        lambda: git(vault, "merge", "--no-verify", "main", "side", check=False) and git(vault, "reset", "--hard"),
        lambda: git(vault, "reset", "--hard", "HEAD~1" if git(vault, "rev-list", "--count", "@") != "1" else "@"),
    ]
    rng.choices(steps, [5, 3, 4, 1, 2, 1, 2, 1, 1])[0]()


@pytest.mark.parametrize("seed", range(3))
def test_the_cache_answers_as_a_rebuilt_one_does(vault, seed, monkeypatch):
    rng = random.Random(seed)
    git(vault, "branch", "side")
    for number in range(70):
        try:
            random_step(vault, rng, number)
        except GitmemError as error:
            assert error.code in ("not_found", "exists", "superseded", "usage")
        vault.log(limit=1)
    kept_up = answers(vault)
    assert {entry["commit"] for entry in kept_up[1]["entries"]} == set(git(vault, "rev-list", "HEAD").split())
    vault.close()
    monkeypatch.setattr(log, "_FEW_BLOBS", 0)
    with without_cache(vault) as cold:
        assert answers(cold) == kept_up
    monkeypatch.setattr(commits, "_NEWEST_PART", 5)
    first_logs = [(note["path"], 50, expected) for note, expected in zip(kept_up[0], kept_up[2], strict=True)]
    for path, limit, expected in [*first_logs, (None, 2, kept_up[1])]:
        with without_cache(vault) as cold:
            assert cold.log(path, limit=limit).to_json()["entries"] == expected["entries"][:limit]
            assert not cold.workspace.commits.is_loaded()


def test_a_first_log_follows_a_note_through_its_moves_and_a_second_loads_the_cache(vault, monkeypatch):
    vault.write("a", "one"), vault.move("a", "b"), commit_by_hand(vault, {"a.md": "another"})
    vault.move("b", "c")
    expected = vault.log("c")
    monkeypatch.setattr(commits, "_NEWEST_PART", 1)
    with without_cache(vault) as cold:
        for is_loaded in (False, True):
            assert (cold.log("c"), cold.workspace.commits.is_loaded()) == (expected, is_loaded)
    assert [entry.op for entry in expected.entries] == ["move", "move", "write"]
