import pytest

from tests.running import assert_clean, commit_by_hand, git, gitmem, put, refusal
from tests.support.platforms import has
from tests.support.states import claims, head, text, trailer, tree

EPISODIC = "---\nlayer: episodic\n---\n"


def test_prose_links_follow_a_move_and_a_shell_fence_does_not(vault):
    fence = "\n```sh\nif [[old]]; then :; fi\n```\n`[[old]]`\n"
    commit_by_hand(vault, {"dir/old.md": "# Old\n", "a.md": "[[old]] [[dir/old#Top]] ![[old]]\n" + fence})
    result = vault.move("dir/old", "docs/new")
    assert text(vault, "a.md") == "[[new]] [[docs/new#Top]] ![[new]]\n" + fence
    assert (result.path, result.relinked) == ("docs/new.md", {"a.md": 3})
    assert_clean(vault)


@pytest.mark.parametrize(
    ("before", "to", "after"),
    [
        ("[[old|shown]] [[old#^block]] [[ old.md ]]", "d/new", "[[new|shown]] [[new#^block]] [[ new.md ]]"),
        ("| [[old\\|shown]] |", "d/new", "| [[new\\|shown]] |"),
        ("[[old]] [[OLD]]", "e/old", "[[old]] [[OLD]]"),
        ("[[../d/old]] [[/d/old]] [[memory://d/old]]", "s/new", "[[./new]] [[/s/new]] [[memory://s/new]]"),
        ('[x](../d/old.md#top "T") [y](/d/old.md?q)', "e/f/n", '[x](../e/f/n.md#top "T") [y](/e/f/n.md?q)'),
        ("[x](../d/old) [y](d/old.md) [z](old.md)", "e/new", "[x](../e/new) [y](e/new.md) [z](new.md)"),
        ("[x](../d/old.md) [y](<../d/old.md>)", "s/a (b)", "[x](a%20%28b%29.md) [y](<a (b).md>)"),
        ("[x]: ../d/old.md 'T'", "d/План", "[x]: ../d/План.md 'T'"),
        ('<a class="x" href="../d/old.md#top">x</a>', "s/a & b", '<a class="x" href="a%20%26%20b.md#top">x</a>'),
        ("<A HREF=/d/old.md>x</A> `<a href=/d/old.md>`", "e/n", "<A HREF=/e/n.md>x</A> `<a href=/d/old.md>`"),
        ("[[The Title]] [[nick]] [[id-7]]", "e/new", "[[The Title]] [[nick]] [[id-7]]"),
        ("[[old]] [x](../d/old.md)", "d/Old", "[[Old]] [x](../d/Old.md)"),
        ("---\nup: '[[old]]'  # kept\n---\n", "d/it's", "---\nup: '[[it''s]]'  # kept\n---\n"),
        ('---\nup: "[[old]]"\nbad: [\n---\n', "d/new", '---\nup: "[[new]]"\nbad: [\n---\n'),
        ("---\ncorrects: [d/old.md, x]\n---\n", "e/new", "---\ncorrects: [e/new.md, x]\n---\n"),
    ],
)
def test_a_link_keeps_its_style(vault, before, to, after):
    commit_by_hand(vault, {"d/old.md": "---\naliases: [nick]\nid: id-7\n---\n# The Title\n", "s/a.md": before})
    vault.move("d/old", to)
    assert text(vault, "s/a.md") == after


@pytest.mark.parametrize(("encoding", "mark"), [("utf-16-le", "\ufeff"), ("utf-8", "\ufeff"), ("cp1252", "")])
def test_a_linking_note_changes_in_no_other_byte_and_gets_no_stamp(vault, encoding, mark):
    note = mark + "---\r\nzip: 01234\r\n---\r\nCafé [[{}]]"
    settings = 'format = 1\nstamp = "modified"\n'
    commit_by_hand(vault, {".gitmem.toml": settings, "old.md": "x", "a.md": note.format("old").encode(encoding)})
    vault.move("old", "new")
    assert (vault.root / "a.md").read_bytes() == note.format("new").encode(encoding)
    assert text(vault, "new.md") == "x"


def test_a_moved_note_keeps_its_own_links(vault):
    own = "[b]({0}b.md) ![p]({0}p.png) [me]({1}.md) [f]({0}f/) [out](../{0}../code.py) [t]({{{{url}}}}) [[b]]\n"
    commit_by_hand(vault, {"d/a.md": own.format("", "a"), "d/b.md": "b", "d/p.png": b"\0", "d/f/c.md": "c"})
    vault.move("d/a", "d/e/z")
    assert text(vault, "d/e/z.md") == own.format("../", "z")


