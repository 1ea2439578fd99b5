import random

import pytest

from tests.fuzz import merge, merge_meaning

CHECKS = merge.CHECKS | merge_meaning.CHECKS


@pytest.mark.parametrize("name", CHECKS)
def test_merge_properties_hold_on_seeded_cases(name):
    for seed in range(40 if name.endswith("among_clones") else 200):
        CHECKS[name](random.Random(seed))


@pytest.mark.parametrize(
    ("name", "seed"),
    [("appends_among_clones", 100363), ("appends_among_clones", 200025)],
)
def test_merge_properties_hold_on_seeds_that_once_failed(name, seed):
    CHECKS[name](random.Random(seed))
