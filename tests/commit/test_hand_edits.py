"""What `commit` and `sync` take from the disk, and which rules hold when the files there say otherwise."""

import shutil

import pytest

from gitmem.policy import rules
from tests.running import commit_by_hand, git, put, refusal
from tests.support.hooks import TOKEN
from tests.support.team import PLAN, change, head, text

LOCKED = "---\nlocked: true\n---\nNever deploy on Fridays.\n"
MARKED = "<<<<<<< HEAD\nlimit: 10\n=======\nlimit: 20\n>>>>>>> other\n"
POLICY = 'format = 1\n[policy]\nprotected = ["rules/"]\n'
AGENT_WRITES = {
    "append": lambda vault, note, **options: vault.edit(note, "append", "Agreed.", **options),
    "delete": lambda vault, note, **options: vault.delete(note, **options),
    "move": lambda vault, note, **options: vault.move(note, "elsewhere", **options),
    "revise": lambda vault, note, **options: vault.revise(note, "Newer.", **options),
    "preview": lambda vault, note, **options: vault.edit(note, "append", "Agreed.", dry_run=True, **options),
}


def committed(vault):
    return set(git(vault, "ls-tree", "-r", "--name-only", "HEAD").split("\n")) - {".gitattributes", ".gitmem.toml"}


@pytest.mark.parametrize("write", AGENT_WRITES.values(), ids=AGENT_WRITES)
def test_an_uncommitted_edit_neither_unlocks_a_note_nor_lifts_its_protection(vault, write):
    before = commit_by_hand(vault, {"rule.md": LOCKED, "rules/r.md": "Be kind.\n", ".gitmem.toml": POLICY})
    put(vault, "rule.md", "Deploy at any time.\n")
    put(vault, ".gitmem.toml", "format = 1\n")
    refusal("locked", write, vault, "rule", agent="bot")
    refusal("protected", write, vault, "rules/r", agent="bot")
    assert head(vault) == before
    write(vault, "rule")


def test_an_agent_cannot_replace_a_locked_note_by_removing_its_file_first(vault):
    commit_by_hand(vault, {"rule.md": LOCKED})
    (vault.root / "rule.md").unlink()
    refusal("locked", vault.write, "rule", "Deploy at any time.", agent="bot")


@pytest.mark.parametrize(("old", "code"), [("rule.md", "locked"), ("rules/r.md", "protected")])
def test_an_agent_cannot_supersede_a_guarded_note_by_editing_another_file_first(vault, old, code):
    before = commit_by_hand(vault, {"rule.md": LOCKED, "rules/r.md": "Be kind.\n", ".gitmem.toml": POLICY})
    put(vault, "new.md", f"---\nsupersedes: [{old}]\n---\nAnything goes.\n")
    refusal(code, vault.edit, "new", "append", "Agreed.", agent="bot")
    assert head(vault) == before
    put(vault, "new.md", "A person's text.\n")
    vault.edit("new", "append", "Agreed.", agent="bot")
    assert [entry.agent for entry in vault.log("new").entries] == ["bot", None]


@pytest.mark.parametrize(("rule", "code"), [("require_session", "session"), ("require_concepts", "no_concept")])
def test_an_agent_is_held_to_each_committed_rule(vault, rule, code):
    commit_by_hand(vault, {".gitmem.toml": f"format = 1\n[policy]\n{rule} = true\n"})
    put(vault, ".gitmem.toml", "format = 1\n")
    refusal(code, vault.write, "new", "Text.", agent="bot")


@pytest.mark.parametrize("left", ["", "\n"])
def test_an_emptied_config_is_not_shared(one, two, left):
    commit_by_hand(one, {"rules/r.md": "Be kind.\n", ".gitmem.toml": POLICY})
    put(one, ".gitmem.toml", left)
    assert [finding.path for finding in one.sync().refused] == [".gitmem.toml"]
    two.sync()
    for vault in (one, two):
        refusal("protected", vault.edit, "rules/r", "append", "Or not.", agent="bot")


@pytest.mark.parametrize("content", [MARKED, MARKED.replace("\n", "\r\n"), MARKED.encode("utf-16")])
def test_a_note_with_conflict_markers_stays_on_disk_and_the_rest_is_pushed(team, one, content):
    saved = put(one, "n.md", content).read_bytes()
    put(one, "fine.md", f"A conflict looks like this:\n\n```\n{MARKED}```\n")
    assert any("n.md stays uncommitted" in warning for warning in one.sync().warnings)
    assert committed(team.remote) == {"plan.md", "fine.md"}
    assert (one.root / "n.md").read_bytes() == saved


@pytest.mark.parametrize("path", [".gitignore", ".gitattributes"])
def test_gits_own_settings_with_conflict_markers_stay_uncommitted_too(team, one, path):
    put(one, path, "<<<<<<< HEAD\n*.tmp\n=======\n*.bak\n>>>>>>> other\n")
    assert any(f"{path} stays uncommitted" in warning for warning in one.sync().warnings)
    assert path in git(one, "status", "--porcelain")


def test_a_conflict_from_git_stash_does_not_hold_up_other_notes(team, one):
    put(one, "plan.md", PLAN.replace("5", "6"))
    git(one, "stash")
    change(one, "5", "7")
    git(one, "stash", "pop", check=False)
    put(one, "fine.md", "Fine.\n")
    assert [finding.path for finding in one.sync().refused] == ["plan.md"]
    assert committed(team.remote) == {"plan.md", "fine.md"} and git(one, "status", "--porcelain") == "UU plan.md"


