"""`review` of a range and of what is unseen, in a vault of its own and in one beside code."""

import random
import shutil

import pytest
from markdown_it import MarkdownIt

from gitmem import GitmemError, Vault
from tests.running import commit_by_hand, git, gitmem, put, refusal
from tests.support.in_repo import BOTH_KINDS
from tests.support.team import change, sync_by

PLAN = "# Plan\n\nIntro.\n\n## Tasks\n\n- one\n\n## Risks\n\nNone.\n"
LONG_AGO = {"GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z", "GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}


@pytest.fixture
def notes(vault):
    """A vault with two notes, on the branch `work`, which has just parted from `main`."""
    vault.apply([{"op": "write", "note": name, "content": text} for name, text in (("plan", PLAN), ("db", "MySQL"))])
    git(vault, "switch", "-qc", "work")
    return vault


def changes(review):
    return {note.path: note.change for note in review.notes}


@BOTH_KINDS
def test_a_range_gives_each_kind_of_change_with_its_sections_and_writers(notes):
    notes.write("old", "# Old\n"), notes.write("draft", "# Draft\n")
    start = git(notes, "rev-parse", "HEAD")
    notes.edit("plan", "append", "- two", section="Tasks", agent="bot")
    notes.edit("plan", "set_metadata", metadata={"owner": "ops"})
    notes.revise("db", "Postgres")
    notes.move("draft", "final/draft.md"), notes.delete("old")
    notes.write("gone", "x"), notes.delete("gone")
    found = {note.path: note for note in notes.review(f"{start}..HEAD").notes}
    assert {path: note.change for path, note in found.items()} == {
        "plan.md": "edited",
        "db.md": "superseded",
        "db-v2.md": "added",
        "final/draft.md": "moved",
        "old.md": "deleted",
    }
    plan = found["plan.md"]
    assert (plan.sections, plan.labels) == (["Tasks"], ["owner"])
    assert (plan.authors, plan.agents) == (["bot", "Test Person"], ["bot"])
    assert (found["db.md"].superseded_by, found["final/draft.md"].moved_from) == ("db-v2.md", "draft.md")


@pytest.mark.parametrize("dots", ["..", "..."])
@BOTH_KINDS
def test_a_range_leaves_out_what_its_start_did_meanwhile_also_once_merged_in(notes, dots):
    notes.edit("plan", "append", "- two", section="Tasks", agent="bot")
    git(notes, "switch", "-q", "main")
    notes.edit("plan", "replace_section", "Many.", section="Risks"), notes.write("other", "x")
    for _ in range(2):
        (note,) = notes.review(f"main{dots}work").notes
        assert (note.path, note.sections, note.authors) == ("plan.md", ["Tasks"], ["bot"])
        git(notes, "switch", "-q", "work"), git(notes, "merge", "-q", "--no-verify", "--no-edit", "main")


@BOTH_KINDS
def test_what_touches_a_rule_comes_first_even_if_the_range_lifts_the_rule(notes):
    settings = (notes.root / ".gitmem.toml").read_text()
    commit_by_hand(notes, {".gitmem.toml": settings + '[policy]\nprotected = ["rules/"]\n', "rules/r.md": "Never.\n"})
    start = notes.write("z", "Always.", authority="mandatory").commit
    notes.write("a", "Plain."), notes.edit("z", "set_metadata", unset=["authority"])
    commit_by_hand(notes, {".gitmem.toml": settings, "rules/r.md": "Sometimes.\n"})
    review = notes.review(f"{start}..")
    assert [(note.path, note.rules) for note in review.notes] == [
        ("rules/r.md", ["protected"]),
        ("z.md", ["mandatory"]),
        ("a.md", []),
    ]
    assert review.settings == ["policy.protected"]


@BOTH_KINDS
def test_a_supersession_by_trailers_alone_is_listed(notes):
    commit_by_hand(notes, {}, "--trailer", "Supersedes: db.md", "--trailer", "Superseded-By: plan.md")
    assert changes(notes.review("main..")) == {"db.md": "superseded"}


def test_adding_a_section_does_not_mark_its_namesakes_and_line_endings_are_no_change(notes):
    start = notes.write("log", "## Entry\n\nfirst\n\n## Entry\n\nsecond\n\n## Old\n\ntext\n").commit
    commit_by_hand(
        notes, {"log.md": "## Entry\r\n\r\nnew\r\n\r\n## Entry\r\n\r\nfirst\r\n\r\n## Entry\r\n\r\nsecond\r\n"}
    )
    assert notes.review(f"{start}..").notes[0].sections == ["Entry[0]", "Old"]


def test_text_from_notes_and_names_stays_text_in_a_comment(notes):
    headings = ["@everyone | <img src=x> #12", "a `tick` and ``two``", r"back\|slash", "[x](http://e.example) :tada:"]
    put(notes, "@team `x`.md", "".join(f"## {heading}\n\ntext\n\n" for heading in headings))
    git(notes, "add", "-A"), git(notes, "commit", "--no-verify", "-qm", "Add", "--author", "@admin | *x* <a@b.c>")
    tokens = MarkdownIt("commonmark").enable("table").parse(notes.review("main..", markdown=True).markdown)
    assert [token.type for token in tokens].count("td_open") == 4
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} == {"text", "code_inline"}
    assert not any(sign in child.content for child in inline if child.type == "text" for sign in "@<#[")
    assert {*headings, "@team `x`.md", "@admin | *x*"} == {each.content for each in inline if each.type != "text"}


