"""What Obsidian and Logseq add to Markdown: callouts, embeds, comments, maths, diagrams and line breaks."""

from base64 import b64decode

from tests.running import put


def shown(vault, get, text, **others):
    for name, other in others.items():
        put(vault, f"{name}.md", other)
    put(vault, "x.md", text)
    page = get("/notes/x.md")
    assert page.status == 200, page.text
    return page.part("article")


def words(text):
    return " ".join(text.split())


def test_callouts_of_any_type_have_titles_fold_and_nest(vault, get):
    text = (
        "> [!TiP]\n> One.\n\n> [!bug] A *bold* claim\nTwo.\n\n> [!faq]- Why?\n> > [!my-own|wide]+\n> > 2. Three\n\n"
        "- > [!NOTE] Only a title\n\n> Said [!tip]\n\n> [!link](x.md)\n\n```\n> [!tip]\n```\n"
    )
    page = shown(vault, get, text)
    assert [(each["class"], words(each["text"])) for each in page.find("div", "callout")] == [
        ("callout good", "Tip One."),
        ("callout bad", "A bold claim Two."),
        ("callout note", "Only a title"),
    ]
    assert [(words(each["text"]), "open" in each) for each in page.find("details")] == [
        ("Why? My-own Three", False),
        ("My-own Three", True),
    ]
    assert page.texts("blockquote") == ["Said [!tip]", "!link"]


def test_an_embed_shows_a_note_a_section_or_a_block_in_place(vault, get):
    other = (
        "---\na: 1\n---\nTop. ^top\n\n## A\n\n### Same\n\nFirst.\n\n## B\n\n### Same\n\nSee [it][r].[^n]\n\n## C\n\n"
        "- one\n- two ^item\n  - inner\n\n> Quoted.\n\n^quote\n\n[r]: #a\n\n[^n]: Noted.\n"
    )
    for embed, text in {
        "![[other#A]]": "A Same First.",
        "![](other.md#a)": "A Same First.",
        "![[other#B#Same]]": "Same See it.[1] Noted. ↩︎",
        "![[other#^top]]": "Top.",
        "![[other#^item]]": "two inner",
        "![[other#^quote]]": "Quoted.",
        "![[#Own]]\n\n## Own\n\nMine.": "Own Mine.",
        "Before {{embed [[small]]}} after": "Whole.",
    }.items():
        page = shown(vault, get, embed, other=other, small="Whole.")
        assert words(page.texts("div", "embedded")[0].removeprefix(page.texts("div", "origin")[0])) == text
    page = shown(vault, get, "![[other]] ![[other#Missing]] ![[absent]]")
    assert page.link("it") == "/notes/other.md#a" and not any("id" in each for each in page.find("h2"))
    assert page.texts("span", "embed") == ["other › Missing", "absent"]


def test_embeds_that_go_in_a_circle_or_multiply_end_in_links(vault, get):
    page = shown(vault, get, "Mine. ![[a]]", a="Theirs. ![[x]] ![[a]]")
    assert (page.html.count("Mine."), page.html.count("Theirs."), page.texts("span", "embed")) == (1, 1, ["x", "a"])
    page = shown(vault, get, "![[n0]]", **{f"n{number}": f"![[n{number + 1}]] " * 9 for number in range(9)})
    assert len(page.find("div", "embedded")) == 50
    assert len(shown(vault, get, "![[big]] " * 5, big="word " * 30_000).find("div", "embedded")) == 2


def test_an_embed_of_a_superseded_note_says_so(vault, get):
    vault.write("old", content="Old.")
    vault.revise("old", content="New.")
    assert shown(vault, get, "![[old]]").texts("div", "origin") == ["old superseded"]


def test_comments_are_left_out_and_counted(vault, get):
    page = shown(vault, get, "A %%one%% b `%%code%%` 5%% c\n\n%%\n# two\n\nlines\n%% After.\n")
    assert words(page.texts("article")[0]) == "A b %%code%% 5%% c After."
    assert get("/notes/x.md").link("2 hidden comments") == "/files/x.md"


def test_maths_is_laid_out_and_prices_are_not(vault, get):
    text = (
        "So $2^n$, $5 or $10, $HOME/$USER, `$a$` and $\\nosuch$.\n\n$$\n\\frac{a}{b}\n$$\n\n```math\nc\n```\n\n"
        "> $$\\begin{cases}d & \\text{<b>}\\end{cases}$$\n"
    )
    page = shown(vault, get, text)
    assert [each.get("display") for each in page.find("math")] == [None, "block", "block", "block"]
    assert page.texts("mfrac") == ["ab"] and "$5 or $10, $HOME/$USER" in page.html
    assert page.texts("code") == ["$a$", "\\nosuch"]
    assert not page.find("b") and " style=" not in page.html


def test_a_diagram_is_an_image_and_a_broken_one_stays_as_source(vault, get):
    page = shown(vault, get, "```mermaid\ngraph LR\nStaging --> Canary\n```\n\n```mermaid\nno such kind\n```\n")
    [image] = page.find("img")
    assert b"Canary" in b64decode(image["src"].removeprefix("data:image/svg+xml;base64,"))
    assert page.texts("pre") == ["graph LR\nStaging --> Canary", "no such kind"]


def test_inline_footnotes_and_image_sizes(vault, get):
    put(vault, "a.png", "png")
    page = shown(
        vault, get, "So^[Said *here*.] ![A|b|300](a.png) ![40x20](a.png) ![[a.png|Chart|50]] ![Q3 2026](a.png)"
    )
    assert page.texts("li", "footnote-item") == ["Said here. ↩︎"]
    sizes = [(each["alt"], each.get("width")) for each in page.find("img")]
    assert sizes == [("A|b", "300"), ("", "40"), ("Chart", "50"), ("Q3 2026", None)]


def test_single_line_breaks_are_kept_where_the_vaults_editor_keeps_them(vault, get):
    assert not shown(vault, get, "One\ntwo").find("br")
    for settings, breaks in (("{}", 1), ("not JSON", 1), ('\ufeff{"strictLineBreaks": true}', 0)):
        put(vault, ".obsidian/app.json", settings)
        assert len(shown(vault, get, "One\ntwo").find("br")) == breaks
