"""Clocks, memory and tables for benchmarks. A figure is a median, taken in turns with its baseline's."""

import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.scripts import run

GITMEM = str(Path(sys.executable).with_name("gitmem"))
# Baselines get none of gitmem's hooks, and no pause for packing.
PLAIN = ["-c", "core.hooksPath=/dev/null", "-c", "gc.auto=0", "-c", "maintenance.auto=false"]


def git(folder, *words, ok=(0,)):
    return run("git", "-C", folder, *PLAIN, *words, ok=ok)


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def in_turns(*works, rounds, each=1):
    """The median seconds of each work, which is given a running number. The first round warms up."""
    times = [[] for _ in works]
    for turn in range(rounds + 1):
        for work, taken in zip(works, times, strict=True):
            taken += [seconds(work, turn * each + number) for number in range(each)]
    return [statistics.median(taken[each:]) for taken in times]


def watched(*words):
    """Run a command; give its seconds, and the peak resident MB of it and its children together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, words)), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        time.sleep(0.05)
    assert process.returncode == 0, words
    return time.perf_counter() - start, peak / 1e6


def shown(value):
    return f"{value:.1f} s" if value >= 1 else f"{value * 1000:.{0 if value >= 0.01 else 1}f} ms"


def table(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def ratio_row(what, baseline, ours, theirs):
    row(what, shown(ours), baseline, shown(theirs), f"**{ours / theirs:.2f}x**")
