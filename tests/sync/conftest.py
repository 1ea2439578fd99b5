"""A bare remote, and clones of it that each have their own person."""

import pytest

from tests.sync.team import Team


@pytest.fixture
def team(tmp_path):
    made = Team(tmp_path)
    yield made
    made.close()


@pytest.fixture
def one(team):
    return team.first


@pytest.fixture
def two(team):
    return team.clone("two")
