"""`check --base`, `--strict` and `--format`, in a vault of its own and in one beside code."""

import json

import pytest

from gitmem import Vault
from tests.running import commit_by_hand, git, gitmem, put, refusal
from tests.support.code import CONNECT, POOL, RETRIES
from tests.support.hooks import AGENT, EPISODE, TOKEN
from tests.support.in_repo import BOTH_KINDS, protect

OLD_FAULTS = f"---\ntitle: a: b\n---\n[gone](gone.md)\n\n{TOKEN}\n"


@pytest.fixture
def notes(vault):
    """On the branch `work`, which has just parted from a `main` that has faults."""
    protect(vault, "rules/")
    files = {"old.md": OLD_FAULTS, "a.md": "See [b](b.md#part).\n", "b.md": "# Part\n", "log.md": EPISODE}
    commit_by_hand(vault, files | {"rules/r.md": "Never.\n"})
    git(vault, "switch", "-qc", "work")
    return vault


def found(vault, base="main"):
    return [(each.severity, each.code, each.path) for each in vault.check(base=base).findings]


def protected(vault):
    return [each.severity for each in vault.check().findings if each.code == "protected"]


@BOTH_KINDS
def test_old_faults_stay_old_when_their_note_grows_and_moves(notes):
    assert not notes.check().ok and notes.check(base="main", strict=True).ok
    commit_by_hand(notes, {"old.md": OLD_FAULTS.replace("---\n", "---\nowner: ops\n", 1)})
    notes.move("old", "older")
    assert found(notes) == []


def test_a_second_fault_of_the_same_kind_in_the_same_note_is_new(notes):
    commit_by_hand(notes, {"old.md": OLD_FAULTS.replace(TOKEN, TOKEN[:-1] + "x") + "\n[again](gone.md)\n"})
    assert found(notes) == [("error", "secret", "old.md"), ("warning", "broken_link", "old.md")]


@pytest.mark.parametrize(("text", "fault"), [(None, "broken_link"), ("# Other\n", "missing_heading")])
@BOTH_KINDS
def test_a_link_that_the_change_broke_is_new_and_fails_only_a_strict_check(notes, text, fault):
    commit_by_hand(notes, {"b.md": text})
    assert found(notes) == [("warning", fault, "a.md")]
    gitmem(notes, "check", "--base", "main")
    gitmem(notes, "check", "--base", "main", "--strict", code=1)


def test_what_main_mended_meanwhile_is_not_the_branchs_fault_but_an_uncommitted_one_is(notes):
    git(notes, "switch", "-q", "main"), commit_by_hand(notes, {"old.md": "Mended.\n"})
    git(notes, "switch", "-q", "work"), put(notes, "new.md", "---\nx: [\n---\n")
    assert found(notes) == [("error", "invalid_frontmatter", "new.md")]


@BOTH_KINDS
def test_the_branchs_commits_are_held_to_the_rules_and_a_secret_in_passing_is_told(notes):
    commit_by_hand(notes, {"log.md": EPISODE + "Or not.\n", "b.md": f"# Part\n{TOKEN[:-1]}x\n"})
    commit_by_hand(notes, {"b.md": "# Part\n"})
    assert found(notes) == [("error", "immutable", "log.md"), ("warning", "secret", "b.md")]


@BOTH_KINDS
def test_an_agents_protected_change_warns_until_a_person_merges_it(notes):
    commit_by_hand(notes, {"rules/r.md": "Sometimes.\n"}, *AGENT)
    assert (found(notes), protected(notes)) == ([("warning", "protected", "rules/r.md")], ["error"])
    git(notes, "switch", "-q", "--detach", "main"), git(notes, "merge", "--no-ff", "--no-verify", "-m", "Trial", "work")
    assert found(notes) == [("warning", "protected", "rules/r.md")]
    git(notes, "switch", "-q", "main"), git(notes, "merge", "--no-ff", "--no-verify", "--no-edit", "work")
    assert (found(notes, "main^"), protected(notes)) == ([], [])


