import pytest


@pytest.fixture(autouse=True, params=["alone", "resident"])
def both_ways(request):
    """A command must give the same answer with and without the resident process."""
    if request.param == "resident":
        request.getfixturevalue("resident")
