"""Times first uses, blame and undo on a long history against git, and batches of two sizes against each other.

python -m tests.bench.history [--commits 50000] [--steps 10000]
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from gitmem import Vault
from tests.running import git

NOTES = 500
BATCHES = {
    "write": lambda number: {
        "op": "write",
        "note": f"f{number % 50}/n{number}",
        "content": f"# T{number}\n[[n{number - 1}]]",
    },
    "edit": lambda number: {"op": "edit", "note": f"T{number}", "operation": "append", "content": "more"},
    "move": lambda number: {"op": "move", "note": f"f{number % 50}/n{number}", "to": f"g{number}/m{number}"},
    "revise": lambda number: {"op": "revise", "note": f"g{number}/m{number}", "content": "new"},
    "delete": lambda number: {"op": "delete", "note": f"g{number}/m{number}"},
}


def seconds(call, *arguments, **options):
    """Processor time, child processes included, which other work on the machine disturbs little."""
    began = sum(os.times()[:4])
    call(*arguments, **options)
    return max(sum(os.times()[:4]) - began, 0.01)


def grow(vault, commits):
    """Each commit appends a line to one note; one in fifty goes to `busy.md`."""
    texts, stream, now = {}, [], int(time.time())
    for number in range(commits):
        path = "busy.md" if number % 50 == 0 else f"d{number % NOTES % 20}/n{number % NOTES}.md"
        texts[path] = texts.get(path, "") + f"- line {number}\n"
        stream += [
            f"commit refs/heads/main\ncommitter Test Person <person@example.com> {now} +0000\ndata 4\nEdit\n",
            "" if number else "from refs/heads/main^0\n",
            f"M 100644 inline {path}\ndata {len(texts[path])}\n{texts[path]}\n",
        ]
    subprocess.run(["git", "-C", vault.root, "fast-import", "--quiet"], input="".join(stream).encode(), check=True)
    git(vault, "reset", "-q", "--hard")


def long_history(root, commits):
    with Vault.init(root) as vault:
        grow(vault, commits)
        baseline = seconds(git, vault, "log", "--", "d1/n1.md")
        firsts = {
            "the first log": vault.log,
            "the first log of a note": lambda: vault.log("d1/n1.md"),
            "the second, which loads every commit": lambda: vault.log("d1/n1.md"),
            "the first read, which opens every version": lambda: vault.read("d1/n1.md"),
        }
        for what, call in firsts.items():
            print(f"{what}: {(taken := seconds(call)):.2f} s, {taken / baseline:.1f} times `git log -- PATH`")
        for note in ("d1/n1.md", "busy.md"):
            ours, theirs = seconds(vault.blame, note), seconds(git, vault, "blame", note)
            revisions = len(vault.blame(note).runs)
            print(f"blame, {revisions:,} revisions: {ours:.2f} s; git blame takes {theirs / ours:.1f} times that")
        print(f"undo of a commit half way back: {seconds(vault.undo, f'HEAD~{commits // 2 + 7}'):.2f} s")


def batches(scratch, steps):
    taken = {}
    for size in (steps // 10, steps):
        with Vault.init(scratch / str(size)) as vault:
            for name, call in BATCHES.items():
                vault.list(limit=1)  # Indexing the last batch is not this one's work.
                taken[name, size] = seconds(vault.apply, list(map(call, range(size))))
    for name in BATCHES:
        small, large = taken[name, steps // 10], taken[name, steps]
        print(f"apply, {name}: {steps // 10:,} steps {small:.1f} s; {steps:,} take {large / small:.1f} times that")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=50_000)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--only", choices=("history", "batches"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.only != "batches":
            long_history(Path(scratch, "long"), options.commits)
        if options.only != "history":
            batches(Path(scratch), options.steps)


if __name__ == "__main__":
    main()
