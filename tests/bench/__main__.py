"""gitmem's speed and memory, each figure beside a baseline from the same run: python -m tests.bench --help"""

import argparse
import json
import os
import platform
import random
import re
import shutil
import sqlite3
import sys
from pathlib import Path

from markdown_it import MarkdownIt

from gitmem import Vault
from tests.bench import growth, vaults
from tests.bench.timing import GITMEM, git, in_turns, ratio_row, seconds, table, watched
from tests.support.scripts import run, sealed_folder

HELLO = """
import pygit2, typer
app = typer.Typer()
@app.command()
def hello(name: str = "world"): print(name)
@app.command()
def bye(): pass
app()
"""
LONG_LIVED = """
import sys
from gitmem import Vault
vault = Vault.open(sys.argv[1])
for path in sys.argv[2:]:
    vault.search(" ".join(vault.read(path).content.split()[:8]) or "empty")
    vault.edit(path, "append", "- a line")
    vault.recall(), vault.links(path), vault.log(path)
"""


class Bench:
    def __init__(self, folder, commits):
        self.folder, self.commits = folder, commits
        found = (path.relative_to(folder) for path in folder.rglob("*.md") if path.is_file())
        self.paths = sorted(path.as_posix() for path in found if not any(part[0] == "." for part in path.parts))
        self.sample = random.Random(0).choices(self.paths, k=500)
        self.peaks = {}

    def note(self, number):
        return self.sample[number % len(self.sample)]

    def words(self, number):
        """Six words in a row from a note: a question with both common and rare terms."""
        words = re.findall(r"\w+", (self.folder / self.note(number)).read_text(errors="replace")) or ["empty"]
        return words[len(words) // 2 :][:6]

    def append_by_hand(self, folder, path, text):
        with open(folder / path, "a") as file:
            file.write(f"\n- {text}\n")

    def adopt(self):
        def parse_and_insert():
            parser = MarkdownIt("commonmark").enable("table").disable("inline")
            with sqlite3.connect(self.folder.with_suffix(".db")) as db:
                db.execute("CREATE VIRTUAL TABLE notes USING fts5(path, text, tokenize='porter unicode61')")
                for path in self.paths:
                    parser.parse(text := (self.folder / path).read_text(errors="replace"))
                    db.execute("INSERT INTO notes VALUES (?, ?)", (path, text))
            db.close()

        baseline = seconds(parse_and_insert)
        adopting, self.peaks["adopt"] = watched(GITMEM, "init", self.folder)
        indexing, self.peaks["first index"] = watched(GITMEM, "-C", self.folder, "search", "first", "--since", "9y")
        ratio_row("Adopt and first index", "block parse + FTS5 insert", adopting + indexing, baseline)

    def running(self):
        def edit(number):
            vault.edit(self.note(number), "append", f"- ours {number}")

        def add_and_commit(number):
            self.append_by_hand(self.folder, self.note(number), f"git {number}")
            git(self.folder, "--literal-pathspecs", "add", "--", self.note(number))
            git(self.folder, "commit", "-qm", "Append")

        def search(number):
            vault.search(" ".join(queries[number]))

        def grep(number):
            git(self.folder, "grep", "-il", "-e", max(queries[number], key=len), ok=(0, 1))

        with Vault.open(self.folder) as vault:
            times = in_turns(edit, add_and_commit, rounds=4, each=10)
            ratio_row("Edit and commit, running", "`git add` + `git commit`", *times)
            queries = [self.words(number) for number in range(50)]
            ratio_row("Search, running", "`git grep -il`", *in_turns(search, grep, rounds=4, each=10))
        self.peaks["long-lived process"] = watched(sys.executable, "-c", LONG_LIVED, self.folder, *self.sample[:20])[1]

    def processes(self):
        def command(*words, input=b""):
            return run(GITMEM, *words, cwd=self.folder, input=input)

        def hook(event):
            stdin = json.dumps({"cwd": str(self.folder), "hook_event_name": event, "session_id": "s"}).encode()
            return command("agent-hook", "claude-code", event, input=stdin)

        assert b"additionalContext" in hook("SessionStart")
        works = {
            "`gitmem read` process": lambda number: command("read", self.note(number)),
            "`gitmem edit` process": lambda n: command("edit", self.note(n), "append", "--content", f"- cli {n}"),
            "`gitmem search` process": lambda number: command("search", " ".join(self.words(number))),
            "Agent hook process, start": lambda number: hook("SessionStart"),
            "Agent hook process, end of turn": lambda number: hook("Stop"),
        }
        baseline, *times = in_turns(
            lambda number: run(sys.executable, "-c", HELLO, "hello"), *works.values(), rounds=15
        )
        for what, taken in zip(works, times, strict=True):
            ratio_row(what, "typer hello-world with pygit2", taken, baseline)

    def sync(self):
        """Each tool has its own remote and teammate. Hand edits are committed before the clock starts."""

        def change_both(mine, theirs, number):
            git(theirs, "pull", "-q", "--no-rebase")
            for folder, paths in ((theirs, self.paths[:10]), (mine, self.paths[-10:])):
                for path in paths:
                    self.append_by_hand(folder, path, f"sync {number}")
                git(folder, "commit", "-qam", "Ten notes")
            git(theirs, "push", "-q")

        def pull_and_push(folder):
            git(folder, "pull", "-q", "--no-rebase", "--no-edit")
            git(folder, "push", "-q")

        names = ("remote", "mine", "theirs")
        sides = [[self.folder.with_name(f"{tool}-{name}") for name in names] for tool in ("gitmem", "git")]
        for remote, *clones in sides:
            git(self.folder, "clone", "-q", "--bare", ".", remote)
            for clone in clones:
                git(self.folder, "clone", "-q", remote, clone)
        works = {"Sync 10 notes each way, running": 0, "`gitmem sync` process, the same": 0, "git": 1}
        taken = {what: [] for what in works}
        with Vault.open(sides[0][1]) as vault:
            calls = (vault.sync, lambda: run(GITMEM, "-C", vault.root, "sync"), lambda: pull_and_push(sides[1][1]))
            for number in range(6):
                for (what, side), call in zip(works.items(), calls, strict=True):
                    change_both(*sides[side][1:], f"{what} {number}")
                    taken[what].append(seconds(call))
        *ours, baseline = (sorted(times[1:])[2] for times in taken.values())
        for what, each in zip(works, ours, strict=False):
            ratio_row(what, "`git pull` + `git push`", each, baseline)
        for folder in (*sides[0], *sides[1]):
            shutil.rmtree(folder, ignore_errors=True)

    def history(self):
        vaults.add_history(self.folder, self.paths, self.commits)
        cold, self.peaks["reading history"] = watched(GITMEM, "-C", self.folder, "log", self.note(0))
        with Vault.open(self.folder) as vault:
            running, process, baseline = in_turns(
                lambda number: vault.log(self.note(number)),
                lambda number: run(GITMEM, "-C", self.folder, "log", self.note(number)),
                lambda number: git(self.folder, "--literal-pathspecs", "log", "--", self.note(number)),
                rounds=9,
            )
        ratio_row(f"Log of a note in {self.commits:,} commits, running", "`git log -- PATH`", running, baseline)
        ratio_row("`gitmem log` process, the same", "`git log -- PATH`", process, baseline)
        ratio_row("`gitmem log` process, with no cache", "`git log -- PATH`", cold, baseline)


def measure(folder, title, commits, only):
    bench = Bench(folder, commits)
    size = sum((folder / path).stat().st_size for path in bench.paths)
    table(
        f"{title}: {len(bench.paths):,} notes, {size / 1e6:.0f} MB", "What", "gitmem", "Baseline", "Its time", "Ratio"
    )
    bench.adopt()
    for part in ("running", "processes", "sync", *(["history"] if commits else [])):
        if part in only:
            getattr(bench, part)()
    print("\nPeak memory: " + "; ".join(f"{what} {peak:.0f} MB" for what, peak in bench.peaks.items()) + ".")


def main():
    parts = ["running", "processes", "sync", "history", "growth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="measure a copy of these notes, not generated ones")
    parser.add_argument("--notes", type=int, nargs="*", default=[1_000, 10_000, 100_000])
    parser.add_argument("--commits", type=int, default=50_000, help="history added at 10,000 notes, or to the folder")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    with sealed_folder() as scratch:
        versions = f"Python {platform.python_version()}, {run('git', '--version').decode().strip()}"
        print(f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, {versions}")
        run(sys.executable, "-m", "compileall", "-q", Path(sys.modules["gitmem"].__file__).parent)
        if options.folder:
            copy = shutil.copytree(options.folder, scratch / "copy", ignore=shutil.ignore_patterns(".git"))
            run("chmod", "-R", "u+w", copy)
            measure(copy, options.folder.resolve().name, options.commits, options.only)
        for notes in [] if options.folder else options.notes:
            vaults.generate(folder := scratch / f"vault-{notes}", notes)
            measure(folder, "Generated", options.commits if notes == 10_000 else 0, options.only)
            shutil.rmtree(folder, ignore_errors=True)
        if "growth" in options.only and not options.folder:
            growth.measure(scratch / "growth")


main()
