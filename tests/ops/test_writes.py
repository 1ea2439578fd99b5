import pytest

from gitmem import Vault
from tests.running import assert_clean, commit_by_hand, git, put, refusal

PLAN = "# Plan\n\n## Tasks\n- one\n\n### Later\nsoon\n\n## Notes\ntext\n"


def text(vault, path):
    return (vault.root / path).read_bytes().decode()


def test_a_write_is_one_commit_whose_checksum_is_gits(vault):
    written = vault.write("plans/q3", "Private words", message="Because")
    assert (written.path, written.uri) == ("plans/q3.md", "memory://plans/q3")
    assert (written.checksum, written.commit) == (git(vault, "hash-object", written.path), git(vault, "rev-parse", "@"))
    message = "Write plans/q3.md\n\nBecause\n\nGitmem-Op: write\nGitmem-Note: plans/q3.md\n"
    assert git(vault, "log", "-1", "--format=%B") == message
    assert git(vault, "rev-parse", "main@{0}") == written.commit
    assert_clean(vault)


@pytest.mark.parametrize(
    ("operation", "options", "before", "after"),
    [
        ("append", {}, "text\n", "text\n\n- new\n"),
        ("append", {"section": "Tasks"}, "- one\n", "- one\n- new\n"),
        ("prepend", {}, "# Plan", "- new\n\n# Plan"),
        ("prepend", {"section": "Tasks"}, "- one\n", "- new\n- one\n"),
        ("find-replace", {"find": "soon"}, "soon", "- new"),
        ("replace_section", {"section": "Tasks", "keep_subsections": True}, "- one", "\n- new"),
        ("insert_before_section", {"section": "Notes"}, "## Notes", "- new\n\n## Notes"),
        ("insert_after_section", {"section": "Tasks"}, "## Notes", "- new\n\n## Notes"),
    ],
)
def test_each_edit_changes_only_its_place(vault, operation, options, before, after):
    vault.write("plan", PLAN)
    vault.edit("plan", operation, "- new", **options)
    assert text(vault, "plan.md") == PLAN.replace(before, after)


def test_replacing_a_section_lists_the_subsections_that_went(vault):
    vault.write("plan", PLAN)
    assert vault.edit("plan", "replace_section", "done", section="Tasks").removed_sections == ["Later"]


@pytest.mark.parametrize(
    ("operation", "options"),
    [
        ("append", {}),
        ("append", {"content": "x", "find": "y"}),
        ("append", {"content": "x", "expected": "abcdef1"}),
        ("append", {"content": "x", "expect": ""}),
        ("append", {"content": "x", "expect": "abc"}),
        ("append", {"content": "x", "merge": True}),
        ("append", {"content": "x", "authority": "mandatroy"}),
        ("append", {"content": 5}),
        ("replace_section", {"content": "x"}),
        ("find_replace", {"content": "x"}),
        ("find_replace", {"content": "x", "find": "one", "count": "some"}),
        ("set_metadata", {}),
        ("set_metadata", {"content": "x", "status": "done"}),
        ("apend", {"content": "x"}),
    ],
)
def test_an_unclear_edit_is_refused(vault, operation, options):
    vault.write("plan", PLAN)
    refusal("usage", vault.edit, "plan", operation, **options)
    assert text(vault, "plan.md") == PLAN


def test_invalid_yaml_refuses_only_metadata_edits(vault):
    note = "---\ntitle: Plan: phase 2\n---\nBody\n"
    commit_by_hand(vault, {"a.md": note})
    assert refusal("invalid_frontmatter", vault.edit, "a", "set_metadata", status="done").line == 2
    assert (text(vault, "a.md"), vault.read("a").content) == (note, "Body\n")
    assert [hit.path for hit in vault.search("body").results] == ["a.md"]
    assert vault.edit("a", "append", "More").warnings
    assert text(vault, "a.md") == note + "\nMore\n"


def test_setting_a_key_adds_one_line(vault):
    commit_by_hand(vault, {"a.md": "---\nzip: 01234  # office\nat: 10:30\nver: 1.10\ncountry: NO\n---\nHi\n"})
    vault.edit("a", "set_metadata", status="done")
    assert git(vault, "show", "--format=", "--numstat") == "1\t0\ta.md"
    assert vault.read("a").metadata == {"zip": "01234", "at": "10:30", "ver": "1.10", "country": "NO", "status": "done"}


def test_a_bom_and_crlf_survive_a_guarded_append(vault):
    put(vault, "a.md", "\ufeff---\r\ntags: [a]\r\n---\r\nHi\r\n")
    note = vault.read("a")
    vault.edit("a", "append", "more", expect=note.checksum)
    assert (note.tags, text(vault, "a.md")) == (["a"], "\ufeff---\r\ntags: [a]\r\n---\r\nHi\r\n\r\nmore\r\n")


def test_an_overwrite_keeps_the_labels_that_it_does_not_name(vault):
    first = vault.write("rule", "Old", authority="mandatory", tags=["a", "b"], origin="import", metadata={"n": 2})
    refusal("exists", vault.write, "rule", "New")
    vault.write("rule", "New", expect=first.checksum, tags=["c"])
    note = vault.read("rule")
    assert note.metadata == {"tags": ["c"], "authority": "mandatory", "curation_origin": "import", "n": 2}
    assert note.content == "New\n"


