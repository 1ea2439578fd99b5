"""Fuzz the merge: python -m tests.fuzz.merge --help"""

import itertools
import re

from gitmem.markdown.document import Document
from gitmem.markdown.edits import append
from gitmem.markdown.sections import outline
from gitmem.merge import merge, settle
from gitmem.merge.body import audit_body
from gitmem.merge.diff import ThreeWay
from gitmem.merge.result import joined
from tests.fuzz.runner import main
from tests.support.merging import faults, git_merge

ADDITIONS = {
    "bullet": "- agent {who} line {n}\n",
    "nested": "- task {n}\n  - owner {who}\n  - open\n",
    "paragraph": "Entry {n} from clone {who}\n",
    "two lines": "Report {n}\nAll is well.\n",
    "log": "2026-01-05 run {n} on host {who} finished the nightly build and all of the checks passed\n",
    "fence": "```sh\nset -e\n\nrun {n}\n```\n",
    "quote": "> Saying {n}\n> by {who}\n",
    "section": "## Topic {n}\n\nAbout {n}.\n",
    "subsection": "### Detail {n}\n\n- point {n}\n",
}
START = "# Log\n\nIntro.\n\n## Open\n\n- first\n\n## Table\n\n| n | who |\n|---|---|\n\n## End\n"
WORDS = ["alder", "birch", "cedar", "dogwood", "elm", "fir", "ginkgo", "hazel", "juniper", "larch"]


def merged_text(base, ours, theirs):
    merged = merge(base.encode(), ours.encode(), theirs.encode())
    assert merged.clean, (base, ours, theirs)
    return merged.render().decode()


def heading_over(text, passage):
    at = text.index(passage)
    return [section.heading for section in outline(Document(text)) if section.start <= at][-1:]


class History:
    """Commits as (text, ancestors). With several merge bases it merges them as git does, or takes any one."""

    def __init__(self, text, rng, recursive):
        self.commits = [(text, frozenset({0}))]
        self.rng, self.recursive = rng, recursive

    def commit(self, text, *parents):
        ancestors = frozenset({len(self.commits)}).union(*(self.commits[parent][1] for parent in parents))
        self.commits.append((text, ancestors))
        return len(self.commits) - 1

    def merge(self, ours, theirs):
        (left, mine), (right, others) = self.commits[ours], self.commits[theirs]
        common = mine & others
        bases = sorted(common - {old for one in common for old in self.commits[one][1] - {one}})
        base = self.rng.choice(bases)
        for other in bases if self.recursive else ():
            base = base if other == base else self.merge(base, other)
        self.last = self.commits[base][0], left, right
        return self.commit(merged_text(*self.last), ours, theirs)


def check_appends_among_clones(rng):
    """Five clones append and merge at random: no conflict, and each addition once, whole, in its section."""
    kinds = rng.sample([*ADDITIONS, "row", "shared heading"], rng.randint(1, 5))
    history = History(START, rng, recursive=rng.random() < 0.5)
    heads, added = [0] * 5, {}
    for n in range(100, 130):
        who = rng.randrange(5)
        if rng.random() < 0.5:
            heads[who] = history.merge(heads[who], rng.choice([*heads, rng.randrange(len(history.commits))]))
            text, ancestors = history.commits[heads[who]]
            for passage, heading in (added[commit] for commit in ancestors if commit in added):
                assert text.count(passage) == 1, (*history.last, text, passage)
                assert heading_over(text, passage) == heading, (*history.last, text, passage)
                assert passage[0] in "-|" or f"\n\n{passage}" in text, (*history.last, text, passage)
            assert text.count("## Shared\n") <= 1, (*history.last, text)
            continue
        text, passage = _appended(history.commits[heads[who]][0], rng.choice(kinds), n, "abcde"[who], rng)
        heads[who] = history.commit(text, heads[who])
        added[heads[who]] = passage, heading_over(text, passage)


def _appended(text, kind, n, who, rng):
    if kind == "row":
        end = text.index("\n\n", text.index("|---")) + 1
        return f"{text[:end]}| {n} | {who} |\n{text[end:]}", f"| {n} | {who} |\n"
    if kind == "shared heading":
        item = f"- shared {n}\n"
        if "## Shared\n" in text:
            return append(Document(text), item, "Shared").text, item
        return append(Document(text), f"## Shared\n\n{item}").text, item
    passage = ADDITIONS[kind].format(n=n, who=who)
    section = None if kind == "section" else rng.choice([None, "Open", "End"])
    return append(Document(text), passage, section).text, passage.partition("\n\n")[0] if "section" in kind else passage


