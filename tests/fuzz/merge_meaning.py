"""Fuzz what a merge does to meaning: python -m tests.fuzz.merge_meaning --help

Two sides change a generated note. Their words come from a small stock, so that equal lines meet often.
markdown-it then says what each version states, without any of the merge's code.
"""

import copy
import itertools
import re
from collections import Counter
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.footnote import footnote_plugin

from gitmem.merge import merge
from tests.fuzz.runner import main

STOCK = ["read", "write", "delete", "deploy"]
LEAD_INS = ["Group {}:", "**Group {}**", "Group {}", "These hold for group {}."]
PARSER = MarkdownIt("commonmark").enable("table").use(footnote_plugin)


@dataclass
class Block:
    kind: str
    lead_in: str
    items: list[str]
    columns: list[str] = field(default_factory=lambda: ["name", "size"])
    footnote: tuple[int, str] | None = None

    def text(self):
        lead_in = self.lead_in + (f"[^{self.footnote[0]}]" if self.footnote else "")
        if self.kind == "table":
            rows = [{"name": item, "size": str(len(item))} for item in self.items]
            cells = [self.columns, ["---"] * 2, *([row[column] for column in self.columns] for row in rows)]
            lines = [f"| {' | '.join(row)} |" for row in cells]
        elif self.kind == "fence":
            lines = ["```sh", *self.items, "```"]
        else:
            lines = [f"{n}. {item}" if self.kind == "steps" else f"- {item}" for n, item in enumerate(self.items, 1)]
        return "\n".join([lead_in, "", *lines, ""] if lines else [lead_in, ""])


class Note:
    """Sections of blocks, and the changes that people make to them."""

    def __init__(self, rng):
        self.rng, self.numbers = rng, itertools.count(100)
        self.sections = {f"Part {n}": [] for n in range(rng.randint(1, 3))}
        for _ in range(rng.randrange(5)):
            self.add_block(stock=False)

    def changed(self, changes):
        note = copy.copy(self)
        note.sections = copy.deepcopy(self.sections)
        for change in self.rng.choices(changes, k=self.rng.randint(1, 3)):
            change(note)
        return note

    def text(self):
        parts = [part for name, blocks in self.sections.items() for part in (f"## {name}\n", *map(Block.text, blocks))]
        notes = sorted(block.footnote for block in self.blocks() if block.footnote)
        return "\n".join([*parts, *(f"[^{label}]: {text}\n" for label, text in notes)])

    def blocks(self, *kinds):
        return [block for blocks in self.sections.values() for block in blocks if not kinds or block.kind in kinds]

    def some(self, *kinds):
        """One block of these kinds, or none, as a list."""
        found = self.blocks(*kinds)
        return self.rng.sample(found, min(1, len(found)))

    def item(self):
        return f"task {next(self.numbers)}"

    def add_block(self, stock=True):
        rng = self.rng
        items = rng.sample(STOCK, rng.randint(1, 3)) if stock else [self.item() for _ in range(rng.randint(2, 4))]
        lead_in = rng.choice(LEAD_INS).format(next(self.numbers))
        blocks = rng.choice(list(self.sections.values()))
        at = rng.choice([len(blocks), rng.randint(0, len(blocks))])
        blocks.insert(at, Block(rng.choice(["list", "list", "table", "steps", "fence"]), lead_in, items))

    def add_section(self):
        self.sections.setdefault(self.rng.choice(["Risks", "Notes"]), [])

    def append_item(self):
        for block in self.some("list", "table", "steps"):
            block.items.append(self.item())

    def insert_item(self):
        for block in self.some("list", "table", "steps"):
            item = self.rng.choice([word for word in STOCK if word not in block.items] + [self.item()])
            block.items.insert(self.rng.randint(0, len(block.items)), item)

    def add_footnote(self):
        label = 1 + sum(bool(block.footnote) for block in self.blocks())
        for block in self.some():
            block.footnote = block.footnote or (label, f"Source {next(self.numbers)}.")

    def move_item(self):
        for source, target in zip(self.some("list"), self.some("list"), strict=True):
            if cards := [item for item in source.items if item not in STOCK]:
                source.items.remove(cards[0])
                target.items.insert(self.rng.randint(0, len(target.items)), cards[0])

    def remove_item(self):
        for block in self.some("list", "table", "steps"):
            del block.items[:1]

    def swap_columns(self):
        for block in self.some("table"):
            block.columns.reverse()

    def move_block(self):
        blocks = self.rng.choice(list(self.sections.values()))
        blocks[:] = blocks[1:] + blocks[:1]

    def remove_block(self):
        blocks = self.rng.choice(list(self.sections.values()))
        blocks[-1:] = [block for block in blocks[-1:] if block.footnote]

    def move_section(self):
        name = next(iter(self.sections))
        self.sections[name] = self.sections.pop(name)


