import os
import time

import pytest

from gitmem import Vault
from tests.running import commit_by_hand, git, gitmem, put, refusal
from tests.support.code import CONNECT, POOL, RETRIES, states

LINES = "src/db.py#L9-L11"


def test_a_changed_definition_is_marked_everywhere_until_it_is_verified(either, code):
    written = either.write("pool", "Connecting retries three times.", sources=[CONNECT, "a design call"])
    assert (written.warnings, either.read("pool").stale) == ([], [])
    assert either.read("pool").metadata["sources"] == [CONNECT, "a design call"]
    put(code, "src/db.py", RETRIES)

    (found,) = either.stale().results
    assert (found.path, found.source, found.state) == ("pool.md", CONNECT, "changed")
    assert "@@ -8,4 +8,4 @@" in found.diff and "+        return dial(host, retries=9)" in found.diff
    assert either.read("pool").stale == either.search("retries").results[0].stale == [CONNECT]
    recalled = either.recall("connecting retries")
    assert recalled.notes[0].stale == [CONNECT] and "**stale**" in recalled.markdown
    checked = either.check()
    assert checked.ok and [(each.code, each.path) for each in checked.findings] == [("stale_source", "pool.md")]

    assert either.verify("pool", dry_run=True).commit is None and states(either)
    assert either.verify("pool").paths == ["pool.md"]
    assert not states(either) and either.verify("pool").commit is None
    assert " M src/db.py" in git(code, "status", "--porcelain")
    either.undo()
    assert states(either) == {CONNECT: "changed"}


def test_the_command_shows_the_mark_and_the_diff_and_exits_0(project, code):
    project.write("pool", "Connecting retries three times.", sources=[CONNECT])
    put(code, "src/db.py", RETRIES)
    assert b"+        return dial(host, retries=9)" in gitmem(code / "src", "stale").stdout
    read = gitmem(code, "read", "pool").stdout
    assert b"Stale" in read and b"source_pins" not in read


def test_only_giving_the_source_again_clears_the_mark(project, code):
    project.write("pool", "Three.", sources=[CONNECT])
    put(code, "src/db.py", RETRIES)
    project.edit("pool", "append", "More.", tags=["db"])
    project.write("pool", "Rewritten.", expect=project.read("pool").checksum)
    project.write("pool", f"---\nsources: [{CONNECT}]\n---\nWhole.\n", expect=project.read("pool").checksum)
    project.move("pool", "db/pool")
    assert project.read("db/pool").stale == project.read(project.copy("db/pool", "twin").path).stale == [CONNECT]
    assert project.read(project.revise("twin", tags=["old"]).path).stale == [CONNECT]
    project.edit("db/pool", "set_metadata", sources=[CONNECT])
    assert project.read("db/pool").stale == []


def test_a_revision_is_written_for_todays_code_and_its_predecessor_is_not_listed(project, code):
    project.write("pool", "Three.", sources=[CONNECT])
    put(code, "src/db.py", RETRIES)
    project.revise("pool", "Nine.")
    assert not states(project) and project.read("pool.md").stale == [CONNECT]
    assert refusal("superseded", project.verify, "pool.md")


def test_sources_in_the_content_are_pinned_and_a_dropped_source_loses_its_pin(project, code):
    project.write("pool", f"---\nsources: [{CONNECT}, src/app.py]\n---\nText.\n")
    assert len(project.read("pool").metadata["source_pins"]) == 2
    project.edit("pool", "set_metadata", unset=["sources"])
    assert project.read("pool").metadata == {}


