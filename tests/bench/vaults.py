"""Seeded vaults for benchmarks: notes with frontmatter, sections, lists, code and links, and long histories.

Words follow Zipf's law over a made-up vocabulary, so that search meets both common and rare terms.
"""

import random
import re
import subprocess
from itertools import accumulate

COMMON = re.findall(r"\w+", "the of and to a in is that for it we with as on be this are by not or from at when")
SYLLABLES = [first + vowel + last for first in "bcdfglmnprstv" for vowel in "aeiou" for last in ("", "n", "r", "l")]
NOTES_A_FOLDER = 100


class Writer:
    def __init__(self, notes, seed=0):
        self.rng = random.Random(seed)
        self.notes = notes
        coined = {"".join(self.rng.choices(SYLLABLES, k=self.rng.randint(2, 3))): None for _ in range(30_000)}
        self.words = COMMON + list(coined)
        self.weights = list(accumulate(1 / rank for rank in range(2, len(self.words) + 2)))

    def name(self, number):
        return f"{self.words[100 + number % 5000]}-{number}"

    def path(self, number):
        folder = number // NOTES_A_FOLDER
        return f"area-{folder % 10}/topic-{folder}/{self.name(number)}.md"

    def phrase(self, least, most):
        return " ".join(self.rng.choices(self.words, cum_weights=self.weights, k=self.rng.randint(least, most)))

    def sentence(self):
        link = f" [[{self.name(self.rng.randrange(self.notes))}]]" if self.rng.random() < 0.2 else ""
        return f"{self.phrase(6, 16).capitalize()}{link}."

    def block(self):
        kind = self.rng.random()
        if kind < 0.55:
            return " ".join(self.sentence() for _ in range(self.rng.randint(2, 5)))
        if kind < 0.88:
            return "\n".join(f"- {self.sentence()}" for _ in range(self.rng.randint(2, 6)))
        if kind < 0.95:
            return f"```sh\n# {self.phrase(2, 5)}\n{self.phrase(3, 6)}\n```"
        return "| Name | Value |\n|---|---|\n" + "\n".join(f"| {self.phrase(1, 2)} | {row} |" for row in range(4))

    def note(self, number):
        tags = ", ".join(self.rng.sample(self.words[50:120], 2))
        parts = [f"---\ntags: [{tags}]\ntype: {self.rng.choice(['fact', 'decision', 'howto'])}\n---"]
        parts.append(f"# {self.phrase(2, 4).title()} {number}\n\n{self.sentence()}")
        for _ in range(min(1 + int(self.rng.expovariate(0.35)), 30)):
            parts += [f"## {self.phrase(1, 3).title()}", *(self.block() for _ in range(self.rng.randint(1, 3)))]
        return "\n\n".join(parts) + "\n"


def generate(folder, notes):
    writer = Writer(notes)
    for number in range(notes):
        file = folder / writer.path(number)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(writer.note(number))


def add_history(folder, paths, commits):
    """Append a line to a random note in each of so many commits, a minute apart, after the current one."""
    rng, added = random.Random(1), {}

    def ask(*words):
        return subprocess.check_output(["git", "-C", folder, *words], text=True).strip()

    now = int(ask("log", "-1", "--format=%ct"))
    with subprocess.Popen(["git", "-C", folder, "fast-import", "--quiet"], stdin=subprocess.PIPE) as importer:
        importer.stdin.write(f"reset refs/heads/main\nfrom {ask('rev-parse', 'HEAD')}\n".encode())
        for number in range(commits):
            path = rng.choice(paths)
            added[path] = added.get(path, b"") + b"- entry %d\n" % number
            data, message = (folder / path).read_bytes() + added[path], f"Append to {path}\n\nGitmem-Op: edit\n"
            header = (
                f"commit refs/heads/main\ncommitter bench <bench@example.com> {now + 60 * number} +0000\n"
                f"data {len(message.encode())}\n{message}M 100644 inline {path}\ndata {len(data)}\n"
            )
            importer.stdin.write(header.encode() + data + b"\n")
    ask("reset", "--hard", "--quiet")
    ask("gc", "--quiet")
