"""A bare remote, and clones of it that each have their own person."""

import pytest

from tests.support.team import Team


@pytest.fixture
def team(tmp_path, tmp_path_factory):
    made = Team(tmp_path, tmp_path_factory.getbasetemp() / "team")
    yield made
    made.close()


@pytest.fixture
def one(team):
    return team.first


@pytest.fixture
def two(team):
    return team.open("two")
