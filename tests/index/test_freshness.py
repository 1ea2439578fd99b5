"""The index is never stale, and never a reason to fail."""

import os
import random
import shutil
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from gitmem import GitmemError, Vault
from gitmem.config import Config
from gitmem.index import notes, parsing
from gitmem.index.notes import FILE, NoteIndex
from gitmem.index.selection import Selection
from gitmem.search.ranking import Ranking
from gitmem.store.watch import Watch
from gitmem.store.worktree import WorkTree
from gitmem.values import no_progress
from gitmem.workspace.view import View
from tests.support.platforms import require

WORDS = ["alpaca", "bison", "camel", "部署", "getDingo", "[[a]]", "[[x|b]]", "#tag", "\n\n## Part\n\n", "[p](p.png)"]
PATHS = ["a.md", "b.md", "x/a.md", "x/y/c.md", "z/d.MD", "p.png", ".hidden/e.md"]


def shell(vault, line):
    require("a shell")
    subprocess.run(["sh", "-c", line], cwd=vault.root, capture_output=True)


def answers(index):
    rankings = [Ranking(index, query, Selection()) for query in ("alpaca bison", "dingo", "部署", '"camel alpaca"')]
    return (
        index.select(Selection()),
        index.select(Selection(tags=["tag"])),
        sorted(index.links.names()),
        index.links.within(),
        index.outlines(index.paths()),
        [[(hit.path, round(hit.score, 9)) for hit in ranking.top(50)] for ranking in rankings],
    )


def rebuilt(vault, folder):
    index = NoteIndex(folder, no_progress)
    index.catch_up(WorkTree(vault.workspace.repo), vault.workspace.config)
    return index


@pytest.fixture
def watching(monkeypatch):
    monkeypatch.setattr(notes, "_WATCH_FROM", 0)


