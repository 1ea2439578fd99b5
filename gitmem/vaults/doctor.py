"""What `doctor` examines. Each examination stands alone, so that one broken part does not hide the others."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gitmem.commit.publish import require_idle
from gitmem.errors import GitmemError
from gitmem.store.commits import write_commit
from gitmem.store.hook_folder import HookFolder
from gitmem.store.network import Patience, without_credentials
from gitmem.store.program import run_git
from gitmem.store.remote import list_branches
from gitmem.store.repository import Repository
from gitmem.store.trailers import Message
from gitmem.store.trees import EMPTY_TREE, build_tree
from gitmem.sync.upstream import configured, url_of
from gitmem.vaults.git_hooks import DRIVER, DRIVER_KEY, PYTHON_KEY
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

_OLDEST_GIT = (2, 39)  # The oldest that gitmem is tested with.
_STALE_SECONDS = 60
_INSTALL = "gitmem hooks install"


@dataclass(frozen=True)
class Verdict:
    status: Literal["ok", "warning", "error"]
    message: str
    hint: str = ""


def git_program() -> Verdict:
    version = run_git(Path(os.sep), "version").decode().strip()
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        return Verdict("warning", f"{version} is older than gitmem is tested with.", "Install git 2.39 or later.")
    return Verdict("ok", version)


def vault(workspace: Workspace) -> Verdict:
    workspace.refresh()
    View.now(workspace)
    require_idle(workspace)
    if (branch := workspace.repo.branch()) is None:
        return Verdict("warning", "HEAD is detached, so new commits are on no branch.", "git switch main")
    if workspace.repo.shallow_commits():
        return Verdict("warning", "This clone is shallow, so its history is cut short.", "git fetch --unshallow")
    return Verdict("ok", f"{workspace.root}, on {branch}")


def identity(repo: Repository) -> Verdict:
    person = repo.settings.person("committer")
    try:
        repo.git("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT")
    except GitmemError:
        hint = 'git config --global user.name "Your Name" && git config --global user.email you@example.com'
        return Verdict("warning", f"Git has no name and address, so commits say {person.name} <{person.email}>.", hint)
    return Verdict("ok", f"{person.name} <{person.email}>")


def signing(repo: Repository) -> Verdict:
    if not repo.settings.is_on("commit.gpgsign"):
        return Verdict("ok", "Commits are not signed.")
    write_commit(repo, build_tree(repo, EMPTY_TREE, {}), [], Message("A trial signature, on no branch"))
    return Verdict("ok", "Commits are signed.")


def hooks(repo: Repository) -> Verdict:
    folder = HookFolder(repo)
    if faults := [f"{name} is {folder.state(name)}" for name in folder.names if folder.state(name) != "installed"]:
        hint = _INSTALL if folder.is_private else f"To use that folder (core.hooksPath): {_INSTALL} --shared"
        return Verdict("warning", f"In {folder.path}, gitmem's {' and '.join(faults)}.", hint)
    if not _can_start(repo):
        return Verdict("error", "The hooks cannot find gitmem; it has been moved or removed.", _INSTALL)
    return Verdict("ok", ", ".join(folder.names))


def driver(repo: Repository) -> Verdict:
    command = repo.settings.get(DRIVER_KEY)
    if not command and repo.settings.get("merge.gitmem.name"):
        return Verdict("error", "The merge driver has a name but no command, which stops every git merge.", _INSTALL)
    if command and command != DRIVER:
        return Verdict("warning", "The merge driver is not the one that this gitmem installs.", _INSTALL)
    if not command or not _can_start(repo):
        return Verdict("warning", "The merge driver is missing, so `git pull` merges notes by lines.", _INSTALL)
    return Verdict("ok", "Git merges with gitmem's driver.")


def attributes(repo: Repository) -> Verdict:
    if not repo.git("check-attr", "merge", "note.md").rstrip().endswith(b": gitmem"):
        hint = "Add `*.md diff=markdown merge=gitmem` as the last line of .gitattributes, and run: gitmem commit"
        return Verdict("warning", "Git's attributes do not send notes to gitmem's merge driver.", hint)
    return Verdict("ok", "*.md merge=gitmem")


def remote(repo: Repository, patience: Patience) -> Verdict:
    upstream = configured(repo)
    name = upstream.remote if upstream else next(iter(repo.git("remote").decode().split()), None)
    if name is None:
        return Verdict("ok", "None; to share this vault: gitmem sync --remote URL")
    branches = list_branches(repo.root, name, patience).branches
    address = without_credentials(url_of(repo, name))
    if upstream is None or upstream.branch not in branches:
        return Verdict("warning", f"{address} answers, but this branch is not synced with it yet.", "gitmem sync")
    return Verdict("ok", f"{upstream} at {address}")


def cache(workspace: Workspace) -> Verdict:
    """Asking brings it up to date, and rebuilds it if it is damaged."""
    view, folder = View.now(workspace), workspace.repo.state_dir
    view.history.events()
    count = len(view.paths())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        message = f"{folder} cannot be written: reading works, more slowly, and writing does not."
        return Verdict("warning", message, "Make it a folder that you may write in.")
    return Verdict("ok", f"Up to date; notes: {count:,}")


def locks(repo: Repository) -> Verdict:
    files = {*repo.git_dir.glob("*.lock"), *repo.common_dir.glob("*.lock"), *repo.common_dir.glob("refs/**/*.lock")}
    ages = {str(file): age for file in sorted(files) if (age := _age(file)) is not None}
    if not ages:
        return Verdict("ok", "None is held.")
    hint = f"If no git command is running: {shlex.join(['rm', *ages])}"
    status: Literal["warning", "error"] = "error" if max(ages.values()) > _STALE_SECONDS else "warning"
    return Verdict(status, f"Git's lock files block writes: {', '.join(map(os.path.basename, ages))}.", hint)


def _age(file: Path) -> float | None:
    try:
        return time.time() - file.stat().st_mtime
    except FileNotFoundError:
        return None


def _can_start(repo: Repository) -> bool:
    """Whether a hook would find gitmem, as it looks: by the interpreter that installed it, then on PATH."""
    python = repo.settings.get(PYTHON_KEY)
    if python == sys.executable or shutil.which("gitmem"):
        return True
    try:
        return subprocess.run([python, "-P", "-c", "import gitmem"], capture_output=True, timeout=20).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