def test_a_comment_on_very_many_notes_fits_a_host(vault):
    commit_by_hand(vault, {f"{'long-name-' * 15}{number}.md": f"# {'Title ' * 30}\n" for number in range(200)})
    text = vault.review("HEAD~1..", markdown=True).markdown
    assert len(text) < 65_536 and "200 changed" in text and "more, which" in text


def test_bad_ranges_are_refused_with_a_way_on(notes):
    refusal("not_found", notes.review, "nowhere..HEAD")
    refusal("not_found", notes.review, "--output=x..")
    assert "main.." in refusal("not_found", notes.review, "main").hint
    refusal("usage", notes.review, "main..", done=True)


@BOTH_KINDS
def test_unseen_is_what_agents_changed_and_not_ones_own_edits(notes):
    assert notes.review().notes == []
    notes.edit("plan", "append", "- two", section="Tasks", agent="bot")
    notes.edit("plan", "append", "Mine.", section="Risks"), notes.edit("db", "append", "Mine.")
    notes.move("plan", "plans/q3.md")
    (note,) = notes.review().notes
    assert (note.path, note.change, note.sections, note.authors) == ("plans/q3.md", "edited", ["Tasks"], ["bot"])
    assert notes.status().unseen == 1
    assert notes.review(done=True).seen == 1
    notes.close(), shutil.rmtree(notes.workspace.repo.state_dir)
    with Vault.open(notes.root) as reopened:
        assert (reopened.review().notes, reopened.status().unseen) == ([], 0)


def test_done_until_a_commit_leaves_later_changes_unseen_and_agents_cannot_mark(notes):
    first = notes.write("a", "x", agent="bot").commit
    notes.write("b", "x", agent="bot")
    with Vault.open(notes.root, agent="bot") as agent:
        refusal("protected", agent.review, done=True)
    assert notes.review(done=True, until=first).warnings
    assert changes(notes.review()) == {"b.md": "added"}


@pytest.mark.parametrize("method", ["rebase", "merge"])
def test_a_teammates_backdated_change_is_unseen_and_a_replayed_one_stays_seen(one, two, method, monkeypatch):
    sync_by(method, one, two)
    two.edit("plan", "append", "- second", agent="bot")
    two.review(done=True)
    with monkeypatch.context() as patch:
        for name, value in LONG_AGO.items():
            patch.setenv(name, value)
        change(one, "limit: 5", "limit: 9"), one.sync()
    two.sync()
    (note,) = two.review().notes
    assert (note.sections, note.authors, note.agents) == (["Plan"], ["Person one"], [])


def test_what_was_there_before_cloning_is_not_news(team, one):
    assert team.clone("three").status().unseen == 0


@pytest.mark.parametrize("how", [["rebase", "main"], ["merge", "--squash", "work"]])
@BOTH_KINDS
def test_a_reviewed_branch_stays_seen_after_a_rebase_or_a_squash(notes, how):
    notes.edit("plan", "append", "- two", agent="bot"), notes.edit("plan", "append", "- three", agent="bot")
    notes.review(done=True)
    git(notes, "switch", "-q", "main"), notes.write("fresh", "x", agent="bot")
    git(notes, "switch", "-q", "work" if how[0] == "rebase" else "main"), git(notes, *how)
    git(notes, "commit", "--no-verify", "--allow-empty", "-qm", "Squashed", "--author", "Host <host@example.com>")
    assert changes(notes.review()) == {"fresh.md": "added"}


def test_an_amended_commit_is_unseen_again(notes):
    notes.write("a", "harmless", agent="bot"), notes.review(done=True)
    put(notes, "a.md", "something else\n")
    git(notes, "commit", "--no-verify", "-qa", "--amend", "--no-edit")
    assert changes(notes.review()) == {"a.md": "added"}


def test_the_command_prints_a_line_for_each_note(vault):
    vault.write("rule", "# Rule\n\n## \x1b[31mWhen\n\nAlways.\n", authority="mandatory", agent="bot")
    printed = gitmem(vault, "review", "--diff").stdout.decode()
    assert printed.startswith("added       rule.md  [mandatory]  bot (agent)\n") and "\x1b" not in printed
    assert "+Always." in printed and "gitmem review --done --until" in printed


@pytest.mark.parametrize("seed", range(3))
def test_applying_a_ranges_changes_to_its_start_gives_the_notes_at_its_end(vault, seed):
    rng, names = random.Random(seed), [f"{name}.md" for name in "abcd"]
    for number in range(40):
        one, other = rng.sample(names, 2)
        calls = [(vault.write, one, f"note {number}"), (vault.edit, one, "append", f"line {number}")]
        call, *arguments = rng.choice([*calls, (vault.move, one, other), (vault.delete, one)])
        try:
            call(*arguments)
        except GitmemError as error:
            assert error.code in ("not_found", "exists")

    def blobs(commit):
        rows = (line.split() for line in git(vault, "ls-tree", commit).split("\n"))
        return {path: blob for _, _, blob, path in rows if path in names}

    for start in git(vault, "rev-list", "HEAD").split()[1::3]:
        before, after, listed = blobs(start), blobs("HEAD"), vault.review(f"{start}..").notes
        left = {note.moved_from or note.path for note in listed if note.change != "added"}
        come = {note.path for note in listed if note.change != "deleted"}
        assert left <= before.keys() and come <= after.keys()
        assert {path: before[path] for path in before.keys() - left} == {
            path: after[path] for path in after.keys() - come
        }