def test_an_overwrite_that_drops_most_of_a_note_says_how_to_undo_it(vault):
    first = vault.write("long", "".join(f"line {number}\n" for number in range(1000)))
    second = vault.write("long", "[rest unchanged]", expect=first.checksum)
    (warning,) = second.warnings
    assert "from 1000 lines to 1" in warning
    assert warning.endswith(f"gitmem undo {second.commit[:12]}")


def test_a_write_that_changes_nothing_makes_no_commit_and_no_stamp(vault):
    commit_by_hand(vault, {".gitmem.toml": 'format = 1\nstamp = "modified"\n', "a.md": "---\nstatus: done\n---\n"})
    assert vault.edit("a", "set_metadata", status="done").commit is None
    vault.edit("a", "append", "text")
    assert vault.read("a").metadata["modified"].endswith("Z")


def test_a_dry_run_shows_the_diff_and_stores_nothing(vault):
    vault.write("a", "- one")
    put(vault, "a.md", "- one\n- by hand\n")
    objects = git(vault, "count-objects")
    result = vault.edit("a", "append", "- two", dry_run=True)
    assert (result.commit, result.diff.splitlines()[-2:]) == (None, [" - by hand", "+- two"])
    assert (git(vault, "count-objects"), git(vault, "status", "--porcelain")) == (objects, " M a.md")


def test_a_repeated_key_gives_the_first_result_again(vault):
    vault.write("plan", PLAN)
    call = {"content": "done", "section": "Tasks", "key": "k 1", "agent": "bot", "expect": vault.read("plan").checksum}
    first = vault.edit("plan", "replace_section", **call)
    head = vault.edit("plan", "append", "later").commit
    again = Vault.open(vault.root).edit("plan", "replace_section", **call)
    assert again.to_json() == first.to_json() | {"replayed": True}
    refusal("usage", vault.edit, "plan", "append", "other", key="k 1", agent="bot")
    assert git(vault, "rev-parse", "HEAD") == head
    assert not vault.edit("plan", "append", "other", key="k 1", agent="another").replayed


def test_a_repeated_key_replays_a_revision(vault):
    vault.write("db", "old")
    first, again = (vault.revise("db", "new", key="once") for _ in range(2))
    assert (again.path, again.commit, again.replayed) == ("db-v2.md", first.commit, True)


def test_the_agent_is_the_author_and_the_person_the_committer(vault, monkeypatch):
    who = "--format=%an|%cn|%(trailers:key=Gitmem-Agent,valueonly,separator=)"
    vault.write("a", "x", agent="bot")
    monkeypatch.setenv("GITMEM_AGENT", "other <bot>\nx")
    vault.write("b", "x")
    assert git(vault, "log", "-2", who) == 'other bot x|Test Person|"other <bot>\\nx"\nbot|Test Person|bot'
    assert_clean(vault)


def test_identity_follows_git_and_falls_back_to_the_login(vault, home, monkeypatch):
    (home / ".gitconfig").write_text("")
    monkeypatch.setenv("LOGNAME", "login")
    vault.write("a", "x")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "From Variable")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2020-01-02T03:04:05+02:00")
    vault.write("b", "x")
    assert git(vault, "log", "-2", "--format=%an|%cn") == "From Variable|login\nlogin|login"
    assert vault.read("b").created == "2020-01-02T03:04:05+02:00"


@pytest.mark.parametrize(
    ("data", "code"),
    [(b"\x89PNG\r\n\x1a\n\0\0", "usage"), (b"x" * (16 * 2**20 + 1), "too_large")],
    ids=["binary", "huge"],
)
def test_an_unreadable_note_is_named_and_stops_no_other(vault, data, code):
    put(vault, "bad.md", data)
    vault.write("good", "# Fine")
    assert "bad.md" in refusal(code, vault.edit, "bad", "append", "x").message
    assert vault.read("Fine").path == "good.md"
    assert (vault.root / "bad.md").read_bytes() == data


def test_input_past_the_limits_is_refused(vault):
    deep = []
    for _ in range(101):
        deep = [deep]
    refusal("too_large", vault.write, "a", "x" * (16 * 2**20 + 1))
    refusal("too_large", vault.write, "a", "x", metadata={"big": "x" * 2**20})
    refusal("too_large", vault.write, "a", "x", metadata={"deep": deep})
    refusal("usage", vault.write, "a", "nul \0")
    assert git(vault, "rev-list", "--count", "HEAD") == "1"


@pytest.mark.needs("file modes")
def test_a_file_keeps_its_permissions(vault):
    for name, mode in (("private", 0o600), ("runnable", 0o755)):
        put(vault, f"{name}.md", "x\n").chmod(mode)
        vault.edit(name, "append", "y")
        assert (vault.root / f"{name}.md").stat().st_mode & 0o777 == mode
    assert_clean(vault)


def test_tags_given_with_commas_are_several_tags(vault):
    vault.write("a", "text", tags=["ops, infra", "on call"])
    assert vault.read("a").metadata["tags"] == ["ops", "infra", "on call"]


def test_a_stale_append_merges_with_a_similar_entry(vault):
    entry = (
        "Finished the nightly review of the {} service and all of the checks passed on staging, no alerts fired"
        " during the run, and nothing needs the attention of the person on call."
    )
    seen = vault.write("a", "# Log\n").checksum
    for name in ("billing", "search"):
        vault.edit("a", "append", entry.format(name), expect=seen, merge=True)
    assert vault.read("a").content == f"# Log\n\n{entry.format('billing')}\n\n{entry.format('search')}\n"
