"""What goes into a bundle, and that it fits."""

import random
import subprocess
import sys

import pytest

from gitmem import GitmemError
from gitmem.search.budget import CUT, tokens

FILLER = "Routine words that fill a section up. " * 12


def paths(bundle):
    return [note.path for note in bundle.notes]


def reasons(bundle):
    return {note.path: note.reason for note in bundle.omitted}


def test_mandatory_notes_and_the_root_note_come_whatever_is_asked(vault, put):
    put({"MEMORY.md": "Start here.", "sub/MEMORY.md": "Not this.", "db.md": "The okapi lives here."})
    vault.write("rule", content="Never force-push.", authority="mandatory")
    bundle = vault.recall("okapi", folder=".")
    assert [(note.path, note.authority) for note in bundle.notes] == [
        ("MEMORY.md", "mandatory"),
        ("rule.md", "mandatory"),
        ("db.md", "advisory"),
    ]
    assert paths(vault.recall("okapi", tags=["none"])) == ["MEMORY.md", "rule.md"]
    for note in bundle.notes:
        assert note.checksum == vault.read(note.uri).checksum
        assert all(text.strip() in bundle.markdown for text in (note.uri, note.checksum, note.content))


def test_mandatory_notes_pass_the_budget_whole_with_a_warning(vault):
    vault.write("rule", content=FILLER * 5, authority="mandatory")
    vault.write("db", content="okapi")
    bundle = vault.recall("okapi", budget=50)
    assert [note.content for note in bundle.notes] == [vault.read("rule").content]
    assert bundle.tokens > 50 and "over the budget" in bundle.warnings[0]
    assert reasons(bundle) == {"db.md": "budget"}


def test_only_live_notes_with_a_recalled_status_count(vault, put):
    vault.write("draft", content="okapi", status="draft", authority="mandatory")
    vault.write("stale", content="okapi", metadata={"valid_until": "2020-01-01"})
    vault.write("rule", content="Old rule.", authority="mandatory")
    vault.revise("rule", content="New rule.")
    bundle = vault.recall("okapi")
    assert [(note.path, note.supersedes) for note in bundle.notes] == [("rule-v2.md", ["rule.md"])]
    assert reasons(bundle) == {"draft.md": "status", "stale.md": "expired", "rule.md": "superseded"}
    assert "Old rule" not in bundle.markdown
    put({".gitmem.toml": '[recall]\nstatuses = ["active", "Draft"]\n'})
    assert "draft.md" in paths(vault.recall("okapi"))


def test_a_match_on_superseded_text_gives_the_live_note(vault):
    vault.write("db", content="We use postgres.")
    vault.revise("db", content="We use sqlite.")
    assert paths(vault.recall("postgres")) == ["db-v2.md"]
    bundle = vault.recall("postgres", include_superseded=True)
    assert (paths(bundle), bundle.omitted) == (["db-v2.md", "db.md"], [])
    assert "**superseded by** memory://db-v2" in bundle.markdown


def test_a_question_that_no_note_is_about_recalls_none(vault, put):
    put({"db.md": "The database password is rotated each month.", "lunch.md": "Lunch is at noon."})
    bundle = vault.recall("in which month do swallows migrate to Africa?")
    assert (bundle.notes, bundle.markdown, reasons(bundle)) == ([], "", {"db.md": "relevance"})
    assert [(note.path, note.relevance > 0.5) for note in vault.recall("rotate the password").notes] == [
        ("db.md", True)
    ]


def test_drafts_cannot_crowd_out_an_active_note(vault, put):
    put({f"d{n}.md": "---\nstatus: draft\n---\nokapi okapi" for n in range(90)} | {"n.md": f"okapi {FILLER}"})
    assert paths(vault.recall("okapi")) == ["n.md"]


@pytest.mark.parametrize("address", ["log/Outage.md", "memory://log/Outage", "[[Outage]]", "The outage"])
def test_a_correction_is_named_and_follows(vault, address):
    vault.write("log/Outage", content="# The outage\n\nAn okapi did it.", layer="episodic")
    vault.write("fix", content="It was DNS.", metadata={"corrects": address})
    bundle = vault.recall("okapi")
    assert (paths(bundle), bundle.notes[0].corrected_by) == (["log/Outage.md", "fix.md"], ["fix.md"])


def test_a_long_note_is_cut_to_the_sections_that_match(vault, put):
    parts = [f"## S{n}\n\n{FILLER}\n" for n in range(20)]
    parts[12] += "\n### Deep\n\nThe okapi is shy.\n"
    put({"n.md": "# Guide\n\n" + "\n".join(parts)})
    bundle = vault.recall("okapi", budget=300)
    assert bundle.notes[0].content == f"# Guide\n\n{CUT}\n\n## S12\n\n{CUT}\n\n### Deep\n\nThe okapi is shy.\n\n{CUT}"
    assert (bundle.notes[0].sections, bundle.omitted[0].sections[:2]) == (["Deep"], ["S0", "S1"])