def test_a_link_that_the_move_would_capture_or_blur_keeps_its_target(vault):
    commit_by_hand(
        vault,
        {
            "x/plan.md": "x",
            "y/other.md": "y",
            "y/near.md": "[[plan]] [[other]]",
            "z/far.md": "[[plan]]",
            "t.md": "# Roadmap\n",
            "u.md": "[[Roadmap]]",
            "v.md": "v",
        },
    )
    vault.move("y/other", "y/plan")
    assert (text(vault, "y/near.md"), text(vault, "z/far.md")) == ("[[x/plan]] [[y/plan]]", "[[x/plan]]")
    vault.move("v", "roadmap")
    assert text(vault, "u.md") == "[[t]]"


def test_a_folder_moves_with_its_attachments_and_leaves_what_is_not_ours(vault):
    commit_by_hand(
        vault,
        {
            ".gitignore": "*.tmp\n",
            "d/README.md": "[up](../a.md) ![](img/p.png)",
            "d/img/p.png": b"\x89PNG\0",
            "d/Q3: why?.md" if has("a disk that holds any name") else "d/Q3.md": "an old name",
            "a.md": "[d](d/) [i](d/img) ![[d/img/p.png]] ![[p.png]]",
        },
    )
    put(vault, "d/scratch.tmp", "mine")
    result = vault.move("d", "x/y")
    assert text(vault, "a.md") == "[d](x/y/) [i](x/y/img) ![[x/y/img/p.png]] ![[p.png]]"
    assert text(vault, "x/y/README.md") == "[up](../../a.md) ![](img/p.png)"
    assert len(result.moved) == 3 and "d/scratch.tmp" in result.warnings[0]
    assert text(vault, "d/scratch.tmp") == "mine"
    assert_clean(vault)


def test_destinations_work_as_with_mv(vault):
    commit_by_hand(vault, {"a.md": "![[p.png]]", "box/b.md": "b", "p.png": b"\0", "dir/c.md": "c"})
    assert vault.move("a", "box").path == "box/a.md"
    assert vault.move("box/a", "fresh/").path == "fresh/a.md"
    assert vault.move("fresh/a", ".").path == "a.md"
    assert vault.move("dir", "box").path == "box/dir"
    assert vault.move("box", "Box").moved == {"box/b.md": "Box/b.md", "box/dir/c.md": "Box/dir/c.md"}
    assert vault.move("p.png", "img/q.png").relinked == {"a.md": 1}
    assert vault.move("a", "a").commit is None
    assert_clean(vault)


@pytest.mark.parametrize(
    ("note", "to", "code"),
    [
        ("a", "b", "exists"),
        ("a", "B", "invalid_path"),
        ("a", "../out", "invalid_path"),
        ("a", ".git/x", "invalid_path"),
        ("a", ".hidden/", "invalid_path"),
        ("a", "CON", "invalid_path"),
        ("a", "b.md/c", "invalid_path"),
        ("a", " ", "usage"),
        ("d/", "d/inner", "invalid_path"),
        ("d", "e", "ambiguous"),
        (".", "e", "invalid_path"),
        (".gitmem.toml", "e.toml", "invalid_path"),
        ("p.png", "p.md", "invalid_path"),
        ("nothing", "e", "not_found"),
    ],
)
def test_a_bad_move_changes_nothing(vault, note, to, code):
    before = commit_by_hand(vault, {"a.md": "a", "b.md": "b", "d.md": "d", "d/c.md": "c", "p.png": b"\0"})
    refusal(code, vault.move, note, to)
    assert head(vault) == before
    assert_clean(vault)


def test_notes_that_may_not_change_are_left_and_listed(vault):
    files = {"log.md": EPISODIC + "[[old]]", "lock.md": "---\nlocked: true\n---\n[[old]]", "rules/r.md": "[[old]]"}
    settings = 'format = 1\n[policy]\nprotected = ["rules/**"]\n'
    commit_by_hand(vault, {**files, "old.md": "x", ".gitmem.toml": settings})
    result = vault.move("old", "new", agent="bot")
    assert [(left.path, left.reason) for left in result.left] == [
        ("lock.md", "locked"),
        ("log.md", "immutable"),
        ("rules/r.md", "protected"),
    ]
    vault.undo()
    assert [left.path for left in vault.move("old", "new", force=True).left] == ["log.md"]
    assert text(vault, "log.md") == files["log.md"] and text(vault, "rules/r.md") == "[[new]]"
    assert vault.move("log", "logs/log").commit
    refusal("locked", vault.move, "lock", "x", agent="bot")


def test_a_name_that_a_wikilink_cannot_hold_is_reported(vault):
    commit_by_hand(vault, {"old.md": "x", "a.md": "[[old]] [x](old.md)"})
    result = vault.move("old", "a#b")
    assert text(vault, "a.md") == "[[old]] [x](a%23b.md)"
    assert [left.path for left in result.left] == ["a.md"]


