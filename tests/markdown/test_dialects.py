"""Markdown as Hugo, Obsidian, Logseq and their plugins write it."""

import pytest

from gitmem.errors import GitmemError
from gitmem.markdown import edits
from gitmem.markdown.blocks import blocks
from gitmem.markdown.document import Document
from gitmem.markdown.frontmatter import set_metadata
from gitmem.markdown.labels import Labels, tags
from gitmem.markdown.links import links
from gitmem.markdown.sections import outline
from gitmem.markdown.visible import visible

KILN = '+++\n# shown on the index page\ntitle = "Kiln log"\ntags = ["pottery"]\n+++\n\n## Firing\n\nCone six.\n'
JSON = '{\n\t"title": "Kiln log",\n\t"tags": ["pottery"]\n}\n\n## Firing\n'
ZOLA = '+++\ntitle = "Kiln log"\n\n[taxonomies]\ntags = ["pottery"]\n+++\n## Firing\n'
NAMED = KILN.replace("+++", "---toml", 1).replace("+++", "---")
NAMED_JSON = '---json\n{\n  "title": "Kiln log",\n  "tags": ["pottery"]\n}\n---\n## Firing\n'
NAMED_YAML = "---yaml\ntitle: Kiln log\ntags: ['[[pottery]]']\n---\n## Firing\n"
PELICAN = "Title: Kiln log\nTags: pottery\n\n## Firing\n"
PATCH = "alias:: Veg patch\ntags:: garden, [[spring jobs]]\n\n- dig\n"
SETTINGS = '%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%\n'
NEWLINES = pytest.mark.parametrize("newline", ["\n", "\r\n"])


def labels(text):
    return Labels.of(Document(text), "a.md")


def headings(text):
    return [section.heading for section in outline(Document(text))]


def targets(text):
    return [link.target for link in links(Document(text))]


@NEWLINES
@pytest.mark.parametrize(
    "text", [KILN, "\n" + KILN, JSON, ZOLA, KILN.replace("title", "Title"), NAMED, NAMED_JSON, NAMED_YAML, PELICAN]
)
def test_other_kinds_of_frontmatter_give_labels_and_no_headings(text, newline):
    text = text.replace("\n", newline)
    assert (labels(text).title, labels(text).tags, headings(text)) == ("Kiln log", ("pottery",), ["Firing"])


@pytest.mark.parametrize(
    "text", ["+++\nA break.\n+++\n", '{\n"a": 1\n}\n\ntext\n', '{\n"title": "data"\n}\n', "{\nx\n}\ny"]
)
def test_text_that_only_resembles_toml_or_json_frontmatter_is_body(text):
    assert Document(text).body == text


def test_toml_dates_and_placeholders_read_as_written():
    doc = Document('+++\na = 2026-01-05T10:00:00Z\nb = {{ .Date }}\nc = "{{ replace .Name "-" " " }}"\nd = nan\n+++\n')
    assert list(doc.metadata.values()) == ["2026-01-05T10:00:00Z", "{{ .Date }}", '{{ replace .Name "-" " " }}', "nan"]