@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        ("# A licence.\n\n" + POOL, {}),
        (POOL.replace("self.open = False", "self.open = None"), {}),
        (POOL.replace("dial(host, retries=3)", "dial(\n            host,\n            retries=3,\n        )"), {}),
        (POOL.replace("\n", "\r\n").replace("    ", "\t"), {}),
        (RETRIES, {CONNECT: "changed", LINES: "changed"}),
        (POOL.replace("        return dial", "            return dial"), {CONNECT: "changed", LINES: "changed"}),
        (POOL.replace("sleep(1)\n", "sleep(1)\n            wake()\n"), {CONNECT: "changed", LINES: "changed"}),
        (POOL.replace("    def connect", "    @cached\n    def connect"), {CONNECT: "changed"}),
        (POOL.replace("def connect", "def open"), {CONNECT: "missing"}),
        ("LIMIT = 5\n", {CONNECT: "missing", LINES: "missing"}),
    ],
    ids=["shift", "elsewhere", "wrap", "tabs", "value", "nesting", "insert", "decorator", "rename", "gone"],
)
def test_what_outdates_a_definition_and_a_range_of_lines(project, code, edited, expected):
    project.write("pool", "Text.", sources=[CONNECT, LINES, "src/**", "src/", "src/app.py"])
    put(code, "src/db.py", edited)
    assert states(project) == expected


def test_a_line_is_not_vouched_for_by_a_twin_that_was_there_before(project, code):
    put(code, "list.txt", "first\nsame\nsecond\nsame\n")
    commit_by_hand(code, {})
    project.write("n", "Text.", sources=["list.txt#L2", "list.txt:1"])
    put(code, "list.txt", "other\nsecond\nsame\nfirst\n")
    assert list(states(project)) == ["list.txt#L2"]


def test_verify_follows_shifted_lines_and_keeps_the_source_as_typed(project, code):
    project.write("pool", "Text.", sources=[LINES])
    put(code, "src/db.py", "import os\n" * 10 + RETRIES)
    assert project.stale().results[0].now == "src/db.py#L19-L21"
    project.verify("pool")
    put(code, "src/db.py", "import sys\n" * 12 + RETRIES)
    assert not states(project) and project.read("pool").metadata["sources"] == [LINES]
    put(code, "src/db.py", "import sys\n" * 12 + POOL)
    assert states(project) == {LINES: "changed"}


@pytest.mark.parametrize("how", ["on disk", "staged", "committed"])
def test_a_renamed_file_is_followed(project, code, how):
    project.write("pool", "Text.", sources=[CONNECT, LINES, "src/db.py"])
    (code / "src/db.py").rename(code / "store.py")
    if how == "staged":
        git(code, "add", "-A")
    elif how == "committed":
        commit_by_hand(code, {})
        commit_by_hand(code, {"store.py": None, "lib/pool.py": POOL})
    path = "lib/pool.py" if how == "committed" else "store.py"
    assert not states(project)
    assert [note.path for note in project.recall(for_=[path]).notes] == ["pool.md"]
    put(code, path, RETRIES)
    assert set(states(project).values()) == {"changed"} and f"+++ b/{path}" in project.stale().results[0].diff


def test_a_deleted_file_is_missing_though_another_has_the_same_text(project, code):
    commit_by_hand(code, {"old/db.py": POOL})
    project.write("pool", "Text.", sources=[CONNECT])
    commit_by_hand(code, {"src/db.py": None})
    (found,) = project.stale().results
    assert found.state == "missing" and "-    def connect(self, host):" in found.diff
    assert "plain text" in project.verify("pool").warnings[0]
    assert not states(project)


def test_switching_branches_changes_the_answer_at_once(either, code):
    either.write("pool", "Text.", sources=[CONNECT])
    git(code, "checkout", "-qb", "more")
    commit_by_hand(code, {"src/db.py": RETRIES})
    for branch, expected in (("more", [CONNECT]), ("main", []), ("more", [CONNECT])):
        git(code, "checkout", "-q", branch)
        time.sleep(0.03)  # A verdict on a fresher file is not cached.
        assert either.read("pool").stale == either.read("pool").stale == expected


def test_a_linked_worktree_compares_its_own_code(project, code, tmp_path, monkeypatch):
    project.write("pool", "Text.", sources=[CONNECT])
    git(code, "worktree", "add", "-q", linked := tmp_path / "linked")
    put(linked, "src/db.py", RETRIES)
    monkeypatch.chdir(linked / "src")
    with Vault.open() as there:
        assert (there.read("pool").stale, project.read("pool").stale) == ([CONNECT], [])


