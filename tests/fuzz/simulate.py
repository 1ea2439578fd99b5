"""Clones that edit, sync, use plain git and crash at random. It fails on any of the faults that `audit` looks for.

    python -m tests.fuzz.simulate --clones 5 --operations 500 --seed 1 --seeds 20

The second clone is sparse and the third shallow. Odd seeds sync by rebase, and even ones by merge. Each clone is a
process, so who wins a race is up to the machine. With --in-turn they share one, in which the seed decides that too.
"""

import argparse
import multiprocessing
import random
import shutil
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest.mock import patch

from gitmem import Vault
from gitmem.store.remote import Remote
from tests.fuzz.audit import audit
from tests.fuzz.clone import SHARED_RULE, Clone, Journal, new_note, note_path
from tests.running import git, put
from tests.support.scripts import sealed_folder

APPENDS = {Clone.append: 6, Clone.append_by_hand: 1, Clone.sync: 4}
EVERYTHING = {
    Clone.sync: 22,
    Clone.append: 16,
    Clone.replace: 8,
    Clone.remove: 3,
    Clone.link: 7,
    Clone.create: 4,
    Clone.move: 5,
    Clone.delete: 0.4,
    Clone.resolve: 4,
    Clone.propose: 2,
    Clone.accept: 6,
    Clone.append_by_hand: 6,
    Clone.move_by_hand: 0.5,
    Clone.write_private: 3,
    Clone.take_private_name: 0.5,
    Clone.change_ignore_rules: 2,
    Clone.set_clock: 2,
    Clone.git_commit: 2,
    Clone.git_push: 1,
    Clone.git_pull: 2,
    Clone.git_rebase: 2,
    Clone.git_gc: 1,
    Clone.killed_sync: 4,
    Clone.failed_write: 2,
    Clone.failed_sync: 2,
}
# The first release takes a wrong clock for a replaced history, and pushes private files.
_BEYOND_THE_FIRST_RELEASE = (Clone.set_clock, Clone.write_private)


def simulate(folder, *, clones, operations, seed, mix=EVERYTHING, in_turn=False, other_release=None):
    """`other_release` is a gitmem command that the last clone syncs with."""
    mix = {step: weight for step, weight in mix.items() if not (other_release and step in _BEYOND_THE_FIRST_RELEASE)}
    remote = _start_remote(folder, rebase=seed % 2 == 1)
    roots = [_clone(remote, folder / f"clone{number}", number) for number in range(clones)]
    plans = [(root, number, seed, other_release if root is roots[-1] else None) for number, root in enumerate(roots)]
    journal = Journal()
    for each in (_take_turns if in_turn else _race)(plans, operations, mix):
        journal.add(each)
    for plan in plans * 2:
        last = Clone(*plan)
        with last.vault:
            last.sync()
        journal.add(last.journal)
    return audit(remote, roots, journal)


def _start_remote(folder, *, rebase):
    git(folder, "init", "-q", "--bare", "--initial-branch=main", remote := folder / "remote.git")
    put(folder, "first/.gitmem.toml", f"format = 1\n\n[sync]\nrebase = {str(rebase).lower()}\n")
    with Vault.init(folder / "first") as first:
        put(first, ".gitignore", SHARED_RULE)
        for number in range(6):
            first.write(note_path(number), new_note(f"n99x{number}x") + f"- t99x{number}x\n")
        first.sync(remote=str(remote))
    return remote


def _clone(remote, root, number):
    depth = ["--depth=2", "--no-single-branch"] if number == 2 else []
    git(root.parent, "clone", "-q", *depth, remote.as_uri(), root)
    git(root, "config", "user.name", f"Person {number}")
    put(root, ".git/info/exclude", f"/own{number}.md\n")
    if number == 1:
        git(root, "sparse-checkout", "set", "near", "private")
    with Vault.open(root) as vault:
        vault.hooks_install()
    return root


def _race(plans, operations, mix):
    context = multiprocessing.get_context("spawn")
    with context.Manager() as shared, ProcessPoolExecutor(len(plans), context) as pool:
        start = shared.Barrier(len(plans))
        running = [pool.submit(_work, plan, operations // len(plans), mix, start) for plan in plans]
        return [each.result() for each in running]


def _work(plan, steps, mix, start):
    clone = Clone(*plan)
    start.wait()
    for _ in range(steps):
        clone.step(mix)
    return clone.journal


def _take_turns(plans, operations, mix):
    """Now and then another clone syncs just before one pushes, and so wins the race."""
    clones, rng, push = [Clone(*plan) for plan in plans], random.Random(plans[0][2]), Remote.push
    busy = []
    for clone in clones:
        clone.longest_delay = 0  # The seed alone must decide.

    def take_turn(mix):
        busy.append(rng.choice([clone for clone in clones if clone not in busy]))
        busy[-1].step(mix)
        busy.pop()

    def raced(remote, tips):
        if "main" in tips and len(busy) == 1 and busy[0].doing is Clone.sync and rng.random() < 0.3:
            take_turn({Clone.sync: 1})
        return push(remote, tips)

    with patch.object(Remote, "push", raced):
        for _ in range(operations):
            take_turn(mix)
    for clone in clones:
        clone.vault.close()
    return [clone.journal for clone in clones]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("clones", 5), ("operations", 500), ("seed", 1), ("seeds", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--appends-only", action="store_const", dest="mix", const=APPENDS, default=EVERYTHING)
    parser.add_argument("--in-turn", action="store_true")
    parser.add_argument("--other-release", metavar="GITMEM", help="the command that the last clone syncs with")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="copy the clones of a failed run here")
    options = vars(parser.parse_args())
    first, seeds, keep = map(options.pop, ("seed", "seeds", "keep"))
    failed, counts = 0, Counter()
    for seed in range(first, first + seeds):
        with sealed_folder() as folder:
            try:
                report = simulate(folder, seed=seed, **options)
                counts.update(report.counts)
                faults = report.faults
            except Exception:
                faults = traceback.format_exc()
            print(f"seed {seed}: {faults or 'passed'}", flush=True)
            failed += bool(faults)
            if faults and keep:
                shutil.copytree(folder, keep / str(seed), dirs_exist_ok=True)
    print(", ".join(f"{number:,} {name}" for name, number in sorted(counts.items())))
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
