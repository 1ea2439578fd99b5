"""Where links lead, and what is around a note."""

import pytest

from gitmem import GitmemError
from gitmem.markdown.document import Document
from gitmem.markdown.links import links
from gitmem.search.links import Resolver, broken_links
from gitmem.workspace.view import View

FILES = {
    "plan.md": "",
    "x/plan.md": "",
    "x/y/deep.md": "",
    "z/plan.md": "",
    "z/README.md": "",
    "z/AI Research.md": "",
    "a_b.md": "",
    "a-b.md": "",
    "named.md": "---\nid: k9\naliases: [Nick]\npermalink: docs/perma\n---\n# CI/CD Guide\n",
    "pages/term___block.md": "",
    "pages/p.md": "title:: Page Title\nalias:: one, [[two words]]\n\n- text",
    "img/pic.png": "",
    ".config/tool.toml": "",
}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("[[plan]]", "x/plan.md"),
        ("[[PLAN.md#Top|shown]]", "x/plan.md"),
        ("| a |\n|---|\n| [[plan\\|shown]] |", "x/plan.md"),
        ("[[z/plan]]", "z/plan.md"),
        ("[[/plan]]", "plan.md"),
        ("[[../plan]]", "plan.md"),
        ("[[y/deep]]", "x/y/deep.md"),
        ("[[memory://z/plan]]", "z/plan.md"),
        ("[[ai_research]]", "z/AI Research.md"),
        ("[[a_b]]", "a_b.md"),
        ("[[ci/cd guide]]", "named.md"),
        ("[[nick]]", "named.md"),
        ("[[k9]]", "named.md"),
        ("[[docs/perma]]", "named.md"),
        ("[[term/block]]", "pages/term___block.md"),
        ("[[Page Title]]", "pages/p.md"),
        ("[[two words]]", "pages/p.md"),
        ("![[pic.png]]", "img/pic.png"),
        ("[t](plan.md)", "x/plan.md"),
        ("[t](../z/AI%20Research.md#top)", "z/AI Research.md"),
        ("[t](/plan.md)", "plan.md"),
        ("[t](y/deep)", "x/y/deep.md"),
        ("[t](../z/)", "z/README.md"),
        ("[t]: ../plan.md", "plan.md"),
        ("![t](../img/pic.png)", "img/pic.png"),
        ("[t](../img/)", "img"),
        ("[t](../.config/tool.toml)", ".config/tool.toml"),
        ("[[q/plan]]", None),
        ("[[z]]", None),
        ("[t](./deep.md)", None),
        ("[t](Nick)", None),
        ("[t](../../vault/plan.md)", None),
    ],
)
def test_a_link_leads_where_its_writer_meant(vault, put, written, expected):
    put(FILES | {"x/from.md": written})
    result = vault.links("x/from")
    assert [link.path for link in [*result.outgoing, *result.unresolved]] == [expected]
    view = View.now(vault.workspace)
    broken = broken_links(view.index.links, Resolver(view.index.links.named), ["x/from.md"], view.files)
    assert len(broken) == (expected is None)
    if expected and expected.endswith(".md"):
        assert [link.path for link in vault.links(expected).backlinks] == ["x/from.md"]


def test_links_carry_their_relation_and_skip_code(vault, put):
    put({"a.md": "- depends_on [[b]]\n- ![[b#Top|B]]\n\n`[[c]]` [[Idea]] [w](https://example.com)", "b.md": "# Bee"})
    result = vault.links("a")
    assert [(link.relation, link.anchor, link.embed, link.line, link.title) for link in result.outgoing] == [
        ("depends_on", None, False, 1, "Bee"),
        (None, "Top", True, 2, "Bee"),
    ]
    assert [link.target for link in result.unresolved] == ["Idea"]


def test_the_reversed_alias_is_a_setting_that_links_suggests(vault, put):
    put({"a.md": "[[Shown|topic.b]]", "topic.b.md": ""})
    assert "alias_first" in vault.links("a").warnings[0]
    put({".gitmem.toml": "[links]\nalias_first = true\n"})
    assert [(link.path, link.alias) for link in vault.links("a").outgoing] == [("topic.b.md", "Shown")]


def test_a_title_shared_along_a_chain_leads_to_the_live_note(vault):
    vault.write("a", content="# Database\n\nOld")
    vault.revise("a", content="# Database\n\nNew", to="z")
    vault.write("from", content="[[Database]] [[a]]")
    assert [(link.path, link.is_superseded) for link in vault.links("from").outgoing] == [
        ("z.md", False),
        ("a.md", True),
    ]


def test_a_resolver_can_look_past_a_move(vault, put):
    put({"old.md": "# Title", "gone.md": ""})
    now = Resolver(View.now(vault.workspace).index.links.named)
    then = now.after({"old.md": "x/new.md", "gone.md": None})
    written = links(Document("[[old]] [[new]] [[Title]] [[gone]]"))
    assert [now.resolve(link, "a.md") for link in written] == ["old.md", None, "old.md", "gone.md"]
    assert [then.resolve(link, "a.md") for link in written] == [None, "x/new.md", "x/new.md", None]


def test_concepts_ignore_case_and_separators(vault, put):
    put({"a.md": "[[Rate Limit]] [[rate_limit]] [[b]]", "b.md": "[[Rate Limit]] [[RATE-LIMIT]] [t](a.md)"})

    def counts(*note):
        return [(found.name, found.count, found.notes, found.path) for found in vault.concepts(*note).concepts]

    assert counts() == [("Rate Limit", 4, 2, None), ("b", 1, 1, "b.md")]
    assert [found[1:] for found in counts("b")] == [(2, 1, None)]


def test_context_spreads_through_links_and_shared_concepts(vault, put):
    put({"a.md": "[[b]] [[Idea]]", "b.md": "[[c]]", "c.md": "[[a2]]", "d.md": "[[idea]]", "e.md": "[[a]]", "f.md": ""})

    def around(start, **options):
        return {note.path: (note.depth, note.via) for note in vault.context(start, **options).notes}

    near = {"a.md": (0, "start"), "b.md": (1, "link"), "e.md": (1, "backlink"), "d.md": (1, "concept")}
    assert around("a") == near
    assert around("a", depth=10**9) == near | {"c.md": (2, "link")}
    assert around("[[IDEA]]") == {"a.md": (1, "concept"), "d.md": (1, "concept")}
    assert vault.context("a", limit=2).truncated
    with pytest.raises(GitmemError) as refusal:
        vault.context("Ideas")
    assert (refusal.value.code, refusal.value.candidates) == ("not_found", ["Idea"])


def test_no_title_becomes_mermaid_syntax(vault, put):
    put({"a.md": '# Say "hi" <b>\n\n- needs [[b]]\n\n[[x;y]]', "b.md": ""})
    assert [line.strip() for line in vault.context("a", mermaid=True).mermaid.splitlines()] == [
        "flowchart LR",
        'n0["Say #34;hi#34; #60;b#62;"]',
        'n1["b"]',
        'c0(["x#59;y"])',
        'n0 -->|"needs"| n1',
        "n0 -.-> c0",
        "style n0 stroke-width:3px",
    ]
