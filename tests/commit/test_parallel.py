import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from gitmem import GitmemError, Vault
from gitmem.commit import publish
from tests.running import assert_clean, git, put

APPENDER = """
import sys
from gitmem import Vault
for number in range(int(sys.argv[3])):
    Vault.open(sys.argv[1], agent=sys.argv[2]).edit("log", "append", f"- {sys.argv[2]} {number}")
"""


def start_appenders(vault, processes, appends):
    words = [sys.executable, "-c", APPENDER, vault.root]
    return [subprocess.Popen([*words, f"p{each}", str(appends)], stderr=subprocess.PIPE) for each in range(processes)]


def assert_all_appended(vault, writers, appends):
    lines = sorted(vault.read("log").content.splitlines()[1:])
    assert lines == sorted(f"- p{each} {number}" for each in range(writers) for number in range(appends))
    assert git(vault, "rev-list", "--count", "HEAD", "--", "log.md") == str(1 + writers * appends)
    assert_clean(vault)


@pytest.mark.parametrize(("processes", "appends"), [(8, 10), (4, 25)])
def test_processes_appending_to_one_note_lose_nothing(vault, processes, appends):
    vault.write("log", "- start")
    writers = start_appenders(vault, processes, appends)
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [(b"", 0)] * processes
    assert_all_appended(vault, processes, appends)


@pytest.mark.parametrize("shared", [True, False])
def test_threads_appending_to_one_note_lose_nothing(vault, shared):
    def append(each):
        mine = vault if shared else Vault.open(vault.root)
        for number in range(5):
            mine.edit("log", "append", f"- p{each} {number}")
            assert f"- p{each} {number}" in mine.read("log").content

    vault.write("log", "- start")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(append, range(6)))
    assert_all_appended(vault, 6, 5)


def test_of_writers_holding_one_checksum_exactly_one_wins(vault):
    def replace(number):
        try:
            Vault.open(vault.root).write("a", f"by {number}", expect=checksum)
        except GitmemError as error:
            return error.code
        return "won"

    checksum = vault.write("a", "start").checksum
    with ThreadPoolExecutor(5) as pool:
        assert sorted(pool.map(replace, range(5))) == ["stale"] * 4 + ["won"]


def test_a_person_committing_all_the_while_loses_nothing(vault):
    vault.write("log", "- start")
    writers = start_appenders(vault, 2, 15)
    for number in range(15):
        put(vault, f"mine{number}.md", "x\n")
        while f"mine{number}.md" not in git(vault, "ls-tree", "--name-only", "HEAD"):
            git(vault, "add", f"mine{number}.md", check=False)
            git(vault, "commit", "--no-verify", "-m", "Mine", check=False)
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [(b"", 0)] * 2
    assert_all_appended(vault, 2, 15)


@pytest.mark.parametrize("moment", ["index_locked", "advance"])
def test_an_editor_saving_in_the_middle_of_a_write_loses_nothing(vault, monkeypatch, moment):
    def save_first(*arguments):
        monkeypatch.setattr(publish, moment, real)
        put(vault, "a.md", "- one\n- by hand\n")
        return real(*arguments)

    vault.write("a", "- one")
    real = getattr(publish, moment)
    monkeypatch.setattr(publish, moment, save_first)
    vault.edit("a", "append", "- by gitmem")
    assert sorted(vault.read("a").content.splitlines()) == ["- by gitmem", "- by hand", "- one"]
