"""Moves the most linked notes of a real vault, and counts the links that broke. The folder is only read.

python -m tests.bench.moves FOLDER [--alias-first] [--notes 20]
"""

import argparse
import posixpath
import shutil
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from gitmem import Vault
from gitmem.values import is_note
from tests.support.states import broken_by, targets, tree


def measure(vault, count):
    start, before = tree(vault), targets(vault)
    linked = Counter(target for target in before.values() if target and is_note(target))
    moves, seconds, rewritten = {}, [], 0
    for number, (path, _) in enumerate(linked.most_common(count)):
        began = time.perf_counter()
        result = vault.move(path, f"moved/{number}/Moved {posixpath.basename(path)}", agent="bench")
        seconds.append(time.perf_counter() - began)
        moves[path] = result.path
        rewritten += sum(result.relinked.values())
    broken = broken_by(moves, before, targets(vault))
    for old, new in moves.items():
        vault.move(new, old, agent="bench")
    broken_back = broken_by({}, before, targets(vault))
    vault.undo(by="bench", since="1h")
    print(f"working links        {sum(map(bool, before.values())):,}")
    print(f"to the moved notes   {sum(linked[path] for path in moves):,}")
    print(f"rewritten            {rewritten:,}")
    print(f"broken               {len(broken)} {broken[:5] or ''}")
    print(f"broken, moved back   {len(broken_back)} {broken_back[:5] or ''}")
    print(f"undo gives the tree  {tree(vault) == start}")
    print(f"median move          {statistics.median(seconds) * 1000:.0f} ms")
    return not (broken or broken_back) and tree(vault) == start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--alias-first", action="store_true", help="links are [[alias|target]], as in Dendron")
    parser.add_argument("--notes", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "vault")
        shutil.copytree(options.folder, root, ignore=shutil.ignore_patterns(".git"), copy_function=shutil.copyfile)
        for folder in (root, *filter(Path.is_dir, root.rglob("*"))):
            folder.chmod(0o755)
        if options.alias_first:
            (root / ".gitmem.toml").write_text("format = 1\n[links]\nalias_first = true\n")
        with Vault.init(root) as vault:
            raise SystemExit(not measure(vault, options.notes))


if __name__ == "__main__":
    main()
