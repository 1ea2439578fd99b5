import random

import pytest

from tests.bench.fuzz_merge import CHECKS


@pytest.mark.parametrize("name", CHECKS)
def test_seeded_cases(name):
    for seed in range(40 if name.endswith("among_clones") else 200):
        CHECKS[name](random.Random(seed))
