"""`sync --watch`: the real process, and its schedule on a clock that the test winds."""

import json
import queue
import signal
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from gitmem.sync import schedule
from gitmem.sync.schedule import SETTLE_SECONDS, Schedule
from tests.running import assert_clean, git, gitmem, put
from tests.support.team import text


class Watcher:
    """The running command, whose every line of output is a JSON object."""

    def __init__(self, vault):
        command = [sys.executable, "-m", "gitmem", "sync", "--watch", "--json", "--interval", "0.3"]
        self.process = subprocess.Popen(command, cwd=vault.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.lines = queue.Queue()
        threading.Thread(target=lambda: [self.lines.put(line) for line in self.process.stdout], daemon=True).start()

    def told(self):
        return json.loads(self.lines.get(timeout=60))

    def close(self):
        self.process.kill()
        self.process.wait()


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_watcher_tells_only_news_waits_out_an_outage_and_stops_cleanly(team, one, two, stop):
    away = team.remote.rename(team.folder / "away")
    with closing(Watcher(two)) as watcher:
        assert watcher.told()["error"]["code"] == "remote"
        assert b"Another `sync --watch`" in gitmem(two, "sync", "--watch", code=6).stderr
        two.write("mine", "Mine\n")
        away.rename(team.remote)
        assert watcher.told()["pushed"] == 1
        one.write("news", "News\n", agent="bot")
        one.sync()
        assert [(note["path"], note["agents"]) for note in watcher.told()["notes"]] == [("news.md", ["bot"])]
        watcher.process.send_signal(stop)
        assert (watcher.process.wait(60), watcher.process.stderr.read()) == (0, b"") and watcher.lines.empty()
    assert (text(one, "mine.md"), text(two, "news.md")) == ("Mine\n", "News\n")
    assert_clean(two)


@pytest.mark.parametrize(
    ("options", "code"),
    [("--watch", 6), ("--watch --dry-run", 2), ("--watch --interval 0", 2), ("--interval 5", 2)],
)
def test_a_watch_that_could_never_work_ends_at_once(vault, options, code):
    assert b"hint: " in gitmem(vault, "sync", *options.split(), code=code).stderr


class Clock:
    """Stands in for the `time` module. Sleeping moves it on, and runs what was planned for that time."""

    def __init__(self):
        self.now, self.plans = 0.0, []

    def monotonic(self):
        return self.now

    def process_time(self):
        return 0.0

    def sleep(self, seconds):
        self.now += seconds
        while self.plans and self.plans[0][0] <= self.now:
            self.plans.pop(0)[1]()
            threading.Event().wait(0.03)  # Until the file's timestamp can be trusted.

    def time_of(self, wait, *plans):
        self.now, self.plans = 0.0, list(plans)
        wait()
        return self.now


@pytest.fixture(params=["told by the system", "scanning"])
def waits(request, one, monkeypatch):
    monkeypatch.setenv("GITMEM_WATCH", str(int(request.param != "scanning")))
    monkeypatch.setattr(schedule, "time", clock := Clock())
    with closing(Schedule(one.workspace, interval=20)) as made:
        yield made, clock


@pytest.mark.needs("a disk with fine timestamps")
def test_a_sync_is_due_once_changes_have_settled(one, waits):
    made, clock = waits
    typing = [(second, lambda second=second: put(one, "new/draft.md", f"{second}\n")) for second in (1, 3, 5)]
    assert 5 + SETTLE_SECONDS <= clock.time_of(made.wait_for_changes, *typing) < 10
    for change in (
        lambda: one.write("idea", "Idea\n", propose="idea"),
        lambda: git(one, "commit", "-qm", "x", "--allow-empty", "-n"),
    ):
        one.sync()
        assert 1 + SETTLE_SECONDS <= clock.time_of(made.wait_for_changes, (1, change)) < 6


def test_what_needs_no_sync_waits_for_the_interval(one, two, waits):
    made, clock = waits
    put(one, ".git/info/exclude", "private.md\n")
    two.write("news", "News\n")
    two.sync()
    noise = [lambda: put(one, "private.md", "Mine\n"), lambda: put(one, ".plan.md.swp", "x"), one.sync]
    assert clock.time_of(made.wait_for_changes, *enumerate(noise, 1)) == 20


def test_retries_slow_down_to_a_limit_and_start_over_after_a_success(waits):
    made, clock = waits
    for longest in (5, 10, 20, 40, 80, 100, 100):
        assert 0.8 * longest <= clock.time_of(made.wait_to_retry) <= longest
    made.wait_for_changes()
    assert clock.time_of(made.wait_to_retry) <= 5
