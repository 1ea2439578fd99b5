"""Vaults, and the site for them on a real socket."""

from contextlib import ExitStack
from functools import partial

import pytest

from gitmem import Vault
from tests.web.driving import ask, served_here
from tests.web.sample import fill


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *place: stack.enter_context(served_here(*place))


@pytest.fixture
def get(vault, serve):
    return partial(ask, serve(vault.root))


@pytest.fixture
def team(home):
    fill(home / "team memory")
    with Vault.open(home / "team memory") as opened:
        yield opened
