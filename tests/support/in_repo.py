"""For tests that run on both kinds of vault, and on branches."""

import pytest

from gitmem import Vault
from tests.running import commit_by_hand

BOTH_KINDS = pytest.mark.parametrize("vault", ["own", "in-repo"], indirect=True)
"""Runs a test, or a module's tests, also with `vault` as the folder `docs/` of a code repository."""


def protect(vault, pattern):
    settings = (vault.root / ".gitmem.toml").read_text()
    commit_by_hand(vault, {".gitmem.toml": f'{settings}\n[policy]\nprotected = ["{pattern}"]\n'})


def either_vault(request):
    """For a fixture with the parameters `own` and `in-repo`. The second is `docs/` in a code repository."""
    if request.param == "own":
        return request.getfixturevalue("vault")
    opened = Vault.init(request.getfixturevalue("code") / "docs", in_repo=True)
    request.addfinalizer(opened.close)
    return opened
