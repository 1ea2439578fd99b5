"""What a sync does when both sides touched one file."""

import base64
import os
import shutil
import sys

import pytest

from tests.running import commit_by_hand, git, gitmem, put, refusal
from tests.support.team import PLAN, change, head, level, text


@pytest.mark.parametrize("editor_first", [True, False])
@pytest.mark.parametrize("keep", ["current", "other"])
def test_an_edit_outlives_a_deletion_until_someone_decides(one, two, editor_first, keep):
    one.edit("plan", "append", content="- edited")
    two.delete("plan")
    (found,) = level(*((one, two) if editor_first else (two, one))).conflicts
    assert (found.kind, found.other) == ("deletion", None)
    assert (found.current_author, found.other_author) == ("Person one", "Person two")
    assert "- edited" in text(two) and two.read("plan").conflicted
    two.resolve("plan", keep=keep)
    assert (two.root / "plan.md").exists() == (keep == "current")


@pytest.mark.parametrize("mover_first", [True, False])
@pytest.mark.parametrize("by_hand", [True, False])
def test_an_edit_follows_a_move(one, two, mover_first, by_hand):
    if by_hand:
        commit_by_hand(one, {"plan.md": None, "a.md": PLAN})
    else:
        one.move("plan", "a")
    one.edit("a", "append", content="\n".join(f"- so much more that it looks like another note {n}" for n in range(9)))
    one.move("a", "done/b")
    put(one, "plan.md", "A new note at the old address\n")
    change(two, "limit: 5", "limit: 7")
    assert level(*((one, two) if mover_first else (two, one))).conflicts == []
    assert "limit: 7" in text(one, "done/b.md") and text(one) == "A new note at the old address\n"


def test_a_note_moved_two_ways_ends_in_one_place_with_both_edits(one, two):
    for vault, name in ((one, "a"), (two, "b")):
        vault.move("plan", name)
        vault.edit(name, "append", content=f"- in {name}")
    assert "both a.md and b.md" in level(one, two).warnings[0]
    assert [path.name for path in one.root.glob("*.md")] == ["a.md"]
    assert text(one, "a.md") == PLAN + "- in a\n- in b\n"


def test_one_new_path_and_its_case_twins_become_one_note(one, two):
    one.write("Ideas/List", content="# Ideas\n\n- one\n")
    two.write("ideas/list", content="# Ideas\n\n- two\n")
    two.write("ideas/more", content="More\n")
    assert level(one, two).conflicts == []
    assert git(two, "ls-files", "*/*").split() == ["Ideas/List.md", "Ideas/more.md"]
    assert text(one, "Ideas/List.md") == "# Ideas\n\n- one\n- two\n"


@pytest.mark.parametrize("file_first", [True, False])
def test_a_file_makes_way_for_a_folder(one, two, file_first):
    commit_by_hand(one, {"box": "A file\n"})
    two.write("box/note", content="Inside\n")
    level(*((one, two) if file_first else (two, one)))
    assert (text(one, "box-2"), text(one, "box/note.md")) == ("A file\n", "Inside\n")


@pytest.mark.needs("file modes", "symlinks")
def test_attachments_modes_and_symlinks(one, two):
    commit_by_hand(one, {"logo.png": b"\0old", "run.sh": "a\nb\nc\n", "data.json": '{\n"a": 1\n}\n'})
    level(one, two)
    (one.root / "run.sh").chmod(0o755)
    for vault, name in ((one, "one"), (two, "two")):
        os.symlink(f"{name}.md", vault.root / "link")
        files = {"logo.png": f"\0{name}", "data.json": f'{{\n"a": "é{name}"\n}}\n', ".gitignore": f"{name}.tmp\n"}
        commit_by_hand(vault, files | ({"run.sh": "a\nb\nC\n"} if vault is two else {}))
    found = {each.path: each.other for each in level(one, two).conflicts}
    assert found == {"data.json": '"a": "étwo"\n', "link": "two.md", "logo.png": None}
    assert text(two, "run.sh") == "a\nb\nC\n" and os.access(two.root / "run.sh", os.X_OK)
    assert text(two, ".gitignore") == "one.tmp\ntwo.tmp\n" and os.readlink(two.root / "link") == "one.md"
    refusal("conflict", one.resolve, "logo.png", keep="both")
    for path, keep in (("logo.png", "other"), ("data.json", "other"), ("link", "current")):
        one.resolve(path, keep=keep)
    assert level(one, two).conflicts == []
    assert (text(two, "logo.png"), text(two, "data.json")) == ("\0two", '{\n"a": "étwo"\n}\n')


def test_two_revisions_at_one_path_are_a_conflict(one, two):
    one.revise("plan", content="Use Postgres.\n")
    two.revise("plan", content="Use SQLite.\n")
    (found,) = level(one, two).conflicts
    assert found.path == "plan-v2.md" and "Postgres" in found.current and "SQLite" in found.other
    one.resolve("plan-v2", keep="both")
    assert "Postgres" in text(one, "plan-v2.md") and "SQLite" in text(one, "plan-v2.md")
    assert one.read("plan.md").superseded_by == "plan-v2.md"


