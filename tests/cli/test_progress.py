"""Slow work shows progress at a terminal, and nowhere else."""

import io
import sys
import threading
import time

import pytest

from gitmem import Vault
from gitmem.cli import progress
from gitmem.client.terminal import at_terminal
from gitmem.store.network import Deadline, ask_remote
from tests.running import commit_by_hand


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def wait_for(self, text):
        deadline = time.monotonic() + 30
        while text not in self.getvalue():
            assert time.monotonic() < deadline, self.getvalue()
            time.sleep(0.002)


@pytest.fixture
def hurried(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_REDRAW_SECONDS", 0.002)


def test_the_line_shows_work_that_reports_nothing_then_a_task_and_is_wiped_at_the_end(hurried, monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    threads = threading.active_count()
    with progress.progress_line() as report:
        terminal.wait_for("Working, ")
        report("Importing", 1_500, 6_000)
        terminal.wait_for("Importing: 25% (1,500/6,000), ")
    *_, last, wipe, after = terminal.getvalue().split("\r")
    assert (wipe, after, threading.active_count()) == (" " * len(last), "", threads)


def test_nothing_is_drawn_over_a_prompt(hurried, monkeypatch):
    def prompt():
        time.sleep(0.05)
        report("Importing", 1, 2)
        time.sleep(0.05)
        return terminal.getvalue()

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with progress.progress_line() as report:
        assert "Importing" not in at_terminal(prompt)
        terminal.wait_for("Importing")


def test_nothing_is_drawn_without_a_terminal(hurried, capsys):
    with progress.progress_line() as report:
        report("Importing", 1, 2)
        time.sleep(0.02)
    assert capsys.readouterr().err == ""


def test_a_first_read_and_search_report_history_and_the_index(vault):
    commit_by_hand(vault, {f"{number}.md": "text\n" for number in range(60)})
    tasks = set()
    with Vault.open(vault.root) as opened:
        opened.workspace.progress = lambda task, done, total: tasks.add(task)
        opened.read("1"), opened.search("text")
    assert {"Reading history", "Indexing notes"} <= tasks


def test_a_transfer_reports_the_count_that_git_gives(home):
    reports = []
    slow = r"alias.slow=!printf 'Receiving objects:  45%% (450/1000)\r' >&2; sleep 1"
    ask_remote(home, Deadline.of(None, lambda *report: reports.append(report)), "-c", slow, "slow")
    assert ("Receiving objects", 450, 1000) in reports
