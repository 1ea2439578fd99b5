"""Fuzz the Markdown layer: python -m tests.fuzz.markdown --help

PyYAML's own loader and markdown-it's full parse serve as second opinions.
"""

import re
from collections import Counter
from contextlib import suppress
from urllib.parse import unquote

import yaml
from markdown_it import MarkdownIt

from gitmem.errors import GitmemError
from gitmem.markdown import edits
from gitmem.markdown.blocks import last_blocks, parse_blocks, skim
from gitmem.markdown.document import Document
from gitmem.markdown.frontmatter import entries, set_metadata
from gitmem.markdown.labels import Labels
from gitmem.markdown.lines import count_line_ends, split_lines, with_newline
from gitmem.markdown.links import concepts, has_concept, links
from gitmem.markdown.sections import find_section, outline
from gitmem.markdown.visible import visible
from gitmem.markdown.yaml_writer import fingerprint
from tests.fuzz.runner import main

FULL_PARSER = MarkdownIt("commonmark").enable("table")
KEYS = ["a", "b", "tags", "Title", "my key", "1", "on", "é🌱", "<<", "", "x: y", "#k", "content"]
TEXTS = [
    *["x", "NO", "01234", "1.10", "12:30", "2026-01-05", "true", "null", "~", "1e3", "0x1F", "="],
    *["[[Ana]]", "#a", "a,b", "it's", "\\", "---", "...", "*x", "&x", "é🌱", "", " ", "a: b", "a #b"],
    *["- x", "two\nlines\n", "\r", "\x85", "\u2028", "\ufeff", "\x00", '"'],
    *["long " * 20],
]
YAML_VALUES = [
    *[" x", " 01234", ' "q"', " 'it''s'", "", " [[Ana]]", " #a #b", " []", " {}", " !!str 5", " &n 1"],
    *[" *n", " [a, b]", " [ a , 'b' ]", " [a,\n  b]", " [\n  a, # one\n  b, # two\n]"],
    *[" {a: 1, b: [x]}", " [a: 1]", "\n- a\n- b", "\n  - a # one\n  # own line\n  - b", "\n  -\n  - a"],
    *["\n  - a: 1\n    b: 2", " {a, b}", "\n  a: 1\n  b:\n    - x", " |\n  text\n\n  more"],
    *[" >-\n  text", " |+\n  text\n", " one\n  two", " &m\n  a: 1", "\n  <<: *m\n  b: 2", " &l\n  - a"],
    *["\n  below", " # why\n  - a", "\n  - |\n    text"],
]
LINES = [
    *["", "", "", " ", "text", "more words", "Note: this", "key: value", "---", "===", "***", "..."],
    *["-", "# A", "## A", "## B", "### C", "## A/B", "## A[0]", "# A[1]", "##", "## ## A", "  ## B"],
    *["## a", "# é", "- item", "* item", "1. item", "2) item", "  - sub", "\t- sub", "    code"],
    *["  more", "> quote", "> # Q", "```", "```sh", "~~~", "````", "  ```", "- ```", "<div>", "<!--"],
    *["-->", "<pre>", "</pre>", "<b>x</b>", "| a | b |", "|---|---|", "| a | b |\n|---|---|", "a | b"],
    *["[^1]: note", "%% aside %%", "\n%%\n# H\n\n%%", "\n$$\nA\n=\n$$", "<!-- aside -->", "k:: v\n", "- [ ] a"],
    *["[r]: r.md", "a\x0cb\u2028c", "\xa0", "#tag"],
]
INLINE = [
    *["[[a]]", "[[a|b]]", "[[a#h]]", "![[b]]", "[[a\\|b]]", "[[", "]]", "[", "]", "(", ")", "`", "``"],
    *["\\", "!", "|", "#", "<", ">", "[x](a.md)", "![x](b%20c.png)", "[x](<b c.md>)"],
    *['[x](a.md#h "t")', "[x](https://example.com)", "[[dendron://v/a]]", " ", "word", "\n", "\n\n"],
    *["\n- ", "\n```\n", "\n    ", "\n> ", "\n[r]: r.md\n"],
]


def some(rng, choices, most):
    return rng.choices(choices, k=rng.randint(0, most))


def as_saved(rng, text):
    """The text with any line endings, perhaps mixed, and perhaps with no final one."""
    endings = rng.choice([["\n"], ["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r"]])
    text = re.sub("\n", lambda _: rng.choice(endings), text)
    return text.rstrip("\r\n") if rng.random() < 0.2 else text


def make_value(rng, depth=0):
    shape = rng.random() if depth < 3 else 1
    if shape < 0.3:
        return [make_value(rng, depth + 1) for _ in range(rng.randint(0, 3))]
    if shape < 0.4:
        return {key: make_value(rng, depth + 1) for key in some(rng, KEYS, 3)}
    return rng.choice([*TEXTS, *"aaabbb", "".join(some(rng, TEXTS, 3)), 0, 1, -7, 1.0, 1e22, True, None])


