import pytest

from gitmem import Vault
from tests.running import assert_clean, commit_by_hand, git, gitmem, gitmem_json, put
from tests.support.hooks import AGENT, EPISODE, TOKEN, follow, set_policy

MARKED = "<<<<<<< HEAD\nlimit: 10\n=======\nlimit: 20\n>>>>>>> other\n"


def found(vault, **options):
    return [(each.severity, each.code, each.path, each.line) for each in vault.check(**options).findings]


def claim(vault, old, new):
    commit_by_hand(vault, {}, "-m", f"Supersedes: {old}\nSuperseded-By: {new}")


@pytest.fixture
def notes(vault):
    commit_by_hand(vault, {f"{name}.md": f"# {name}\n\nAbout {name}.\n" for name in "abc"})
    return vault


def test_what_gitmem_writes_passes(notes):
    notes.revise("a", content="See [[b]].")
    notes.revise("a-v2", content="Third.")
    notes.move("a-v2", "old/a-v2")
    notes.supersede("b", "c")
    notes.delete("c")
    assert found(notes) == [] and notes.check(fix=True).commit is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"---\na: 1\n---\n{MARKED}\n{MARKED}", [("conflict_markers", 4), ("conflict_markers", 10)]),
        (MARKED.replace("\n", "\r\n").encode("utf-16"), [("conflict_markers", 1)]),
        ("text\n>>>>>>> theirs\n", [("conflict_markers", 2)]),
        (f"---\na: 1\n---\n```\n{MARKED}```\n\nTitle\n=======\n\n>>>>>>> deep in a thread\n", []),
        ("---\nok: 1\ntitle: Plan: phase 2\n---\n", [("invalid_frontmatter", 3)]),
        (b"\x89PNG\0", [("unreadable", None)]),
        (f"one\n{TOKEN}\n", [("secret", 2)]),
    ],
    ids=range(7),
)
def test_faults_in_a_notes_text_are_errors_with_their_lines(vault, text, expected):
    put(vault, "a.md", text)
    assert found(vault) == [("error", code, "a.md", line) for code, line in expected]


def test_names_that_some_system_cannot_hold_are_errors(vault):
    commit_by_hand(vault, dict.fromkeys(["why?.md", "CON.png", "Api.md", "api.md", "Dir/a.md", "dir/a.md"], "x"))
    assert [each[1:3] for each in found(vault)] == [
        ("unportable_name", "CON.png"),
        ("case_twin", "api.md"),
        ("case_twin", "dir"),
        ("unportable_name", "why?.md"),
    ]


def test_only_errors_fail_the_command_and_no_secret_is_shown(vault):
    vault.write("a", content="[[a]] [[nowhere]]\n[x](gone.md) `[[code]]`\n")
    assert b"a.md:2: warning (broken_link): gone.md leads nowhere." in gitmem(vault, "check").stdout
    put(vault, "b.md", f"[[{TOKEN}]]")
    result = gitmem_json(vault, "check", code=1)
    assert TOKEN not in str(result) and not result["ok"]
    assert list(result["findings"][0]) == ["path", "line", "code", "severity", "message", "hint"]


def test_fix_adds_missing_copies_and_removes_stale_ones_in_one_commit(notes):
    notes.revise("c", content="New.")
    commit_by_hand(notes, {}, "--trailer", "Reinstates: c.md")
    claim(notes, "a.md", "b.md")
    claim(notes, "typo.md", "b.md")
    assert sorted(each[1] for each in found(notes)) == [
        "dangling_supersession",
        *["missing_copy"] * 2,
        *["stale_copy"] * 2,
    ]
    head = git(notes, "rev-parse", "HEAD")
    assert "+superseded_by: b.md" in notes.check(fix=True, dry_run=True).diff
    result = notes.check(fix=True)
    assert (len(result.fixed), result.ok, git(notes, "rev-parse", f"{result.commit}~")) == (5, True, head)
    assert found(notes) == [] and notes.read("a").superseded_by == "b.md" and not notes.read("c").is_superseded
    assert_clean(notes)


@pytest.mark.parametrize("moved", ["a", "b"])
def test_fix_follows_a_note_that_was_moved_by_hand(notes, moved):
    notes.supersede("a", "b")
    git(notes, "mv", f"{moved}.md", "z.md")
    commit_by_hand(notes, {})
    assert not notes.check().ok and notes.check(fix=True).ok and found(notes) == []
    old, new = ("z.md", "b.md") if moved == "a" else ("a.md", "z.md")
    assert notes.read(old).superseded_by == notes.read(old).metadata["superseded_by"] == new


