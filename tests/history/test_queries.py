"""blame, chain, log, diff, and reading the past."""

import random

from gitmem import Vault
from gitmem.history.words import marked_lines
from tests.running import commit_by_hand, git, gitmem, gitmem_json, put, refusal
from tests.support.states import text


def owners(vault, note, **options):
    return [run.commit for run in vault.blame(note, **options).runs for _ in range(run.start, run.end + 1)]


def test_blame_gives_who_when_and_why_across_moves(vault):
    first = vault.write("a", "# A\n\n## Tasks\n- one\n\n## Notes\ntext\n").commit
    second = vault.edit("a", "append", "- two", section="Tasks", agent="bot", message="Asked for").commit
    vault.move("a", "d/b")
    git(vault, "mv", "d/b.md", "c.md")
    commit_by_hand(vault, {})
    put(vault, "c.md", text(vault, "c.md") + "by hand")
    runs = vault.blame("c").runs
    assert [(run.start, run.end, run.commit) for run in runs] == [
        (1, 4, first),
        (5, 5, second),
        (6, 8, first),
        (9, 9, None),
    ]
    assert (runs[1].agent, runs[1].committer, runs[1].message, runs[1].text) == (
        "bot",
        "Test Person",
        "Asked for",
        "- two\n",
    )
    assert (runs[0].author, runs[0].agent, runs[0].time[:2]) == ("Test Person", None, "20")
    assert owners(vault, "c", section="Tasks") == [first, first, second, first]
    assert set(owners(vault, "c", at=first)) == {first}
    printed = gitmem(vault, "blame", "c").stdout.decode()
    assert "bot (agent)  Asked for" in printed and "Not committed yet" in printed
    refusal("section_not_found", vault.blame, "c", section="Nope")


def test_blame_of_empty_and_untracked_notes(vault):
    commit_by_hand(vault, {"empty.md": ""})
    put(vault, "new.md", "x\n")
    assert owners(vault, "empty") == [] and owners(vault, "new") == [None]


def test_blame_sees_through_encodings_and_filters(vault):
    git(vault, "config", "filter.zip.clean", "gzip -n")
    git(vault, "config", "filter.zip.smudge", "gzip -d")
    first = commit_by_hand(vault, {".gitattributes": "z.md filter=zip\n", "a.md": "one\ntwo", "z.md": "one\ntwo\n"})
    commit_by_hand(vault, {"a.md": "one\r\ntwo\r\n".encode("utf-16")})
    last = commit_by_hand(vault, {"a.md": "one\r\nnew\r\ntwo\r\n".encode("utf-16"), "z.md": "one\nnew\ntwo\n"})
    assert owners(vault, "a") == owners(vault, "z") == [first, last, first]


def test_blame_agrees_with_git_across_merges(vault):
    chance, fresh = random.Random(5), (f"line {number}\n" for number in range(10_000))
    commit_by_hand(vault, {".gitattributes": "*.md merge=union\n", "a.md": "".join(next(fresh) for _ in range(30))})

    def change():
        lines = text(vault, "a.md").splitlines(keepends=True)
        place = chance.randrange(len(lines))
        lines[place : place + chance.randrange(2)] = [next(fresh) for _ in range(chance.randint(1, 2))]
        commit_by_hand(vault, {"a.md": "".join(lines)})

    for number in range(5):
        git(vault, "switch", "-qc", f"side{number}")
        change()
        change()
        git(vault, "switch", "-q", "main")
        change()
        git(vault, "merge", "-q", "--no-edit", f"side{number}")
    assert owners(vault, "a") == [line[:40] for line in git(vault, "blame", "-ls", "--root", "a.md").split("\n")]


def test_a_revert_on_another_branch_takes_no_credit(vault):
    first = commit_by_hand(vault, {"a.md": "one\ntwo\n"})
    git(vault, "switch", "-qc", "side")
    commit_by_hand(vault, {"a.md": "one\n"})
    commit_by_hand(vault, {"a.md": "one\ntwo\n"})
    git(vault, "switch", "-q", "main")
    for name in "xyz":
        commit_by_hand(vault, {f"{name}.md": name})
    last = commit_by_hand(vault, {"a.md": "one\ntwo\nthree\n"})
    git(vault, "merge", "-q", "--no-edit", "side")
    assert owners(vault, "a") == [first, first, last]