@pytest.mark.parametrize("seed", range(4))
def test_after_anything_the_index_answers_as_a_rebuilt_one(vault, put, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(notes, "_WATCH_FROM", 0 if seed % 2 else 10**9)
    chance, root = random.Random(seed), vault.root

    def text():
        return " ".join(chance.choices(WORDS, k=6))

    def path():
        return chance.choice(PATHS)

    steps = [
        lambda: put({path(): text()}),
        lambda: put({path(): text(), path(): text()}),
        lambda: vault.write(path(), content=text()),
        lambda: vault.edit(path(), "append", content=text()),
        lambda: (root / path()).unlink(),
        lambda: (root / path()).rename(root / path()),
        lambda: (root / "x").rename(root / chance.choice(["z", "w"])),
        lambda: shutil.rmtree(root / chance.choice("xzw")),
        lambda: put({".gitignore": chance.choice(["", "x/\n", "b.md\n*.png\n"])}),
        lambda: put({".gitmem.toml": f"[links]\nalias_first = {chance.choice(['true', 'false'])}\n"}),
        lambda: shell(vault, "git add -A; git commit -m Save"),
        lambda: shell(vault, f"git add -f {path()}; git commit -m Force"),
        lambda: shell(vault, f"git rm --cached {path()}; git commit -m Untrack"),
        lambda: shell(vault, f"git checkout -f -B side HEAD~{chance.randrange(3)}"),
        lambda: shell(vault, "git checkout -f main"),
        lambda: Vault.open(root).search("alpaca"),
        lambda: shutil.rmtree(root / ".git/gitmem"),
    ]
    for number in range(70):
        with suppress(OSError, GitmemError):
            chance.choice(steps)()
        if chance.random() < 0.7:
            vault.list()
            assert answers(View.now(vault.workspace).index) == answers(rebuilt(vault, tmp_path / str(number)))


def test_a_removed_note_is_gone_and_an_append_does_not_bring_it_back(vault, found, tmp_path):
    vault.write("a", content="okapi")
    vault.write("b", content="okapi")
    assert len(found("okapi")) == 2
    shell(vault, f"git clone . {tmp_path}/other && cd {tmp_path}/other && git rm b.md && git commit -m Drop")
    shell(vault, f"git pull {tmp_path}/other main")
    assert found("okapi") == ["a.md"]
    (vault.root / "a.md").unlink()
    assert found("okapi") == []
    with pytest.raises(GitmemError, match="no note"):
        vault.edit("a", "append", content="more")
    assert found("okapi") == []


def test_an_edit_that_keeps_size_and_time_is_seen(vault, put, found):
    put({"n.md": "alpaca"})
    before = (vault.root / "n.md").stat()
    assert found("alpaca") == ["n.md"]
    put({"n.md": "bisons"})
    os.utime(vault.root / "n.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (found("alpaca"), found("bison")) == ([], ["n.md"])


def test_a_long_lived_process_sees_edits_at_once_without_scanning(vault, put, found, watching, monkeypatch):
    put({"x/n.md": "first"})
    for _ in range(3):
        found("first")
    monkeypatch.setattr(WorkTree, "scan", lambda self: pytest.fail("scanned"))
    for number in range(20):
        put({f"x/n{number % 3}.md": f"word{number}"})
        assert found(f"word{number}") == [f"x/n{number % 3}.md"]
    subprocess.run(["gitmem", "write", "x/m", "--content", "# Okapi", "-C", vault.root], check=True)
    assert vault.read("Okapi").path == "x/m.md"


def test_a_watcher_notices_lost_events_and_a_replaced_folder_above_the_vault(tmp_path):
    with Vault.init(tmp_path / "above/vault") as vault, closing(Watch(vault.workspace.disk)) as watch:
        if [watch.changes(), watch.changes()] != [None, {}]:
            pytest.skip("Files are not watched here.")
        with open(vault.root / "a.md", "wb", 0) as one, open(vault.root / "b.md", "wb", 0) as other:
            for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2 + 1):
                one.write(b"x"), other.write(b"x")
        assert [watch.changes(), watch.changes()] == [None, {}]
        shutil.copytree((tmp_path / "above").rename(tmp_path / "old"), tmp_path / "above")
        assert watch.changes() is None
        (vault.root / "new.md").touch()
        assert list(watch.changes()) == ["new.md"]


def test_a_watching_process_exits_cleanly(vault, put):
    put({f"n{number}.txt": "" for number in range(notes._WATCH_FROM)})
    program = "import gitmem, sys\nv = gitmem.Vault.open(sys.argv[1])\nfor _ in range(4): v.search('x')\n"
    check = "assert 'inotify_simple' in sys.modules"
    run = subprocess.run([sys.executable, "-c", program + check, vault.root], capture_output=True, timeout=60)
    assert (run.returncode, run.stderr) == (0, b"")


@pytest.mark.parametrize("damage", [lambda data: b"junk" * 2000, lambda data: data[:5000], lambda data: b""])
def test_a_damaged_cache_is_rebuilt(vault, put, damage):
    put({"n.md": "okapi"})
    vault.search("okapi")
    vault.close()
    file = vault.root / ".git/gitmem" / FILE
    file.write_bytes(damage(file.read_bytes()))
    assert len(Vault.open(vault.root).search("okapi").results) == 1


def test_search_works_where_the_cache_cannot_be_written(vault, put, watching):
    vault.close()
    shutil.rmtree(vault.root / ".git/gitmem", ignore_errors=True)
    (vault.root / ".git/gitmem").write_text("A file is in the way, even for root.")
    opened = Vault.open(vault.root)
    for number in range(5):
        put({"n.md": f"word{number}"})
        assert len(opened.search(f"word{number}").results) == 1


def test_parallel_processes_build_one_index(vault, put):
    put({f"n{number}.md": f"common word{number}" for number in range(300)})
    program = "import gitmem, sys; print(len(gitmem.Vault.open(sys.argv[1]).search('common', limit=0).results))"
    runs = [subprocess.Popen([sys.executable, "-c", program, vault.root], stdout=subprocess.PIPE) for _ in range(4)]
    assert [run.communicate()[0].strip() for run in runs] == [b"300"] * 4


@pytest.mark.parametrize("program", [parsing._PROGRAM, "print('junk')"])
def test_parsing_on_several_cores_gives_the_same_index(vault, put, tmp_path, monkeypatch, program):
    put({f"n{number}.md": " ".join(random.Random(number).choices(WORDS, k=9)) for number in range(120)})
    expected = answers(rebuilt(vault, tmp_path / "alone"))
    monkeypatch.setattr(parsing, "_PARALLEL_FROM", 1)
    monkeypatch.setattr(parsing, "_PROGRAM", program)
    reports = []
    index = NoteIndex(tmp_path / "together", lambda task, done, total: reports.append(done / total))
    index.catch_up(vault.workspace.disk, Config())
    assert (answers(index), reports[-1]) == (expected, 1)


@pytest.mark.needs("symlinks")
def test_one_bad_file_does_not_stop_the_others(vault, put, found, tmp_path):
    (tmp_path / "outside.md").write_text("okapi")
    (vault.root / "link.md").symlink_to(tmp_path / "outside.md")
    put({"huge.md": b"x" * (16 * 2**20 + 1), "binary.md": b"\x89PNG\0\0\xff" * 9, "good.md": "okapi"})
    assert found("okapi") == ["good.md"]
    listing = vault.list()
    assert [note.path for note in listing.results] == ["binary.md", "good.md", "huge.md"]
    assert len(listing.warnings) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_utf8_is_found(vault, put, found):
    path = os.fsdecode(b"caf\xe9/caf\xe9.md")
    put({path: "okapi [[x]]"})
    assert found("okapi") == [note.path for note in vault.recall("okapi").notes] == [path]


def test_reading_and_editing_by_path_build_no_index(vault, put):
    put({"n.md": "text\n"})  # A new note's `write` would look for similar ones.
    vault.edit("n", "append", content=vault.read("n").content)
    assert not (vault.root / ".git/gitmem" / FILE).exists()
