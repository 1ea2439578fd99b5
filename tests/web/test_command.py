"""`gitmem web` as a process."""

import json
import os
import signal
import socket
import time

import pytest

from tests.running import gitmem_json, put
from tests.support.platforms import posix_only
from tests.web.driving import ask, start


@posix_only("sends a signal")
@pytest.mark.parametrize("is_up", [True, False])
def test_it_prints_one_object_at_once_and_ctrl_c_ends_it_quietly(vault, is_up):
    with start(vault.root, "--port", 0, "--no-open", "--json") as server:
        told = json.loads(server.stdout.readline())
        status = ask(told["url"], "/").status if is_up else 200
        server.send_signal(signal.SIGINT)
        assert server.communicate(timeout=30) == ("", "")
    assert (status, server.returncode) == (200, 0)
    assert (told["url"], told["root"]) == (f"http://127.0.0.1:{told['port']}/", str(vault.root))


@posix_only("the browser is a shell script")
def test_it_opens_the_address_that_it_prints(vault, tmp_path):
    browser = put(
        tmp_path, "browser", f'#!/bin/sh\necho "$1" > {tmp_path}/new && mv {tmp_path}/new {tmp_path}/opened\n'
    )
    browser.chmod(0o755)
    with start(vault.root, "--port", 0, env={**os.environ, "BROWSER": str(browser)}) as server:
        url, deadline = server.stdout.readline(), time.monotonic() + 30
        while not (tmp_path / "opened").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
    assert url.startswith("http://127.0.0.1:")
    assert (tmp_path / "opened").read_text() == url


def test_a_taken_port_is_an_error_that_names_it(vault):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        error = gitmem_json(vault, "web", "--port", port, "--no-open", code=6)["error"]
    assert (error["code"], error["message"]) == ("busy", f"Port {port} is taken by another program.")
    assert error["hint"].endswith("gitmem web --port 0")


def test_a_bad_port_or_a_missing_vault_is_refused(vault, home):
    assert gitmem_json(vault, "web", "--port", 70000, code=2)["error"]["code"] == "usage"
    assert gitmem_json(home, "web", "--port", 0, code=3)["error"]["hint"].endswith("gitmem init --scope global")
