"""Runs the commands of the jobs in hooks/ci, in checkouts like those that GitHub and GitLab make."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from gitmem import Vault
from tests.running import commit_by_hand, git, gitmem_json
from tests.support.code import CONNECT, POOL, RETRIES
from tests.support.hooks import AGENT, script
from tests.support.in_repo import protect
from tests.support.platforms import posix_only

pytestmark = posix_only("the jobs are for Linux runners")

JOBS = Path(__file__).parents[2] / "hooks" / "ci"


@pytest.fixture
def host(code, home):
    """A pull request with a trial merge. It outdates a note, changes a rule and adds a fault; `main` has an old one."""
    commit_by_hand(code, {"src/db.py": POOL})
    with Vault.init(code / "docs", in_repo=True) as notes:
        protect(notes, "rules/")
        notes.write("retries", "Three tries.", sources=[CONNECT])
    commit_by_hand(code, {"docs/old.md": "---\nx: [\n---\n", "docs/rules/r.md": "# Rule\n\nNever.\n"})
    git(code, "switch", "-qc", "work")
    commit_by_hand(code, {"docs/rules/r.md": "# Rule\n\nSometimes.\n"}, *AGENT)
    commit_by_hand(code, {"src/db.py": RETRIES, "docs/new.md": "---\ny: [\n---\n"})
    git(code, "switch", "-q", "main"), commit_by_hand(code, {"docs/meanwhile.md": "[gone](gone.md)\n"})
    git(code, "switch", "-q", "--detach"), git(code, "merge", "--no-verify", "-m", "Merge work into main", "work")
    git(code, "update-ref", "refs/pull/1/merge", "HEAD")
    (home / ".gitconfig").unlink()  # A runner has no identity.
    return code


def checkout(host, ref, *fetched):
    folder = host.with_name("runner")
    git(host.parent, "init", "-q", folder), git(folder, "remote", "add", "origin", host.as_uri())
    git(folder, "fetch", "-q", "--no-tags", "origin", *fetched, f"+{ref}:refs/remotes/job")
    git(folder, "checkout", "-q", "--detach", "refs/remotes/job")
    return folder


def shell(folder, text, **variables):
    environment = {**os.environ, "CI": "true", **{name: str(value) for name, value in variables.items()}}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", text], cwd=folder, env=environment, capture_output=True)
    assert done.stderr == b""
    return done.returncode, done.stdout.decode()


def assert_summary(text):
    assert text.startswith("### Notes: 2 changed, 1 by agents, 1 touching a rule\n")
    assert "| `rules/r.md` **protected** | edited | `Rule` | `bot` (agent) |" in text.replace("`Test Person`, ", "")
    assert f"- `retries.md` cites `{CONNECT}`" in text


def test_the_github_workflow_publishes_the_summary_and_annotates_what_is_new(host, tmp_path):
    steps = yaml.safe_load((JOBS / "github.yml").read_text())["jobs"]["notes"]["steps"]
    assert steps[0]["with"]["fetch-depth"] == 0
    folder, runs = checkout(host, "refs/pull/1/merge", "+refs/heads/*:refs/remotes/origin/*"), {}
    script(tmp_path / "bin" / "gh", f'echo "$@" >> "{tmp_path}/calls"')
    variables = {"GITHUB_BASE_REF": "main", "GITHUB_REPOSITORY": "o/r", "NUMBER": 1, "RUNNER_TEMP": tmp_path}
    variables |= {"GITHUB_STEP_SUMMARY": tmp_path / "summary", "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    for step in steps[3:]:
        runs[step["name"]] = shell(folder, step["run"], **variables)
    assert [status for status, _ in runs.values()] == [0, 0, 1]
    assert_summary((tmp_path / "summary").read_text())
    assert f"POST repos/o/r/issues/1/comments -F body=@{tmp_path}/notes.md" in (tmp_path / "calls").read_text()
    assert [line.partition(",")[0] for line in runs["Check"][1].splitlines()[:-1]] == [
        "::error file=docs/new.md",
        "::warning file=docs/retries.md",
        "::warning file=docs/rules/r.md",
    ]


@pytest.mark.parametrize("merged_results", [False, True])
def test_the_gitlab_job_leaves_the_summary_and_a_report_of_what_is_new(host, merged_results):
    job = yaml.safe_load((JOBS / "gitlab.yml").read_text())["notes"]
    assert job["variables"]["GIT_DEPTH"] == "0"
    folder = checkout(host, "refs/pull/1/merge" if merged_results else "work")
    status, _ = shell(
        folder,
        "\n".join(job["script"]),
        CI_MERGE_REQUEST_DIFF_BASE_SHA=git(host, "merge-base", "main", "work"),
        CI_MERGE_REQUEST_TARGET_BRANCH_SHA=git(host, "rev-parse", "main") if merged_results else "",
    )
    assert_summary((folder / job["artifacts"]["paths"][0]).read_text())
    report = json.loads((folder / job["artifacts"]["reports"]["codequality"]).read_text())
    assert (status, [each["check_name"] for each in report]) == (
        1,
        ["invalid_frontmatter", "stale_source", "protected"],
    )


@pytest.mark.parametrize("depth", [1, 2])
def test_a_shallow_checkout_finds_what_the_files_show_and_says_that_history_is_cut(host, depth):
    folder = checkout(host, "refs/pull/1/merge", f"--depth={depth}", "+refs/heads/main:refs/remotes/origin/main")
    checked = gitmem_json(folder, "check", "--base", "origin/main", code=1)
    assert [each["path"] for each in checked["findings"]] == ["new.md", "retries.md"]
    review = gitmem_json(folder, "review", "origin/main...HEAD")
    assert [each["path"] for each in review["notes"] + review["stale"]] == ["rules/r.md", "new.md", "retries.md"]
    assert "shallow" in checked["warnings"][0] and "shallow" in review["warnings"][0]