def test_two_revisions_at_two_paths_are_both_kept(one, two):
    one.revise("plan", to="a", content="Use Postgres.\n")
    two.revise("plan", to="b", content="Use SQLite.\n")
    level(one, two)
    assert "Postgres" in text(two, "a.md") and "SQLite" in text(one, "b.md")
    assert one.read("plan.md").is_superseded and one.read("plan.md").conflicted
    one.resolve("plan.md", keep="other")


def test_criss_cross_histories_keep_each_addition_once(one, two):
    one.edit("plan", "append", content="- a")
    two.edit("plan", "append", content="- b")
    for vault, source, tip in ((one, two, head(two)), (two, one, head(one))):
        git(vault, "pull", "-q", "--no-rebase", source.root, tip)
    change(one, "- a", "- a, done")
    change(two, "- b", "- b, done")
    assert level(one, two).conflicts == []
    assert sorted(text(one).removeprefix(PLAN).splitlines()) == ["- a, done", "- b, done"]


def test_an_encrypted_note_merges_and_its_conflict_is_never_in_plain_text(team, one, two):
    for vault in (one, two):
        git(vault, "config", "filter.cipher.clean", "base64")
        git(vault, "config", "filter.cipher.smudge", "base64 -d")
    put(one, ".gitattributes", text(one, ".gitattributes") + "private/*.md filter=cipher\n")
    one.write("private/pay", content="salary: 5\n\n- first\n")
    level(one, two)
    for vault, amount in ((one, 10), (two, 20)):
        change(vault, "salary: 5", f"salary: {amount}", "pay")
        vault.edit("pay", "append", content=f"- raise {amount}")
    assert level(one, two).conflicts[0].other == "salary: 20\n"
    assert "salary" not in git(team.remote, "log", "-p", "-m")
    one.resolve("pay", keep="other")
    stored = base64.b64decode(git(one, "cat-file", "blob", "HEAD:private/pay.md"))
    assert stored == b"salary: 20\n\n- first\n- raise 10\n- raise 20\n"


@pytest.fixture
def disputed(one, two):
    change(one, "limit: 5", "limit: 10")
    change(two, "limit: 5", "limit: 20")
    level(one, two)


@pytest.mark.parametrize(
    ("how", "passage"),
    [
        ({"keep": "current"}, "limit: 10"),
        ({"keep": "other"}, "limit: 20"),
        ({"keep": "both"}, "limit: 10\nlimit: 20"),
        ({"content": "limit: 15"}, "limit: 15"),
        ({"content": PLAN.replace("5", "15")}, "limit: 15"),
    ],
)
def test_resolving_changes_only_the_passage(one, two, disputed, how, passage):
    one.edit("plan", "append", content="- later")
    one.resolve("plan", **how)
    level(one, two)
    assert text(two).replace("10\n\nlimit", "10\nlimit") == PLAN.replace("limit: 5", passage) + "- later\n"
    assert not two.read("plan").conflicted and not (two.root / ".gitmem-conflicts").exists()
    refusal("not_found", two.resolve, "plan", keep="other")


def test_a_passage_that_was_edited_since_is_not_overwritten(one, disputed, tmp_path):
    change(one, "limit: 10", "limit: 11")
    refusal("usage", one.resolve, "plan")
    assert "--keep current" in refusal("conflict", one.resolve, "plan", keep="other").hint
    one.resolve("plan", file=put(tmp_path, "new.md", "All new\r\n".encode("utf-16")), whole=True)
    assert text(one) == "All new\n"


def test_resolving_in_two_clones_at_once_does_not_get_stuck(one, two, disputed):
    one.resolve("plan", keep="other")
    two.resolve("plan", content="limit: 15")
    (found,) = level(one, two).conflicts
    assert (found.current, found.other) == ("limit: 20\n", "limit: 15\n")
    for vault in (one, two):
        vault.resolve("plan", keep="other")
    assert level(one, two).conflicts == [] and "limit: 15" in text(one)


@pytest.mark.parametrize("resolved_meanwhile", [True, False])
def test_a_conflict_follows_its_note(one, two, disputed, resolved_meanwhile):
    commit_by_hand(one, {"plan.md": None, "moved.md": text(one)})
    assert one.status().conflicts == ["moved.md"]
    if resolved_meanwhile:
        two.resolve("plan", keep="other")
    level(one, two)
    assert two.read("moved").conflicted != resolved_meanwhile
    assert ("limit: 20" in text(two, "moved.md")) == resolved_meanwhile


def test_three_versions_of_a_line_can_all_be_kept(team, one, two):
    three = team.clone("three")
    for vault, limit in ((one, 10), (two, 20), (three, 30)):
        change(vault, "limit: 5", f"limit: {limit}")
    assert len(level(one, two, three).conflicts) == 2
    refusal("usage", one.resolve, "plan", content="limit: 1")
    one.resolve("plan", keep="both")
    assert all(f"limit: {limit}" in text(one) for limit in (10, 20, 30))


