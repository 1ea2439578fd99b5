"""Score the merge on real concurrent edits.

    python -m tests.bench.merges PATH/merges.jsonl

Each line of the file has `case`, `base`, `ours`, `theirs`, and the `result` that people committed.
Exits 1 if a clean merge loses or revives text, or differs from a clean result of git's that was sound.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from gitmem.markdown.document import Document
from gitmem.markdown.frontmatter import entries
from gitmem.merge import merge
from tests.support.merging import faults, git_merge


def is_broken(data):
    document = Document.parse(data)
    keys = [entry.key for entry in entries(document)]
    return bool(document.problem) or len(keys) != len(set(keys))


def score(path):
    tally = Counter()
    for line in path.read_text(encoding="utf-8").split("\n")[:-1]:
        case = json.loads(line)
        *versions, committed = (case[name].encode() for name in ("base", "ours", "theirs", "result"))
        merged, by_git = merge(*versions), git_merge(*versions)
        result = merged.render()
        group = "git conflicts" if by_git is None else "git is clean"
        tally[group, "cases"] += 1
        tally[group, "clean here"] += merged.clean
        tally[group, "clean, and the same bytes as were committed"] += merged.clean and result == committed
        if by_git is not None:
            tally[group, "the same bytes as git's"] += merged.clean and result == by_git
        wrong = merged.clean and faults(*versions, result)
        if by_git is not None and (not merged.clean or result != by_git) and not is_broken(by_git):
            wrong = "differs from git's"
        tally[group, "wrong"] += bool(wrong)
        if wrong:
            print(case["case"], wrong)
    for (group, name), count in sorted(tally.items()):
        print(f"{group}: {name}: {count}")
    return sum(count for (_, name), count in tally.items() if name == "wrong")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("merges", type=Path)
    sys.exit(bool(score(parser.parse_args().merges)))
