"""Real servers on loopback, and every way in which a remote can say no."""

import base64
import os
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from gitmem.dispatch.operation import VaultChoice
from gitmem.ops.clone import clone
from gitmem.store import network
from tests.running import commit_by_hand, git, gitmem, put, refusal
from tests.support.hooks import script
from tests.support.platforms import require
from tests.support.team import PLAN, branches, change, head, level, text


class Backend(BaseHTTPRequestHandler):
    """`git http-backend`, for the user `team` with the password `right`."""

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Authorization") != "Basic " + base64.b64encode(b"team:right").decode():
            self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        url = urlsplit(self.path)
        env = {
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "team",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=body, capture_output=True, env=os.environ | env)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + done.stdout)

    do_GET = do_POST = answer


@pytest.fixture(autouse=True)
def direct(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def address(team):
    require("git over HTTP")
    with ThreadingHTTPServer(("127.0.0.1", 0), Backend) as server:
        server.folder = team.folder
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}/remote.git"
        server.shutdown()


def hook(repository, name, text):
    script(repository / "hooks" / name, text)


def test_sync_over_http(team, one, address):
    far = team.clone("far", f"http://team:right@{address}")
    for vault in (one, far):
        vault.edit("plan", "append", content=f"- {vault.root.name}")
    far.write("idea", content="Idea\n", propose="idea")
    level(one, far)
    assert text(one) == PLAN + "- one\n- far\n" and one.status().proposals == ["idea"]


@pytest.mark.parametrize("who", ["", "team:hunter2@", "hunter2@", "team:hun/ter2@"])
def test_bad_credentials_stop_without_a_prompt_and_are_not_repeated(one, address, who):
    git(one, "remote", "set-url", "origin", f"http://{who}{address}")
    put(one, "mine.md", "Mine\n")
    done = gitmem(one, "sync", code=6)
    assert b"ter2" not in done.stdout + done.stderr
    assert b"credentials" in done.stderr or "/" in who
    assert git(one, "show", "HEAD:mine.md") == "Mine"


@pytest.mark.needs("git over HTTP")
@pytest.mark.parametrize("options", [{"timeout": 1}, {}])
def test_a_server_that_never_answers_is_given_up_with_every_child_process(one, monkeypatch, options):
    monkeypatch.setattr(network, "SILENCE_SECONDS", 1.0)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        git(one, "remote", "set-url", "origin", f"http://127.0.0.1:{silent.getsockname()[1]}/remote.git")
        assert refusal("remote", one.sync, **options).timed_out
        silent.settimeout(5)
        with silent.accept()[0] as connection:
            connection.settimeout(5)
            while connection.recv(4096):  # It ends only if git's HTTP helper is gone too.
                pass


def test_offline_keeps_local_work(team, one):
    team.remote.rename(team.folder / "away")
    commit = one.write("mine", content="Mine\n").commit
    refusal("remote", one.sync)
    (team.folder / "away").rename(team.remote)
    assert one.sync().commit == commit


def test_an_address_that_looks_like_an_option_stays_text(one, tmp_path):
    for url in (f"--upload-pack=touch {tmp_path}/ran", "--upload-pack=touch ran:x"):
        refusal("remote", one.sync, remote=url)
        refusal("remote", clone, VaultChoice(), url, tmp_path / "new")
    refusal("usage", one.sync, remote="a\0b")
    assert not list(tmp_path.glob("**/ran*"))


def test_a_refused_push_gives_the_servers_words_once(team, one):
    hook(team.remote, "pre-receive", "echo tried >> tries; echo 'Not on Fridays' >&2; exit 1")
    commit = one.write("mine", content="Mine\n").commit
    assert "Not on Fridays" in refusal("remote", one.sync).message
    assert head(one) == commit and (team.remote / "tries").read_text() == "tried\n"


def test_a_lost_race_is_retried_and_writers_do_not_wait_for_the_network(team, one, two):
    for vault in (one, two):
        vault.edit("plan", "append", content=f"- {vault.root.name}")
    during = f"gitmem -C '{two.root}' sync && gitmem -C '{one.root}' write during --content Meanwhile"
    hook(one.root / ".git", "pre-push", f'rm "$0"; {during}')
    assert one.sync().pulled == 1
    assert git(team.remote, "show", "main:plan.md").endswith("- two\n- one")
    assert git(team.remote, "show", "main:during.md") == "Meanwhile"


def purge(vault, remote):
    """Replace the last commit, as someone removing a leak would."""
    put(vault, "plan.md", PLAN + "- harmless\n")
    git(vault, "commit", "-qa", "--amend", "--no-verify", "-m", "Cleaned")
    git(vault, "push", "-q", "--force", remote, "main")


@pytest.mark.parametrize("learnt_by", ["sync", "pull", "clone"])
def test_a_replaced_history_is_always_refused_and_restart_keeps_unpushed_notes(team, one, two, learnt_by):
    one.edit("plan", "append", content="- harmless\n- the leak")
    one.sync()
    if learnt_by == "clone":
        git(team.folder, "clone", "-q", team.remote, "plain")
        two = team.open("plain")
    else:
        two.sync() if learnt_by == "sync" else git(two, "pull", "-q")
    two.write("mine", content="Mine\n")
    two.write("idea", content="Idea\n", propose="idea")
    change(two, "limit: 5", "limit: 6")
    purge(one, "origin")
    git(two, "fetch", "-q")
    for options in ({}, {}, {"join": True}, {"dry_run": True}):
        assert "gitmem sync --restart" in refusal("remote", two.sync, **options).hint
    refusal("protected", two.sync, restart=True, agent="bot")
    old = head(two)
    two.sync(restart=True)
    level(two, one)
    assert text(one, "mine.md") == "Mine\n" and text(one) == PLAN.replace("5", "6") + "- harmless\n"
    assert "leak" not in git(team.remote, "log", "--all", "-p") and branches(team.remote) == ["main"]
    assert head(two, f"before-restart-{old[:7]}") == old
    git(two, "merge", "-q", "-s", "ours", old)
    refusal("remote", two.sync)


def test_restart_does_not_bring_back_a_purged_note_that_was_edited(team, one, two):
    one.write("leak", content="The leak\n")
    level(one, two)
    two.edit("leak", "append", content="More")
    git(one, "push", "-q", "--force", "origin", "HEAD~:main")
    assert any("leak.md" in warning for warning in two.sync(restart=True).warnings)
    assert "leak" not in git(team.remote, "log", "--all", "-p")


def test_join_refuses_a_history_that_was_replaced_by_an_unrelated_one(team, one, two):
    git(one, "switch", "-q", "--orphan", "fresh")
    commit_by_hand(one, {".gitmem.toml": "format = 1\n"})
    git(one, "push", "-q", "--force", "origin", "fresh:main")
    assert refusal("remote", two.sync, join=True).replaced


def test_a_deleted_branch_is_not_pushed_back_unasked(team, one):
    git(team.remote, "update-ref", "-d", "refs/heads/main")
    git(one, *refusal("remote", one.sync).hint.rpartition(": git ")[2].split())
    assert one.sync().pushed == 0


def test_a_stale_lock_on_the_remote_ends_the_retries(team, one):
    put(team.remote, "refs/heads/main.lock", "")
    one.write("mine", content="Mine\n")
    assert "stale lock" in refusal("remote", one.sync).hint
