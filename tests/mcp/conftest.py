import pytest

pytest.register_assert_rewrite("tests.support.mcp")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def serve():
    from tests.support.mcp import Served

    started = []

    def start(*arguments, **terms):
        started.append(Served(*arguments, **terms))
        return started[-1]

    yield start
    for each in started:
        each.dispatcher.vaults.close()
