"""What the code around an in-repo vault costs: the same notes and note commits, alone and in a large repository.

python -m tests.bench.in_repo [--notes 1000] [--files 50000] [--commits 20000] [--no-resident]
"""

import argparse
import os
import random
import re
import subprocess
import time

from gitmem import Vault
from tests.bench.timing import GITMEM, git, in_turns, ratio_row, seconds, table
from tests.bench.vaults import Writer
from tests.support.scripts import run, sealed_folder

NOTE_COMMITS = 500
ALONE = "the notes alone"


def code_path(number):
    return f"src/part{number // 2000}/module{number // 40}/file{number}.py"


def history(notes, prefix, files, commits):
    """The files that each commit writes. The commits to notes are the same whatever the code's size."""
    writer, rng, code_rng = Writer(notes), random.Random(1), random.Random(2)
    texts = {prefix + writer.path(number): writer.note(number) for number in range(notes)}
    yield {code_path(number): f"VALUE = {number}\n" for number in range(files)} | texts
    for number in range(NOTE_COMMITS):
        for _ in range(commits // NOTE_COMMITS):
            yield {code_path(code_rng.randrange(files)): f"VALUE = {code_rng.random()}\n"}
        path = rng.choice(list(texts))
        texts[path] += f"- entry {number}\n"
        yield {path: texts[path]}


def make_vault(root, notes, prefix="", files=0, commits=0):
    git(root.parent, "init", "-q", "-b", "main", root)
    start = int(time.time()) - 60 * (commits + NOTE_COMMITS + 1)
    with subprocess.Popen(["git", "-C", root, "fast-import", "--quiet"], stdin=subprocess.PIPE) as importer:
        for number, written in enumerate(history(notes, prefix, files, commits)):
            when = start + 60 * number
            header = f"commit refs/heads/main\ncommitter bench <bench@example.com> {when} +0000\ndata 4\nWork\n"
            lines = (f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in written.items())
            importer.stdin.write((header + "".join(lines)).encode())
    git(root, "reset", "-q", "--hard")
    git(root, "gc", "-q")
    Vault.init(root / prefix, in_repo=bool(prefix)).close()


def measure(alone, code, notes):
    paths = random.Random(0).choices([*map(Writer(notes).path, range(notes))], k=200)
    queries = [" ".join(re.findall(r"\w+", (alone / path).read_text())[20:26]) for path in paths]
    calls = {
        "read": lambda number: ("read", paths[number]),
        "search": lambda number: ("search", queries[number]),
        "log": lambda number: ("log",),
        "log NOTE": lambda number: ("log", paths[number]),
    }
    first = [seconds(lambda root: run(GITMEM, "read", paths[0], cwd=root), root) for root in (code, alone)]
    ratio_row("The first `read`, with no cache", ALONE, *first)
    with Vault.open(code) as inside, Vault.open(alone) as apart:
        for name, words in calls.items():
            times = in_turns(running(inside, words), running(apart, words), rounds=8, each=5)
            ratio_row(f"`{name}`, running", ALONE, *times)
            ratio_row(f"`{name}`, process", ALONE, *in_turns(process(code, words), process(alone, words), rounds=11))

        def edit(number):
            return "edit", paths[number], "append", "--content", f"- process {number}"

        def add_and_commit(number):
            with open(inside.root / paths[number], "a") as file:
                file.write(f"- git {number}\n")
            git(inside.root, "add", "--", paths[number])
            git(inside.root, "commit", "-qm", "Append")

        *ours, baseline = in_turns(
            lambda number: inside.edit(paths[number], "append", f"- running {number}"),
            process(code, edit),
            add_and_commit,
            rounds=11,
        )
    for how, taken in zip(("running", "process"), ours, strict=True):
        ratio_row(f"`edit`, {how}", "`git add` + `git commit` there", taken, baseline)


def running(vault, words):
    methods = {"read": vault.read, "search": vault.search, "log": vault.log}
    return lambda number: methods[words(number)[0]](*words(number)[1:])


def process(folder, words):
    return lambda number: run(GITMEM, *words(number), cwd=folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=1_000)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--commits", type=int, default=20_000)
    parser.add_argument("--no-resident", action="store_true")
    options = parser.parse_args()
    with sealed_folder() as scratch:
        make_vault(scratch / "alone", options.notes)
        make_vault(scratch / "code", options.notes, "docs/", options.files, options.commits)
        title = f"{options.notes:,} notes beside {options.files:,} code files and {options.commits:,} code commits"
        table(title, "What", "gitmem", "Baseline", "Its time", "Ratio")
        os.environ.update(XDG_RUNTIME_DIR=str(scratch), GITMEM_RESIDENT="0" if options.no_resident else "1")
        try:
            measure(scratch / "alone", scratch / "code", options.notes)
        finally:
            run(GITMEM, "doctor", "--stop-resident", cwd=scratch / "alone", ok=(0, 1))


if __name__ == "__main__":
    main()