def check_plain_lines_and_removals_among_clones(rng):
    """Lines appended as by `echo`, some later removed: a clean merge loses none and doubles none."""
    shapes = rng.sample(["line {}\n", "- item {}\n", "\nEntry {}\n"], rng.randint(1, 3))
    history, heads = History(rng.choice(["", "# Log\n", "Text.\n"]), rng, recursive=True), [0] * 5
    added, removed, removing = {}, {}, rng.random() < 0.3
    for n in range(100, 130):
        who = rng.randrange(5)
        text = history.commits[heads[who]][0]
        if rng.random() < 0.5:
            try:
                heads[who] = history.merge(heads[who], rng.choice(heads))
            except AssertionError:
                if removed:  # a removal beside an append can pass for an edit, and conflict
                    return
                raise
            text, ancestors = history.commits[heads[who]]
            kept = {added.get(commit) for commit in ancestors} - {removed.get(commit) for commit in ancestors}
            if removed and text.encode() == git_merge(*(version.encode() for version in history.last)):
                kept |= set(removed.values()) & set(re.findall(r"\d+", text))  # git revives a line that moved
            assert sorted(re.findall(r"\d+", text)) == sorted(kept - {None}), (*history.last, text)
        elif removing and rng.random() < 0.2 and (numbers := re.findall(r"\d+", text)):
            gone = rng.choice(numbers)
            heads[who] = history.commit(re.sub(f".* {gone}\n", "", text), heads[who])
            removed[heads[who]] = gone
        else:
            heads[who] = history.commit(text + rng.choice(shapes).format(n), heads[who])
            added[heads[who]] = str(n)


def check_undo_of_an_append(rng):
    """Undoing an append, with later ones right after it, leaves what the later ones alone would have made."""
    section = rng.choice([None, "Open"])
    kinds = [kind for kind in ADDITIONS if "section" not in kind]
    undone = ADDITIONS[rng.choice(kinds if section else [*kinds, "section"])].format(n=0, who="a")
    before = expected = Document(START)
    for n in range(rng.randrange(3)):
        before = expected = append(before, ADDITIONS[rng.choice(kinds)].format(n=n + 10, who="c"), section)
    after = today = append(before, undone, section)
    for n in range(1, rng.randint(2, 4)):
        passage = ADDITIONS[rng.choice(kinds if section else list(ADDITIONS))].format(n=n, who="b")
        today, expected = append(today, passage, section), append(expected, passage, section)
    result = merged_text(after.text, today.text, before.text)
    assert result == expected.text, (after.text, today.text, before.text, result, expected.text)


def _line(rng, numbers):
    words = " ".join(rng.sample(WORDS, 3))
    shape = rng.choice(["- {}", "- {}", "  - {}", "{}", "{}", "## {}", "### {}", "| {} |", "", "", "", "```"])
    return shape.format(f"{words} {next(numbers)}") + "\n"


def _edited(lines, rng, numbers):
    lines = list(lines)
    for _ in range(rng.randint(1, 3)):
        at, action = rng.randint(0, len(lines)), rng.choice(["insert", "insert", "delete", "edit", "move"])
        taken = lines[at : at + rng.randint(1, 3)]
        if action == "insert":
            lines[at:at] = [_line(rng, numbers) for _ in range(rng.randint(1, 3))]
        elif action == "edit" and taken and len(taken[0]) > 5:
            lines[at] = f"{taken[0][:-1]} {next(numbers)}\n"
        else:
            del lines[at : at + len(taken)]
            at = rng.randint(0, len(lines))
            lines[at:at] = taken if action == "move" else []
    return lines


def _three_versions(rng):
    numbers = itertools.count()
    base = [_line(rng, numbers) for _ in range(rng.randint(0, 14))]
    return ["".join(lines).encode() for lines in (base, _edited(base, rng, numbers), _edited(base, rng, numbers))]


def _text_facts(found):
    return {fact for fact in found if fact != "```"}


def check_edits_against_git(rng):
    """Git's clean result stands unless it is flawed. No clean result loses or revives one."""
    versions = _three_versions(rng)
    merged, by_git = merge(*versions), git_merge(*versions)
    result = merged.render()
    if by_git is None:
        assert not merged.clean or not _text_facts(faults(*versions, result)), (*versions, result)
    elif result != by_git or not merged.clean:
        assert audit_body(ThreeWay(*(version.decode() for version in versions)), by_git.decode()), versions
        assert not merged.clean or not _text_facts(faults(*versions, result)), (*versions, result)


