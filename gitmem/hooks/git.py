"""What the installed git hooks run. A refusal has its own exit status, so that a crash is never taken for one."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from gitmem.errors import GitmemError
from gitmem.policy.findings import Finding
from gitmem.policy.secrets import redacted
from gitmem.store.hook_files import OBJECTION
from gitmem.store.hooking import vaults_committed_to, vaults_pushed_to

_USAGE = "usage: gitmem git-hook pre-commit | commit-msg FILE | pre-receive"
_COULD_NOT_RUN = 3
_MOST_SHOWN = 20


def main(arguments: list[str]) -> int:
    try:
        match arguments:
            case ["pre-receive"]:
                return _report(_pre_receive(), "the push is refused")
            case ["pre-commit"]:
                return _report(_before_commit(None), "nothing was committed")
            case ["commit-msg", file]:
                return _report(_before_commit(Path(file)), f"nothing was committed; the message is kept in {file}")
        _say(_USAGE)
    except GitmemError as error:
        _say(f"gitmem: {error.message}", f"hint: {error.hint}")
    except Exception as failure:
        if os.environ.get("GITMEM_DEBUG"):
            raise
        _say(f"gitmem: unexpected failure: {type(failure).__name__}: {failure}")
    return _COULD_NOT_RUN


def _before_commit(message_file: Path | None) -> list[Finding]:
    from gitmem.hooks.committing import judge_commit

    return [finding for repo in vaults_committed_to(Path.cwd()) for finding in judge_commit(repo, message_file)]


def _pre_receive() -> list[Finding]:
    from gitmem.check.push import Update, judge_push

    quarantine = Path(given).resolve() if (given := os.environ.get("GIT_QUARANTINE_PATH")) else None
    git_dir = Path(os.environ.get("GIT_DIR", ".")).resolve()
    lines = (os.fsdecode(line).split(" ", 2) for line in sys.stdin.buffer.read().splitlines() if line)
    updates = [Update(_object(old), _object(new), ref) for old, new, ref in lines]
    vaults = vaults_pushed_to(git_dir, quarantine, [update.new for update in updates if update.new])
    return [finding for repo in vaults for finding in judge_push(repo, updates)]


def _object(object_id: str) -> str | None:
    return object_id if object_id.strip("0") else None


def _report(findings: list[Finding], outcome: str) -> int:
    findings = list(dict.fromkeys(findings))
    _say(*(f"warning: {finding.message}" for finding in findings if not finding.blocks))
    refusals = [finding for finding in findings if finding.blocks]
    if not refusals:
        return 0
    _say(*(line for finding in refusals[:_MOST_SHOWN] for line in _lines(finding)))
    rest = len(refusals) - _MOST_SHOWN
    _say(f"gitmem: {f'there are {rest} more; ' if rest > 0 else ''}{outcome}.")
    return OBJECTION


def _lines(finding: Finding) -> Iterator[str]:
    yield f"gitmem: error ({finding.code}): {finding.message}"
    yield from (f"hint: {line}" for line in finding.hint.split("\n"))


def _say(*lines: str) -> None:
    """Prints lines to stderr with secrets redacted and control codes escaped.

    Paths and ref names come from the pusher.
    """
    for line in lines:
        shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in redacted(line))
        sys.stderr.buffer.write(f"{shown}\n".encode())
    sys.stderr.flush()
