import pytest

from tests import running


@pytest.fixture
def put(vault):
    """Save files as an editor would, with no commit."""

    def save(files):
        for path, content in files.items():
            running.put(vault, path, content)

    return save


@pytest.fixture
def found(vault):
    """The paths that a search gives, in order."""
    return lambda query, **options: [hit.path for hit in vault.search(query, **options).results]