def check_conflicts_settle(rng):
    """Each side's additions survive a conflict, and settling it equals rendering it, later appends kept."""
    versions = base, ours, theirs = _three_versions(rng)
    merged = merge(*versions)
    for keep, side in (("ours", ours), ("theirs", theirs), ("both", ours + theirs)):
        missing = set(side.splitlines()) - set(base.splitlines()) - set(merged.render(keep).splitlines())
        assert missing <= {b""}, (*versions, keep)
    later = rng.choice([b"", b"- later\n"])
    for keep, side in (("current", "ours"), ("other", "theirs"), ("both", "both")):
        settled = settle(merged.render() + later, *versions, keep)
        assert settled == (merged.render() if merged.clean else merged.render(side)) + later, (
            *versions,
            keep,
        )


def _head(values, rng):
    lines = []
    for key, items in values.items():
        quote, indent = rng.choice(["", "'", '"']), rng.choice(["", "  ", "    "])
        written = [quote + item + quote for item in items]
        block = "".join(f"\n{indent}- {item}" for item in written)
        lines.append(f"{key}:{block}" if items and rng.random() < 0.5 else f"{key}: [{', '.join(written)}]")
    return ("---\n" + "".join(f"{line}\n" for line in lines) + "---\nBody\n").encode()


def check_frontmatter_lists(rng):
    """However the lists are written, the result is valid and they merge as sets."""
    base = {key: rng.sample(WORDS[:6], rng.randrange(4)) for key in ("tags", "aliases")}
    sides = []
    for _ in range(2):
        side = {key: [item for item in items if rng.random() < 0.7] for key, items in base.items()}
        for key in rng.sample(["tags", "aliases", "sources"], 2):
            side.setdefault(key, []).extend(rng.sample(WORDS[6:10], rng.randrange(3)))
        sides.append(dict(rng.sample(list(side.items()), len(side))) if rng.random() < 0.3 else side)
    versions = [_head(values, rng) for values in (base, *sides)]
    merged = merge(*versions)
    document = Document.parse(merged.render())
    assert merged.clean and not document.problem, (*versions, merged.render())
    for key in sides[0] | sides[1]:
        old, left, right = (set(values.get(key, [])) for values in (base, *sides))
        expected = sorted((left & right) | (left - old) | (right - old))
        assert sorted(document.metadata[key] or []) == expected, (*versions, merged.render())


SCRAPS = (
    *(
        b"---\n",
        b"---\n",
        b"a: 1\n",
        b"a:\n",
        b"b: [x, y]\n",
        b"b: &c [z]\n",
        b"d: *c\n",
        b"  - x\n",
        b"  k: v\n",
    ),
    *(
        b"updated: 2026-01-05\n",
        b"updated: 1700000000\n",
        b"# c\n",
        b"e: |\n",
        b"{a: 1}\n",
        b"? q\n",
        b"- \n",
    ),
    *(
        b"\n",
        b"\r\n",
        b"\r",
        b"\t",
        b" ",
        b"```\n",
        b"| a |\n|-|\n",
        b"> ",
        b"===\n",
        b"<div>\n",
        b"[x]: y\n",
    ),
    *(b"text", b"\xe9", b"\xc3\xa9", b"\xef\xbb\xbf", b"\xc2\x85", b"\xc2\xa0", b"\x0c", b"1. "),
)


def check_any_bytes(rng):
    """Nothing raises, and frontmatter that both sides kept valid stays valid."""
    base = [b"---\na: 0\n", *rng.choices(SCRAPS[:16], k=2), b"---\n"][: rng.choice([0, 4, 4])]
    base += rng.choices(SCRAPS, k=rng.randrange(8))
    versions = [b"".join(base)]
    for _ in range(2):
        side = list(base)
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(side))
            side[at : at + rng.randrange(2)] = rng.choices(SCRAPS, k=rng.randrange(3))
        versions.append(b"".join(side))
    merged = merge(*versions)
    merged.with_markers()
    settle(versions[1], *versions, "both")
    if all(side.head and not side.problem for side in map(Document.parse, versions[1:])):
        for keep in ("ours", "theirs", "both"):
            # Read as it was written: Windows-1252 that loses a line can turn into valid UTF-8.
            text = joined(merged.parts, keep)
            assert not Document(text).problem, (*versions, text)


CHECKS = {name.removeprefix("check_"): check for name, check in globals().items() if name.startswith("check_")}

if __name__ == "__main__":
    main(CHECKS, __doc__)
