"""How commits are related does not depend on the clocks that dated them."""

import random
from datetime import UTC, datetime

import pygit2
import pytest

from gitmem.store.ancestry import commits_between, merge_bases
from gitmem.store.commits import read_commit, write_commit
from gitmem.store.trees import EMPTY_TREE


def random_history(repo, rng):
    """Each commit with all that it reaches. Runs of commits share a clock, and some clocks are years off."""
    reached, clock = {}, 0
    for number in range(40):
        clock = rng.choice([0, 10**8, -(10**8)]) if rng.random() < 0.15 else clock
        who = pygit2.Signature("Someone", "someone@example.com", 10**9 + clock + number, 0)
        parents = list(dict.fromkeys(rng.choices(list(reached)[-3:], k=rng.choice([1, 1, 1, 2])))) if reached else []
        commit = str(repo.lib.create_commit(None, who, who, str(rng.random()), EMPTY_TREE, parents))
        reached[commit] = {commit}.union(*(reached[parent] for parent in parents))
    return reached


@pytest.mark.parametrize("seed", range(6))
def test_ranges_and_merge_bases_are_exact_under_wrong_clocks(vault, seed):
    repo, rng = vault.workspace.repo, random.Random(seed)
    reached = random_history(repo, rng)
    for one, other in (rng.sample(list(reached), 2) for _ in range(60)):
        found = commits_between(repo, [one], [other])
        assert set(found) == reached[one] - reached[other]
        assert not any(later in reached[commit] for at, commit in enumerate(found) for later in found[at + 1 :])
        shared = reached[one] & reached[other]
        best = shared.difference(*(reached[commit] - {commit} for commit in shared))
        assert merge_bases(repo, one, [other]) == sorted(best)


@pytest.mark.parametrize("clock", [None, "2020-01-01T00:00:00Z"])
def test_a_commit_keeps_the_author_date_that_it_is_given(vault, monkeypatch, clock):
    if clock:
        monkeypatch.setenv("GIT_AUTHOR_DATE", clock)
    repo, then = vault.workspace.repo, datetime.fromisoformat("2024-05-06T07:08:09-03:30")
    commit = read_commit(repo, write_commit(repo, EMPTY_TREE, [], "Subject\n", authored=then))
    assert commit.time.isoformat() == then.isoformat() and commit.committed.year == datetime.now(UTC).year
