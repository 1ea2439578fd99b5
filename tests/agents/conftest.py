import pytest

from tests.running import commit_by_hand, git


@pytest.fixture(autouse=True)
def no_host_folder(monkeypatch):
    monkeypatch.delenv("GEMINI_CLI_HOME", raising=False)


@pytest.fixture
def code(tmp_path):
    """A code repository with one commit and no vault."""
    root = tmp_path / "code"
    git(tmp_path, "init", "-q", root)
    commit_by_hand(root, {"src/app.py": "print()\n"})
    return root