def test_fix_leaves_what_it_may_not_touch_or_cannot_know(notes):
    commit_by_hand(notes, {"log.md": EPISODE, "d.md": "---\nsupersedes: tpyo\n---\n"})
    claim(notes, "log.md", "a.md")
    assert notes.check(fix=True).commit is None
    assert [each[:3] for each in found(notes)] == [
        ("error", "dangling_supersession", "d.md"),
        ("warning", "missing_copy", "a.md"),
        ("warning", "missing_copy", "log.md"),
    ]
    assert len(notes.check(fix=True, force=True).fixed) == 2
    assert "Gitmem-Override: immutable" in git(notes, "log", "-1")


@pytest.mark.parametrize(("second", "code"), [(("a.md", "c.md"), "forked"), (("b.md", "a.md"), "cyclic")])
def test_a_fork_or_a_cycle_is_an_error_that_its_hint_ends(notes, second, code):
    claim(notes, "a.md", "b.md")
    claim(notes, *second)
    (finding,) = notes.check(fix=True).findings
    assert (finding.code, finding.severity) == (f"{code}_supersession", "error")
    follow(notes, finding.hint, "gitmem ")
    assert found(notes) == []


def test_the_concept_rule_is_an_error_only_where_it_was_broken(notes):
    set_policy(notes, "require_concepts = true")
    commit_by_hand(notes, {"late.md": "plain", "b.md": None, "c.md": None})
    put(notes, "draft.md", "plain too")
    assert [each[:3] for each in found(notes)] == [
        ("error", "no_concept", "draft.md"),
        ("error", "no_concept", "late.md"),
        ("warning", "no_concept", "a.md"),
    ]


def test_a_hand_edit_that_breaks_the_policy_is_an_error_and_a_rename_is_not(vault):
    commit_by_hand(vault, {"a.md": EPISODE, "b.md": EPISODE + "b"})
    put(vault, "a.md", "changed")
    (vault.root / "b.md").rename(vault.root / "c.md")
    assert found(vault) == [("error", "immutable", "a.md", None)]


def test_a_secret_that_a_person_allowed_is_a_warning(vault):
    vault.write("a", content=TOKEN, force=True)
    vault.move("a", "b")
    commit_by_hand(vault, {"key.txt": TOKEN})
    assert found(vault) == [("error", "secret", "key.txt", 1), ("warning", "secret", "b.md", 1)]
    follow(vault, vault.check().findings[0].hint, "git commit")
    put(vault, "b.md", f"{TOKEN}\n{TOKEN.replace('1', '7')}\n")
    assert [each for each in found(vault) if each[0] == "error"] == [("error", "secret", "b.md", 2)]


def test_an_agents_commit_to_a_protected_path_is_an_error_until_a_person_deals_with_it(vault):
    vault.write("rules/early", content="From before the rule.", agent="bot")
    vault.write("rules/gone", content="Here for now.")
    set_policy(vault, 'protected = ["rules/"]')
    vault.write("rules/proposed", content="Reviewed.", agent="bot", propose="idea")
    vault.accept("idea")
    commit_by_hand(vault, {"rules/a.md": "a", "rules/gone.md": None}, *AGENT)
    first, second = vault.check().findings
    assert (first.code, first.path, second.path) == ("protected", "rules/a.md", "rules/gone.md")
    follow(vault, second.hint, "git commit")
    vault.edit("rules/a", "append", content="Read and kept.")
    assert found(vault) == []


def test_it_works_in_a_shallow_detached_checkout_where_nothing_can_be_cached(notes, tmp_path):
    notes.supersede("a", "b")
    set_policy(notes, 'protected = ["c.md"]')
    notes.write("d", content=MARKED, agent="bot")
    git(tmp_path, "clone", "--depth=1", notes.root.as_uri(), "ci")
    git(tmp_path / "ci", "switch", "--detach")
    put(tmp_path / "ci", ".git/gitmem", "Not a folder, which stops even the superuser from writing there.")
    assert found(Vault.open(tmp_path / "ci")) == [("error", "conflict_markers", "d.md", 1)]


def test_many_concepts_do_not_hide_a_missing_file_from_a_person(vault):
    commit_by_hand(vault, {"a.md": " ".join(f"[[idea {n}]]" for n in range(25)), "b.md": "![plan](plan.png)\n"})
    printed = gitmem(vault.root, "check").stdout.decode()
    assert "plan.png leads nowhere" in printed
    assert "5 more of the kind broken_link" in printed


def test_where_concepts_need_no_note_only_missing_files_and_notes_that_are_gone_are_broken(vault):
    commit_by_hand(vault, {"a.md": "[[idea]]\n[[plan]]\n![[map.png]]\n[x](gone.md)\n", "plan.md": "Text.\n"})
    git(vault, "rm", "-q", "plan.md"), git(vault, "commit", "-qm", "Drop the plan")
    assert b"links.concepts = true" in gitmem(vault, "check").stdout
    commit_by_hand(vault, {".gitmem.toml": "format = 1\n[links]\nconcepts = true\n"})
    assert found(vault) == [("warning", "broken_link", "a.md", line) for line in (2, 3, 4)]
