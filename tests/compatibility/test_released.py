"""Programs written against the released gitmem keep working, and the vault that it wrote opens whole."""

import json

import pytest

from gitmem import Vault
from tests.compatibility import surface
from tests.running import assert_clean, git, gitmem, put, refusal
from tests.web.driving import ask, served_here

RELEASED = json.loads(surface.SURFACE.read_text(encoding="utf-8"))
PAGES = """
/ /uncommitted /notes /notes/db-v2.md /history/db-v2.md /blame/db-v2.md /search?q=postgres /concept?name=storage
/proposals /proposals/tidy /conflicts /?agent=claude
"""


@pytest.fixture
def old(tmp_path):
    with Vault.open(surface.unpack_vault(tmp_path)) as opened:
        yield opened


@pytest.mark.parametrize("part", surface.PARTS)
def test_nothing_is_missing_from_the_released_surface(old, part):
    today = surface.PARTS[part](old.root)
    missing = {subject: sorted(set(facts) - set(today.get(subject, []))) for subject, facts in RELEASED[part].items()}
    assert [f"{subject}: {fact}" for subject, facts in missing.items() for fact in facts] == []


def test_the_released_routes_answer(old):
    addresses = [*PAGES.split(), f"/commits/{git(old, 'rev-parse', 'HEAD')}"]
    with served_here(old.root) as site:
        assert {address: ask(site, address).status for address in addresses} == dict.fromkeys(addresses, 200)


def test_a_released_vault_opens_whole_and_reading_changes_nothing(old):
    before = git(old, "for-each-ref"), git(old, "status", "--porcelain")
    assert {note.path for note in old.list().results} == {path.name for path in old.root.glob("*.md")}
    assert old.read("db").superseded_by == "db-v2.md"
    assert [hit.path for hit in old.search("postgres").results] == ["db-v2.md", "db.md"]
    assert "draft.md" in git(old, "show", "--name-only", old.log("limits").entries[-1].commit)
    assert [conflict.path for conflict in old.conflicts().conflicts] == ["limits.md"]
    assert [proposal.name for proposal in old.proposals().proposals] == ["tidy"]
    assert (git(old, "for-each-ref"), git(old, "status", "--porcelain")) == before


def test_work_that_was_open_in_a_released_vault_can_be_finished(old):
    git(old, "config", "user.name", "bench")  # A key belongs to its author.
    git(old, "config", "user.email", "bench@example.com")
    assert old.write("db", "# Database\n\nWe run Postgres 14 for [[storage]].\n", tags=["infra"], key="first").replayed
    refusal("superseded", old.edit, "db", "append", "Late.")
    old.resolve("limits", keep="other")
    old.accept("tidy")
    old.sync()
    remote = old.root.with_name("remote.git")
    assert git(remote, "show", "main:rules/style.md") == "Write short notes."
    assert git(remote, "show", "main:by-hand.md") == "Saved in an editor."
    assert "Thirty" in old.read("limits").content
    assert not old.conflicts().conflicts and not old.proposals().proposals
    assert_clean(old)


def test_the_hooks_that_the_release_installed_still_guard(old):
    put(old, "fixed.md", "Changed.\n")
    head = git(old, "rev-parse", "HEAD")
    git(old, "commit", "-qam", "By hand", check=False)
    assert git(old, "rev-parse", "HEAD") == head
    started = json.dumps({"cwd": str(old.root), "hook_event_name": "SessionStart", "session_id": "s"})
    assert b"additionalContext" in gitmem(old, "agent-hook", "claude-code", "SessionStart", input=started).stdout