def test_an_immutable_note_can_be_resolved_past_the_server_hook(team, one, two):
    gitmem(team.folder, "hooks", "install", "-C", team.remote)
    for vault, name in ((one, "one"), (two, "two")):
        vault.write("log", content="It happened.\n", layer="episodic", metadata={"by": name})
    assert level(one, two).recorded == ["log.md"]
    one.resolve("log", keep="other", agent="bot")
    assert level(one, two).conflicts == [] and two.read("log").metadata["by"] == "two"


def test_a_damaged_record_still_shows_and_resolves(one, disputed):
    (about,) = one.root.glob(".gitmem-conflicts/plan.md/*.json")
    commit_by_hand(one, {about: "[1"})
    assert "limit: 20" in one.conflicts("plan").conflicts[0].other
    assert one.resolve("plan", keep="current").resolved == [about.stem]


def test_a_record_that_was_deleted_by_hand_still_resolves(one, two, disputed):
    shutil.rmtree(one.root / ".gitmem-conflicts")
    one.resolve("plan", keep="current")
    assert level(one, two).conflicts == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("given", ["café: 15", "# Plan\n\ncafé: 15"])
def test_own_text_keeps_the_frontmatter_encoding_and_line_ends(one, two, encoding, given):
    def note(limit):
        return f"---\r\ntags: [a]\r\ntype: plan\r\n---\r\n# Plan\r\n\r\ncafé: {limit}\r\n".encode(encoding)

    put(one, "plan.md", note(5))
    level(one, two)
    put(one, "plan.md", note(10))
    put(two, "plan.md", note(20))
    assert level(one, two).conflicts[0].other == "café: 20\r\n"
    one.resolve("plan", content=given)
    assert (one.root / "plan.md").read_bytes() == note(15)


@pytest.mark.parametrize("name", ["-S *\n:(top).md", "議事録/🌱.md"])
def test_odd_file_names_merge_and_conflict_like_any(one, two, name):
    for vault, line in ((one, "a: 5\n"), (one, "a: 10\n"), (two, "a: 20\n")):
        commit_by_hand(vault, {name: line})
        if "5" in line:
            level(one, two)
    assert level(one, two).recorded == [name]
    one.resolve(name, keep="other")
    assert level(one, two).conflicts == [] and text(two, name) == "a: 20\n"


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name")
def test_a_name_that_is_not_utf8_arrives_like_any(one, two):
    for line in ("new\n", "changed\n"):
        commit_by_hand(one, {"odd\udcff.txt": line})
        two.edit("plan", "append", content=line)
        level(one, two)
        assert text(two, "odd\udcff.txt") == line


@pytest.mark.parametrize("how", [{"content": ""}, {"content": " \n"}, {"content": "", "whole": True}, {"file": b""}])
def test_an_empty_text_resolves_nothing(one, disputed, tmp_path, how):
    how = {"file": put(tmp_path, "empty.md", how["file"])} if "file" in how else how
    assert "empty" in refusal("usage", one.resolve, "plan", **how).message
    assert "limit: 10" in text(one) and one.read("plan").conflicted


@pytest.mark.parametrize("choices", [("other", "both"), ("both", "other")])
def test_two_ways_of_resolving_leave_no_line_twice(one, two, choices):
    change(one, "first", "mine")
    change(two, "first", "yours")
    level(one, two)
    for vault, keep in zip((one, two), choices, strict=True):
        vault.resolve("plan", keep=keep)
        vault.edit("plan", "append", content=f"- after {keep}")
    assert level(one, two).conflicts == []
    tasks = text(one).partition("## Tasks\n\n")[2].splitlines()
    assert sorted(tasks) == ["- after both", "- after other", "- yours"]


def test_edits_follow_two_notes_that_were_moved_onto_one_name(team, one, two):
    for name in "ab":
        one.write(name, content=f"- {name} stays\n- {name} goes\n- {name} last\n")
    level(one, two)
    late = team.clone("late")
    for name in "ab":
        change(late, f"- {name} goes\n", "", note=name)
        late.edit(name, "prepend", content=f"- {name} new")
    one.move("a", "both")
    two.move("b", "both")
    assert level(one, two, late).conflicts == []
    assert sorted(path.name for path in one.root.glob("*.md")) == ["both.md", "plan.md"]
    lines = text(one, "both.md").splitlines()
    assert sorted(lines) == [f"- {name} {word}" for name in "ab" for word in ("last", "new", "stays")]


def test_search_list_and_recall_mark_a_note_in_conflict(one, disputed):
    one.write("calm", "Another limit.")
    for found in (one.search("limit").results, one.list().results, one.recall("limit").notes):
        assert {note.path: note.conflicted for note in found} == {"plan.md": True, "calm.md": False}
    assert "in conflict" in one.recall("limit").markdown
