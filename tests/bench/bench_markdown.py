"""Measure the Markdown layer: python tests/bench/bench_markdown.py [FOLDER...].

With folders, it checks that edits to every note in them only add the intended lines (in memory: no file is
written), and compares the cost of indexing with one markdown-it block parse. Without, it shows how the cost
of awkward notes grows from a tenth of their size: about 10 is linear, and 100 is quadratic.
"""

import gc
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from markdown_it import MarkdownIt

from gitmem.errors import GitmemError
from gitmem.markdown import edits
from gitmem.markdown.blocks import blocks, skim
from gitmem.markdown.document import Document, split_lines
from gitmem.markdown.frontmatter import set_metadata
from gitmem.markdown.labels import Labels
from gitmem.markdown.links import links
from gitmem.markdown.prose import other_spans, prose
from gitmem.markdown.sections import find_section, outline

PARAGRAPH = "Some words about [[a topic]] with `code` and a #tag, and more besides. " * 6 + "\n\n"
AWKWARD = {
    "10 MB of prose": (23_000, lambda n: PARAGRAPH * n),
    "list items": (20_000, lambda n: "- an item about [[x]]\n" * n),
    "table rows": (20_000, lambda n: "| a | b |\n|---|---|\n" + "| [[x\\|y]] | 2 |\n" * n),
    "same-named headings": (20_000, lambda n: "## Notes\ntext\n" * n),
    "code fences": (20_000, lambda n: "```\n[[x]]\n```\n" * n),
    "lazy quote lines": (20_000, lambda n: "> # a\nb\n" * n),
    "open link titles": (20_000, lambda n: "[a]: b 'c\n" * n),
    "lone shortcodes": (20_000, lambda n: "{{< a >}}\n\n" * n + "{{< /a >}}\n"),
    "footnotes": (20_000, lambda n: "[^1]: a note\n\n" * n),
    "open maths": (20_000, lambda n: "$$ a\n\n\\[\n\n" * n),
    "runs of backticks": (1_000_000, lambda n: "[[x]] " + " ".join("`" * k for k in range(int(n**0.5)))),
    **{
        f"one line of {unit}": (100_000, lambda n, unit=unit: "[[x]] [y](z) #t " + unit * n)
        for unit in (
            "[[",
            "[",
            "`",
            "` ",
            "[a](",
            '[a](b "',
            "[[a]]",
            "\\",
            "<a ",
            "<code>",
            "#",
            " ",
            "> ",
            "$a ",
            "<!--",
            '<a b="',
        )
    },
}
HEADS = {
    "frontmatter keys": (20_000, lambda n: "".join(f"key{k}: value\n" for k in range(n))),
    "frontmatter list": (20_000, lambda n: "tags:\n" + "".join(f"  - t{k}\n" for k in range(n))),
    "frontmatter flow list": (20_000, lambda n: "tags: [" + "[[a]], " * n + "]\n"),
}


def index(doc):
    return Labels.of(doc, "note.md"), outline(doc), links(doc)


def seconds(work, *arguments):
    blocks.cache_clear(), skim.cache_clear(), other_spans.cache_clear(), prose.cache_clear(), gc.collect()
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def edit_every_way(text):
    doc = Document(text)
    index(doc)
    edits.append(doc, "- more"), edits.append(doc, "- more", "Top"), edits.prepend(doc, "- more")
    set_metadata(doc, {"tags": ["t1", "new"]})
    with suppress(GitmemError):
        edits.find_replace(doc, "x", "y", None)


def show_growth():
    notes = {name: (n, lambda n, make=make: "# Top\n\n" + make(n)) for name, (n, make) in AWKWARD.items()}
    notes |= {name: (n, lambda n, make=make: f"---\n{make(n)}---\n# Top\n") for name, (n, make) in HEADS.items()}
    edit_every_way("---\na: 1\n---\n# Top\n[[x]] [y](z) #t `c`")
    for name, (size, make) in notes.items():
        small, large = (seconds(edit_every_way, make(n)) for n in (size // 10, size))
        append = seconds(edits.append, Document(make(size)), "- more")
        print(f"{name:26} grows {large / small:5.1f}x  all edits {large:6.2f} s  plain append {append:5.2f} s")


def added_lines(old, new):
    """The lines that are not blank in one run of added lines; None if anything else changed."""
    before, after = ([line.rstrip("\r\n") for line in split_lines(doc.text)] for doc in (old, new))
    same = next((at for at, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), len(before))
    end = same + len(after) - len(before)
    return [line for line in after[same:end] if line] if after[end:] == before[same:] else None


def check_note(data, tally):
    doc = Document.parse(data)
    assert doc.encode() == data
    sections = outline(doc)
    assert all(find_section(doc, section.selector) == section for section in sections)
    for section in [None, *sections]:
        added = added_lines(doc, edits.append(doc, "A new line.", section and section.selector))
        assert added and added[-1] == "A new line.", added
        tally["appends that closed an open block"] += len(added) > 1
    tally.update(notes=1, sections=len(sections), links=len(links(doc)), invalid=bool(doc.problem))
    if not doc.problem:
        labelled = set_metadata(doc, {"probe": "done"})
        assert [line for line in added_lines(doc, labelled) if line != "---"] == ["probe: done"]
        assert set_metadata(labelled, {}, ["probe"]).text == doc.text or not doc.metadata


def check_folder(folder):
    notes = {path: path.read_bytes() for path in sorted(folder.rglob("*.md")) if path.is_file()}
    tally = Counter()
    for path, data in notes.items():
        try:
            check_note(data, tally)
        except (AssertionError, GitmemError) as error:
            tally["failed"] += 1
            print(f"{path}: {error!r}")
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    bodies = [Document.parse(data).body for data in notes.values()]
    parsing = seconds(lambda: sum(len(parser.parse(body)) for body in bodies))
    indexing = seconds(lambda: sum(len(index(Document.parse(data))) for data in notes.values()))
    print(f"{folder.name}: {dict(+tally)}; indexing costs {indexing / parsing:.2f}x a block parse")
    return tally["failed"]


if __name__ == "__main__":
    sys.exit(sum(check_folder(Path(name)) for name in sys.argv[1:]) if sys.argv[1:] else show_growth())