def make_head(rng):
    lines = []
    for key in some(rng, ["a", "b", "tags", "Title", "my key", "1", "on", '"é🌱"'], 4):
        lines += some(rng, ["", "# comment"], rng.choice([0, 0, 2]))
        lines.append(f"{key}:{rng.choice(YAML_VALUES)}{rng.choice(['', '', '  # note', ' '])}")
    text = "".join(line + "\n" for line in lines)
    style = rng.random()
    if style < 0.1:
        text = "".join("  " + line for line in split_lines(text))
    elif style < 0.2:
        text = rng.choice(["{a: 1, b: [x]}\n", "{\n  a: 1, # one\n  b: 2\n}\n", "{}\n", "? a\n: 1\n? b\n"])
    elif style < 0.35:
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice("\t\n :-#'\"[]{}&*!|>?,%\x85\ufeff") + text[at:] + "\n"
    return f"---\n{text}---\n"


def make_text(rng, most):
    return "".join(line + "\n" for line in some(rng, LINES, most))


def make_note(rng):
    return Document(as_saved(rng, rng.choice(["", "", "---\na: 1\n---\n"]) + make_text(rng, 12)))


def fuzz_splice(rng):
    doc = Document(as_saved(rng, (make_head(rng) if rng.random() < 0.9 else "") + make_text(rng, 3)))
    values = {key: make_value(rng) for key in some(rng, KEYS[:4] * 3 + KEYS, 2)}
    unset = [key for key in some(rng, KEYS[:5], 2) if key not in values]
    Labels.of(doc, "note.md"), links(doc), entries(doc)
    try:
        new = set_metadata(doc, values, unset)
    except GitmemError:
        assert doc.problem or re.search(r"\*[lmn]|\|\+|\?\s", doc.head), "refused a sound head"
        return
    wanted = {key: value for key, value in (doc.metadata | values).items() if key not in unset}
    assert fingerprint(new.metadata) == fingerprint(wanted), "values differ"
    if doc.properties:
        return
    assert new.body == doc.body, "the body changed"
    assert set_metadata(new, values, unset).text == new.text, "a second time changed it"
    if not doc.problem and len({entry.start for entry in entries(doc)}) == len(entries(doc)):
        for entry in entries(doc):
            if entry.key not in values and entry.key not in unset:
                assert doc.text[entry.start : entry.end] in new.head, "another entry changed"
    if values and not doc.head:
        assert fingerprint(yaml.safe_load(new.head[3:].rstrip()[:-3])) == fingerprint(values), "YAML 1.1 differs"
        assert set_metadata(new, {}, values).text == doc.text, "set then unset left a trace"


def fuzz_selectors(rng):
    names = ["A", "B", "a", "A/B", "/", "[0]", "[1]", "[01]", "#", "## ", " ", "é", "e\u0301", "\xa0"]
    lines = [f"{'#' * rng.randint(1, 4)} {''.join(some(rng, names, 2))}\n" for _ in range(rng.randint(0, 12))]
    doc = Document(as_saved(rng, "".join(line + make_text(rng, 1) for line in lines)))
    sections = outline(doc)
    for section in sections:
        assert find_section(doc, section.selector) == section, "a selector names another section"
        assert section.start < section.content_start <= section.own_end <= section.end, "offsets out of order"
        assert "".join(split_lines(doc.text)[: section.line - 1]) == doc.text[: section.start], "wrong line"
    with suppress(GitmemError):
        assert find_section(doc, "".join(some(rng, names, 4))) in sections, "a section not in the outline"


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(item in rest for item in part)


def fuzz_edits(rng):
    doc, content = make_note(rng), as_saved(rng, make_text(rng, 3) + rng.choice(LINES[4:-2]))
    section = rng.choice([None, *outline(doc)])
    selector = section and section.selector
    operations = {
        "append": lambda: edits.append(doc, content, selector),
        "prepend": lambda: edits.prepend(doc, content, selector),
        "before": lambda: edits.insert_before_section(doc, selector, content),
        "after": lambda: edits.insert_after_section(doc, selector, content),
        "replace": lambda: edits.replace_section(doc, selector, content)[0],
    }
    name = rng.choice(list(operations)[: 5 if section else 2])
    new = operations[name]()
    # Empty frontmatter may be added only above a body that would otherwise be read as frontmatter.
    shielded = not doc.head and new.head.split() == ["---", "---"] and Document(new.body).head
    assert shielded or new.head.rstrip() == doc.head.rstrip(), "the head changed"
    low, high = (section.content_start, section.end) if name == "replace" else (0, 0)
    assert is_subsequence(doc.text[:low] + doc.text[high:], new.text), "old text was lost"
    kept = Counter(one.heading for one in outline(doc) if not low <= one.start < high)
    now = Counter(one.heading for one in outline(new))
    assert not kept - now, "a heading was swallowed"
    added = Counter(block.text for block in parse_blocks(content) if block.kind == "heading")
    if not re.search(r"(^|[\r\n])[ \t]+\S", content):  # indented content may continue a list, as its writer chose
        assert not now - kept - added, "a neighbour became a heading"
    if len(set(re.findall(r"\r\n?|\n", doc.text))) == 1:
        assert with_newline(new.text, doc.newline) == new.text, "line endings were mixed"
    check_replacing(rng, doc)


