"""`pre-commit` and `commit-msg`: checks the changes that git is about to commit against the policy."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gitmem.check.commit import CommitCheck, config_at
from gitmem.config import Config
from gitmem.errors import GitmemError
from gitmem.hints import Hint
from gitmem.hooks.invocation import MessageFile, is_amending
from gitmem.hooks.supersession import check_claims
from gitmem.hosts.shell import detected_agent, opt_out_hint
from gitmem.policy.findings import Finding
from gitmem.policy.judge import Policy
from gitmem.policy.rules import too_large
from gitmem.store import trailers
from gitmem.store.ancestry import commits_changing
from gitmem.store.commits import read_commit
from gitmem.store.hooking import merging, staged_tree
from gitmem.store.proposals import PREFIX, is_proposal
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trailers import Message, Trailer
from gitmem.store.trees import FileEdit
from gitmem.values import CONFIG_FILE, is_note

_OVERRIDE_VARIABLE = "GITMEM_OVERRIDE"
_LOOK_BACK = 20


def judge_commit(repo: Repository, message_file: Path | None) -> list[Finding]:
    """Checks the pending commit. With a message file, it also checks the trailers and adds the missing ones."""
    written = MessageFile(repo, message_file) if message_file else None
    if written and written.is_abandoned:
        return []  # Git is about to give up, and a trailer would turn nothing into a message.
    commit = _pending(repo, written.message if written else Message(""))
    if not (commit.tree.exists(CONFIG_FILE) or commit.before.exists(CONFIG_FILE)):
        return []
    if commit.is_code_only:
        return []
    policy = Policy(_config(commit), is_proposal(repo.head_ref()))
    findings = [*_breaches(commit, policy), *commit.secrets()]
    lacking, faults = check_claims(commit, policy) if written else ([], [])
    asked = [] if commit.actor.agent else os.environ.get(_OVERRIDE_VARIABLE, "").replace(",", " ").split()
    findings += faults
    overridden = sorted({finding.code for finding in findings if finding.blocks and finding.code in asked})
    findings = [_with_way_out(finding, commit) for finding in findings if finding.code not in overridden]
    if written and not any(finding.blocks for finding in findings):
        written.add([*_credit(commit), *((trailers.OVERRIDE, rule) for rule in overridden), *lacking])
    return findings


def _pending(repo: Repository, message: Message) -> CommitCheck:
    index = os.environ.get("GIT_INDEX_FILE")
    tree = Tree(repo, staged_tree(repo, Path(index).resolve() if index else None))
    agent = os.environ.get("GITMEM_AGENT", "").strip() or message.value(trailers.AGENT) or detected_agent()
    parents = [*filter(None, [repo.tip()]), *merging(repo)]
    # An amended commit replaces HEAD. What gitmem wrote has been acknowledged, though, and changing it is an edit.
    if len(parents) == 1 and is_amending() and not read_commit(repo, parents[0]).op:
        parents = list(CommitCheck.read(repo, parents[0]).parents)
    return CommitCheck(tree, parents, message, agent)


def _config(commit: CommitCheck) -> Config:
    """The config to check a commit by.

    A person's commit may bring its own; an agent's may not, as it could loosen it.
    """
    if not commit.actor.agent and commit.tree.exists(CONFIG_FILE):
        try:
            return Config.parse(commit.tree.read(CONFIG_FILE))
        except GitmemError:
            pass
    return config_at(commit.repo, commit.before.commit)


def _breaches(commit: CommitCheck, policy: Policy) -> Iterator[Finding]:
    for edit in commit.edits:
        is_changed_note = is_note(edit.path) and edit.new != edit.old
        if (is_changed_note and (found := list(too_large(edit.path, commit.tree.read(edit.path))))) or (
            (found := commit.breaches(edit, policy)) and not _corrects(commit, edit, policy)
        ):
            yield from found


def _corrects(commit: CommitCheck, edit: FileEdit, policy: Policy) -> bool:
    """Whether an edit reverts earlier commits that broke a rule. That is how a refused push is put right."""
    for earlier_id in (
        commits_changing(commit.repo, commit.parents[0], edit.source, _LOOK_BACK) if commit.parents else ()
    ):
        earlier = CommitCheck.read(commit.repo, earlier_id)
        for wrong in (each for each in earlier.edits if edit.source in (each.path, each.source)):
            if (wrong.source, wrong.old) == (edit.path, edit.new):
                return bool(earlier.breaches(wrong, policy))
    return False


def _credit(commit: CommitCheck) -> list[Trailer]:
    """The agent trailer, if an agent commits and the message lacks it. The server has no other way to tell."""
    agent = commit.actor.agent
    return [(trailers.AGENT, agent)] if agent and not commit.message.value(trailers.AGENT) else []


def _with_way_out(finding: Finding, commit: CommitCheck) -> Finding:
    """Replaces a finding's hint, which names gitmem's flags, with one that works for plain git."""
    hint = finding.hint
    if finding.code == "secret":
        hint = "Take it out, and stage the file again."
    elif Hint(hint).names_flag("--propose"):
        hint = f"Commit it on a branch, for a person to accept: git switch -c {PREFIX}NAME"
    if not commit.actor.agent and finding.code in ("immutable", "no_concept", "orphaned", "secret", "protected"):
        trailer = shlex.quote(f"{trailers.OVERRIDE}: {finding.code}")
        hint += f"\nTo override the rule, on record: {_OVERRIDE_VARIABLE}={finding.code} git commit ..."
        hint += f" (or: git commit -m WHY --trailer {trailer})"
    if (agent := commit.actor.agent) and agent == detected_agent():
        hint += opt_out_hint(agent)
    return replace(finding, hint=hint)
