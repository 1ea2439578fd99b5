"""A vault that is a folder of a code repository: it is found, leaves the code alone, and follows what git does."""

import shutil

import pytest

from gitmem import Vault
from tests.running import commit_by_hand, git, gitmem, gitmem_json, put, refusal
from tests.support.agent_hooks import Chat
from tests.support.hooks import TOKEN, attempt, commit, passes, refused, script
from tests.web.driving import ask, served_here

pytestmark = pytest.mark.parametrize("vault", ["in-repo"], indirect=True)


@pytest.fixture
def top(vault):
    """The repository's root. The vault has `plan`."""
    vault.write("plan", "# Plan\n\n- sand\n")
    return vault.root.parent


def committed(top, revision="HEAD"):
    return git(top, "show", "--format=", "--name-only", revision).split()


def found(vault, word):
    return [hit.path for hit in vault.search(word).results]


def test_commands_find_it_from_anywhere_and_never_touch_work_on_the_code(vault, top):
    commit_by_hand(top, {"README.md": "See [the plan](docs/plan.md). sand\n", "docs/conf.py": "x = 1\n"})
    put(top, "src/app.py", "staged\n"), put(top, "src/new.py", "staged\n"), git(top, "add", "src")
    for path in ("src/app.py", "docs/conf.py", "docs/build.sh", "NOTES.md"):
        put(top, path, "unstaged\n")
    start, before = git(top, "rev-parse", "HEAD"), (git(top, "status", "--porcelain"), git(top, "diff", "--cached"))
    put(vault, "by-hand.md", "Text.\n")
    for words in (
        ["write", "db", "--content", "MySQL"],
        ["revise", "db", "--content", "Postgres"],
        ["move", "plan", "plans/q3"],
        ["commit"],
        ["undo"],
        ["delete", "db"],
    ):
        assert gitmem_json(top / "src", *words)["scope"] == "project"
    assert (git(top, "status", "--porcelain"), git(top, "diff", "--cached")) == before
    assert git(top, "diff", "--name-only", "--no-renames", start, "HEAD").split() == [
        "docs/db-v2.md",
        "docs/plan.md",
        "docs/plans/q3.md",
    ]
    assert (found(vault, "sand"), vault.status().uncommitted) == (["plans/q3.md"], [])
    assert "git push" in refusal("usage", vault.sync).hint
    refusal("invalid_path", vault.write, "../README", "x")


def test_log_diff_and_undo_keep_to_the_notes_of_a_mixed_commit(vault, top):
    mixed = commit_by_hand(top, {"src/app.py": "two\n", "docs/plan.md": "# Plan\n\n- paint\n"})
    commit_by_hand(top, {"src/app.py": "three\n", "README.md": "Hello.\n"})
    assert [entry.paths for entry in vault.log().entries[:2]] == [["plan.md"], ["plan.md"]]
    assert (vault.diff().to, [file.path for file in vault.diff().files]) == (mixed, ["plan.md"])
    assert vault.undo().undone == [mixed] and committed(top) == ["docs/plan.md"]
    assert (top / "src/app.py").read_text() == "three\n" and "sand" in vault.read("plan").content


def test_the_repositorys_line_ending_rules_apply_and_stay(vault, top):
    commit_by_hand(top, {".gitattributes": "* text eol=crlf\n"})
    put(vault, "crlf.md", "one\r\n"), vault.edit("crlf", "append", "two")
    assert (vault.root / "crlf.md").read_bytes() == b"one\r\n\r\ntwo\r\n"
    assert git(top, "ls-files", "--eol", "docs/crlf.md").startswith("i/lf")
    assert vault.read("crlf").checksum == git(top, "rev-parse", "HEAD:docs/crlf.md")
    assert git(top, "check-attr", "merge", "--", "README.md").endswith("unspecified")


@pytest.mark.parametrize("folder", [".git/hooks", ".husky"])
def test_init_leaves_the_repositorys_own_hooks_as_they_are(vault, code, folder):
    hooks = {script(code / folder / name, "echo own >> ran"): None for name in ("pre-commit", "commit-msg")}
    if folder == ".husky":
        git(code, "config", "core.hooksPath", folder)
    texts = {file: file.read_bytes() for file in hooks}
    with Vault.init(code / "docs", in_repo=True) as notes:
        notes.write("a", "Text.")
    assert {file: file.read_bytes() for file in hooks} == texts and not (code / "ran").exists()
    passes(commit(code, {"src/app.py": "two\n"}))
    assert (code / "ran").read_text() == "own\nown\n"


