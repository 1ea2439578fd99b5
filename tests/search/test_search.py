"""Order, passages, filters and supersession, in `search` and `list`."""

import subprocess
import sys

import pytest

from gitmem import GitmemError, Vault
from gitmem.search import pool
from tests.running import commit_by_hand, gitmem_json


def listed(vault, *pattern, **options):
    return [note.path for note in vault.list(*pattern, **options).results]


def test_a_title_beats_a_mention_and_close_words_beat_scattered_ones(put, found):
    filler = "Nothing of note happens here. " * 20
    put(
        {
            "mention.md": "# Misc\n\nCaching, caching and more caching.",
            "topic.md": "# Caching\n\nKeep it short.",
            "apart.md": f"Rotate it. {filler} The password. {filler}",
            "close.md": f"{filler} Rotate the password. {filler}",
        }
    )
    assert found("caching") == ["topic.md", "mention.md"]
    assert found("rotate password") == ["close.md", "apart.md"]


def test_a_hit_names_a_section_that_reads_and_marks_its_matches(vault, put):
    put({"n.md": "# N\n\n## Notes\n\nOnly backups.\n\n## Notes\n\nWe restore backups weekly.\n\n## End\n"})
    (hit,) = vault.search("restoring a backup").results
    assert (hit.section, hit.line, hit.snippet) == ("Notes[1]", 9, "We restore backups weekly.")
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["restore", "backups"]
    assert "weekly" in vault.read("n", section=hit.section).content
    assert hit.checksum == vault.read("n").checksum


def test_a_match_deep_in_a_long_note_has_its_own_line_and_section(vault, put):
    put({"log.md": "".join(f"## Day {n}\n\n{'routine work ' * 30}\n\n" for n in range(500)) + "An okapi.\n"})
    (hit,) = vault.search('okapi "Day 3"').results
    assert hit.path == "log.md"
    (hit,) = vault.search("okapi").results
    assert (hit.section, hit.line, hit.snippet) == ("Day 499", 2001, "An okapi.")


def test_pages_add_up_to_the_whole_ranking(vault, put, found):
    put({f"n{n}.md": "common " * (n % 7 + 1) + "rare " * (n % 3 == 0) + "pad " * n for n in range(130)})
    whole = vault.search("common rare", limit=0)
    scores = [hit.score for hit in whole.results]
    assert (len(scores), scores, whole.more) == (130, sorted(scores, reverse=True), False)
    pages = [path for offset in range(0, 130, 13) for path in found("common rare", limit=13, offset=offset)]
    assert pages == [hit.path for hit in whole.results]
    assert vault.search("common", limit=13).next_offset == 13


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"folder": "ops"}, ["ops/a.md", "ops/deep/b.md"]),
        ({"folder": "./OPS/deep/"}, ["ops/deep/b.md"]),
        ({"folder": "op"}, []),
        ({"tags": ["#Infra"]}, ["ops/a.md", "ops/deep/b.md"]),
        ({"tags": ["infra", "db"]}, ["ops/a.md"]),
        ({"type": "DÉCISION"}, ["ops/a.md"]),
        ({"type": "fact"}, ["ops/deep/b.md", "ops2/c.md"]),
        ({"status": "draft"}, ["ops2/c.md"]),
        ({"layer": "procedural", "authority": "mandatory"}, ["ops/deep/b.md"]),
        ({"metadata": {"ver": "1.10"}}, ["ops/a.md"]),
        ({"metadata": {"n": 5, "done": True}}, ["ops/a.md"]),
        ({"metadata": {"owner.team": "core"}}, ["ops2/c.md"]),
        ({"metadata": {"status": "active"}}, ["ops/a.md", "ops/deep/b.md"]),
        ({"metadata": {"x' OR 1 --": "%"}}, []),
    ],
)
def test_list_and_search_share_their_filters(vault, put, found, filters, expected):
    put(
        {
            "ops/a.md": "---\ntags: [infra, db]\ntype: Décision\nver: 1.10\nn: 5\ndone: true\n---\nword",
            "ops/deep/b.md": "---\nlayer: procedural\nauthority: mandatory\n---\nword #infra/net",
            "ops2/c.md": "---\nstatus: draft\nowner: {team: core}\n---\nword #infrastructure",
        }
    )
    assert listed(vault, **filters) == sorted(found("word", **filters)) == expected


def test_filters_by_who_and_when(vault, put, found):
    commit_by_hand(vault, {"old.md": "word"}, "--date=2020-01-15T12:00", "--author=Other <o@example.com>")
    vault.write("bot", content="word", agent="scribe")
    put({"hand.md": "word"})
    assert found("word", agent="scribe") == ["bot.md"]
    assert listed(vault, author="other") == listed(vault, until="2020-01-15") == ["old.md"]
    assert listed(vault, since="1d") == ["bot.md", "hand.md"]
    assert listed(vault, sort="modified") == ["hand.md", "bot.md", "old.md"]


@pytest.mark.parametrize("options", [{"limit": -1}, {"offset": -1}, {"since": "soonish"}, {"folder": "../x"}])
def test_bad_options_are_refused(vault, options):
    with pytest.raises(GitmemError) as refusal:
        vault.search("word", **options)
    assert refusal.value.exit_code == 2