@NEWLINES
@pytest.mark.parametrize(
    ("text", "values", "old", "new"),
    [
        (KILN, {"glaze": "ash"}, '"]\n', '"]\nglaze = "ash"\n'),
        (KILN, {"tags": ["pottery", "raku"]}, '"pottery"', '"pottery", "raku"'),
        (ZOLA, {"cone": 6}, 'log"\n', 'log"\ncone = 6\n'),
        (ZOLA, {"tags": ["raku"]}, "pottery", "raku"),
        ("+++\na = 1  # why\nb = 'x'\n+++\n", {"a": 2}, "1", "2"),
        ("+++\ndate = 2026-01-05\n+++\n", {"date": "2027-02-06"}, "2026-01-05", "2027-02-06"),
        ("+++\na = [\n  [1],\n]\n# t\n[t]\n+++\n", {"b": {"c d": True}}, "# t", 'b = {"c d" = true}\n# t'),
        (JSON, {"glaze": "ash"}, '"]\n', '"],\n\t"glaze": "ash"\n'),
        (NAMED, {"glaze": "ash"}, '"]\n', '"]\nglaze = "ash"\n'),
        (NAMED_JSON, {"glaze": "ash"}, '"]\n', '"],\n  "glaze": "ash"\n'),
        (NAMED_YAML, {"glaze": "ash"}, "']\n", "']\nglaze: ash\n"),
        (PELICAN, {"tags": ["raku", "ash"], "cone": 6}, "pottery\n", "raku, ash\ncone: 6\n"),
        (JSON, {"title": "Log"}, "Kiln log", "Log"),
        (PATCH, {"tags": ["spring jobs", "veg"]}, "garden, [[spring jobs]]", "[[spring jobs]], veg"),
        (PATCH, {"locked": True}, "]]\n", "]]\nlocked:: true\n"),
        ("- title:: A\n  type:: b\n- dig\n", {"owner": "Al"}, "b\n", "b\n  owner:: Al\n"),
        ("---\na: 1\n---\nb:: 2\n", {"b": 3, "c": 4}, "---\nb:: 2", "c: 4\n---\nb:: 3"),
        ("a:: 1\nb:: 2\n", {"b": {"c": 3}}, "a:: 1\nb:: 2", "---\nb:\n  c: 3\n---\na:: 1"),
        ("---\nAliases: [Heater]\nTags: [house]\n---\n", {"tags": ["flat"]}, "house", "flat"),
        ("---\nTAGS: [a]\ntags: [b]\n---\n", {"tags": ["c"]}, "TAGS: [a]\ntags: [b]", "tags: [c]"),
        ("---\ncreated: {{date}}\n---\n", {"a": 1}, "}}\n", "}}\na: 1\n"),
    ],
)
def test_a_key_is_set_in_the_form_and_spelling_that_the_note_uses(text, values, old, new, newline):
    doc = Document(text.replace("\n", newline))
    assert set_metadata(doc, values).text == text.replace(old, new).replace("\n", newline)


@pytest.mark.parametrize("text", [KILN, JSON, ZOLA, PATCH, "---\nTags: [a]\n---\n"])
def test_unsetting_tags_works_in_every_form(text):
    assert tags(set_metadata(Document(text), {}, ["tags"])) == ()


def test_broken_toml_names_its_line_and_still_locks():
    doc = Document("+++\nlocked = true\ntitle = Kiln\n+++\n")
    with pytest.raises(GitmemError, match="TOML at line 3"):
        set_metadata(doc, {"a": 1})
    assert labels(doc.text).locked


def test_only_toml_texts_hold_links():
    text = '+++\nup = "[[Ana]]" # [[no]]\nb = [[1]]\n[[menu.main]]\n+++\n'
    assert [(link.target, link.relation) for link in links(Document(text))] == [("Ana", "up")]


def test_label_keys_count_in_any_letter_case():
    found = labels("---\nAliases: [Heater]\nTags: [house]\ntag: old\nTITLE: Boiler\nLocked: true\n---\n")
    assert (found.aliases, found.tags, found.title, found.locked) == (("Heater",), ("house", "old"), "Boiler", True)


@pytest.mark.parametrize("text", ["Title: A\n\nb\n", "Note: a\nTitle: B\n", "Title: A\nBy: me\nand you\n"])
def test_prose_with_colons_is_no_header(text):
    assert Document(text).metadata == {}


