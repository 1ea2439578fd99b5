import random

import pytest

from gitmem import GitmemError, Vault
from gitmem.index.commits import FILE as HISTORY_CACHE
from tests.running import commit_by_hand, git

NAMES = "abcde"


def answers(vault):
    notes = [vault.read(path.name).to_json() for path in sorted(vault.root.glob("*.md"))]
    return notes, vault.log(limit=0).to_json(), [vault.log(note["path"]).to_json() for note in notes]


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
def test_the_cache_answers_as_a_rebuilt_one_does(vault, seed):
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
    (vault.root / ".git/gitmem" / HISTORY_CACHE).unlink()
    assert answers(Vault.open(vault.root)) == kept_up
