"""Short runs of the simulation in tests/fuzz."""

import pytest

from tests.fuzz.simulate import APPENDS, simulate


@pytest.mark.parametrize("seed", [1, 2], ids=["rebase", "merge"])
def test_clones_that_do_everything_lose_and_double_no_line(tmp_path, seed):
    report = simulate(tmp_path, clones=3, operations=50, seed=seed, in_turn=True)
    assert report.faults == {}
    assert report.counts["lines"] > 8


def test_racing_appends_never_conflict(tmp_path):
    report = simulate(tmp_path, clones=3, operations=36, seed=1, mix=APPENDS)
    assert (report.faults, report.counts["conflicts"]) == ({}, 0)