def test_a_section_that_could_never_fit_gives_its_lines_around_the_match(vault, put):
    put({"n.md": "".join(f"- item {n}\n" if n != 700 else "- the okapi\n" for n in range(2000))})
    (note,) = vault.recall("okapi", budget=300).notes
    assert note.is_cut and "- item 699\n- the okapi\n- item 701" in note.content


def test_one_long_match_leaves_room_for_the_next(vault, put):
    put({"long.md": "".join(f"## Okapi {n}\n\nokapi {FILLER}\n\n" for n in range(50)), "short.md": "An okapi."})
    assert sorted(paths(vault.recall("okapi", budget=1000))) == ["long.md", "short.md"]


def test_the_brief_has_rules_identity_recent_changes_and_a_map(vault):
    vault.write("rule", content="Be brief.", authority="mandatory")
    vault.write("people/me", content="I like tea.", layer="identity")
    vault.write("plans/q3", content="# Q3\n\nUnasked.", tags=["plan"], agent="scribe")
    vault.write("plans/draft", content="Unripe.", status="draft")
    bundle = vault.recall()
    assert paths(bundle) == ["rule.md", "people/me.md"]
    assert [change.path for change in bundle.recent] == ["plans/q3.md", "people/me.md", "rule.md"]
    assert "Q3 (scribe)" in bundle.markdown and "plans/ 2" in bundle.markdown and "#plan 1" in bundle.markdown


def test_an_empty_vault_gives_an_empty_bundle_and_no_budget_is_refused(vault):
    assert (vault.recall().markdown, vault.recall("okapi").tokens) == ("", 0)
    with pytest.raises(GitmemError, match="budget"):
        vault.recall(budget=0)


def test_every_budget_is_kept_and_only_the_notes_own_lines_are_given(vault, put):
    chance = random.Random(1)
    pieces = [
        "okapi here",
        FILLER,
        "## Okapi",
        "### Sub",
        "# Top",
        "明天部署数据库" * 9,
        "```\nx = {1: [2]}\n```",
        "- a",
    ]
    notes = {f"n{n}.md": "\n\n".join(chance.choices(pieces, k=chance.randrange(1, 30))) for n in range(25)}
    put({path: "---\nlayer: identity\n---\n" + text for path, text in notes.items()})
    vault.commit()
    for budget in [1, 5, 20, *chance.sample(range(30, 3000), 25)]:
        for query in ("okapi", "部署 routine", None):
            bundle = vault.recall(query, budget=budget)
            assert len(bundle.markdown) / 4 <= tokens(bundle.markdown) == bundle.tokens <= budget
            for note in bundle.notes:
                assert set(note.content.split("\n")) <= {*notes[note.path].split("\n"), CUT, ""}
                assert note.is_cut == (note.content != notes[note.path]) == (note.path in reasons(bundle))


def test_a_brief_from_a_warm_index_imports_no_parser_and_no_typer(vault):
    vault.write("rule", content="# Rule\n\nBe brief.", authority="mandatory")
    vault.recall()
    program = (
        "import sys; from gitmem.ops.recall import recall; from gitmem.vaults.registry import open_vault\n"
        "print(recall(open_vault(sys.argv[1])).markdown, {'typer', 'markdown_it', 'numpy'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", program, vault.root], capture_output=True, text=True).stdout
    assert "Be brief." in output and output.endswith("set()\n")


def test_the_brief_spends_the_rest_of_its_budget_on_the_index(vault, put):
    put({f"imported/{number:03}.md": f"# Imported page {number}\n\nSee [[glossary]].\n" for number in range(300)})
    put({"imported/glossary.md": "# Glossary\n", "imported/draft.md": "---\nstatus: draft\n---\nUnripe.\n"})
    vault.write("why-postgres", "# Why Postgres\n")
    vault.write("old", "Out of date.")
    vault.revise("old", "Up to date.", to="new")
    vault.commit()
    bundle = vault.recall(budget=1000)
    assert 950 <= bundle.tokens <= 1000 and "There are more" in bundle.markdown
    assert {note.path for note in bundle.index[:3]} == {"imported/glossary.md", "new.md", "why-postgres.md"}
    assert {"new.md", "why-postgres.md"} <= {note.path for note in bundle.recent}
    everything = vault.recall(budget=20_000)
    assert len(everything.index) == 303 and "There are more" not in everything.markdown
    lines = everything.markdown.splitlines()
    assert all(sum(note.uri.removeprefix("memory://") in line for line in lines) == 1 for note in everything.index)
    assert vault.recall("postgres").index == []
