"""Clones that edit and sync at random, in real processes that race. No acknowledged line may be lost.

    python -m tests.fuzz.simulate --clones 5 --operations 500 --seed 1

The seed fixes each clone's choices; who wins a race is up to the machine. Every line is a unique token, so the end
state can be audited: a token is in a note, in a recorded conflict, or was removed by an operation that saw it.
"""

import argparse
import multiprocessing
import random
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from gitmem import GitmemError, Vault
from gitmem.dispatch.operation import Place
from gitmem.ops.clone import clone
from tests.running import assert_clean, git, put

_TOKEN = re.compile(r"t\d+x\d+x")
_MIX = {"append": 30, "sync": 25, "replace": 14, "remove": 5, "by_hand": 6, "create": 6, "move": 5, "delete": 2}
_REFUSALS = ("exists", "conflict", "invalid_path", "usage")


@dataclass
class Report:
    heads: int
    written: int
    syncs: int
    conflicts: int
    lost: list[str]
    revived: list[str]
    """Tokens that were deleted one by one, and are back in a note that never had a conflict."""
    doubled: list[str]


def tokens(text):
    return set(_TOKEN.findall(text or ""))


class Writer:
    def __init__(self, root, number, seed):
        self.vault, self.number = Vault.open(root), number
        self.random = random.Random(f"{seed} {number}")
        self.written, self.removed, self.cut = set(), set(), set()
        self.syncs = self.conflicts = self.made = 0

    def run(self, steps, mix):
        for _ in range(steps):
            self.made += 1
            notes = sorted(path.name for path in self.vault.root.glob("*.md"))
            step = self.random.choices(list(mix), list(mix.values()))[0] if notes else "create"
            try:
                getattr(self, step)(self.random.choice(notes or [""]), f"t{self.number}x{self.made}x")
            except GitmemError as error:
                if step == "sync" or error.code not in _REFUSALS:
                    raise RuntimeError(f"{step}: {error}") from error

    def sync(self, note, token):
        self.conflicts += len(self.vault.sync().recorded)
        self.syncs += 1

    def append(self, note, token):
        self.vault.edit(note, "append", content=f"- {token}")
        self.written.add(token)

    def by_hand(self, note, token):
        put(self.vault, note, self._text(note) + f"- {token}\n")
        self.written.add(token)

    def create(self, note, token):
        self.vault.write(self._name(), content=f"- {token}\n")
        self.written.add(token)

    def replace(self, note, token):
        for old in _TOKEN.findall(self._text(note))[:1]:
            self.vault.edit(note, "find_replace", find=old, content=token, count="all")
            self.written.add(token)
            self.removed.add(old)

    def remove(self, note, token):
        if found := _TOKEN.findall(self._text(note)):
            old = self.random.choice(found)
            self.vault.edit(note, "find_replace", find=f"- {old}\n", content="", count="all")
            self.removed.add(old)
            self.cut.add(old)

    def move(self, note, token):
        self.vault.move(note, self._name())

    def delete(self, note, token):
        seen = tokens(self._text(note))
        self.vault.delete(note)
        self.removed |= seen

    def resolve(self, note, token):
        for conflict in self.vault.conflicts().conflicts[:1]:
            keep = self.random.choice(["current", "other", "both"])
            self.vault.resolve(conflict.path, keep=keep, id=conflict.id)
            self.removed |= tokens({"current": conflict.other, "other": conflict.current}.get(keep))

    def _name(self):
        return f"n{self.random.randrange(12)}.md"

    def _text(self, note):
        return (self.vault.root / note).read_text()


def _work(root, number, seed, steps, mix, start):
    writer = Writer(root, number, seed)
    start.wait()
    writer.run(steps, mix)
    return writer.written, writer.removed, writer.cut, writer.syncs, writer.conflicts


def simulate(folder, *, clones, operations, seed, appends_only=False):
    git(folder, "init", "-q", "--bare", "--initial-branch=main", "remote.git")
    with Vault.init(folder / "seed") as first:
        for number in range(3):
            first.write(f"n{number}", content=f"# Note {number}\n\n- t99x{number}x\n")
        first.sync(remote=str(folder / "remote.git"))
    roots = [clone(Place(), str(folder / "remote.git"), folder / f"clone{number}").root for number in range(clones)]
    mix = {"append": 6, "by_hand": 1, "sync": 4} if appends_only else _MIX | {"resolve": 7}
    context = multiprocessing.get_context("spawn")
    with context.Manager() as shared, context.Pool(clones) as pool:
        start = shared.Barrier(clones)
        work = [(root, number, seed, operations // clones, mix, start) for number, root in enumerate(roots)]
        return _audit(roots, pool.starmap(_work, work, chunksize=1))


def _audit(roots, results):
    written, removed, cut = (set().union(*(result[at] for result in results)) for at in range(3))
    conflicts = sum(result[4] for result in results)
    for root in roots * 2:
        with Vault.open(root) as vault:
            conflicts += len(vault.sync().recorded)
            recorded = {token for each in vault.conflicts().conflicts for token in tokens(each.other)}
        assert_clean(root)
    notes = {path.name: path.read_text() for path in Path(roots[0]).glob("*.md")}
    assert not any("<<<<<<<" in text for text in notes.values())
    present = Counter(token for text in notes.values() for token in _TOKEN.findall(text))
    disputed = tokens(git(roots[0], "log", "-p", "-m", "--full-history", "--format=", "--", ".gitmem-conflicts"))
    return Report(
        heads=len({git(root, "rev-parse", "HEAD") for root in roots}),
        written=len(written),
        syncs=sum(result[3] for result in results),
        conflicts=conflicts,
        lost=sorted(written - removed - recorded - present.keys()),
        revived=sorted(cut & present.keys() - disputed),
        doubled=sorted(token for token, times in present.items() if times > 1),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("clones", 5), ("operations", 500), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--appends-only", action="store_true")
    from tests.support.scripts import sealed_folder

    options = vars(parser.parse_args())
    with sealed_folder() as folder:
        print(report := simulate(folder, **options))
    return int(report.heads != 1 or bool(report.lost))


if __name__ == "__main__":
    sys.exit(main())
