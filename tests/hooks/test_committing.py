import pytest

from tests.running import commit_by_hand, git, put
from tests.support.hooks import EPISODE, TOKEN, attempt, commit, passes, refused, script, set_policy

BOT = {"GITMEM_AGENT": "bot"}
OVERRIDE = ("-m", "Why", "--trailer", "Gitmem-Override: immutable")


def trailers(vault):
    return git(vault, "log", "-1", "--format=%(trailers:only)").splitlines()


def editor(tmp_path, typed):
    """An editor in which a person types this above what git offers."""
    return {
        "GIT_EDITOR": str(
            script(tmp_path / "editor", f'{{ printf "{typed}"; cat "$1"; }} > "$1.new"; mv "$1.new" "$1"')
        )
    }


@pytest.fixture
def log(vault):
    vault.write("log", content=EPISODE)
    return vault.root / "log.md"


@pytest.mark.parametrize("how", [["-a"], ["log.md"], ["-a", "--amend"]])
def test_an_edit_to_an_episodic_note_is_refused_however_it_is_staged(vault, log, how):
    log.write_text(EPISODE + "More.\n")
    refused(attempt(vault, "commit", "-m", "Edit", *how), "immutable")


def test_the_refusal_comes_before_the_editor_opens(vault, log, tmp_path):
    env = {"GIT_EDITOR": str(script(tmp_path / "editor", "touch opened"))}
    refused(commit(vault, {"log.md": None}, "-v", env=env), "immutable")
    assert not (vault.root / "opened").exists()


def test_only_what_the_commit_changes_is_judged(vault, log):
    commit_by_hand(vault, {"old.md": f"No concept, and {TOKEN}\n"})
    set_policy(vault, "require_concepts = true")
    passes(commit(vault, {"old.md": None, "moved.md": f"No concept, and {TOKEN}\n", "log.md": None, "l.md": EPISODE}))
    put(vault, "l.md", "Staged, but not part of this commit.")
    put(vault, "moved.md", f"No concept, and {TOKEN}\nMore.\n")
    git(vault, "add", "-A")
    passes(attempt(vault, "commit", "-m", "One path", "moved.md"))


def test_the_concept_policy_holds(vault):
    set_policy(vault, "require_concepts = true")
    refused(commit(vault, {"a.md": "plain\n"}), "no_concept")
    passes(commit(vault, {"a.md": "[[x]]\n"}))
    refused(commit(vault, {"a.md": "plain\n"}), "orphaned")


def test_a_person_can_override_with_a_trailer_or_a_variable(vault, log, tmp_path):
    passes(commit(vault, {"log.md": EPISODE + "1\n"}, *OVERRIDE))
    env = {"GITMEM_OVERRIDE": "immutable", **editor(tmp_path, "Typed")}
    passes(commit(vault, {"log.md": EPISODE + "2\n"}, "-v", env=env))
    assert git(vault, "log", "-1", "--format=%B") == "Typed\n\nGitmem-Override: immutable\n"
    refused(commit(vault, {"log.md": TOKEN}, *OVERRIDE), "secret")


def test_an_agent_is_named_in_its_commit_and_cannot_override(vault, log):
    set_policy(vault, 'protected = ["rules/"]')
    passes(commit(vault, {"a.md": "a"}, env=BOT))
    assert trailers(vault) == ["Gitmem-Agent: bot"]
    refused(commit(vault, {"log.md": "x"}, *OVERRIDE, env=BOT | {"GITMEM_OVERRIDE": "immutable"}), "immutable")
    git(vault, "reset", "--hard")
    done = refused(commit(vault, {"rules/a.md": "x", ".gitmem.toml": "format = 1\n"}, env=BOT), "protected")
    assert "rules/a.md is protected" in done.stderr and "cannot change .gitmem.toml" in done.stderr
    git(vault, "restore", "--staged", "--worktree", ".gitmem.toml")
    git(vault, "switch", "-c", "proposals/idea")
    passes(commit(vault, {}, env=BOT))


def test_the_first_commit_is_judged(vault):
    git(vault, "checkout", "--orphan", "fresh")
    refused(commit(vault, {"a.md": TOKEN}), "secret")
    passes(commit(vault, {"a.md": EPISODE}))
    passes(commit(vault, {"a.md": EPISODE + "Forgot this.\n"}, "--amend", "--no-edit"))
    refused(commit(vault, {"a.md": EPISODE + "Later.\n"}, "-m", "--amend"), "immutable")


def test_a_linked_worktree_is_judged_by_its_own_head(vault, tmp_path):
    git(vault, "worktree", "add", tmp_path / "linked")
    commit_by_hand(tmp_path / "linked", {"log.md": EPISODE})
    put(tmp_path / "linked", "log.md", "changed")
    refused(attempt(tmp_path / "linked", "commit", "-am", "Edit"), "immutable")


