import os

import pytest

from tests.running import assert_clean, commit_by_hand, git, gitmem, put, refusal
from tests.support.platforms import posix_only
from tests.support.states import claims, head, text, tree


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "source").mkdir()
    return tmp_path / "source"


def test_files_come_in_unchanged_as_one_commit(vault, folder):
    files = {"a.md": b"\xef\xbb\xbf---\r\nbad: [\r\n---\r\nx", "d/b.MD": "é".encode("utf-16"), "d/p.png": b"\0\1"}
    for name, data in files.items():
        put(folder, name, data)
    put(folder, "cafe\u0301.md", "x")
    before, start = tree(vault), head(vault)
    result = vault.import_notes(folder, to="in")
    assert git(vault, "rev-parse", "HEAD^") == start and "in/caf\xe9.md" in result.imported
    assert {name: (vault.root / "in" / name).read_bytes() for name in files} == files
    assert_clean(vault)
    assert b"Already there: 4 files" in gitmem(vault, "import", folder, "--to", "in").stdout
    vault.undo()
    assert tree(vault) == before


@posix_only("needs named pipes")
@pytest.mark.needs("symlinks")
def test_what_cannot_come_in_is_listed(vault, folder):
    commit_by_hand(vault, {".gitignore": "*.tmp\n"})
    for name, data in {"a.md": "a", "binary.md": b"\0", ".git/config": "x", "x.tmp": "x", "huge.md": ""}.items():
        put(folder, name, data)
    os.truncate(folder / "huge.md", 17 * 2**20)
    (folder / "link.md").symlink_to(folder / "a.md")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.md")
    result = vault.import_notes(folder)
    assert result.imported == ["a.md"] and result.warnings
    assert {found.path: found.reason for found in result.skipped} == {
        ".git": "hidden",
        "binary.md": "not text",
        "huge.md": "larger than 16 MiB",
        "link.md": "a symlink",
        "loop": "a symlink",
        "pipe.md": "not a regular file",
        "x.tmp": "ignored by git",
    }


@pytest.mark.parametrize(
    ("choice", "found"),
    [("skip", {"a.md": "ours"}), ("replace", {"a.md": "theirs"}), ("rename", {"a.md": "ours", "a-2.md": "theirs"})],
)
def test_a_collision_is_refused_until_a_choice_is_made(vault, folder, choice, found):
    before = commit_by_hand(vault, {"a.md": "ours"})
    put(folder, "a.md", "theirs")
    put(folder, "b.md", "new")
    assert refusal("exists", vault.import_notes, folder).candidates == ["a.md"]
    assert head(vault) == before
    vault.import_notes(folder, existing=choice)
    assert vault.import_notes(folder, existing=choice).commit is None
    assert {note.path: text(vault, note.path) for note in vault.list().results} == found | {"b.md": "new"}


def test_unportable_names_are_refused_until_a_choice_is_made(vault, folder):
    for name in ("Q3: why?.md", "Api.md", "api.md", os.fsdecode(b"caf\xe9.md")):
        put(folder, name, ascii(name))
    assert len(refusal("invalid_path", vault.import_notes, folder).candidates) == 3
    assert vault.import_notes(folder, unportable="skip", dry_run=True).imported == ["Api.md"]
    assert sorted(vault.import_notes(folder, unportable="rename").imported) == [
        "Api-2.md",
        "Api.md",
        "Q3 why.md",
        "caf.md",
    ]


def test_supersession_holds_under_the_new_folder(vault, folder):
    put(folder, "db.md", "---\nsuperseded_by: db-v2.md\n---\n")
    put(folder, "db-v2.md", "---\nsupersedes: db.md\n---\n")
    vault.import_notes(folder, to="in")
    assert claims(vault) == {("in/db.md", "in/db-v2.md")}


def test_bad_places_and_secrets_are_refused(vault, folder):
    put(folder, "a.md", "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6")
    refusal("secret", vault.import_notes, folder)
    refusal("not_found", vault.import_notes, folder / "missing")
    refusal("usage", vault.import_notes, folder / "a.md")
    refusal("usage", vault.import_notes, vault.root)
    for to in ("../out", ".hidden", "a:b"):
        refusal("invalid_path", vault.import_notes, folder, to=to)