def test_a_shallow_clone_says_that_its_history_is_cut(vault, tmp_path):
    vault.write("a", "one")
    vault.edit("a", "append", "two")
    git(tmp_path, "clone", "-q", "--depth=1", vault.root.as_uri(), "shallow")
    with Vault.open(tmp_path / "shallow") as shallow:
        assert "cut short" in shallow.blame("a").warnings[0]
        assert "unshallow" in refusal("usage", shallow.undo).hint


def test_a_chain_reads_the_same_from_any_of_its_notes(vault):
    vault.write("db", "one")
    assert [member.path for member in vault.chain("db").chain] == ["db.md"]
    vault.revise("db", "two", message="Upgraded", agent="bot")
    vault.revise("db-v2", "three", to="a")
    for note in ("db", "db-v2", "a"):
        result = vault.chain(note)
        assert ([member.path for member in result.chain], result.current) == (["db.md", "db-v2.md", "a.md"], "a.md")
    assert (result.chain[1].agent, result.chain[1].message, result.forks) == ("bot", "Upgraded", [])
    assert b"current" in gitmem(vault, "chain", "db").stdout


def test_forks_and_circles_are_reported(vault):
    commit_by_hand(vault, {f"{name}.md": name for name in "abcxy"})
    for old, new in ("ab", "ac", "xy", "yx"):
        commit_by_hand(vault, {}, "--trailer", f"Supersedes: {old}.md", "--trailer", f"Superseded-By: {new}.md")
    result = vault.chain("b")
    assert ([member.path for member in result.chain], result.forks) == (["a.md", "b.md", "c.md"], ["a.md"])
    assert "forks" in result.warnings[0] and "circle" in vault.chain("x").warnings[0]


def test_log_by_note_section_agent_operation_and_time(vault, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2020-01-01T12:00:00Z")
    write = vault.write("a", "## One\nx\n\n## Two\ny\n").commit
    monkeypatch.delenv("GIT_AUTHOR_DATE")
    one = vault.edit("a", "append", "more", section="One", agent="bot").commit
    move = vault.move("a", "b").commit
    two = vault.edit("b", "append", "more", section="Two").commit
    vault.write("other", "x")

    def commits(*note, **filters):
        return [entry.commit for entry in vault.log(*note, **filters).entries]

    assert commits("b") == commits("a") == [two, move, one, write]
    assert commits("b", section="One") == [one, write]
    assert commits(agent="bot") == [one]
    assert commits(op="append") == [two, one] and commits(op="move") == [move]
    assert commits(until="2020-06-01") == [write] and commits("b", since="1h") == [two, move, one]
    deleted = vault.delete("b").commit
    assert commits("b")[:2] == [deleted, two]


def test_diff_by_section_marks_the_changed_words(vault):
    first = vault.write("a", "## One\nthe limit is five today\n\n## Two\ny\n").commit
    vault.edit("a", "find_replace", "ten", find="five")
    vault.move("a", "b")
    vault.edit("b", "append", "more", section="Two")
    assert vault.diff("b").files[0].sections == ["Two"]
    result = vault.diff("b", from_=first, section="One")
    assert "more" not in result.diff
    changed = [(kind, word) for kind, spans in marked_lines(result.diff) for word, is_changed in spans if is_changed]
    assert changed == [("removed", "five"), ("added", "ten")]
    assert gitmem_json(vault, "diff", "HEAD~1")["files"][0]["moved_from"] == "a.md"


def test_read_list_and_search_at_a_revision_or_a_date(vault, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T12:00:00Z")
    first = commit_by_hand(vault, {"a.md": "walrus\n", "gone.md": "walrus too\n"})
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    vault.write("a", "heron\n", expect=first)
    vault.move("a", "b")
    vault.delete("gone")
    for at in (first, "HEAD~3", "2020-06-01"):
        assert vault.read("b", at=at).content == vault.read("a", at=at).content == "walrus\n"
        assert [note.path for note in vault.list(at=at).results] == ["a.md", "gone.md"]
        assert {note.path for note in vault.search("walrus", at=at).results} == {"a.md", "gone.md"}
    assert not vault.search("walrus").results
    refusal("not_found", vault.read, "a", at="2019-01-01")


def test_the_diff_of_a_long_line_holds_exactly_that_line(vault):
    line = "word " * 400 + "{} " + "word " * 50 + "\n"
    vault.write("a", line.format("old"))
    vault.edit("a", "find_replace", "new", find="old")
    assert vault.diff("a").diff.endswith(f"@@\n-{line.format('old')}+{line.format('new')}")
