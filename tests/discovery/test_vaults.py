import shlex
import shutil

import pytest

from gitmem import Vault
from gitmem.discovery.roots import project_root
from tests.running import commit_by_hand, git, gitmem, gitmem_json, put, refusal


@pytest.fixture
def project(code, monkeypatch):
    Vault.init(code / "src", project=True).close()
    monkeypatch.chdir(code / "src")
    with Vault.open() as opened:
        yield opened


@pytest.fixture
def personal(home):
    with Vault.init(home / ".gitmem") as opened:
        yield opened


def add_submodule(code, tmp_path):
    git(tmp_path, "clone", "-q", code, "library")
    git(code, "-c", "protocol.file.allow=always", "submodule", "add", "-q", tmp_path / "library", "lib")
    return code / "lib"


def test_a_project_vault_leaves_the_code_alone(code):
    head = git(code, "rev-parse", "HEAD")
    put(code, ".git/info/exclude", "*.log")
    made = gitmem_json(code / "src", "init", "--project")
    assert (made["root"], made["scope"], made["created"]) == (str(code / ".gitmem"), "project", True)
    assert not gitmem_json(code / ".gitmem", "init", "--scope", "project")["created"]
    assert (code / ".git/info/exclude").read_text() == "*.log\n/.gitmem\n"
    assert (git(code, "status", "--porcelain"), git(code, "rev-parse", "HEAD")) == ("", head)
    assert git(code / ".gitmem", "config", "merge.gitmem.driver")


def test_it_is_found_from_submodules_and_worktrees(code, tmp_path):
    lib = add_submodule(code, tmp_path)
    git(code, "worktree", "add", "-q", tmp_path / "linked")
    git(lib, "worktree", "add", "-q", tmp_path / "linked-lib")
    gitmem(tmp_path / "linked", "init", "--project")
    for folder in (code / "src", lib / "src", tmp_path / "linked/src", tmp_path / "linked-lib", code / ".gitmem"):
        assert project_root(folder) == code / ".gitmem"
    assert not gitmem_json(lib, "init", "--project")["created"]


