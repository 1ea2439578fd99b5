"""The site, served on a real socket from a thread of the test's own process, which spares a start for each test."""

from contextlib import ExitStack, closing
from functools import partial
from threading import Thread

import pytest

from gitmem import Vault
from gitmem.web.server import listen, server_for
from gitmem.workspace.workspace import Workspace
from tests.web.driving import ask
from tests.web.sample import fill


@pytest.fixture
def serve():
    def start(root):
        server = server_for(stack.enter_context(closing(Workspace(root))))
        listener = stack.enter_context(listen(0))
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    with ExitStack() as stack:
        yield start


@pytest.fixture
def get(vault, serve):
    return partial(ask, serve(vault.root))


@pytest.fixture
def team(home):
    fill(home / "team memory")
    with Vault.open(home / "team memory") as opened:
        yield opened