def test_aliases_with_commas_count_apart_and_whole():
    assert labels("---\naliases: Doe, Jo\n---\n").aliases == ("Doe", "Jo", "Doe, Jo")


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("Kiln log {#kiln}", "Kiln log"),
        ("**Kiln** [log](log.md)", "Kiln log"),
        ('<img src="a.png"> Kiln log [![build](b.svg)](ci.md)', "Kiln log"),
        ("Vec<T> and `**kwargs[a](b)`", "Vec<T> and `**kwargs[a](b)`"),
    ],
)
def test_a_title_is_the_words_of_its_heading(heading, title):
    assert labels(f"# {heading}\n").title == title


@pytest.mark.parametrize("opening", ['!!! note "Mind"\n', "???+ tip\n\n", '=== "Tab"\n\n'])
def test_the_indented_text_of_an_admonition_is_markdown(opening):
    text = f"{opening}    [a](a.md)\n\n    ```\n    [[no]]\n    ```\n\n    # Inside\n\n    [[b]]\n\n# After\n"
    assert (targets(text), headings(text)) == (["a.md", "b"], ["After"])


def test_leading_properties_give_labels_and_later_ones_do_not():
    found = labels("type:: [[Tool]]\n" + PATCH + "  status:: done\n")
    assert (found.aliases, found.tags) == (("Veg patch",), ("garden", "spring jobs"))
    assert (found.type, found.status) == ("Tool", "active")
    assert Document("std::vector is a class\n").metadata == {}


@pytest.mark.parametrize(
    ("content", "expected"),
    [("- sow\n", PATCH.replace("dig", "sow")), ("tags:: a\n\n- sow\n", "tags:: a\nalias:: Veg patch\n\n- sow\n")],
)
def test_an_overwrite_keeps_the_properties_that_it_does_not_name(content, expected):
    assert edits.overwrite(Document(PATCH), content).text == expected


@pytest.mark.parametrize(
    "value", ["{{date}}", "{{date:YYYY-MM-DD}}T{{time}}", "{{ .Date }}", '<% tp.date.now("D: x") %>', "{{title}} notes"]
)
def test_a_template_placeholder_in_yaml_is_text(value):
    doc = Document(f"---\n<%* let a: 1\n-%>\ncreated: {value}\ntags: [{value}, b]\n---\n")
    assert (doc.problem, doc.metadata) == (None, {"created": value, "tags": [value, "b"]})


def test_a_placeholder_does_not_excuse_a_real_mistake():
    assert Document("---\ncreated: {{date}}\ntitle: Plan: phase 2\n---\n").problem.details["line"] == 3


@NEWLINES
@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("$$", "$$"),
        ("Area:\n$$", "$$ {#eq}"),
        ("\\[", "\\]"),
        ("\\begin{align*}", "\\end{align*}"),
        ("%%", "%%"),
        ("%% to do", "later %%"),
        ("<!--", "-->"),
        ("{{< highlight sh >}}", "{{< /highlight >}}"),
        ("{{% highlight sh %}}", "{{% /highlight %}}"),
        ("{{< box >}}", "{{< /box >}}"),
        ("{% comment %}", "{% endcomment %}"),
        ("<%*", "%>"),
        ("{/*", "*/}"),
        ("{::comment}", "{:/comment}"),
        ("#+BEGIN_SRC sh", "#+END_SRC"),
    ],
)
def test_maths_comments_and_shortcodes_hold_no_headings_tags_or_links(opening, closing, newline):
    text = f"## Area\n\n{opening}\nA\n=\n\n# no\n #no [[no]] [n](no.md)\n{closing}\n\n## Volume\n#yes [[yes]]\n"
    text = text.replace("\n", newline)
    assert (headings(text), labels(text).title) == (["Area", "Volume"], "a")
    assert (labels(text).tags, targets(text)) == (("yes",), ["yes"])