def test_a_merge_is_judged_only_for_what_it_changes_itself(vault, log):
    commit_by_hand(vault, {"a.md": "limit: 5\n"})
    git(vault, "switch", "-c", "other")
    commit_by_hand(vault, {"a.md": "limit: 10\n", "log.md": EPISODE + "Theirs.\n"}, *OVERRIDE)
    git(vault, "switch", "main")
    commit_by_hand(vault, {"a.md": "limit: 20\n"})
    assert attempt(vault, "merge", "other").returncode == 1
    refused(commit(vault, {"a.md": "limit: 15\n", "log.md": EPISODE + "Slipped in.\n"}, "--no-edit"), "immutable")
    passes(commit(vault, {"log.md": EPISODE + "Theirs.\n"}, "--no-edit"))


def test_a_slip_can_be_taken_back_but_an_allowed_edit_cannot(vault, log):
    commit_by_hand(vault, {"log.md": EPISODE + "Slip.\n"})
    git(vault, "revert", "--no-commit", "HEAD")
    passes(commit(vault, {}, "--no-edit"))
    vault.edit("log", "append", content="Allowed.", force=True)
    refused(commit(vault, {"log.md": EPISODE}), "immutable")


def test_the_config_cannot_be_broken_or_removed(vault):
    refused(commit(vault, {".gitmem.toml": "[policy]\nprotect = []\n"}), "usage")
    refused(commit(vault, {".gitmem.toml": None}), "protected")


def test_a_secret_in_the_message_or_a_file_name_is_not_echoed(vault):
    refused(commit(vault, {"a.md": "a"}, "-m", f"Use {TOKEN}"), "secret")
    assert "\x1b" not in refused(commit(vault, {f"\x1b[2J {TOKEN}.md": TOKEN}), "secret").stderr


def test_frontmatter_that_supersedes_gets_its_trailers_once(vault):
    old = vault.write("db", content="Postgres")
    passes(commit(vault, {"db2.md": "---\nsupersedes: db\n---\nSQLite\n"}, "-m", "#12 Switch", "-s"))
    added = [f"Supersedes: db.md {old.checksum}", "Superseded-By: db2.md"]
    assert git(vault, "log", "-1", "--format=%B").splitlines()[-2:] == added
    passes(commit(vault, {}, "--amend", "-m", "Reworded"))
    passes(commit(vault, {}, "--amend", "--no-edit"))
    assert trailers(vault) == added and vault.read("db").superseded_by == "db2.md"
    passes(commit(vault, {"db2.md": "---\nsupersedes: db\n---\nSQLite 3\n"}))
    assert trailers(vault) == []


def test_an_empty_message_still_aborts_the_commit(vault, tmp_path):
    head = vault.write("db", content="Postgres").commit
    done = commit(vault, {"db2.md": "---\nsupersedes: db.md\n---\n"}, "-v", env=editor(tmp_path, ""))
    assert "empty commit message" in done.stderr and git(vault, "rev-parse", "HEAD") == head


@pytest.mark.parametrize(
    ("block", "code"),
    [
        (["Supersedes: c.md"], "usage"),
        (["Supersedes: typo.md", "Superseded-By: c.md"], "not_found"),
        (["Supersedes: a.md", "Superseded-By: c.md"], "superseded"),
        (["Supersedes: b.md", "Superseded-By: a.md"], "superseded"),
        (["Supersedes: log.md", "Superseded-By: c.md"], "immutable"),
        (["Reinstates: c.md"], "not_found"),
        (["Supersedes: b.md", "Superseded-By: c.md"], None),
        (["Reinstates: a.md", "Supersedes: a.md", "Superseded-By: c.md"], None),
    ],
)
def test_supersession_trailers_are_checked(vault, block, code):
    files = {"a.md": "a", "b.md": "b", "log.md": EPISODE}
    commit_by_hand(vault, files, "-m", "Supersedes: a.md\nSuperseded-By: b.md")
    done = commit(vault, {"c.md": "c"}, "-m", "Claim", "-m", "\n".join(block))
    refused(done, code) if code else passes(done)


def test_frontmatter_cannot_supersede_an_episodic_note_and_may_name_no_note(vault, log):
    refused(commit(vault, {"new.md": "---\nsupersedes: log.md\n---\n"}), "immutable")
    assert "warning" in passes(commit(vault, {"new.md": "---\nsupersedes: mem_17\n---\n"})).stderr
    assert trailers(vault) == []


def test_reverting_a_revision_ends_it(vault):
    vault.write("db", content="Postgres")
    vault.revise("db", content="SQLite")
    git(vault, "revert", "--no-commit", "HEAD")
    passes(commit(vault, {}, "--no-edit"))
    assert not vault.read("db").is_superseded


def test_a_note_past_the_size_limit_is_refused(vault):
    refused(commit(vault, {"big.md": b"x" * (16 * 2**20 + 1)}), "too_large")