def test_supersession_and_conflict_records_follow(vault):
    vault.write("db", "one")
    vault.revise("db", "two")
    trailers = ("--trailer", "Supersedes: p.md", "--trailer", "Superseded-By: db-v2.md")
    commit_by_hand(vault, {"p.md": "p", ".gitmem-conflicts/db.md/0123456789ab.json": "{}"}, *trailers)
    vault.move("db", "old/db")
    vault.move("db-v2", "now")
    assert claims(vault) == {("old/db.md", "now.md"), ("p.md", "now.md")}
    assert vault.read("now").metadata["supersedes"] == "old/db.md"
    assert vault.read("old/db").metadata["superseded_by"] == "now.md"
    assert vault.read("old/db").conflicted and not (vault.root / ".gitmem-conflicts/db.md").exists()


def test_the_old_address_reads_but_takes_no_write(vault):
    vault.write("old", "text")
    vault.move("old", "new")
    assert vault.read("old").path == "new.md"
    assert trailer(vault, "Gitmem-Moved-From") == ["old.md"]
    assert refusal("not_found", vault.move, "old", "x").moved_to == "new.md"


@pytest.mark.needs("file modes")
def test_hand_edits_and_modes_survive(vault):
    put(vault, "run.sh", "#!/bin/sh\n").chmod(0o755)
    commit_by_hand(vault, {"old.md": "one\n"})
    put(vault, "old.md", "one\ntwo\n")
    put(vault, "untracked.md", "[[old]]")
    vault.move("old", "new")
    vault.move("run.sh", "bin/")
    assert (text(vault, "new.md"), text(vault, "untracked.md")) == ("one\ntwo\n", "[[new]]")
    assert git(vault, "ls-tree", "HEAD", "bin/run.sh").startswith("100755")
    assert_clean(vault)


def test_a_note_that_is_no_text_moves_whole_or_not_at_all(vault):
    commit_by_hand(vault, {"binary.md": b"\0\1"})
    vault.move("binary", "b")
    vault.delete("b")
    vault.restore("b")
    assert (vault.root / "b.md").read_bytes() == b"\0\1"
    huge = put(vault, "d/huge.md", b"x" * 17 * 2**20)
    refusal("too_large", vault.move, "d", "e")
    assert huge.stat().st_size == 17 * 2**20


def test_dry_run_proposal_guard_and_key(vault):
    commit_by_hand(vault, {"old.md": "x\n", "a.md": "[[old]]\n"})
    before = tree(vault)
    assert "+[[new]]" in vault.move("old", "new", dry_run=True).diff
    vault.move("old", "new", propose="tidy")
    vault.move("new", "newer", propose="tidy")
    assert git(vault, "show", "proposals/tidy:a.md") == "[[newer]]"
    refusal("stale", vault.move, "old", "new", expect="0" * 12)
    assert tree(vault) == before
    first = vault.move("old", "new", key="k", expect=vault.read("old").checksum)
    again = vault.move("old", "new", key="k", expect=first.checksum)
    assert (again.replayed, again.commit) == (True, first.commit)


def test_the_command_says_what_it_rewrote(vault):
    commit_by_hand(vault, {"old.md": "x\n", "a.md": "[[old]] [[old]]\n"})
    assert b"2 links in 1 note" in gitmem(vault, "move", "old", "new").stdout


def test_a_copy_inherits_labels_and_keeps_its_links(vault):
    note = "---\nid: n1\naliases: [x]\ntags: [t]\n---\n[b](b.md) [[b]]\n"
    commit_by_hand(vault, {"d/a.md": note, "d/b.md": "b", "e/b.md": "another"})
    result = vault.copy("d/a", "e", status="draft")
    assert text(vault, result.path) == "---\ntags: [t]\nstatus: draft\n---\n[b](../d/b.md) [[d/b]]\n"
    assert text(vault, "d/a.md") == note
    refusal("exists", vault.copy, "d/a", "d/b")
    refusal("exists", vault.copy, "d/a", "d/a")
    refusal("stale", vault.copy, "d/a", "f", expect="0" * 12)


def test_html_images_follow_the_note_and_the_image(vault):
    note = "<p align=center>\n  <img alt='src=p.png'\n    src='{}' width=50>\n</p>\n"
    commit_by_hand(vault, {"d/a.md": note.format("p.png"), "d/p.png": b"\0"})
    vault.move("d/a", "a")
    assert text(vault, "a.md") == note.format("d/p.png")
    vault.move("d/p.png", "img/it's.png")
    assert text(vault, "a.md") == note.format("img/it%27s.png")


@pytest.mark.parametrize("name", ["d", "m", "md"])
@pytest.mark.parametrize("written", ["{}.md", "{}", "./{}.md", "memory://{}"])
def test_a_copy_follows_a_note_whose_name_is_part_of_its_suffix(vault, name, written):
    vault.write(name, "Old.")
    vault.write("new", "New.", metadata={"supersedes": written.format(name)})
    vault.move(name, "old/x")
    assert vault.read("new").metadata["supersedes"] == written.format("old/x")