ADDITIONS = [Note.add_block, Note.add_block, Note.add_section, Note.append_item, Note.insert_item]
UPKEEP = [Note.add_footnote, Note.move_item, Note.move_item, Note.remove_item, Note.swap_columns]
UPKEEP += [Note.move_block, Note.remove_block, Note.move_section]


def statements(text):
    """Each item, row, fence and footnote, with the heading and the lead-in above it."""
    found, heading, lead_in = Counter(), "", ""
    footnotes = dict(re.findall(r"(?m)^\[\^(\d+)\]: (.*)", text))
    for node in SyntaxTreeNode(PARSER.parse(text)).children:
        texts = [each.content for each in node.walk() if each.type == "inline"]
        if node.type == "heading":
            heading, lead_in = texts[0], ""
        elif node.type == "paragraph":
            lead_in, _, label = texts[0].partition("[^")
            found.update([(heading, lead_in, ("footnote", footnotes.get(label[:-1])))] if label else [])
        elif node.type == "table":
            rows = (frozenset(zip(texts[:2], texts[at : at + 2], strict=True)) for at in range(2, len(texts), 2))
            found.update((heading, lead_in, row) for row in rows)
        elif node.type != "footnote_block":
            found.update((heading, lead_in, item) for item in texts or [node.content])
    return found


def merged_versions(rng, changes):
    base = Note(rng)
    versions = [note.text() for note in (base, base.changed(changes), base.changed(changes))]
    return versions, merge(*(text.encode() for text in versions))


def assert_meaning_kept(versions, merged):
    base, ours, theirs = map(statements, versions)
    shown = "\n======\n".join([*versions, merged.with_markers().decode()])
    for keep, side in (("ours", ours), ("theirs", theirs)):
        assert not side - base - statements(merged.render(keep).decode()), shown
    if merged.clean:
        result = merged.render().decode()
        assert set(statements(result)) == set((ours & theirs) | (ours - base) | (theirs - base)), shown
        assert max(Counter(re.findall(r"task \d+", result)).values(), default=1) == 1, shown
        for steps in re.findall(r"(?m)(?:^\d+\. .*\n+)+", result):
            numbers = [int(number) for number in re.findall(r"(?m)^\d+", steps)]
            assert numbers == list(range(1, len(numbers) + 1)), shown


def check_additions_merge_whole(rng):
    """New lists, tables, steps, fences and items never conflict, and each stays under its lead-in and heading."""
    versions, merged = merged_versions(rng, ADDITIONS)
    assert merged.clean, "\n======\n".join([*versions, merged.with_markers().decode()])
    assert_meaning_kept(versions, merged)
    assert max(statements(merged.render().decode()).values(), default=1) == 1, versions


def check_any_changes_keep_meaning_or_conflict(rng):
    """With moves, removals, footnotes and swapped columns too: what a side wrote means the same, or is in conflict."""
    assert_meaning_kept(*merged_versions(rng, ADDITIONS + UPKEEP))


CHECKS = {name.removeprefix("check_"): check for name, check in globals().items() if name.startswith("check_")}

if __name__ == "__main__":
    main(CHECKS, __doc__)