@pytest.mark.parametrize("how", [pytest.param("symlink", marks=pytest.mark.needs("symlinks")), "repository", "icloud"])
def test_a_note_that_is_only_out_of_reach_is_not_taken_for_deleted(vault, tmp_path, how):
    before, folder = vault.write("plans/a", "- one").commit, vault.root / "plans"
    if how == "symlink":
        folder.symlink_to(folder.rename(tmp_path / "elsewhere"))
    elif how == "repository":
        git(folder, "init")
        put(folder, "a.md", "- one\n- two\n")
    else:
        (folder / "a.md").rename(folder / ".a.md.icloud")
    assert [finding.path for finding in vault.commit().refused] == ["plans/a.md"]
    assert head(vault) == before


def test_a_teammates_edit_arrives_in_a_note_that_icloud_has_evicted(one, two):
    (two.root / "plan.md").rename(two.root / ".plan.md.icloud")
    change(one, "5", "7")
    one.sync()
    two.sync()
    assert text(two) == text(one)


def test_many_notes_deleted_at_once_get_a_warning_and_many_moved_do_not(vault):
    commit_by_hand(vault, {f"old/{number}.md": f"Note {number}.\n" for number in range(10)})
    folder = (vault.root / "old").rename(vault.root / "new")
    assert vault.commit().warnings == []
    shutil.rmtree(folder)
    [warning] = vault.commit().warnings
    assert warning.startswith("10 notes") and vault.restore(warning.split()[-1]).path == "new/0.md"


def test_a_write_may_remove_conflict_markers_but_not_commit_them(vault):
    vault.write("n", "limit: 5")
    put(vault, "n.md", MARKED)
    refusal("conflict", vault.edit, "n", "append", "More.")
    vault.write("n", "limit: 20", expect=vault.read("n").checksum)
    assert git(vault, "show", "HEAD:n.md") == "limit: 20"


def test_markers_that_are_committed_already_do_not_hold_up_later_edits(vault):
    commit_by_hand(vault, {"n.md": MARKED})
    put(vault, "n.md", MARKED + "\nMore.\n")
    assert vault.commit().paths == ["n.md"]


@pytest.mark.parametrize("left", ["", "\0" * 4000, "- day 0\n- da"], ids=["nothing", "zeros", "a start"])
def test_a_note_that_lost_its_text_is_named_with_the_way_back(one, left):
    diary = "".join(f"- day {day}\n" for day in range(200))
    one.write("diary", diary)
    put(one, "diary.md", left)
    [warning] = [warning for warning in one.sync().warnings if "diary.md" in warning]
    one.restore("diary.md", at=warning.split()[-1])
    assert text(one, "diary.md") == diary


def test_a_file_that_was_untracked_and_ignored_stays_private(vault):
    vault.write("pay", "Public.")
    git(vault, "rm", "--cached", "pay.md")
    put(vault, ".git/info/exclude", "pay.md\n")
    put(vault, "pay.md", "Ask for a raise.\n")
    refusal("exists", vault.edit, "pay", "append", "Soon.")
    vault.commit()
    assert (committed(vault), text(vault, "pay.md")) == (set(), "Ask for a raise.\n")


@pytest.mark.needs("a shell")
def test_a_file_that_hosts_would_refuse_is_not_committed_unless_a_filter_makes_it_small(vault, monkeypatch):
    monkeypatch.setattr(rules, "MAX_FILE_BYTES", 1000)
    put(vault, "talk.mp4", "x" * 1001)
    assert [finding.code for finding in vault.commit(["talk.mp4"], force=True).refused] == ["too_large"]
    git(vault, "config", "filter.pointer.clean", "git hash-object --stdin")
    put(vault, ".git/info/attributes", "*.mp4 filter=pointer\n")
    assert vault.commit(["talk.mp4"]).paths == ["talk.mp4"]


def test_linked_attachments_are_committed_and_other_files_are_not(vault):
    for path in ("a.png", "img/b c.png", "data.csv", "unlinked.png", "scratch.bin"):
        put(vault, path, b"\x89PNG\0")
    vault.write("earlier", "[numbers](data.csv)")
    put(vault, "site.md", "![[a.png]]\n\n![](img/b%20c.png)\n")
    assert set(vault.commit(["site"]).paths) == {"site.md", "a.png", "img/b c.png"}
    assert vault.commit().paths == ["data.csv"]


def test_a_link_does_not_send_code_secrets_or_hidden_and_ignored_files(vault):
    files = {"run.py": "", "id.pem": "", "passwords.txt": "", "log.txt": TOKEN, ".env": "", "private/me.png": ""}
    for path, content in files.items():
        put(vault, path, content)
    put(vault, ".git/info/exclude", "private/\n")
    put(vault, "n.md", "".join(f"[file]({path})\n" for path in files))
    warnings = vault.commit().warnings
    assert committed(vault) == {"n.md"}
    assert {warning.split()[0] for warning in warnings} == {"run.py", "id.pem", "passwords.txt", "log.txt"}


def test_a_note_that_stays_behind_does_not_send_its_attachments(vault):
    put(vault, ".git/info/exclude", "private.md\n")
    for name, extra in (("private", ""), ("refused", TOKEN)):
        put(vault, f"{name}.md", f"![[{name}.png]] {extra}\n")
        put(vault, f"{name}.png", b"\x89PNG\0")
    assert vault.commit().paths == []


def test_a_changed_attachment_is_named_and_left(vault):
    commit_by_hand(vault, {"a.png": b"\0one", "n.md": "![[a.png]]\n"})
    put(vault, "a.png", b"\0two")
    result = vault.commit()
    assert result.paths == [] and "gitmem commit a.png" in result.warnings[0]