def test_a_pin_survives_a_squash_a_rename_and_a_shallow_clone(in_repo, code, tmp_path):
    git(code, "checkout", "-qb", "topic")
    in_repo.write("pool", "Text.", sources=[CONNECT, LINES, "src/db.py#dial"])
    commit_by_hand(code, {"src/db.py": None, "lib/store.py": "import os\n" + POOL.replace("dialling", "calling")})
    git(code, "checkout", "-q", "main")
    git(code, "merge", "--squash", "topic")
    git(code, "commit", "-qm", "Squashed", "--no-verify")
    git(tmp_path, "clone", "-q", "--depth=1", code.as_uri(), "shallow")
    with Vault.open(tmp_path / "shallow/notes") as clone:
        assert [(each.source, each.diff) for each in clone.stale().results] == [("src/db.py#dial", None)]


def test_text_pinned_in_mid_edit_gets_its_diff_from_a_committed_version(project, code):
    put(code, "src/db.py", "# Not committed.\n" + POOL)
    project.write("pool", "Text.", sources=[CONNECT])
    put(code, "src/db.py", RETRIES)
    assert "-        return dial(host, retries=3)" in project.stale().results[0].diff


def test_a_file_that_a_sparse_checkout_leaves_out_is_not_missing(project, code):
    project.write("pool", "Text.", sources=[CONNECT])
    git(code, "sparse-checkout", "set", "docs")
    assert not (code / "src/db.py").exists() and not states(project)


def test_a_source_with_no_pin_is_compared_with_the_code_when_it_was_added(either, code):
    def commit(place, files, year):
        for path, text in files.items():
            put(place, path, text)
        git(place, "add", "-A")
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{year}-01-01T00:00:00Z")
        git(place, "commit", "-qm", "By hand", "--no-verify", env=dates)

    head = f"---\nsources: [{CONNECT}, src/db.py#dial, src/later.py, RFC 9110]\n---\n"
    commit(either, {"pool.md": head + "Text.\n"}, 2031)
    assert not states(either)
    commit(code, {"src/db.py": RETRIES, "src/later.py": "pass\n"}, 2032)
    commit(either, {"pool.md": head + "Other text.\n"}, 2033)
    (found,) = either.stale().results
    assert found.source == CONNECT and "retries=9" in found.diff
    assert either.read(either.copy("pool", "twin").path).stale == [CONNECT]
    either.verify("pool")
    assert either.read("pool").stale == []


def test_either_of_two_merged_verifications_is_enough(project, code):
    project.write("pool", "Text.", sources=[CONNECT])
    first = project.read("pool").metadata["source_pins"]
    put(code, "src/db.py", RETRIES)
    project.verify("pool")
    project.edit("pool", "set_metadata", metadata={"source_pins": first + project.read("pool").metadata["source_pins"]})
    for text, expected in ((POOL, {}), (RETRIES, {}), (POOL.replace("=3", "=4"), {CONNECT: "changed"})):
        put(code, "src/db.py", text)
        assert states(project) == expected


def test_a_pin_from_a_release_with_another_grammar_holds(project, code):
    project.write("pool", "Text.", sources=[CONNECT])
    (pin,) = project.read("pool").metadata["source_pins"]
    project.edit("pool", "set_metadata", metadata={"source_pins": [pin[:-12] + "0" * 12]})
    put(code, "src/db.py", POOL + "dial()\n")
    assert not states(project)


def test_a_name_that_the_file_lacks_or_has_twice_pins_the_whole_file(project, code):
    put(code, "src/db.py", POOL + "class Cache:\n    def close(self): ...\n")
    typo, twice = project.write(
        "n", "Text.", sources=["src/db.py#conect", "src/db.py#close", "src/db.py#connect"]
    ).warnings
    assert "Candidates: Pool.connect," in typo and "Candidates: Pool.close, Cache.close." in twice
    put(code, "src/db.py", POOL + "class Cache:\n    def connect(self): ...\n")
    assert states(project) == {"src/db.py#conect": "changed", "src/db.py#close": "changed"}


