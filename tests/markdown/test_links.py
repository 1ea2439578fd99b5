import pytest

from gitmem.markdown.document import Document
from gitmem.markdown.links import concepts, has_concept, links


def targets(text):
    return [link.target for link in links(Document(text))]


@pytest.mark.parametrize(
    ("text", "written", "target", "anchor", "alias"),
    [
        ("[[ dir/Old note ]]", "dir/Old note", "dir/Old note", None, None),
        ("![[a#Top|see]]", "a", "a", "Top", "see"),
        ("[[a#^b1]]", "a", "a", "^b1", None),
        ("[[a^block1]]", "a", "a", "^block1", None),
        ("[[C# tips]]", "C# tips", "C# tips", None, None),
        ("| h |\n|---|\n| [[a\\|see]] |", "a", "a", None, "see"),
        ("[[dendron://vault/a.b]]", "a.b", "a.b", None, None),
        ("[see](../a%20b.md#x%20y 'title')", "../a%20b.md", "../a b.md", "x y", "see"),
        ("![](<a b.png>)", "a b.png", "a b.png", None, None),
        ("[two\nlines](a_(1).md?raw=1)", "a_(1).md", "a_(1).md", None, "two\nlines"),
        ("[x](a\\)&amp;.md)", "a\\)&amp;.md", "a)&.md", None, "x"),
        ('[ref]: a.md "title"', "a.md", "a.md", None, "ref"),
        ("---\nup: '[[Ana''s]]'\n---\n", "Ana''s", "Ana's", None, None),
    ],
)
def test_a_link_has_its_parts_and_the_span_of_its_target(text, written, target, anchor, alias):
    [link] = links(Document(text))
    assert (text[link.start : link.end], link.target, link.anchor, link.alias) == (
        written,
        target,
        anchor,
        alias,
    )
    assert link.embed == text.startswith("!")


def test_dendron_puts_the_alias_first():
    found = links(Document("[[see|a.b#top]] [[c]]"), alias_first=True)
    assert [(link.target, link.anchor, link.alias) for link in found] == [
        ("a.b", "top", "see"),
        ("c", None, None),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "```sh\n[[ -f x ]]\n```",
        "- item\n  ~~~\n  [[x]]",
        "    [[x]]",
        "a `[[x]]` and ``b ` [y](z)\nc``",
        "<pre>\n[[x]]\n</pre>\n\na <code>[[y]]</code>",
        "\\[[x]] \\[y](z)",
        "[a](https://example.com) [b](mailto:x@example.com) [c](//example.com) [[https://example.com]]",
        "[a](#top) [[#Top]] [[]] [[ ]] [[two\nlines]]",
        "[^note]: word\n\n[label]: not a target",
        "---\na: 1 # [[x]]\nb: [[1, 2], [3]]\n---\n",
    ],
)
def test_code_urls_and_broken_brackets_are_not_links(text):
    assert targets(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "a ` b\n\n[[x]] ` c",
        "\\`[[x]]`",
        "`<code>` [[x]] `</code>`",
        "# Outline\n\t- top\n\t\t- [[x]]",
        "[label]([[x]])",
        "[[x]](aside)",
        "```\n```\n[r]: x",
        "---\ntitle: a: b\nup: [[x]]\n---\n",
    ],
)
def test_a_link_beside_code_or_an_escape_is_found(text):
    assert targets(text) == ["x"]


def test_an_image_inside_a_link_gives_both():
    assert targets("[![alt](a.png)](b.md)") == ["a.png", "b.md"]


def test_a_link_knows_its_relation_and_its_line():
    doc = Document(
        '---\r\nup: [[Ana]]\r\nsee:\r\n  - "[[B]]"\r\n---\r\n'
        "type:: [[C]], [[D]]\r\n- depends_on [[E]] (why)\r\n- Ask [[F]]\r\n- ask [[G]] about it"
    )
    assert [(link.target, link.relation, link.line, link.in_frontmatter) for link in links(doc)] == [
        ("Ana", "up", 2, True),
        ("B", "see", 4, True),
        ("C", "type", 6, False),
        ("D", "type", 6, False),
        ("E", "depends_on", 7, False),
        ("F", None, 8, False),
        ("G", None, 9, False),
    ]


def test_each_concept_is_listed_once_as_first_written():
    assert concepts(Document("[[AI Research]] [[ai_research#x]] [b](c.md) [[d|e]]")) == ["AI Research", "d"]


def test_html_addresses_are_links_unless_they_lead_elsewhere_or_are_code():
    assert targets('<video poster=" a%20b.png"><source src=c.mp4/></video> <a\nhref="d&amp;e.md?x">') == [
        "a b.png",
        "c.mp4",
        "d&e.md",
    ]
    others = '<a href="https://example.com/a"> <a href="#top"> <img src="{{ url }}" data-src="a"> <img src="">'
    assert targets(others + ' \\<a href="a"> `<a href="a">` src="a" <img src="data:image/png;base64,AA">') == []


@pytest.mark.parametrize(
    ("opening", "closing", "expected"), [("", "", True), ("%%", "%%", False), ("```", "```", False)]
)
def test_a_long_note_has_a_concept_only_outside_comments_and_code(opening, closing, expected):
    assert has_concept(Document(f"{opening}\n[[x]]\n\n" + "words\n\n" * 2000 + closing)) is expected