def test_gitmems_hooks_judge_the_notes_and_not_the_code(vault, top):
    passes(commit(vault, {"../src/app.py": TOKEN, "../README.md": TOKEN, "conf.py": TOKEN}))
    refused(commit(vault, {"a.md": TOKEN + "\n" + TOKEN[:-1] + "x"}), "secret")


def test_answers_follow_a_switch_a_rebase_and_a_squash_at_once(vault, top):
    git(top, "switch", "-qc", "work")
    vault.revise("plan", "- paint", to="next"), commit_by_hand(top, {"src/app.py": "two\n"})
    assert found(vault, "paint") == ["next.md"]
    git(top, "switch", "-q", "main")
    assert (found(vault, "paint"), vault.read("plan").is_superseded) == ([], False)
    vault.write("other", "Text."), git(top, "rebase", "-q", "main", "work")
    assert [entry.op for entry in vault.log().entries] == ["revise", "write", "write", "init"]
    git(top, "switch", "-q", "main"), git(top, "merge", "--squash", "work"), commit_by_hand(top, {})
    assert (found(vault, "paint"), vault.read("plan").superseded_by) == (["next.md"], "next.md")
    assert vault.check().findings == []


def test_git_merges_two_branches_appends_with_the_driver(vault, top):
    git(top, "switch", "-qc", "work"), vault.edit("plan", "append", "- paint")
    git(top, "switch", "-q", "main"), vault.edit("plan", "append", "- varnish")
    passes(attempt(top, "merge", "--no-edit", "work"))
    assert sorted(vault.read("plan").content.split()[3::2]) == ["paint", "sand", "varnish"]


def test_a_linked_worktree_has_its_own_branchs_notes(vault, top, tmp_path):
    git(top, "worktree", "add", "-qb", "work", linked := tmp_path / "linked")
    gitmem(linked / "src", "edit", "plan", "append", "--content", "- paint")
    assert [hit["path"] for hit in gitmem_json(linked, "search", "paint")["results"]] == ["plan.md"]
    assert (found(vault, "paint"), committed(top, "work"), git(linked, "status", "-s")) == ([], ["docs/plan.md"], "")


