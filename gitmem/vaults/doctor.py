"""The checks of `doctor`. Each runs on its own, so that one broken part does not hide the others."""

import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gitmem.check.sync_copies import copies_in_git_folder, copies_of_files
from gitmem.commit.publish import require_idle
from gitmem.hints import command
from gitmem.host_table import HOSTS
from gitmem.hosts.installed import Installed
from gitmem.store import filters
from gitmem.store.commits import write_commit
from gitmem.store.hook_folder import HookFolder
from gitmem.store.locks import lock_ages
from gitmem.store.network import Deadline, without_credentials
from gitmem.store.outside import git_version, git_version_number, remote_names
from gitmem.store.remote import list_branches
from gitmem.store.repository import Repository
from gitmem.store.trailers import Message
from gitmem.store.trees import EMPTY_TREE, build_tree
from gitmem.sync.upstream import configured, url_of
from gitmem.vaults.git_hooks import DRIVER, DRIVER_KEY, PYTHON_KEY
from gitmem.wording import first_few
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

_OLDEST_GIT = (2, 39)  # The oldest that gitmem is tested with.
_STALE_SECONDS = 60
_INSTALL = command("hooks", "install")


@dataclass(frozen=True)
class Health:
    """How one part of a vault's set-up is doing."""

    status: Literal["ok", "warning", "error"]
    message: str
    hint: str = ""
    name: str = ""


def git_program() -> Health:
    version = git_version()
    if git_version_number() < _OLDEST_GIT:
        return Health("warning", f"{version} is older than gitmem is tested with.", "Install git 2.39 or later.")
    return Health("ok", version)


def vault(workspace: Workspace) -> Health:
    workspace.refresh()
    View.now(workspace)
    require_idle(workspace)
    if (branch := workspace.repo.branch()) is None:
        return Health("warning", "HEAD is detached, so new commits are on no branch.", "git switch main")
    if workspace.repo.shallow_commits():
        return Health("warning", "This clone is shallow, so its history is cut short.", "git fetch --unshallow")
    return Health("ok", f"{workspace.root}, on {branch}")


def identity(repo: Repository) -> Health:
    person = repo.settings.person("committer")
    if not repo.settings.has_identity():
        hint = 'git config --global user.name "Your Name" && git config --global user.email you@example.com'
        return Health("warning", f"Git has no name and address, so commits say {person.name} <{person.email}>.", hint)
    return Health("ok", f"{person.name} <{person.email}>")


def signing(repo: Repository) -> Health:
    if not repo.settings.is_on("commit.gpgsign"):
        return Health("ok", "Commits are not signed.")
    write_commit(repo, build_tree(repo, EMPTY_TREE, {}), [], Message("A trial signature, on no branch"))
    return Health("ok", "Commits are signed.")


def hooks(repo: Repository) -> Health:
    folder = HookFolder(repo)
    if faults := [f"{name} is {folder.state(name)}" for name in folder.names if folder.state(name) != "installed"]:
        hint = (
            _INSTALL
            if folder.is_private
            else "To use that folder (core.hooksPath): " + command("hooks", "install", "--shared")
        )
        return Health("warning", f"In {folder.path}, gitmem's {' and '.join(faults)}.", hint)
    if not _can_start(repo):
        return Health("error", "The hooks cannot find gitmem; it has been moved or removed.", _INSTALL)
    return Health("ok", ", ".join(folder.names))


def driver(repo: Repository) -> Health:
    command = repo.settings.get(DRIVER_KEY)
    if not command and repo.settings.get("merge.gitmem.name"):
        return Health("error", "The merge driver has a name but no command, which stops every git merge.", _INSTALL)
    if command and command != DRIVER:
        return Health("warning", "The merge driver is not the one that this gitmem installs.", _INSTALL)
    if not command or not _can_start(repo):
        return Health("warning", "The merge driver is missing, so `git pull` merges notes by lines.", _INSTALL)
    return Health("ok", "Git merges with gitmem's driver.")


def attributes(repo: Repository) -> Health:
    if filters.attribute_by_git(repo, "note.md", "merge") != "gitmem":
        hint = "Add `*.md diff=markdown merge=gitmem` as the last line of .gitattributes, and run: " + command("commit")
        return Health("warning", "Git's attributes do not send notes to gitmem's merge driver.", hint)
    return Health("ok", "*.md merge=gitmem")


def remote(repo: Repository, deadline: Deadline) -> Health:
    if repo.in_repo:
        return Health("ok", "The notes travel with the code, by git push and git pull.")
    upstream = configured(repo)
    name = upstream.remote if upstream else next(iter(remote_names(repo.root)), None)
    if name is None:
        return Health("ok", "None; to share this vault: " + command("sync", "--remote", "URL"))
    branches = list_branches(repo.root, name, deadline).branches
    address = without_credentials(url_of(repo, name))
    if upstream is None or upstream.branch not in branches:
        return Health("warning", f"{address} answers, but this branch is not synced with it yet.", command("sync"))
    return Health("ok", f"{upstream} at {address}")


def cache(workspace: Workspace) -> Health:
    """Checks the caches by using them, which also updates them and rebuilds a damaged one."""
    view, folder = View.now(workspace), workspace.repo.state_dir
    view.history.events()
    count = len(view.paths())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        message = f"{folder} cannot be written: reading works, more slowly, and writing does not."
        return Health("warning", message, "Make it a folder that you may write in.")
    return Health("ok", f"Up to date; notes: {count:,}")


def conflict_copies(workspace: Workspace) -> Health:
    view = View.now(workspace)
    found = [*copies_in_git_folder(workspace.repo), *copies_of_files(view, sorted(workspace.disk.scan()))]
    if not found:
        return Health("ok", "No sync service has left a conflict copy.")
    message = f"A sync service left conflict copies: {first_few([each.path for each in found])}."
    return Health(
        "warning", message, found[0].hint if len(found) == 1 else "To see how to mend each: " + command("check")
    )


def hosts(project: Path | None) -> Health:
    """A user's own config names gitmem by its full path, which goes wrong when the environment is moved."""
    places = dict.fromkeys((None, project))
    found = [Installed.read(host, place) for host in HOSTS.values() for place in places]
    if broken := [each for each in found if each.missing_programs()]:
        faults = (f"{each.host.name} cannot start {' or '.join(each.missing_programs())}" for each in broken)
        hint = " && ".join(each.setup_command() for each in broken)
        return Health("error", f"gitmem has been moved or removed: {'; '.join(faults)}.", hint)
    if names := dict.fromkeys(each.host.name for each in found if each.server or each.hooks):
        return Health("ok", ", ".join(names))
    return Health("ok", "No agent is set up; to add one: " + command("setup", "claude-code"))


def locks(repo: Repository) -> Health:
    if not (ages := lock_ages(repo)):
        return Health("ok", "None is held.")
    hint = f"If no git command is running: {shlex.join(['rm', *ages])}"
    status: Literal["warning", "error"] = "error" if max(ages.values()) > _STALE_SECONDS else "warning"
    return Health(status, f"Git's lock files block writes: {', '.join(map(os.path.basename, ages))}.", hint)


def _can_start(repo: Repository) -> bool:
    """Whether a hook can start gitmem: with the interpreter that installed it, or else from PATH."""
    python = repo.settings.get(PYTHON_KEY)
    if python == sys.executable or shutil.which("gitmem"):
        return True
    try:
        return subprocess.run([python, "-P", "-c", "import gitmem"], capture_output=True, timeout=20).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
