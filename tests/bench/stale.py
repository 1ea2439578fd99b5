"""Does `stale` find the functions that a real project's history changed, and no others? The repository is only read.

For each of some spans of its history, one note cites each Python function at the start. Python's own parser judges
which of them differ at the end. Then a warm recall is timed with and without the check.

python -m tests.bench.stale REPOSITORY [--spans 20]
"""

import argparse
import ast
import io
import random
import tokenize
from collections import Counter
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from gitmem import Vault
from tests.bench.timing import git, in_turns, ratio_row, row, seconds, shown, table
from tests.support.scripts import run, sealed_folder

JUDGES = ("syntax tree", "syntax tree and comments")


def functions(text):
    """Each function by its full name, with what each judge sees of it. Overloads share a name."""
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return None
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    comments = {token.start[0]: token.string.split() for token in tokens if token.type == tokenize.COMMENT}
    found, waiting = {}, [(tree, ())]
    while waiting:
        node, scope = waiting.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            scope = (*scope, node.name)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            lines = range(min(each.lineno for each in (node, *node.decorator_list)), node.end_lineno + 1)
            trees, words = found.setdefault(".".join(scope), ([], []))
            trees.append(ast.dump(node))
            words += (word for line in lines for word in comments.get(line, ()))
        waiting += ((child, scope) for child in ast.iter_child_nodes(node))
    return {name: (sorted(trees), (sorted(trees), words)) for name, (trees, words) in found.items()}


def snapshot(code, commit):
    git(code, "checkout", "-qf", commit)
    paths = git(code, "ls-files", "-z", "*.py").decode().split("\0")[:-1]
    return {path: functions((code / path).read_text(errors="replace")) for path in paths if (code / path).is_file()}


def renames(code, start, end):
    """Each file's last name, as git follows it from commit to commit."""
    log = git(code, "log", "--reverse", "--format=", "-M", "--diff-filter=R", "--name-status", f"{start}..{end}")
    names = {}
    for _, old, new in (line.split("\t") for line in log.decode().splitlines() if line):
        names = {first: new if last == old else last for first, last in names.items()} | {old: new}
    return names


def measure_span(code, start, end, counts):
    before = {path: found for path, found in snapshot(code, start).items() if found}
    cited = [(path, name) for path, found in before.items() for name in found]
    with Vault.init(code, project=True) as vault:
        calls = [
            {"op": "write", "note": f"n{number}", "content": f"About {name} in {path}.", "sources": [f"{path}#{name}"]}
            for number, (path, name) in enumerate(cited)
        ]
        counts["unresolved"] += len(vault.apply(calls).warnings)
        after, moved = snapshot(code, end), renames(code, start, end)
        flagged = {each.source for each in vault.stale().results}
    for path, name in cited:
        if (now := after.get(path if path in after else moved.get(path), {})) is None:
            continue
        for number, judge in enumerate(JUDGES):
            changed = name not in now or now[name][number] != before[path][name][number]
            counts[judge, changed, f"{path}#{name}" in flagged] += 1
            if number and changed != (f"{path}#{name}" in flagged):
                print(f"{'missed' if changed else 'false alarm'}: {path}#{name} in {start[:10]}..{end[:10]}")


def time_recall(code):
    with Vault.open(code / ".gitmem") as vault:
        queries = [vault.read(f"n{number}").content for number in random.Random(0).sample(range(100), 20)]

        def checked(number):
            return vault.recall(queries[number % len(queries)])

        def unchecked(number):
            with patch("gitmem.code.cited.code_root", lambda workspace: None):
                checked(number)

        table("Time", "What", "gitmem", "Baseline", "Its time", "Ratio")
        ratio_row("Warm recall", "with no check", *in_turns(checked, unchecked, rounds=15, each=len(queries)))
        notes, view = vault.status().notes, vault.workspace
        view.close()
        for cache in view.repo.state_dir.glob("code*.db*"):
            cache.unlink()
        cold, warm = seconds(vault.stale), seconds(vault.stale)
        print(f"\n`stale` on {notes:,} notes: {shown(cold)} with no cache, then {shown(warm)}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--spans", type=int, default=20, help="into how many equal spans to cut the history")
    options = parser.parse_args()
    with sealed_folder() as scratch:
        git(scratch, "clone", "-q", options.repository.resolve(), code := scratch / "code")
        commits = git(code, "rev-list", "--first-parent", "--reverse", "HEAD").decode().split()
        ends = [commits[(len(commits) - 1) * step // options.spans] for step in range(options.spans + 1)]
        counts = Counter()
        for start, end in pairwise(ends):
            run("rm", "-rf", code / ".gitmem")
            measure_span(code, start, end, counts)
        table(
            f"{len(commits):,} commits in {options.spans} spans", "Judge", "Changed", "Caught", "Others", "False alarms"
        )
        for judge in JUDGES:
            changed, others = (counts[judge, truth, True] + counts[judge, truth, False] for truth in (True, False))
            caught, alarms = counts[judge, True, True] / changed, counts[judge, False, True] / others
            row(judge, f"{changed:,}", f"{caught:.2%}", f"{others:,}", f"{alarms:.2%}")
        print(f"\nFunctions that gitmem did not find by name: {counts['unresolved']}.")
        time_recall(code)


if __name__ == "__main__":
    main()