def test_paths_start_at_the_root_and_may_be_absolute(project, code):
    put(code, "C#/notes#2.txt", "one\n")
    put(code, "app/[id]/page.tsx", "export default function Page() {}\n")
    sources = [f"{code}/{CONNECT}", "./src/db.py::dial", "C#/notes#2.txt", "app/[id]/page.tsx#Page", "db.py"]
    (warning,) = project.write("n", "Text.", sources=sources).warnings
    assert "Candidates: src/db.py" in warning
    for path in ("src/db.py", "C#/notes#2.txt", "app/[id]/page.tsx"):
        put(code, path, "other\n")
    assert states(project).keys() == set(sources[:-1])


def test_binary_and_huge_files_are_compared_whole(project, code):
    files = {"logo.png": b"\x89PNG\0one", "data.csv": b"1,2\n" * 2**20}
    for path, data in files.items():
        put(code, path, data)
    assert "binary or very large" in project.write("n", "Text.", sources=["logo.png", "data.csv#L1"]).warnings[0]
    assert not states(project)
    for path, data in files.items():
        put(code, path, data + b"3")
    assert states(project) == {"logo.png": "changed", "data.csv#L1": "changed"}


@pytest.mark.needs("symlinks")
def test_no_source_or_pin_reads_outside_the_repository_or_what_git_ignores(project, code, tmp_path):
    outside = put(tmp_path, "private.txt", "not for notes\n")
    put(code, ".env", "not for notes\n")
    put(code, ".gitignore", ".env\n")
    (code / "link.txt").symlink_to(outside)
    (code / "up").symlink_to(tmp_path)
    sources = ["../private.txt", str(outside), "link.txt", "up/private.txt", ".git/config", ".env", "https://a.test/b"]
    project.write("given", "Text.", sources=sources)
    assert project.read("given").metadata == {"sources": sources}
    blob = git(code, "rev-parse", "HEAD:src/app.py")
    pins = [f"{source} @ {blob} {'0' * 12}" for source in sources] + [f"a @ {blob} {'0' * 12} ../private.txt"]
    put(project, "edited.md", f"---\nsources: {[*sources, 'a']}\nsource_pins: {pins}\n---\n")
    assert "not for notes" not in str(project.stale().to_json())


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_not_opened(project, code):
    os.mkfifo(code / "pipe")
    assert project.write("n", "Text.", sources=["pipe"]).warnings == []


def test_notes_that_cite_each_other_can_both_be_verified(in_repo):
    in_repo.write("a", "One.")
    in_repo.write("b", "Two.", sources=["notes/a.md"])
    in_repo.edit("a", "set_metadata", sources=["notes/b.md"])
    in_repo.apply([{"op": "verify", "note": "b"}, {"op": "verify", "note": "a"}])
    assert not states(in_repo)


def test_sources_are_plain_text_in_a_vault_that_is_no_projects(vault):
    put(vault, "db.py", POOL)
    vault.write("n", "Text.", sources=["db.py"])
    assert vault.read("n").metadata == {"sources": ["db.py"]} and vault.read("n").stale == []
    assert vault.stale().results == [] and refusal("usage", vault.verify, "n")


def test_recall_for_a_file_gives_what_cites_it_then_what_covers_it_then_what_names_it(either, code):
    notes = {
        "cites": ("Text.", [CONNECT]),
        "folder": ("Text.", ["src/"]),
        "glob": ("Text.", ["**/*.{py,pyi}"]),
        "path": ("See `src/db.py`.", []),
        "name": ("It is in db.py.", []),
        "other-folder": ("See web/db.py and mydb.py.", ["web/**"]),
        "sibling": ("Text.", ["src/app.py", "sr"]),
    }
    either.apply(
        [{"op": "write", "note": name, "content": text, "sources": own} for name, (text, own) in notes.items()]
    )
    either.write("draft", "Text.", sources=[CONNECT], status="draft")
    for given in ("src/db.py", str(code / "src/db.py")):
        assert [note.path[:-3] for note in either.recall(for_=[given]).notes] == list(notes)[:5]
    assert either.recall(for_=["README"]).notes == []
