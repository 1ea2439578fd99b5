"""gitmem's speed and memory, each figure beside a baseline from the same run: python -m tests.bench --help"""

import argparse
import os
import platform
import random
import re
import shutil
import sqlite3
import statistics
import sys
from functools import partial
from pathlib import Path

from markdown_it import MarkdownIt

from gitmem import Vault
from tests.bench import commands, growth, vaults
from tests.bench.timing import GITMEM, git, in_turns, ratio_row, seconds, table, watched
from tests.support.resident import Resident
from tests.support.scripts import run, sealed_folder

LONG_LIVED = """
import sys
from gitmem import Vault
vault = Vault.open(sys.argv[1])
for path in sys.argv[2:]:
    vault.search(" ".join(vault.read(path).content.split()[:8]) or "empty")
    vault.edit(path, "append", "- a line")
    vault.recall(), vault.links(path), vault.log(path)
"""


def six_words(file):
    """Words in a row from a note: a question with both common and rare terms."""
    words = re.findall(r"\w+", file.read_text(errors="replace")) or ["empty"]
    return " ".join(words[len(words) // 2 :][:6])


class Bench:
    def __init__(self, folder, commits, ways):
        self.folder, self.commits, self.ways = folder, commits, ways
        found = (path.relative_to(folder) for path in folder.rglob("*.md") if path.is_file())
        self.paths = sorted(path.as_posix() for path in found if not any(part[0] == "." for part in path.parts))
        self.sample = random.Random(0).choices(self.paths, k=500)
        self.queries = [six_words(folder / path) for path in self.sample[:50]]
        self.peaks = {}

    def note(self, number):
        return self.sample[number % len(self.sample)]

    def query(self, number):
        return self.queries[number % len(self.queries)]

    def grep(self, number):
        git(self.folder, "grep", "-il", "-e", max(self.query(number).split(), key=len), ok=(0, 1))

    def add_and_commit(self, number):
        self.append_by_hand(self.folder, self.note(number), f"git {number}")
        git(self.folder, "--literal-pathspecs", "add", "--", self.note(number))
        git(self.folder, "commit", "-qm", "Append")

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

        def search(number):
            vault.search(self.query(number))

        with Vault.open(self.folder) as vault:
            times = in_turns(edit, self.add_and_commit, rounds=4, each=10)
            ratio_row("Edit and commit, in an open `Vault`", "`git add` + `git commit`", *times)
            ratio_row("Search, in an open `Vault`", "`git grep -il`", *in_turns(search, self.grep, rounds=4, each=10))
        self.peaks["an open Vault"] = watched(sys.executable, "-c", LONG_LIVED, self.folder, *self.sample[:20])[1]

    def processes(self):
        commands.measure(self, self.ways)
        self.peaks["the resident process"] = self.ways.resident_megabytes()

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
        calls = [(sides[1], partial(pull_and_push, sides[1][1]))]
        calls += [(sides[0], partial(way, "sync", cwd=sides[0][1])) for way in self.ways.runs.values()]
        taken = [[] for _ in calls]
        for number in range(8):
            for at, (side, call) in enumerate(calls):
                change_both(*side[1:], f"{at} {number}")
                taken[at].append(seconds(call))
        theirs, *ours = (statistics.median(times[1:]) for times in taken)
        self.ways.row("`sync`, 10 notes each way", "`git pull` + `git push`", theirs, ours)
        for folder in (*sides[0], *sides[1]):
            shutil.rmtree(folder, ignore_errors=True)

    def history(self):
        vaults.add_history(self.folder, self.paths, self.commits)

        def log(way, number):
            way("log", self.note(number), cwd=self.folder)

        def first_log(way, number):
            for cache in self.folder.glob(".git/gitmem/history*"):
                cache.unlink()
            log(way, number)

        def git_log(number):
            git(self.folder, "--literal-pathspecs", "log", "--", self.note(number))

        self.ways.compare(f"The first `log`, {self.commits:,} commits", first_log, "`git log -- PATH`", git_log, 1)
        self.ways.compare("A later `log`", log, "`git log -- PATH`", git_log, rounds=9)


def measure(folder, title, commits, options):
    with Resident() as resident:
        ways = commands.Ways(resident, options.beside)
        bench = Bench(folder, commits, ways)
        megabytes = sum((folder / path).stat().st_size for path in bench.paths) / 1e6
        table(f"{title}: {len(bench.paths):,} notes, {megabytes:.0f} MB", "What", "gitmem", "Baseline", "Time", "Ratio")
        bench.adopt()
        if "running" in options.only:
            bench.running()
        ways.warm_up(folder)
        ways.heading("Whole processes")
        for name, part in {"processes": bench.processes, "sync": bench.sync, "history": bench.history}.items():
            if name in options.only and (commits or name != "history"):
                part()
    print("\nMemory: " + "; ".join(f"{what} {peak:.0f} MB" for what, peak in bench.peaks.items()) + ".")


def main():
    parts = ["running", "processes", "sync", "history", "growth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="measure a copy of these notes, not generated ones")
    parser.add_argument("--notes", type=int, nargs="*", default=[1_000, 10_000, 100_000])
    parser.add_argument("--commits", type=int, default=50_000, help="history added at 10,000 notes, or to the folder")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--beside", metavar="GITMEM", help="time this other gitmem too, such as an earlier release")
    options = parser.parse_args()
    with sealed_folder() as scratch:
        versions = f"Python {platform.python_version()}, {run('git', '--version').decode().strip()}"
        print(f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, {versions}")
        run(sys.executable, "-m", "compileall", "-q", Path(sys.modules["gitmem"].__file__).parent)
        if options.folder:
            copy = shutil.copytree(options.folder, scratch / "copy", ignore=shutil.ignore_patterns(".git"))
            run("chmod", "-R", "u+w", copy)
            measure(copy, options.folder.resolve().name, options.commits, options)
        for notes in [] if options.folder else options.notes:
            vaults.generate(folder := scratch / f"vault-{notes}", notes)
            measure(folder, "Generated", options.commits if notes == 10_000 else 0, options)
            shutil.rmtree(folder, ignore_errors=True)
        if "growth" in options.only and not options.folder:
            growth.measure(scratch / "growth")


main()