def test_the_worktrees_of_a_bare_repository_share_one(code, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", code, "bare.git")
    for name in ("one", "two"):
        git(tmp_path / "bare.git", "worktree", "add", "-q", tmp_path / name)
    gitmem(tmp_path / "two", "init", "--project")
    assert project_root(tmp_path / "one/src") == tmp_path / "two/.gitmem"
    assert git(tmp_path / "two", "status", "--porcelain") == ""


def test_code_that_libgit2_cannot_open_has_a_vault_too(tmp_path):
    git(tmp_path, "init", "-q", "--object-format=sha256", "new")
    assert gitmem_json(tmp_path / "new", "init", "--project")["created"]


def test_a_second_history_is_not_started(code):
    git(code, "update-ref", "refs/remotes/origin/gitmem", "HEAD")
    assert gitmem_json(code, "init", "--project", code=4)["error"]["hint"] == "gitmem clone --project"
    assert not (code / ".gitmem").exists()


def test_places_that_cannot_have_a_project_vault(code, home, vault):
    gitmem(home, "init", "--project", code=2)
    gitmem(vault, "init", "--project", code=2)
    gitmem(code, "init", "--project", "--scope", "global", code=2)
    gitmem(code, "init", "--scope", "nowhere", code=2)
    commit_by_hand(code, {".gitmem/notes.md": "tracked\n"})
    gitmem(code, "init", "--project", code=4)
    git(home, "init", "-q")
    assert b"global" in gitmem(home, "init", "--project", code=2).stderr


def test_a_dry_run_of_init_changes_nothing(code, tmp_path):
    put(tmp_path, "notes/a.md", "---\ntype: memory\nstatus: saved\n---\n")
    put(tmp_path, "notes/drafts/b.md", "x")
    put(tmp_path, "notes/.gitignore", "drafts/\n")
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    planned = gitmem_json(tmp_path, "init", "notes", "--dry-run", "--key", "k")
    assert gitmem_json(code, "init", "--project", "--dry-run")["created"]
    assert b"Would create" in gitmem(tmp_path, "init", "new/deep", "--dry-run").stdout
    assert before == {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    assert '+stamp = "modified"' in planned["diff"]
    done = gitmem_json(tmp_path, "init", "notes", "--key", "k")
    assert (planned["adopted"], planned["recognised"]) == (done["adopted"], done["recognised"]) == (1, ["Maenifold"])


def test_init_again_is_no_way_into_a_protected_folder(vault):
    commit_by_hand(vault, {".gitmem.toml": 'format = 1\n[policy]\nprotected = ["rules/**"]\n'})
    put(vault, "rules/new.md", "x\n")
    assert gitmem_json(vault, "init", "--agent", "bot")["commit"] is None


def test_only_a_write_creates_the_global_vault(home):
    gitmem(home, "recall", code=3)
    gitmem(home, "write", "a", "--content", "x", "--dry-run", code=None)
    assert not (home / ".gitmem").exists()
    assert b"Created the global vault" in gitmem(home, "write", "a", "--content", "x").stderr
    assert git(home / ".gitmem", "config", "merge.gitmem.driver")


def test_the_order_of_the_lookup(project, personal, vault, code, home):
    def scope(folder, *arguments, **env):
        listed = gitmem_json(folder, "vaults", *arguments, env=env)["vaults"]
        return next(each["name"] for each in listed if each["is_current"])

    assert [scope(code), scope(home), scope(vault)] == ["project", "global", None]
    assert scope(code, "--scope", "global") == scope(code, GITMEM_VAULT="global") == "global"
    assert scope(code, "-C", code / "src", GITMEM_VAULT="global") == scope(home, GITMEM_PROJECT=str(code)) == "project"
    gitmem(home, "list", "--scope", "project", code=3)


def test_recall_and_search_cover_both_and_their_addresses_lead_back(project, personal):
    project.write("style", "Tabs for indentation here.", authority="mandatory")
    personal.write("style", "Spaces for indentation everywhere.", authority="mandatory")
    for found in (project.search("indentation").results, project.recall().notes):
        assert {note.scope: note.uri for note in found} == {
            "project": "memory://style",
            "global": "memory://global/style",
        }
        assert all(project.read(note.uri).checksum == note.checksum for note in found)
    assert [note.scope for note in Vault.open(scope="project").search("indentation").results] == ["project"]


def test_every_result_from_another_vault_has_an_address_that_reaches_it(project, personal):
    project.write("a", "local")
    written = project.write("global/a", "far [[b]]")
    assert (written.scope, written.path, written.uri) == ("global", "a.md", "memory://global/a")
    edited = project.edit(written.uri, "append", "more", expect=written.checksum)
    revised = project.revise(edited.uri, "newer")
    moved = project.move(revised.uri, "global/c")
    assert project.read(moved.uri).content == "newer\n"
    assert project.read("c").uri == "memory://global/c"
    assert project.read("a").content == "local\n"


def test_a_hint_from_another_vault_works_from_here(project, personal, code):
    personal.write("plans", "far")
    project.write("plans", "near")
    error = refusal("not_found", project.read, "global/plan")
    assert error.candidates == ["global/plans.md"]
    assert b"far" in gitmem(code, *shlex.split(error.hint)[1:]).stdout


def test_a_write_never_falls_through_or_crosses_vaults(project, personal):
    personal.write("far", "x")
    project.write("near", "x")
    assert refusal("not_found", project.edit, "far", "append", "y").candidates == ["global/far.md"]
    refusal("usage", project.supersede, "near", "global/far")
    refusal("usage", project.revise, "near", "y", to="global/newer")
    refusal("usage", project.move, "near", "global/near")
    refusal("not_found", project.read, "far", at="HEAD")


def test_an_open_vault_sees_a_global_one_that_comes_later(project, home):
    refusal("not_found", project.read, "global/me")
    assert "Created the global vault" in project.write("global/me", "Likes tea.").warnings[0]
    assert not (project.root / "global").exists()
    assert [note.scope for note in project.search("tea").results] == ["global"]
    shutil.rmtree(home / ".gitmem")
    assert project.search("tea").results == []


def test_a_broken_global_vault_does_not_stop_a_project(project, home):
    put(home, ".gitmem/.gitmem.toml", "format = 1\n")
    put(home, ".gitmem/.git", "nonsense")
    assert "left out" in project.write("a", "x").warnings[0]


def test_a_folder_with_a_vaults_name(project, personal):
    project.write("./global/here", "near")
    personal.write("there", "far")
    assert [project.read(f"global/{name}").scope for name in ("here", "there")] == ["project", "global"]
    personal.write("here", "far")
    refusal("ambiguous", project.edit, "global/here", "append", "x")
    assert project.read("./global/here").content == "near\n"


def test_the_agent_and_its_session_go_along(project, personal):
    project.workspace.agent = "bot"
    session = project.session_open("Talk").session
    refusal("session", project.write, "global/a", "x", session=session, exchange=2)
    assert project.write("global/a", "x", session=session, exchange=1).next["session"] == session
    assert git(personal, "log", "-1", "--format=%an") == "bot"


def test_names_are_added_used_and_removed(project, vault, code, home):
    config = put(home, ".config/gitmem/config.toml", "# mine\r\n[vaults]\r\n")
    gitmem(code, "vaults", "add", "work", vault.root)
    gitmem(vault, "vaults", "add", "work")
    assert project.write("work/plan", "x").uri == "memory://work/plan"
    Vault.init(code / "work").close()
    assert gitmem_json(code, "-C", "work", "read", "plan")["scope"] == "work"
    assert Vault.open("work").read("plan").path == "plan.md"
    refusal("not_found", Vault.open(project.root).read, "work/plan")
    gitmem(code, "vaults", "add", "work", project.root, code=4)
    gitmem(code, "vaults", "remove", "work")
    assert config.read_bytes() == b"# mine\r\n[vaults]\r\n"


@pytest.mark.parametrize("words", ["add global", "add a/b", "add", "list x", "remove x y", "drop x"])
def test_bad_uses_of_vaults(vault, words):
    gitmem(vault, "vaults", *words.split(), code=2)


def test_a_name_whose_vault_is_gone_is_no_folder_to_write_in(project, code, home):
    put(home, ".config/gitmem/config.toml", f'[vaults]\nwork = "{code / "src"}"\n')
    assert "vaults remove work" in refusal("not_found", project.write, "work/plan", "x").hint
    refusal("not_found", Vault.open, "work")


@pytest.mark.parametrize("config", ["[vaults", "vaults = 3", "[vaults]\na = 1", '[vaults]\na = "\\u0000"'])
def test_a_broken_user_config_is_named(vault, home, config):
    put(home, ".config/gitmem/config.toml", config)
    assert "config.toml" in refusal("usage", Vault.open, "work").message


@pytest.mark.needs("symlinks")
@pytest.mark.parametrize("given", ["", "a\0b", "~nobody-here/x", "x" * 5000, "loop"])
def test_odd_folders_are_no_vault(home, given):
    (home / "loop").symlink_to("loop")
    refusal("not_found", Vault.open, given)


def test_a_batch_stays_in_one_vault(project, personal):
    step = {"op": "write", "note": "global/y", "content": "far"}
    assert "-C global apply" in refusal("usage", project.apply, [step]).hint
    assert not (project.root / "global").exists()
    assert personal.apply([step]).paths == ["y.md"]


def test_a_chosen_vault_answers_to_the_addresses_that_a_project_gave(project, personal, vault):
    uri = project.write("global/a", "far").uri
    assert gitmem_json(project.root, "-C", "global", "edit", uri, "append", "--content", "x")["path"] == "a.md"
    assert gitmem_json(project.root, "--scope", "global", "write", "global/b", "--content", "x")["path"] == "b.md"
    assert personal.write("./global/c", "x").path == personal.read("global/c").path == "global/c.md"
    gitmem(project.root, "vaults", "add", "work", vault.root)
    uri = project.write("work/a", "named").uri
    assert gitmem_json(project.root, "-C", "work", "read", uri)["path"] == "a.md"
    assert gitmem_json(project.root, "-C", "work", "write", "work/b", "--content", "x")["path"] == "work/b.md"


def test_the_global_vault_is_listed_and_undone_from_a_project(project, personal):
    near, far = project.write("near", "x"), project.write("global/far", "x")
    assert gitmem(project.root, "list", "global/").stdout.startswith(b"global/far.md ")
    assert [project.undo(each.commit[:10]).scope for each in (far, near)] == ["global", "project"]
    assert project.list("global/").results == project.list().results == []