def check_replacing(rng, doc):
    plain = with_newline(doc.body, "\n")
    start = rng.randint(0, len(plain))
    if find := plain[start : start + rng.randint(1, 12)]:
        new = edits.find_replace(doc, find, "NEW", plain.count(find))
        assert with_newline(new.body, "\n").lstrip("\n") == plain.replace(find, "NEW").lstrip("\n"), "replaced"
    with suppress(GitmemError):
        assert edits.overwrite(doc, doc.text).text == doc.text, "writing a note back changed it"


def fuzz_links(rng):
    doc = Document(as_saved(rng, "".join(some(rng, INLINE, 12))))
    found = links(doc, alias_first=rng.random() < 0.3)
    for link in found:
        written = doc.text[link.start : link.end]
        if link.kind == "wiki" or "\\" not in written:
            assert link.target == (written if link.kind == "wiki" else unquote(written)), "span is not target"
        assert link.line == len(split_lines(doc.text[: link.start + 1])), "wrong line"
    inlines = [child for token in FULL_PARSER.parse(doc.body) for child in token.children or []]
    prose = "".join(token.content for token in inlines if token.type != "code_inline")
    if "[[" not in prose and "<" not in doc.text and "](" not in doc.text and "]:" not in doc.text:
        assert not found, "a link in code"
    if not re.search(r"\[\[|\]:|[<|]|\[(?!x\])", doc.text):
        urls = (token.attrs.get("href") or token.attrs.get("src") for token in inlines)
        theirs = [unquote(url).partition("#")[0] for url in urls if url and "://" not in url]
        assert [link.target for link in found] == theirs, "markdown-it sees other links"
    Labels.of(doc, "note.md")


def fuzz_shortcuts(rng):
    """Skimming, and parsing only the end, find what a full parse does."""
    marks = [
        "%%",
        "$$",
        "{{< a >}}",
        "{{< /a >}}",
        "text",
        "- item",
        "\t\t- deep",
        "1. item",
        "`c`",
        "!!! note",
        "[a]: b",
        "[^1]: [[b]]",
        ">",
        "> - _a [[b]]",
        "1.",
        "+",
        "  ",
        "    in it",
        "> *a",
        "```\n# c\n```",
    ]
    body = as_saved(rng, "".join(line + "\n" for line in some(rng, [*LINES, *marks * 3, *INLINE[:5]], 14)))
    full = parse_blocks(body)
    plain = ("skipped", "paragraph", "list", "table", "code", "quote", "definition", "footnote")
    assert [b for b in skim(body) if b.kind not in plain] == [b for b in full if b.kind not in plain], "skim differs"
    assert [(b.kind, b.end) for b in last_blocks(body)[-1:]] == [(b.kind, b.end) for b in full[-1:]], "the end differs"
    assert has_concept(Document(body)) == bool(concepts(Document(body))), "a concept is missed or made up"
    assert count_line_ends(visible(body).text) == count_line_ends(body), "the visible text has other lines"


def fuzz_other_heads(rng):
    lines = rng.sample(["a = 1 # why", "b = 'x'", "tags = [\n  'a', # one\n  'b',\n]", "", "# note", "c.d = 2"], 3)
    toml = "+++\n" + "".join(line + "\n" for line in lines) + rng.choice(["", "[t]\na = 1\n"]) + "+++\n"
    head = rng.choice([toml, toml, '{\n  "title": "x",\n  "a": [1]\n}\n', "a:: 1\ntags:: x, [[y]]\n\n"])
    doc = Document(as_saved(rng, head + "text\n"))
    values = {key: make_value(rng) for key in some(rng, ["a", "b", "c", "t", "my key"], 2)}
    unset = [key for key in some(rng, ["a", "b", "tags", "t"], 1) if key not in values]
    try:
        new = set_metadata(doc, values, unset)
    except GitmemError:
        assert head == toml and re.search(r"null|\"[ct]\"", fingerprint(values)), "refused a sound head"
        return
    wanted = {key: value for key, value in (doc.metadata | values).items() if key not in unset}
    assert fingerprint(new.metadata) == fingerprint(wanted), "values differ"
    assert new.text.rstrip().endswith("text"), "the body changed"


TARGETS = {
    "splice": fuzz_splice,
    "other_heads": fuzz_other_heads,
    "shortcuts": fuzz_shortcuts,
    "selectors": fuzz_selectors,
    "edits": fuzz_edits,
    "links": fuzz_links,
}

if __name__ == "__main__":
    main(TARGETS, __doc__)