@pytest.mark.parametrize(
    "text",
    [
        '<div class="box"\n  style="color: #c0ffee">Hi</div>',
        "<div>\n #no [[no]]\n</div>",
        'A <span title="a > b #no [[no]]">word</span>',
        "A %% #no\n[[no]] %% b <!-- #no [[no]] --> c",
        "A $$ #no [[0, 1]] $$ and $x [[0, 1]] y$",
        '{{< figure caption="a #no [[no]]" >}}',
        "<% tp.file.include('[[no]]') %>",
        "A {/* #no [[no]] */} b {>> #no [[no]] <<}",
        "[//]: # (a #no [[no]])\n[comment]: <> (a #no)",
        "- item\n  $$\n  [[no]]\n\n  #no\n  $$",
        '[up]: #no "Title"\n[a]( #no )',
        "> %%\n> [[no]]\n>\n> #no\n> %%",
    ],
)
def test_html_and_inline_comments_hold_no_tags_or_links(text):
    text += "\n\nFor #decor and [[paint]]\n"
    assert (labels(text).tags, targets(text)) == (("decor",), ["paint"])


@pytest.mark.parametrize(
    "text",
    [
        "%% never closed\n\n# A\n[[x]]",
        "$$ is the shell's id\n\n# A\n[[x]]\n\n$$ again",
        "It %% starts\nhere\n%%\n\n# A\n[[x]]\n\n%%\nmore\n%%",
        "# A\n$5 for [[x]] or $6",
        "# A\n`%%` [[x]] `%%`",
        "{{< figure >}}\n\n# A\n[[x]]\n\n{{< figure >}}\n{{< /figure >}}",
        "{{% notice %}}\n# A\n[[x]]\n{{% /notice %}}",
        "- $$\n  a\n\n# A\n[[x]]\n$$",
        "# A\n[^1]: see\n    [[x]]",
    ],
)
def test_a_mark_that_opens_nothing_hides_nothing(text):
    assert (headings(text), targets(text)) == (["A"], ["x"])


def test_maths_comments_and_footnotes_are_blocks_of_their_own():
    found = blocks("$$\na\n$$\n%% b %%\n[^1]: c\n\n    d\n[e]: f\n")
    assert [(block.kind, block.line, block.end_line) for block in found[:3]] == [
        ("math", 0, 3),
        ("comment", 3, 4),
        ("footnote", 4, 8),
    ]


@NEWLINES
@pytest.mark.parametrize("section", [None, "Doing"])
@pytest.mark.parametrize(
    "ending",
    [
        "\n" + SETTINGS,
        "\n\n\n" + SETTINGS.rstrip(),
        "\n[^1]: survey, page 4\n",
        "\n---\n\n[^1]: one\n\n    two\n\n[^2]: three\n",
        '\n[//begin]: # "Autogenerated"\n[a]: a.md "A"\n[//end]: # "Autogenerated"\n',
        "\n<!-- Links -->\n[a]: a.md\n\n" + SETTINGS,
        "\n<!-- vim: spell -->\n",
        "\n{/* reviewed */}\n",
        "\n*[PVA]: a glue\n*[MDF]: a board\n",
    ],
)
def test_an_append_goes_above_what_a_note_keeps_at_its_end(ending, section, newline):
    doc = Document(f"## Doing\n\n- [ ] sand\n{ending}".replace("\n", newline))
    assert edits.append(doc, "- [ ] paint", section).text == doc.text.replace("sand", f"sand{newline}- [ ] paint")


