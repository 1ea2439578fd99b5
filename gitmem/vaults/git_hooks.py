"""Installs gitmem's git hooks and merge driver in a repository. Safe to repeat, also from two processes at once."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

from gitmem.discovery.locate import is_pinned, vault_root
from gitmem.discovery.project import require_cloned
from gitmem.discovery.roots import current_folder, is_vault
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store.file_lock import exclusive
from gitmem.store.gitdir import is_git_folder
from gitmem.store.hook_files import OBJECTION
from gitmem.store.hook_folder import HookFolder
from gitmem.store.repository import Repository
from gitmem.workspace.workspace import Workspace

PYTHON_KEY = "gitmem.python"
DRIVER_KEY = "merge.gitmem.driver"

# Left to itself, git takes a driver that cannot start for a conflict, and keeps only our side with no markers.
DRIVER = (
    'ask() { command -v "$1" >/dev/null || return; "$@" merge-driver %O %A %B %L %P;'
    f" case $? in 0) exit 0;; {OBJECTION}) exit 1;; esac; }};"
    f' ask "$(git config {PYTHON_KEY})" -P -m gitmem; ask gitmem;'
    ' echo "warning: gitmem could not run, so git merges by lines. To mend it: gitmem hooks install" >&2;'
    " git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1"
)

_WAIT_SECONDS = 10


def install(workspace: Workspace) -> list[str]:
    """Installs the hooks for `init` and `clone`. It never fails: what could not be done comes back as a warning.

    A code repository's own hooks stay where they are.
    """
    try:
        return install_in(workspace.repo, displace=not workspace.repo.in_repo)
    except (GitmemError, OSError) as error:
        return [
            f"The git hooks and merge driver were not installed ({error}). To try again: " + command("hooks", "install")
        ]


def repository_at(vault: str | None, scope: str | None) -> Repository:
    """The bare repository that the caller names or is in; otherwise the vault that any command would find."""
    start = current_folder()
    if scope is None and "\0" not in (given := vault or os.environ.get("GITMEM_VAULT") or "."):
        named = Path(os.path.realpath(start / os.path.expanduser(given)))
        around = takewhile(lambda folder: not os.path.lexists(folder / ".git"), (named, *named.parents))
        git_dir = next(filter(is_git_folder, around), None) if os.path.isdir(named) else None
        if git_dir and HookFolder(repo := Repository(git_dir)).is_server:
            return repo
    if not is_vault(root := vault_root(vault, scope, start)):
        if not is_pinned(vault, scope):
            require_cloned(start)
        raise GitmemError("not_found", "There is no vault or bare repository here.", command("init", "DIR"))
    return Repository(root)


def install_in(repo: Repository, *, shared: bool = False, displace: bool = True) -> list[str]:
    """Installs the hooks and returns warnings. `shared` allows a hooks folder that other repositories use too."""
    with _alone(repo):
        folder = HookFolder(repo)
        wanted = {PYTHON_KEY: sys.executable or "python3", **({} if folder.is_server else {DRIVER_KEY: DRIVER})}
        for key in [key for key, value in wanted.items() if repo.settings.get(key) != value]:
            repo.settings.set(key, wanted[key])
        if shared or folder.is_private:
            warnings = folder.add(displace=displace)
            if folder.state(folder.names[-1]) == "missing":
                both = command("hooks", "install")
                warnings.append("The repository's own commit-msg hook was left as it is. To run gitmem's too: " + both)
            return warnings
        if all(folder.state(name) == "installed" for name in folder.names):
            return []
        return [
            f"{_not_ours(folder)}, so none was installed. To install them there: "
            + command("hooks", "install", "--shared")
        ]


def uninstall_from(repo: Repository, *, shared: bool = False) -> list[str]:
    with _alone(repo):
        folder = HookFolder(repo)
        # A driver's name with no command stops every merge, so the whole section goes.
        repo.settings.remove_section("merge.gitmem")
        repo.settings.unset(PYTHON_KEY)
        if shared or folder.is_private:
            return folder.remove()
        if all(folder.state(name) == "missing" for name in folder.names):
            return []
        return [
            f"{_not_ours(folder)}, so gitmem's were left. To remove them: " + command("hooks", "uninstall", "--shared")
        ]


def _not_ours(folder: HookFolder) -> str:
    return f"Git takes its hooks from {folder.path}, which is not this repository's own folder"


@contextmanager
def _alone(repo: Repository) -> Iterator[None]:
    """Lets one installation run at a time.

    The vault lock would not do: linked worktrees share hooks but not that lock.
    """
    with exclusive(repo.shared_state_dir / "install", _WAIT_SECONDS, "Another command is installing hooks."):
        repo.settings.refresh()
        yield
