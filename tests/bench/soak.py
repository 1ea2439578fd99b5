"""Many writes in one process, across gitmem's own background packing. Time, memory and open files must stay flat.

python -m tests.bench.soak [--writes 20000] [--exchanges 2000]
"""

import argparse
import random
import time

import psutil

from gitmem import GitmemError, Vault
from tests.bench.timing import git, row, shown, table
from tests.bench.vaults import Writer, generate
from tests.support.scripts import sealed_folder

NOTES, REPORTS = 1000, 10


def write(vault, writer, number):
    """The vault keeps its size, so whatever grows does so with the number of writes."""
    note = random.Random(number).randrange(NOTES)
    path = writer.path(note)
    if number % 4:
        vault.edit(path, "append", f"- {writer.sentence()}", agent="bench")
    else:
        vault.write(path, writer.note(note), expect=vault.read(path).checksum)
    if number % 20 == 0:
        vault.search(writer.phrase(2, 4))


def in_stages(count, work):
    """Yields how many are done, and the CPU seconds of each one in that stage."""
    stage = count // REPORTS
    for first in range(1, count + 1, stage):
        start = time.process_time()
        for number in range(first, first + stage):
            work(number)
        yield first + stage - 1, (time.process_time() - start) / stage


def soak(folder, writes):
    def attempt(number):
        try:
            write(vault, writer, number)
        except GitmemError as error:
            refusals.append(error)
        packs.update((folder / ".git/objects/pack").glob("*.pack"))

    generate(folder, NOTES)
    writer, process, refusals, packs = Writer(NOTES), psutil.Process(), [], set()
    table("Writes in one process", "Writes", "CPU for each", "Memory", "Open files", "Packs made", "Refused")
    with Vault.init(folder) as vault:
        for done, cpu in in_stages(writes, attempt):
            counts = len(process.open_files()), len(packs), len(refusals)
            row(f"{done:,}", shown(cpu), f"{process.memory_info().rss / 1e6:.0f} MB", *map(str, counts))
    assert not refusals, refusals[0].message
    git(folder, "fsck", "--connectivity-only")


def transcript(folder, exchanges):
    def log(number):
        vault.session_log("\n".join(writer.sentence() for _ in range(24)), session=session, exchange=number)

    writer = Writer(NOTES)
    table("Logging one conversation", "Exchanges of 2 KB", "CPU for each")
    with Vault.init(folder) as vault:
        session = vault.session_open("A long conversation").session
        for done, cpu in in_stages(exchanges, log):
            row(f"{done:,}", shown(cpu))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writes", type=int, default=20_000)
    parser.add_argument("--exchanges", type=int, default=2_000)
    options = parser.parse_args()
    with sealed_folder() as scratch:
        if options.writes:
            soak(scratch / "notes", options.writes)
        if options.exchanges:
            transcript(scratch / "session", options.exchanges)


if __name__ == "__main__":
    main()
