"""For tests that run on both kinds of vault, and on branches."""

import pytest

from tests.running import commit_by_hand

BOTH_KINDS = pytest.mark.parametrize("vault", ["own", "in-repo"], indirect=True)
"""Runs a test, or a module's tests, also with `vault` as the folder `docs/` of a code repository."""


def protect(vault, pattern):
    settings = (vault.root / ".gitmem.toml").read_text()
    commit_by_hand(vault, {".gitmem.toml": f'{settings}\n[policy]\nprotected = ["{pattern}"]\n'})
