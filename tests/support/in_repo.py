"""Vaults of both kinds for tests of branches and pull requests."""

from gitmem import Vault
from tests.running import commit_by_hand


def either_vault(request):
    """For a fixture with the parameters `own` and `in-repo`. The second is `docs/` in a code repository."""
    if request.param == "own":
        return request.getfixturevalue("vault")
    opened = Vault.init(request.getfixturevalue("code") / "docs", in_repo=True)
    request.addfinalizer(opened.close)
    return opened


def protect(vault, pattern):
    settings = (vault.root / ".gitmem.toml").read_text()
    commit_by_hand(vault, {".gitmem.toml": f'{settings}\n[policy]\nprotected = ["{pattern}"]\n'})