def test_a_superseded_hit_brings_its_successor_above_it(vault, found):
    vault.write("db", content="We use postgres, postgres everywhere.", tags=["old"])
    vault.write("other", content="A long aside that names postgres once among many other words.")
    vault.revise("db", content="We use mysql.", tags=["new"])
    vault.revise("db-v2", content="We use sqlite.")
    hits = vault.search("postgres").results
    assert [(hit.path, hit.superseded_by) for hit in hits] == [
        ("db-v3.md", None),
        ("db-v2.md", "db-v3.md"),
        ("db.md", "db-v2.md"),
        ("other.md", None),
    ]
    assert hits[0].snippet == "We use sqlite."
    assert found("postgres", include_superseded=False, limit=1) == ["other.md"]
    assert found("postgres", tags=["old"]) == ["db.md"]
    assert listed(vault) == ["db-v3.md", "db-v2.md", "db.md", "other.md"]
    assert listed(vault, include_superseded=False) == ["db-v3.md", "other.md"]


@pytest.mark.parametrize(
    ("until", "expired"),
    [("2020-01-01", True), ("2020-01-01T10:00Z", True), ("2020-06", True), ("2999-01-01", False), ("soon", False)],
)
def test_a_note_past_its_time_is_marked(vault, until, expired):
    vault.write("n", content="word", metadata={"valid_until": until})
    assert vault.search("word").results[0].is_expired is expired


def test_the_past_can_be_searched_without_disturbing_the_present(vault, found):
    then = vault.write("n", content="alpaca").commit
    vault.edit("n", "find_replace", find="alpaca", content="bison")
    vault.write("later", content="alpaca")
    assert (found("alpaca", at=then), found("bison", at=then), listed(vault, at=then)) == (["n.md"], [], ["n.md"])
    assert found("alpaca") == ["later.md"]


def test_deleted_notes_are_listed_as_they_last_were(vault):
    for name, tag in (("a", "x"), ("b", "y"), ("kept", "x")):
        vault.write(name, content=f"# Title {name}", tags=[tag])
    commit_by_hand(vault, {"a.md": None, "b.md": None})
    (note,) = vault.list(deleted=True, tags=["x"]).results
    assert (note.path, note.title, note.deleted_in) == ("a.md", "Title a", vault.log().entries[0].commit)


def test_list_takes_a_folder_or_a_glob_and_pages(vault, put):
    put({"p/q1.md": "# Z", "p/q2.md": "# A", "p/r.md": "# M", "[x]/s.md": ""})
    assert listed(vault, "p/q*") == ["p/q1.md", "p/q2.md"]
    assert listed(vault, "[x]") == ["[x]/s.md"]
    page = vault.list("p/", sort="title", limit=1, offset=1)
    assert ([note.path for note in page.results], page.total, page.more) == (["p/r.md"], 3, True)


def test_a_project_covers_the_global_vault_too(home, monkeypatch):
    Vault.init(home / ".gitmem").write("style", content="Indent with tabs.", authority="mandatory")
    subprocess.run(["git", "init", "-q", "code"], check=True)
    Vault.init(home / "code/.gitmem").write("style", content="Indent with spaces.")
    monkeypatch.chdir(home / "code")
    vault = Vault.open()
    hits = {hit.scope: hit for hit in vault.search("indent").results}
    assert "tabs" in vault.read(hits["global"].uri).content
    assert "spaces" in vault.read(hits["project"].uri).content
    assert [note.scope for note in vault.recall("spaces").notes] == ["global", "project"]


def test_the_commands_print_text_and_json_and_import_nothing_heavy(vault):
    vault.write("n", content="# Title\n\nAn \x1b[31m okapi, [[Forest]].")
    program = "import sys; from gitmem.__main__ import main\ntry: main()\nfinally: print(*sys.modules, file=sys.stderr)"
    for words in (["search", "okapi"], ["list"], ["recall", "okapi"], ["links", "n"], ["concepts"], ["context", "n"]):
        command = [sys.executable, "-c", program, *words, "-C", vault.root]
        run = subprocess.run(command, capture_output=True, text=True, check=True)
        assert ("Title" in run.stdout or "Forest" in run.stdout) and "\x1b" not in run.stdout
        assert not {"numpy", "onnxruntime", "inotify_simple", "mcp"} & set(run.stderr.split())
    assert gitmem_json(vault, "search", "okapi")["results"][0]["path"] == "n.md"


def test_a_vault_too_large_to_rank_whole_still_puts_the_best_first(put, found, monkeypatch):
    monkeypatch.setattr(pool, "_MOST_RANKED", 10)
    put({f"n{n}.md": f"server {'disk ' * (n % 3 == 0)}{'rack ' * (n % 4 == 0)}and more" for n in range(100)})
    put({"rare.md": "A server named okapi.", "servers.md": "# Server\n\nAll of them.", "both.md": "disk rack"})
    assert found("okapi server")[:2] == ["rare.md", "servers.md"]
    assert found("disk rack")[0] == "both.md"
    assert len(found("okapi server", limit=0)) == 102
