import os
import unicodedata

import pytest

from tests.running import assert_clean, commit_by_hand, git, put, refusal
from tests.support.in_repo import BOTH_KINDS

pytestmark = BOTH_KINDS


@pytest.mark.parametrize(
    "name",
    [
        *("lab/ai-research.md", "lab/ai-research", "./lab/ai-research", "LAB/AI-Research.MD"),
        *("memory://lab/ai-research", "docmancer://path/lab/ai-research.md", "docmancer://memory/m-1"),
        *("n-17", "m-1", "memory://papers/ai", "Machine Minds", "machine minds", "memory://Machine%20Minds"),
        *("minds", "ai-research", "AI Research", "ai_research", "ai-research.md", "lab/AI Research"),
    ],
)
def test_a_note_answers_to_each_of_its_names(vault, name):
    labels = {"id": "n-17", "memory_id": "m-1", "permalink": "papers/ai", "aliases": ["minds"]}
    vault.write("lab/ai-research", "# Machine Minds\n", metadata=labels)
    assert vault.read(name).path == "lab/ai-research.md"


def test_a_path_beats_an_id_beats_a_title_beats_a_file_name(vault):
    notes = {"x.md": "", "b.md": "---\nid: x\n---\n", "c.md": "# x\n", "d/x.md": "# Other\n"}
    commit_by_hand(vault, notes)
    for path in notes:
        assert vault.read("x").path == path
        (vault.root / path).unlink()


def test_an_unclear_name_lists_candidates_and_creates_nothing(vault):
    head = commit_by_hand(vault, {"x/plan.md": "x\n", "y/plan.md": "y\n"})
    assert refusal("ambiguous", vault.edit, "plan", "append", "z").candidates == ["x/plan.md", "y/plan.md"]
    assert refusal("not_found", vault.edit, "plann", "append", "z").candidates == ["x/plan.md", "y/plan.md"]
    assert git(vault, "rev-parse", "HEAD") == head
    assert_clean(vault)


def test_unusual_names_are_distinct_real_files(vault):
    names = ["🌱", "議事録", "План", "a_b", "a-b", "-rf", "a b [1]", "v1.2", "100%"]
    paths = [vault.write(name, f"in {name}").path for name in names]
    assert [(vault.root / path).read_text() for path in paths] == [f"in {name}\n" for name in names]
    assert [vault.read(name).path for name in names] == paths == [f"{name}.md" for name in names]
    assert_clean(vault)


@pytest.mark.parametrize(
    "name",
    ["Api", "API.MD", "Docs/new", "Q3: why?.md", "CON.md", "aux/x", "a\\b", "a\nb", "end./x", "x" * 300, ".cache/x"],
)
def test_an_unportable_name_is_refused_with_one_that_works(vault, name):
    commit_by_hand(vault, {"api.md": "", "docs/a.md": ""})
    error = refusal("invalid_path", vault.write, name, "text")
    assert error.suggestion in error.hint
    assert vault.write(error.suggestion, "text").commit


def test_new_names_are_composed_and_old_ones_found_either_way(vault):
    decomposed = unicodedata.normalize("NFD", "café")
    assert vault.write(decomposed, "new").path == "café.md"
    commit_by_hand(vault, {f"old-{decomposed}.md": "old\n"})
    assert vault.edit("old-café", "append", "more").path == f"old-{decomposed}.md"
    refusal("invalid_path", vault.write, "old-café", "twin")


@pytest.mark.parametrize("name", ["../out", "a/../../out", "/etc/passwd", ".git/config", "a/.GIT/x", "git~1/x", "a\0b"])
def test_no_path_leaves_the_vault(vault, name):
    put(vault, "../out.md", "outside")
    refusal("invalid_path", vault.write, name, "text")
    refusal("invalid_path", vault.read, name)
    refusal("invalid_path", vault.log, name)
    assert (vault.root / "../out.md").read_text() == "outside"


@pytest.mark.needs("symlinks")
def test_symlinks_are_never_followed_out(vault, tmp_path):
    secret = put(tmp_path, "outside/secret.md", "private")
    (vault.root / "file.md").symlink_to(secret)
    (vault.root / "folder").symlink_to(secret.parent)
    for name in ("file", "folder/secret"):
        refusal("invalid_path", vault.read, name)
        refusal("invalid_path", vault.edit, name, "append", "x")
    refusal("invalid_path", vault.write, "folder/new", "x")
    assert vault.commit().commit is None
    assert os.listdir(secret.parent) == ["secret.md"]
    assert secret.read_text() == "private"


@pytest.mark.needs("symlinks")
def test_a_symlink_within_the_vault_means_its_note(vault):
    vault.write("AGENTS", "- one")
    (vault.root / "alias.md").symlink_to("AGENTS.md")
    assert vault.edit("alias", "append", "- two").path == "AGENTS.md"
    assert (vault.root / "alias.md").is_symlink()


def test_nothing_is_written_where_git_would_not_keep_it(vault):
    commit_by_hand(vault, {".gitignore": "drafts/\n", "file": "", "folder.md/a.md": ""})
    git(vault, "init", "nested")
    put(vault, "drafts/d.md", "ignored")
    for name in ("drafts/new", "file/new", "folder", "nested/new"):
        refusal("invalid_path", vault.write, name, "text")
    refusal("not_found", vault.read, "drafts/d")


def test_a_note_moved_with_git_reads_at_its_old_address_and_refuses_writes_there(vault):
    first = vault.write("inbox/idea", "one\ntwo\nthree\n")
    git(vault, "mv", "inbox/idea.md", "plan.md")
    commit_by_hand(vault, {"plan.md": "one\ntwo\nthree\n4\n"})
    assert vault.read("inbox/idea").path == "plan.md"
    assert refusal("not_found", vault.edit, "inbox/idea", "append", "x").moved_to == "plan.md"
    assert refusal("exists", vault.write, "inbox/idea", "x").moved_to == "plan.md"
    assert vault.log("plan").entries[-1].commit == first.commit
    assert vault.read("plan", at=first.commit).path == "inbox/idea.md"


def test_a_file_name_that_is_not_utf8_stops_nothing(vault):
    vault.write("good", "# Findable")
    put(vault, os.fsdecode(b"caf\xe9.md"), "latin name\n")
    assert vault.commit().commit
    assert vault.edit(os.fsdecode(b"caf\xe9"), "append", "more").commit
    assert vault.edit("Findable", "append", "more").commit
    assert len(vault.log().entries) == 5
    assert_clean(vault)
