"""How the cost of editing and merging grows from a tenth of a note's size: 10x is linear, 100x quadratic."""

from itertools import count
from statistics import median

from gitmem import Vault
from gitmem.merge import merge
from tests.bench.timing import row, seconds, shown, table
from tests.bench.vaults import Writer


def prose(size):
    writer = Writer(1000)
    return "".join(f"## Part {number}\n\n{writer.block()}\n\n{writer.block()}\n\n" for number in range(size // 535))


NUMBERS = count()
SHAPES = {
    "10 MB note": (10_000_000, prose),
    "20,000 list items": (20_000, lambda size: "".join(f"- item {number} on [[x]]\n" for number in range(size))),
    "20,000 identical lines": (20_000, lambda size: "- same\n" * size),
    "One line of 500,000 `[[`": (500_000, lambda size: "[[" * size + "\n"),
}


def measure(folder):
    table("Large notes", "Note", "Work", "A tenth", "Whole", "Growth")
    with Vault.init(folder) as vault:
        for name, (size, make) in SHAPES.items():
            bodies = make(size // 10), make(size)
            turns = [[timings(vault, body) for body in bodies] for _ in range(3)]
            for work in turns[0][0]:
                tenth, whole = (median(turn[part][work] for turn in turns) for part in (0, 1))
                row(name, work, shown(tenth), shown(whole), f"**{whole / tenth:.1f}x**")


def merge_cleanly(*versions):
    assert merge(*versions).clean


def timings(vault, body):
    path = f"note-{next(NUMBERS)}"
    text = f"# Top\n\n- first\n\n# Body of {path}\n\n{body}"  # No two are alike, since parses are cached.
    vault.write(path, text)
    base, ours, theirs = (
        text.replace("- first\n", f"- first\n{line}", 1).encode() + line.encode()
        for line in ("", "- ours\n", "- theirs\n")
    )
    return {
        "append to a section": seconds(lambda: vault.edit(path, "append", "- more", section="Top")),
        "merge of two appends": seconds(merge_cleanly, base, base + b"- ours\n", base + b"- theirs\n"),
        "merge, both sides changing both ends": seconds(merge_cleanly, base, ours, theirs),
    }
