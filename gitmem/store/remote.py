"""Fetching, pushing and cloning. Only the branches that are named travel: no tags, no submodules, never by force."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store.formats import sha256_remote
from gitmem.store.network import Deadline, Reply, ask_remote, unreachable, without_credentials
from gitmem.store.outside import remote_names
from gitmem.store.program import run_git
from gitmem.store.repository import Repository

_HEADS = "refs/heads/"
_DURABLY = ("-c", "core.fsync=loose-object", "-c", "core.fsyncMethod=batch")
_LOST_RACE = re.compile(
    r"fetch first|non-fast-forward|stale info|failed to (update ref|lock|delete)|cannot lock ref"
    r"|incorrect old value|reference already exists|reference does not exist"
)


class Branches(NamedTuple):
    branches: list[str]
    default: str | None
    """None also if the remote's HEAD names a branch that does not exist."""


class Pushed(NamedTuple):
    """The outcome of a push: the branches that were refused, and what git printed."""

    refused: dict[str, str]
    """The reason, by branch."""
    said: str

    @property
    def lost_race(self) -> bool:
        return any(_LOST_RACE.search(reason) for reason in self.refused.values())


@dataclass(frozen=True)
class Remote:
    """A remote that a vault fetches from and pushes to, within a deadline."""

    repo: Repository
    name: str
    address: str
    """Its name again, or a URL that is not in the config yet."""
    deadline: Deadline

    def tracking(self, branch: str) -> str:
        return f"refs/remotes/{self.name}/{branch}"

    def default_branch(self) -> str | None:
        """The remote's default branch, as git noted it when cloning."""
        head = self.repo.lib.references.get(self.tracking("HEAD"))
        return str(head.target).removeprefix(self.tracking("")) if head else None

    def fetch(self, branch: str, *patterns: str) -> str | None:
        """Fetch a branch, and any that match the patterns. Returns its tip, or None if the remote lacks it."""
        reply = self._fetch(branch, *patterns)
        missing = not reply.ok and "couldn't find remote ref" in reply.said
        if missing:
            reply = self._fetch(*patterns)
        if reply.ok:
            return None if missing else self.repo.tip(self.tracking(branch))
        if "cannot lock ref" in reply.said:
            message = f"Another git command is fetching into this vault. Git says: {reply.said}"
            raise GitmemError("busy", message, "When it has finished: " + command("sync"))
        raise unreachable(reply)

    def push(self, tips: Mapping[str, str]) -> Pushed:
        return self._push([], [f"{tip}:{_HEADS}{branch}" for branch, tip in tips.items()])

    def delete(self, tips: Mapping[str, str]) -> Pushed:
        """Delete branches, each only if it still is at this tip."""
        leases = [f"--force-with-lease={_HEADS}{branch}:{tip}" for branch, tip in tips.items()]
        return self._push(leases, [f":{_HEADS}{branch}" for branch in tips])

    def _fetch(self, *branches: str) -> Reply:
        options = ("--prune", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--refmap=", "--progress")
        specs = (f"+{_HEADS}{branch}:{self.tracking(branch)}" for branch in branches)
        unpruned = ("-c", "fetch.pruneTags=false", "-c", f"remote.{self.name}.pruneTags=false")
        return self._ask(*_DURABLY, *unpruned, "fetch", *options, "--no-recurse-submodules", "--", self.address, *specs)

    def _push(self, options: list[str], specs: list[str]) -> Pushed:
        if not specs:
            return Pushed({}, "")
        fixed = ("--porcelain", "--progress", "--no-follow-tags", "--recurse-submodules=no")
        reply = self._ask("push", *fixed, *options, "--", self.address, *specs)
        refused = dict(re.findall(rf"(?m)^!\t\S*:{_HEADS}(\S+)\t(.*)", reply.printed))
        if not (reply.ok or refused):
            raise unreachable(reply)
        return Pushed(refused, "\n".join(re.findall(r"(?m)^remote: ?(.+)", reply.said)))

    def _ask(self, *arguments: str) -> Reply:
        return ask_remote(self.repo.root, self.deadline, *arguments)


def list_branches(folder: Path, address: str, deadline: Deadline) -> Branches:
    reply = ask_remote(folder, deadline, "ls-remote", "--symref", "--", address, "HEAD", _HEADS + "*")
    if not reply.ok:
        raise unreachable(reply)
    if re.search(r"(?m)^\w{64}\t", reply.printed):
        raise sha256_remote()
    branches = re.findall(rf"(?m)^\w+\t{_HEADS}(.+)", reply.printed)
    named = re.findall(rf"(?m)^ref: {_HEADS}(.+)\tHEAD$", reply.printed)
    return Branches(branches, next((name for name in named if name in branches), None))


def require_same_ids(repo: Repository, address: str, deadline: Deadline) -> None:
    """An empty remote lists no id, so only the start of a push tells whether it takes this repository's kind."""
    ask_remote(repo.root, deadline, "push", "--dry-run", "--no-verify", "--", address, f"HEAD:{_HEADS}main")


def clone_branch(url: str, branch: str, root: Path, deadline: Deadline, *, alone: bool) -> bool:
    """Returns whether git could also write all the files.

    `alone` takes nothing but that branch's history, even from a folder, where git would link every object.
    """
    options = ("--single-branch", "--no-tags", "--no-local") if alone else ()
    arguments = ("clone", "--progress", "--origin=origin", f"--branch={branch}", *options, "--", url, str(root))
    reply = ask_remote(root.parent, deadline, *arguments)
    if not reply.ok and "checkout failed" not in reply.said:
        raise unreachable(reply)
    return reply.ok


def as_address(given: str, start: Path) -> str:
    """Makes a remote's address independent of the current folder: a URL stays, and a path becomes absolute."""
    if not given.strip() or not given.isprintable():
        message = f"{without_credentials(given)!r} is not the address of a repository."
        raise GitmemError("usage", message, "Give a URL or a folder, as you would to `git clone`.")
    is_url = re.match(r"[^/\\]{2,}:", given) and not os.path.exists(start / given)
    return given if is_url else str((start / Path(given).expanduser()).resolve())


def code_url(code_root: Path) -> str | None:
    """The address of a code repository's remote. Git is asked, since libgit2 may not open that repository."""
    names = remote_names(code_root)
    tracked = run_git(code_root, "branch", "--format=%(HEAD)%(upstream:remotename)").decode().split("\n")
    name = usual_remote(names) or next((line[1:] for line in tracked if line[:1] == "*" and line[1:] in names), None)
    url = name and run_git(code_root, "config", "--get", f"remote.{name}.url").decode().removesuffix("\n")
    return as_address(url, code_root) if url else None


def usual_remote(names: list[str]) -> str | None:
    """The remote to use by default: `origin`, or the only one."""
    return "origin" if "origin" in names else names[0] if len(names) == 1 else None
