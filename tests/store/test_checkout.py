"""Putting a commit's files in place loses nothing that is on disk, and shares nothing that is private."""

import errno
import os
from itertools import count

import pytest

from gitmem.store import disk
from tests.running import assert_clean, git, put, refusal
from tests.support.platforms import notes_in
from tests.support.team import PLAN, text

NOTE = "## Top\n\n- a\n\n## Middle\n\n- b\n\n## End\n\n- c\n"


@pytest.mark.parametrize("other_disk", [False, True])
def test_saves_by_an_editor_at_any_step_of_a_write_are_kept(vault, monkeypatch, other_disk):
    def save_twice(descriptor):
        if (number := next(syncs) - step) in (0, 1):
            old, new = [("- a\n", "- a\n- first save\n"), ("- b\n", "- b\n- second save\n")][number]
            saves.append(new)
            rename(put(vault, "editor.tmp", text(vault, path).replace(old, new)), vault.root / path)

    def replace_across_disks(source, target):
        if "incoming" in str(source):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(source, target)

    rename = os.replace
    for step in count(1):
        path, saves, syncs = f"n{step}.md", [], count(1)
        vault.write(path, NOTE)
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", save_twice)
            patch.setattr(os, "replace", replace_across_disks if other_disk else rename)
            vault.edit(path, "append", "- appended")
        assert [line for line in [*saves, "- appended\n"] if line not in text(vault, path)] == []
        if not saves:
            break
    assert step > 4


@pytest.mark.parametrize(
    ("rule", "private", "theirs"),
    [
        ("todo.md", "todo.md", "todo.md"),
        ("/notes/", "notes/todo.md", "notes/todo.md"),
        ("todo.md/", "todo.md/inner.md", "todo.md"),
    ],
)
@pytest.mark.parametrize("rules_file", [".git/info/exclude", ".gitignore"])
def test_an_ignored_file_in_the_way_of_a_teammates_note_stays_private(
    team, one, two, rules_file, rule, private, theirs
):
    put(two, rules_file, rule + "\n")
    put(two, private, "- ask for a raise\n")
    one.write(theirs, "- ship it")
    one.sync()
    assert any(theirs in warning for warning in two.sync().warnings)
    two.sync()
    assert "raise" not in git(team.remote, "log", "--all", "-p")
    assert notes_in(team.remote)[theirs] == text(two, theirs).strip() == "- ship it"
    assert any(file.is_file() and "raise" in file.read_text() for file in two.root.rglob("*.md"))
    assert_clean(two)


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_an_edit_that_git_was_told_to_pass_over_stays_private(team, one, two, flag):
    git(two, "update-index", flag, "plan.md")
    put(two, "plan.md", "Ask for a raise.\n\n" + PLAN)
    for teammate_does in (lambda: one.edit("plan", "append", "- second"), lambda: one.delete("plan")):
        teammate_does()
        one.sync()
        two.sync()
        two.sync()
        assert text(two) == f"Ask for a raise.\n\n{PLAN}- second\n"
    assert "raise" not in git(team.remote, "log", "--all", "-p")


@pytest.mark.parametrize(("name", "refusals"), [("a.md", 3), ("main", 3), ("index", 3), ("main", 10**6)])
def test_a_file_that_is_open_elsewhere_is_waited_for(vault, monkeypatch, name, refusals):
    def replace_as_windows_does(source, target):
        if os.path.basename(target) == name and next(attempts) < refusals:
            error = PermissionError(errno.EACCES, "Access is denied")
            error.winerror = 5
            raise error
        rename(source, target)

    vault.write("a", "- one")
    rename, attempts = os.replace, count()
    monkeypatch.setattr(os, "replace", replace_as_windows_does)
    if refusals > 3:
        monkeypatch.setattr(disk, "OPEN_FILE_SECONDS", 0.05)
        assert "open in another program" in refusal("busy", vault.edit, "a", "append", "- two").message
    else:
        assert vault.edit("a", "append", "- two").warnings == []
    assert text(vault, "a.md") == ("- one\n" if refusals > 3 else "- one\n- two\n")
    assert_clean(vault)


def test_linked_images_reach_a_teammate(one, two):
    for path in ("a.png", "img/b.png", "unlinked.png"):
        put(one, path, b"\x89PNG\0")
    put(one, "site.md", "![[a.png]]\n\n![](img/b.png)\n")
    one.sync()
    two.sync()
    assert {file.name for file in two.root.rglob("*.png")} == {"a.png", "b.png"}
