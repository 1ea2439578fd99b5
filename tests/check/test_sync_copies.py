import pytest

from tests.running import commit_by_hand, git, put

ROTA = "# Rota\n\n- Monday: bins\n- Tuesday: plants\n- Friday: floors\n- Sunday: rest\n"
COPIES = [
    "rota.sync-conflict-20260304-101500-ABCDEFG.md",
    "rota (laptop's conflicted copy 2026-03-04).md",
    "rota (laptop's conflicted copy 2026-03-04 (1)).md",
    "rota (conflicted copy 2026-03-04 101500).md",
    "rota (Conflicted copy phone 202603041015).md",
    "rota (In Konflikt stehende Kopie von laptop 2026-03-04).md",
    "rota (SFConflict someone 2026-03-04-10-15-00).md",
    "rota (Case Conflict).md",
    "rota [conflicted].md",
    "rota_conflict-20260304-101500.md",
    "rota_laptop_Mar-04-101500-2026_Conflict.md",
    "rota 2.md",
    "rota (1).md",
    "rota-DESKTOP-4F7K2QX.md",
]


def copies(vault):
    return {found.path: found for found in vault.check().findings if found.code == "conflict_copy"}


def test_each_services_copy_of_a_note_is_named_and_a_persons_own_names_are_not(vault):
    own = {
        "sync-conflict-tips.md": ROTA,
        "Middle East (conflict).md": ROTA,
        "rota 3.md": "# Rota\n\n- Monday: windows\n",
        "rota (2).md": ROTA.replace("# Rota", "# Rota, second floor"),
    }
    commit_by_hand(vault, {"rota.md": ROTA, **own, **dict.fromkeys(COPIES, ROTA + "- Saturday: shop\n")})
    found = copies(vault)
    assert sorted(found) == sorted(COPIES) and vault.check().ok
    assert all(each.message.endswith(" of rota.md.") and "gitmem delete" in each.hint for each in found.values())


def test_a_copy_of_the_config_or_of_a_note_that_is_gone_is_named(vault):
    put(vault, ".gitmem.sync-conflict-20260304-101500-ABCDEFG.toml", "format = 1\n")
    put(vault, COPIES[0], ROTA)
    config, note = copies(vault).values()
    assert "rm -- " in config.hint and note.hint.endswith(" rota.md")


@pytest.mark.parametrize("name", ["main 2", "main.sync-conflict-20260304-101500-ABCDEFG", "main (conflicted copy)"])
def test_a_copy_of_a_branch_is_named_with_the_commits_that_only_it_holds(vault, name):
    lost = commit_by_hand(vault, {"rota.md": ROTA})
    git(vault, "reset", "-q", "--hard", "HEAD~")
    git(vault, "branch", "fix(2)")
    git(vault, "branch", "fix")
    put(vault, f".git/refs/heads/{name}", lost + "\n")
    put(vault, ".git/index (1)", (vault.root / ".git/index").read_bytes())
    found = copies(vault)
    assert sorted(found) == [".git/index (1)", f".git/refs/heads/{name}"]
    assert f"git merge {lost[:12]}" in found[f".git/refs/heads/{name}"].hint
    (health,) = (each for each in vault.doctor().checks if each.name == "copies")
    assert health.status == "warning" and name in health.message