@pytest.mark.parametrize(
    ("old", "content", "new"),
    [
        ("# A\n- a\n\n***\n\n# B\n", "- b", "# A\n- a\n- b\n\n***\n\n# B\n"),
        ("# A\na\n\n---\n# B\n", "b", "# A\na\n\nb\n\n---\n# B\n"),
        ('# A\na\n\n<a id="b"></a>\n# B\n', "b", '# A\na\n\nb\n\n<a id="b"></a>\n# B\n'),
        ("# A\n\n" + SETTINGS, "- b", "# A\n\n- b\n\n" + SETTINGS),
        ("# A\na\n\n[^1]: x\n\n" + SETTINGS, "[^2]: y", "# A\na\n\n[^1]: x\n[^2]: y\n\n" + SETTINGS),
        ("# A\n\n" + SETTINGS, "%% open", "# A\n\n%% open\n%%\n\n" + SETTINGS),
        ("# A\n|a|\n|-|\n<!-- TBLFM: @2=1 -->\n", "|b|", "# A\n|a|\n|-|\n|b|\n<!-- TBLFM: @2=1 -->\n"),
        ("# A\na\n\n---\n", "b", "# A\na\n\n---\n\nb\n"),
        ("# A\n\n<!-- Write here -->\n", "b", "# A\n\n<!-- Write here -->\n\nb\n"),
        ("# A\n- a\n\n<!-- END generated -->\n", "b", "# A\n- a\n\n<!-- END generated -->\n\nb\n"),
    ],
)
def test_an_append_to_a_section_keeps_to_its_text(old, content, new):
    assert edits.append(Document(old), content, "A").text == new


def test_an_append_to_a_board_goes_above_its_archive():
    text = "---\nkanban-plugin: board\n---\n## Doing\n\n- sand\n\n***\n\n## Archive\n\n- saw\n\n" + SETTINGS
    assert edits.append(Document(text), "- paint").text == text.replace("sand", "sand\n- paint")


def test_an_append_to_a_drawing_goes_above_its_data():
    text = "---\nexcalidraw-plugin: parsed\n---\nNotes\n\n# Excalidraw Data\n## Text Elements\n%%\n## Drawing\n%%\n"
    assert edits.append(Document(text), "More").text == text.replace("Notes", "Notes\n\nMore")


@pytest.mark.parametrize(
    ("old", "section", "new"),
    [
        (KILN, None, KILN.replace("+++\n\n", "+++\n- new\n\n")),
        (PATCH, None, PATCH.replace("- dig", "- new\n- dig")),
        (PELICAN, None, PELICAN.replace("## ", "- new\n\n## ")),
        ("# A\nid:: 1\n- a\n", "A", "# A\nid:: 1\n- new\n- a\n"),
        ("<!-- lint: off -->\n\na\n", None, "<!-- lint: off -->\n\n- new\n\na\n"),
        ("# A\n\n" + SETTINGS, "A", "# A\n\n- new\n\n" + SETTINGS),
        (
            "---\nkanban-plugin: board\n---\n# A\n\n**Complete**\n- a\n",
            "A",
            "---\nkanban-plugin: board\n---\n# A\n\n**Complete**\n- new\n- a\n",
        ),
    ],
)
def test_a_prepend_goes_below_what_a_note_keeps_at_its_top(old, section, new):
    assert edits.prepend(Document(old), "- new", section).text == new


def test_the_last_section_is_replaced_and_followed_above_the_settings():
    doc = Document("# A\n\n- a\n\n" + SETTINGS)
    assert edits.replace_section(doc, "A", "- b")[0].text == doc.text.replace("- a", "- b")
    assert edits.replace_section(doc, "A", "- b\n\n" + SETTINGS)[0].text == doc.text.replace("- a", "- b")
    assert edits.insert_after_section(doc, "A", "# B").text == doc.text.replace("- a", "- a\n\n# B")


def test_the_visible_text_has_no_addresses_comments_or_settings_and_keeps_its_lines():
    body = (
        "See [the plan](plan.md 'T'), ![a map](map.png), [[Ana|her]] and [[Bo]]. ^a1b2c3\n"
        '<a\nhref="x.md">Go</a> %% why %%`<b>`\n  id:: 12\n\n[r]: r.md\n' + SETTINGS
    )
    text, addresses = visible(body)
    assert text.split("\n") == ["See the plan, a map, her and [[Bo]].", " ", "Go  `<b>`", *[""] * 9]
    assert sorted(addresses) == ["Ana", "map.png", "plan.md", "r.md", "x.md"]
    assert visible("[[her|Ana]]", alias_first=True) == ("her", ["Ana"])
