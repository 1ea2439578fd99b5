import subprocess
import sys

import pytest

from gitmem import Vault
from tests.running import assert_clean, commit_by_hand, git, gitmem_json, put, refusal

AWKWARD = {
    "plain.md": b"# Plain\n",
    "crlf.md": b"\xef\xbb\xbf---\r\ntags: [a]\r\n---\r\nHi\r\n",
    "deep/UPPER.MD": "caf\xe9".encode("cp1252"),
    "wide.md": "# Wide\n".encode("utf-16"),
    "why: not?.md": b"---\ntitle: a: b\n---\n",
}


def test_a_new_vault_is_on_main_with_its_format_and_attributes(vault):
    assert git(vault, "branch", "--show-current") == "main"
    assert (vault.root / ".gitmem.toml").read_text() == "format = 1\n\n[sync]\nrebase = true\n"
    assert "*.md -text diff=markdown merge=gitmem\n" in (vault.root / ".gitattributes").read_text()
    assert_clean(vault)


def test_a_folder_is_adopted_byte_for_byte_even_where_git_would_convert(tmp_path):
    git(tmp_path, "config", "--global", "core.autocrlf", "true")
    for path, data in AWKWARD.items():
        put(tmp_path, path, data)
    vault = Vault.init(tmp_path)
    for path, data in AWKWARD.items():
        assert vault.read(path, raw=True).raw == data
        assert git(vault, "rev-parse", f"HEAD:{path}") == git(vault, "hash-object", "--no-filters", path)
    assert git(vault, "rev-list", "--count", "HEAD") == "1"
    assert_clean(vault)


def test_many_notes_are_adopted_as_one_pack(tmp_path):
    for number in range(600):
        put(tmp_path, f"f{number % 7}/n{number}.md", f"note {number}\n")
    assert gitmem_json(tmp_path, "init")["adopted"] == 600
    assert "in-pack: 602" in git(tmp_path, "count-objects", "-v")
    assert git(tmp_path, "diff-files") == ""
    vault = Vault.open(tmp_path)
    for folder, other in (("f1", "f2"), ("f3", "f4")):
        (tmp_path / folder).rename(tmp_path / other / folder)
    for path in tmp_path.glob("f[056]/*"):
        path.write_text("changed\n")
    assert len(vault.commit().paths) == 600
    vault.edit("f0/n0", "append", "more")
    assert_clean(tmp_path)


def test_a_repository_keeps_its_branch_rules_and_unfinished_work(tmp_path):
    git(tmp_path, "init", "-b", "trunk")
    commit_by_hand(tmp_path, {".gitattributes": "* text=auto", ".gitignore": "private/\n", "old.md": "one\n"})
    for path in ("old.md", "staged.md", "new.md", "private/p.md", ".hidden/h.md", "photo.png"):
        put(tmp_path, path, "two\n")
    git(tmp_path, "add", "staged.md")
    Vault.init(tmp_path)
    assert git(tmp_path, "show", "--format=%D", "--name-only").split() == [
        *("HEAD", "->", "trunk", ".gitattributes", ".gitmem.toml", "new.md")
    ]
    assert git(tmp_path, "check-attr", "text", "new.md").endswith("auto")
    assert git(tmp_path, "status", "--porcelain") == " M old.md\nA  staged.md\n?? .hidden/\n?? photo.png"


def test_init_is_safe_to_repeat(vault):
    head = git(vault, "rev-parse", "HEAD")
    again = gitmem_json(vault, "init")
    assert (again["created"], again["commit"], git(vault, "rev-parse", "HEAD")) == (False, None, head)


def test_an_enclosing_repository_is_never_adopted(tmp_path):
    git(tmp_path, "init")
    head = commit_by_hand(tmp_path, {"code.py": ""})
    vault = Vault.init(tmp_path / "notes")
    assert git(vault, "rev-parse", "--show-toplevel") == str(tmp_path / "notes")
    assert git(tmp_path, "rev-parse", "HEAD") == head


def test_first_writes_at_once_share_one_new_global_vault(home):
    commands = [[sys.executable, "-m", "gitmem", "write", f"n{number}", "--content", "x"] for number in range(4)]
    writers = [subprocess.Popen(words, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) for words in commands]
    said = b"".join(writer.communicate()[1] for writer in writers)
    assert [writer.returncode for writer in writers] == [0] * 4, said
    assert b"Created the global vault" in said
    assert git(home / ".gitmem", "rev-list", "--count", "HEAD") == "5"
    assert_clean(home / ".gitmem")


def test_reading_creates_no_vault(home):
    assert gitmem_json(home, "read", "x", code=3)["error"]["hint"].endswith("gitmem init --scope global")
    assert not (home / ".gitmem").exists()


def test_lookup_prefers_the_flag_then_the_variable_then_the_folder(tmp_path):
    one, two, three = (Vault.init(tmp_path / name).root for name in ("one", "two", "three"))
    (one / "sub").mkdir()
    variable = {"GITMEM_VAULT": str(two)}
    assert gitmem_json(one / "sub", "status")["root"] == str(one)
    assert gitmem_json(one, "status", env=variable)["root"] == str(two)
    assert gitmem_json(one, "-C", three, "status", env=variable)["root"] == str(three)
    assert gitmem_json(one, "status", "--vault", three)["root"] == str(three)


def test_a_newer_format_is_refused(vault):
    put(vault, ".gitmem.toml", "format = 2\n")
    assert "format 2" in refusal("unsupported_repo", Vault.open, vault.root).message
    refusal("unsupported_repo", vault.write, "a", "text")


@pytest.mark.parametrize("text", ["format = ", "stamp = 3", "[policy]\nrequire_concept = true", "policy = 1"])
def test_a_broken_config_is_named(vault, text):
    put(vault, ".gitmem.toml", text)
    assert ".gitmem.toml" in refusal("usage", vault.write, "a", "text").message
