"""How a note's Markdown is shown."""

import unicodedata

import pytest

from gitmem.web import urls
from tests.running import commit_by_hand, put


def test_links_reach_notes_headings_blocks_and_files(vault, get):
    links = {
        "[[Big plan]]": "/notes/p/plan%20%231.md",
        "[[Big plan#What's next?|next]]": "/notes/p/plan%20%231.md#whats-next",
        "[[Big plan#Tasks#Café]]": "/notes/p/plan%20%231.md#caf%C3%A9",
        "[[Big plan#^key-1]]": "/notes/p/plan%20%231.md#%5Ekey-1",
        "[a](../p/plan%20%231.md#whats-next)": "/notes/p/plan%20%231.md#whats-next",
        "[a]([[Big plan]])": "/notes/p/plan%20%231.md",
        "[[#Own Heading]]": "#own-heading",
        "[a](../p)": "/notes/p/",
        "[[report.pdf]]": "/files/p/report.pdf",
        "[[nothing]]": "/concept?name=nothing",
        "[a](nothing.md)": None,
        "https://example.com/a_b": "https://example.com/a_b",
    }
    plan = "# Big plan\n\n## What's next?\n\n## Tasks\n\n### Café\n\nA point. ^key-1\n\n## Tasks\n"
    commit_by_hand(
        vault, {"p/plan #1.md": plan, "p/report.pdf": "%PDF", "q/a.md": "\n\n".join(links) + "\n\n`[[code]]`"}
    )
    page = get("/notes/q/a.md").part("article")
    assert [link.get("href") for link in page.find("a")] == list(links.values())
    assert page.texts("a", "unresolved") == ["nothing", "a"]
    target = get("/notes/p/plan%20%231.md")
    ids = [each["id"] for tag in ("h1", "h2", "h3", "span") for each in target.find(tag) if "id" in each]
    assert ids == ["big-plan", "whats-next", "tasks", "tasks-1", "café", "^key-1"]
    assert target.texts("h1") == ["Big plan"]


def test_links_follow_the_vaults_order_of_alias_and_target(vault, get):
    put(vault, ".gitmem.toml", "format = 1\n[links]\nalias_first = true\n")
    commit_by_hand(vault, {"a.b.md": "", "c.md": "[[Shown|a.b#set-up,1:#*]] [[Here|#top]]"})
    page = get("/notes/c.md")
    assert (page.link("Shown"), page.link("Here")) == ("/notes/a.b.md#set-up", "#top")


def test_images_in_the_vault_are_shown_and_others_are_named(vault, get):
    text = "![[a b.png|120]] ![Chart](img/a%20b.png) ![Gone](gone.png) [![Badge](https://example.com/b.svg)](x.md)"
    commit_by_hand(vault, {"img/a b.png": b"png", "x.md": text})
    page = get("/notes/x.md").part("article")
    images = [(image["src"], image["alt"], image.get("width")) for image in page.find("img")]
    assert images == [("/files/img/a%20b.png", "a b.png", "120"), ("/files/img/a%20b.png", "Chart", None)]
    assert page.texts("span", "absent") == ["Missing image: Gone", "Remote image: Badge"]
    served = get("/files/img/a%20b.png")
    assert (served.body, served.headers["Content-Type"]) == (b"png", "image/png")


def test_tables_tasks_code_footnotes_and_highlights(vault, get):
    text = (
        "| a | b |\n|---|--:|\n| [[x\\|y]] | 1<br>2 |\n\n- [x] done\n- [ ] open\n\n```python\nif a < 1: pass\n```\n\n"
        "```unknown\n<b>\n```\n\n~~No~~ ~5 to ~9 ==so *very*==[^1]\n\n[^1]: Said once.\n\n# Outline\n\t- item\n"
    )
    put(vault, "x.md", text)
    page = get("/notes/x.md").part("article")
    assert (page.texts("td"), page.texts("td", "right"), page.link("y")) == (["y", "12"], ["12"], "/notes/x.md")
    assert ["checked" in box for box in page.find("input")] == [True, False]
    assert (page.texts("pre"), page.texts("span", "k")) == (["if a < 1: pass", "<b>"], ["if", "pass"])
    assert (page.texts("s"), page.texts("mark")) == (["No"], ["so very"])
    assert page.link("[1]") == "#" + page.find("li", "footnote-item")[0]["id"]
    assert "item" in page.texts("li")


def test_an_outliners_fields_stand_apart(vault, get):
    put(vault, "x.md", "- A point, *on\n  two* lines\n  source:: [[a]], b\n  id:: 12\n- std::vector\n")
    assert get("/notes/x.md").texts("span", "field") == ["source:: a, b", "id:: 12"]


def test_labels_and_frontmatter_links_are_shown(vault, get):
    vault.write("other", content="Text.")
    metadata = {"related": ["[[other]]", "see https://example.com/a."], "valid_until": "2001-01-01", "zip": "01234"}
    vault.write("x", content="Text.", type="decision", tags=["a/b"], authority="mandatory", metadata=metadata)
    vault.write("fix", content="Not so.", metadata={"corrects": "x"})
    page = get("/notes/x.md")
    assert (page.link("decision"), page.link("#a/b")) == ("/search?type=decision", "/search?tag=a%2Fb")
    labels = page.part("dl")
    assert [link["href"] for link in labels.find("a")] == ["/notes/other.md", "https://example.com/a"]
    assert {"mandatory", "01234"} <= set(labels.texts("dd"))
    assert page.texts("strong") == ["Expired.", "Corrected"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: unicodedata.normalize("NFD", text).rstrip().encode(),
    ],
    ids=["BOM and CRLF", "UTF-16", "Windows-1252", "CR", "NFD"],
)
def test_a_note_reads_the_same_however_it_was_saved(vault, get, saved):
    text = "---\ntags: [a]\n---\n# Café\n\n## Menü\n\n- [x] [[thé]]\n"
    commit_by_hand(vault, {"clean.md": text, "saved.md": saved(text), "thé.md": ""})
    for address, tag in (("/notes/{}.md", "article"), ("/blame/{}.md", "ol")):
        clean, other = (get(address.format(name)).part(tag).html for name in ("clean", "saved"))
        assert unicodedata.normalize("NFC", other) == clean
    assert "# Café" in unicodedata.normalize("NFC", get("/files/saved.md").html)


def test_a_note_that_takes_too_long_to_parse_is_shown_as_plain_text(vault, get, monkeypatch):
    monkeypatch.setattr("gitmem.web.rendering._MOST_SECONDS", 0.01)
    put(vault, "slow.md", "<b>" + "[" * 100_000)
    assert get("/notes/slow.md").texts("pre") == ["<b>" + "[" * 100_000]


def test_a_note_too_long_to_show_is_cut_and_says_so(vault, get):
    put(vault, "long.md", ("word " * 200 + "\n\n") * 500 + "The end.")
    page = get("/notes/long.md")
    assert "The end." not in page.html
    assert get(page.link("Read its source")).html.endswith("The end.")


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [("CI/CD & more", "cicd--more"), ("C# tips", "C# tips"), ("snake_case", "snake_case"), ("設定 方法", "設定-方法")],
)
def test_an_anchor_in_any_usual_spelling_reaches_its_heading(heading, anchor):
    assert urls.anchor_id(anchor) == urls.heading_id(heading) != ""