@pytest.mark.parametrize("options", [[], ["--depth=1"], ["--filter=blob:none"], ["--sparse"]])
def test_a_plain_clone_is_enough_to_read_search_and_write(vault, top, tmp_path, options):
    vault.revise("plan", "- paint", to="next"), git(top, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", *options, top.as_uri(), clone := tmp_path / "clone")
    if "--sparse" in options:
        git(clone, "sparse-checkout", "add", "docs")
    git(clone, "switch", "-q", "--detach")
    with Vault.open(clone) as notes:
        assert (notes.read("plan").superseded_by, found(notes, "paint")[0]) == ("next.md", "next.md")
        assert "detached" in notes.edit("next", "append", "- varnish").warnings[-1]
    assert (committed(clone), git(clone, "status", "-s")) == (["docs/next.md"], "")


def test_a_branch_from_before_the_vault_has_none(vault, top):
    git(top, "switch", "-qc", "old", "HEAD~2")
    gitmem(top, "write", "a", "--scope", "project", "--content", "Text.", code=3)
    assert "git merge main" in gitmem_json(top, "write", "a", "--content", "Text.")["warnings"][-1]
    refusal("not_found", vault.write, "a", "Text.")
    assert not vault.root.exists()
    git(top, "switch", "-q", "main")
    assert found(vault, "sand") == ["plan.md"]


def test_an_agents_turn_commits_its_notes_and_neither_commits_nor_pushes_code(vault, top, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", top, remote := tmp_path / "remote.git")
    git(top, "remote", "add", "origin", remote), vault.write("rule", "Always sand first.", authority="mandatory")
    chat = Chat("claude-code", top / "src", "--sync")
    assert "Always sand first." in chat.start()
    chat.prompt(), put(top, "src/app.py", "two\n"), put(top, "README.md", "Hello.\n"), put(vault, "a.md", "Text.\n")
    assert chat.stop() == ""
    assert (vault.log().entries[0].agent, committed(top)) == ("claude-code", ["docs/a.md"])
    assert git(remote, "rev-parse", "main") == git(top, "rev-parse", "HEAD~2")


def test_the_mcp_server_and_the_web_page_show_the_notes_and_no_code(vault, top, serve, monkeypatch):
    monkeypatch.chdir(top / "src")
    written = serve()("write", note="a", content="See [[plan]].")
    assert (written["path"], committed(top)) == ("a.md", ["docs/a.md"])
    mixed = commit_by_hand(top, {"src/app.py": "classified\n", "docs/conf.py": "classified\n", "docs/a.md": "Shown.\n"})
    with served_here(vault.root) as site:
        assert "Shown" in ask(site, f"/commits/{mixed}").text
        for page in ("/", f"/commits/{mixed}", "/files/conf.py", "/files/../src/app.py"):
            assert b"classified" not in ask(site, page).body


def test_at_the_repositorys_root_ignored_folders_are_not_searched_until_they_count(vault, code):
    commit_by_hand(code, {".gitignore": "vendor/\n", "README.md": "sand\n", "vendor/lib/README.md": "sand\n"})
    with Vault.init(code, in_repo=True) as notes:
        assert [found(notes, "sand") for _ in range(3)] == [["README.md"]] * 3
        put(code, ".gitignore", "")
        assert len(found(notes, "sand")) == 2
        put(code, "vendor/lib/README.md", "paint\n")
        assert found(notes, "paint") == ["vendor/lib/README.md"]
        shutil.rmtree(code / "vendor"), put(code, "src/app.py", "two\n")
        assert notes.commit().commit is None


def test_init_without_the_flag_warns_inside_or_at_the_root_of_code(vault, code):
    for folder in (code / "docs", code):
        (warning, *_) = gitmem_json(code, "init", folder, "--dry-run")["warnings"]
        assert "--in-repo" in warning and "--project" in warning


def test_a_proposal_that_changes_code_is_left_to_git(vault, top):
    git(top, "switch", "-qc", "proposals/idea")
    commit_by_hand(top, {"src/app.py": "two\n", "docs/a.md": "Text.\n"}), git(top, "switch", "-q", "main")
    assert "git merge proposals/idea" in refusal("invalid_path", vault.accept, "idea").hint


def test_an_open_vault_forgets_an_attribute_that_a_commit_removed(vault, top):
    commit_by_hand(top, {".gitattributes": "*.md text eol=crlf\n"})
    with Vault.open(top) as notes:
        notes.write("a", "one\r\n"), commit_by_hand(top, {".gitattributes": None})
        assert notes.write("b", "one\r\n").checksum == git(top, "hash-object", "docs/b.md")


def test_a_path_from_the_repositorys_root_finds_its_note_and_warns_on_a_new_one(vault, top):
    assert vault.edit("docs/plan.md", "append", "- paint").path == "plan.md"
    assert "gitmem move docs/a.md a.md" in vault.write("docs/a", "Text.").warnings[0]
    assert vault.write("docs/plan", "Another.").warnings == []
    assert vault.read("docs/plan").content == "Another.\n"


def test_a_move_names_the_files_around_the_vault_that_hold_the_old_path_and_leaves_them(vault, top):
    files = {"README.md": "[plan](docs/plan.md)", "mkdocs.yml": "- plan.md", "OTHER.md": "[our own](plan.md)"}
    commit_by_hand(top, files | {"docs/a.md": "[code](../src/app.py), in docs/plan.md"})
    assert vault.move("plan", "q3").warnings[0].endswith(": README.md, mkdocs.yml.")
    assert vault.move("a", "deep/a").warnings == [] and "(../../src/app.py)" in vault.read("a").content
    assert {name: (top / name).read_text() for name in files} == files


def test_no_command_moves_deletes_restores_or_imports_code(vault, top, tmp_path):
    commit_by_hand(vault, {"site/conf.py": "one\n", "site/a.md": "Text.\n"})
    commit_by_hand(vault, {"site/conf.py": "two\n"})
    for call, *arguments in ((vault.move, "site/conf.py", "conf.py"), (vault.delete, "site/conf.py")):
        refusal("invalid_path", call, *arguments)
    refusal("not_found", vault.diff, "site/conf.py")
    gitmem(vault, "restore", "site/conf.py", "--at", "HEAD^", code=None)
    assert "site/conf.py" in vault.move("site", "pages").warnings[0]
    put(tmp_path, "old/run.sh", "true\n"), put(tmp_path, "old/b.md", "Text.\n")
    assert vault.import_notes(tmp_path / "old", to="site").imported == ["site/b.md"]
    assert vault.delete("site", recursive=True).deleted == ["site/b.md"]
    assert (git(top, "ls-files", "docs/site"), git(top, "status", "-s")) == ("docs/site/conf.py", "")
    assert (vault.root / "site/conf.py").read_text() == "two\n"


@pytest.mark.parametrize("target", ["/docs/{}.md", "../docs/{}.md", "/docs/{}.md#plan"])
def test_a_link_that_starts_above_the_vault_is_found_and_follows_a_move(vault, top, target):
    vault.write("index", f"See [the plan]({target.format('plan')}).\n")
    assert [link.path for link in vault.links("index").outgoing] == ["plan.md"] and not vault.check().findings
    vault.move("plan", "done/q3")
    assert vault.read("index").content == f"See [the plan]({target.format('done/q3')}).\n"
