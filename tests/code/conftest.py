import pytest

from gitmem import Vault
from tests.running import commit_by_hand, git
from tests.support.code import POOL


@pytest.fixture(params=["project", "in_repo"])
def either(request, code):
    """A project's vault of each kind, for code that has `src/db.py`."""
    commit_by_hand(code, {"src/db.py": POOL})
    in_repo = request.param == "in_repo"
    with Vault.init(code / "notes", in_repo=True) if in_repo else Vault.init(code, project=True) as vault:
        yield vault


@pytest.fixture
def project(code):
    commit_by_hand(code, {"src/db.py": POOL})
    with Vault.init(code, project=True) as vault:
        yield vault


@pytest.fixture
def in_repo(code):
    commit_by_hand(code, {"src/db.py": POOL})
    git(code, "config", "uploadpack.allowFilter", "true")
    with Vault.init(code / "notes", in_repo=True) as vault:
        yield vault