@pytest.mark.parametrize(
    "message",
    [
        "Merge branch 'work'\n\nGitmem-Agent: bot",
        "Merge\n\nGitmem-Op: sync",
        "Merge branch 'main' of example.com:team/notes",
        "Merge remote-tracking branch 'origin/trunk' into trunk",
    ],
)
def test_an_agents_merge_a_sync_and_a_pull_accept_nothing(vault, message):
    protect(vault, "rules/"), git(vault, "switch", "-qc", "work")
    commit_by_hand(vault, {"rules/r.md": "Sometimes.\n"}, *AGENT)
    git(vault, "switch", "-q", "main"), git(vault, "merge", "--no-ff", "--no-verify", "-m", message, "work")
    assert protected(vault) == ["error"]


def test_an_agents_change_to_the_settings_stays_an_error(notes):
    commit_by_hand(notes, {".gitmem.toml": (notes.root / ".gitmem.toml").read_text() + "# More.\n"}, *AGENT)
    assert found(notes) == [("error", "protected", ".gitmem.toml")]


@BOTH_KINDS
def test_annotations_name_files_from_the_repositorys_root_and_stay_on_one_line(notes):
    commit_by_hand(notes, {"a, b.md": "\n[x](100%25.md)\n"})
    folder = git(notes, "rev-parse", "--show-prefix")
    annotation, _ = gitmem(notes, "check", "--base", "main", "--format", "github").stdout.decode().splitlines()
    assert annotation.startswith(f"::warning file={folder}a%2C b.md,line=2,title=broken_link::100%25.md leads")
    (issue,) = json.loads(gitmem(notes, "check", "--base", "main", "--format", "gitlab").stdout)
    assert issue["location"] == {"path": f"{folder}a, b.md", "lines": {"begin": 2}}


def test_a_bad_base_is_refused(vault):
    refusal("not_found", vault.check, base="nowhere"), refusal("not_found", vault.check, base="")
    refusal("usage", vault.check, base="main", fix=True)


def test_a_link_to_the_code_holds_until_the_branch_moves_that_file(code):
    with Vault.init(code / "docs", in_repo=True) as notes:
        notes.write("a", "[app](../src/app.py#L1), [all](/src), [out](../../code/src/app.py)")
        assert [link.path for link in notes.links("a").outgoing] == ["../src/app.py", "/src"]
        git(code, "switch", "-qc", "work"), git(code, "mv", "src/app.py", "src/main.py"), commit_by_hand(code, {})
        assert [each.message for each in notes.check(base="main").findings] == ["../src/app.py leads nowhere."]


@pytest.mark.parametrize("kind", ["in_repo", "project"])
def test_only_the_notes_that_the_branchs_code_outdated_are_stale_in_check_and_review(code, kind):
    commit_by_hand(code, {"src/db.py": POOL})
    with Vault.init(code / "docs" if kind == "in_repo" else code, **{kind: True}) as notes:
        sources = {"retries": CONNECT, "closing": "src/db.py#close", "earlier": "src/db.py#dial", "app": "src/app.py"}
        for name, source in sources.items():
            notes.write(name, "Text.", sources=[source])
        commit_by_hand(code, {"src/db.py": POOL.replace("dialling", "calling")})
        git(code, "branch", "base"), git(code, "switch", "-qc", "work")
        commit_by_hand(code, {"src/db.py": RETRIES.replace("dialling", "calling"), "src/app.py": None})
        assert found(notes, "base") == [("warning", "stale_source", name) for name in ("app.md", "retries.md")]
        git(code, "switch", "-q", "main")
        review = notes.review("base..work", markdown=True)
        assert [(each.path, each.source) for each in review.stale] == [
            ("app.md", "src/app.py"),
            ("retries.md", CONNECT),
        ]
        assert f"`retries.md` cites `{CONNECT}`" in review.markdown
        git(code, "switch", "-q", "work"), notes.verify("retries"), notes.delete("app")
        assert notes.review("base..work").stale == found(notes, "base") == []
