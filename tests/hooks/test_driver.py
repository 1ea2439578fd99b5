import pytest

from tests.running import commit_by_hand, git, gitmem, gitmem_json, put
from tests.support.hooks import attempt, off_path, passes, script, without_gitmem

NOTE = "it's $(a) plan.md"
BASE = "limit: 5\n\n## Tasks\n\n- one\n"


def diverge(vault, ours, theirs):
    commit_by_hand(vault, {NOTE: BASE})
    git(vault, "switch", "-c", "other")
    commit_by_hand(vault, {NOTE: theirs})
    git(vault, "switch", "main")
    commit_by_hand(vault, {NOTE: ours})


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_plain_git_pull_keeps_both_appends(vault, how):
    diverge(vault, BASE + "- ours\n", BASE + "- theirs\n")
    passes(attempt(vault, "pull", how, "--no-edit", ".", "other", env=off_path()))
    assert sorted((vault.root / NOTE).read_text().splitlines()[-3:]) == ["- one", "- ours", "- theirs"]
    assert git(vault, "status", "--porcelain") == ""


def test_a_true_conflict_is_marked_once_and_the_rest_merges(vault):
    diverge(vault, BASE.replace("5", "10") + "- ours\n", BASE.replace("5", "20") + "- theirs\n")
    assert attempt(vault, "merge", "other").returncode == 1
    marked = "<<<<<<< ours\nlimit: 10\n=======\nlimit: 20\n>>>>>>> theirs\n"
    assert (vault.root / NOTE).read_text() == marked + "\n## Tasks\n\n- one\n- ours\n- theirs\n"


@pytest.mark.parametrize("failure", [None, "exit 1", "kill -9 $$"])
def test_git_merges_by_lines_when_the_driver_is_missing_or_crashes(vault, tmp_path, failure):
    diverge(vault, BASE + "- ours\n", BASE + "- theirs\n")
    env = without_gitmem(vault)
    if failure:
        git(vault, "config", "gitmem.python", script(tmp_path / "broken python", failure))
    done = attempt(vault, "merge", "other", env=env)
    assert done.returncode == 1 and "git merges by lines" in done.stderr
    assert (vault.root / NOTE).read_text() == BASE + "<<<<<<< ours\n- ours\n=======\n- theirs\n>>>>>>> theirs\n"


def test_without_the_driver_what_git_can_merge_still_merges(vault):
    diverge(vault, BASE + "- ours\n", BASE.replace("5", "20"))
    assert attempt(vault, "merge", "--no-edit", "other", env=without_gitmem(vault)).returncode == 0
    assert (vault.root / NOTE).read_text() == BASE.replace("5", "20") + "- ours\n"


def versions(folder, *texts):
    return [put(folder, name, text).name for name, text in zip(("ours", "base", "theirs"), texts, strict=True)]


@pytest.mark.needs("file modes")
def test_merge_file_replaces_ours_keeping_its_form_and_mode(home):
    files = versions(home, *(f"- é\r\n{more}".encode("utf-16") for more in ("- a\r\n", "", "- b\r\n")))
    (home / "ours").chmod(0o600)
    merged = "- é\r\n- a\r\n- b\r\n"
    assert gitmem(home, "merge-file", "-p", *files).stdout == merged.encode("utf-16")
    assert gitmem_json(home, "merge-file", "-p", *files)["content"] == merged
    assert gitmem(home, "merge-file", *files).stdout == b""
    assert (home / "ours").read_bytes() == merged.encode("utf-16") and (home / "ours").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("options", "code"), [([], 1), (["-L", "a", "-L", "b", "-L", "c", "--marker-size", "9"], 1), (["--theirs"], 0)]
)
def test_merge_file_marks_a_conflict_as_git_does(home, options, code):
    files = versions(home, "limit: 10\n", "limit: 5\n", "limit: 20\n")
    printed = gitmem(home, "merge-file", "-p", *options, *files, code=code).stdout
    assert printed.decode() == attempt(home, "merge-file", "-p", *options, *files).stdout


def test_merge_file_refuses_what_it_cannot_merge_and_changes_nothing(home):
    files = versions(home, b"\0a", b"\0", b"\0b")
    assert gitmem_json(home, "merge-file", *files, code=4)["error"]["code"] == "conflict"
    assert gitmem_json(home, "merge-file", "ours", "absent", "theirs", code=2)["error"]["code"] == "usage"
    assert (home / "ours").read_bytes() == b"\0a"
