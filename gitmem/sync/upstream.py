"""Which branch of which remote a vault syncs with. A project's vault uses only branches that start with `gitmem`."""

from dataclasses import dataclass, replace
from pathlib import Path

from gitmem.discovery.project import BRANCH as PROJECT_BRANCH
from gitmem.discovery.roots import current_folder
from gitmem.errors import GitmemError
from gitmem.store.network import Patience, without_credentials
from gitmem.store.program import run_git
from gitmem.store.remote import as_address, list_branches
from gitmem.store.repository import Repository
from gitmem.workspace.workspace import Workspace

LEDGER_BRANCH = "gitmem-closed"


@dataclass(frozen=True)
class Upstream:
    remote: str
    branch: str
    url: str | None = None
    """Set while the remote is not yet in the config with this address."""

    def __str__(self) -> str:
        return f"{self.remote}/{self.branch}"

    @property
    def tracking(self) -> str:
        return f"refs/remotes/{self}"

    @property
    def proposals(self) -> str:
        """What the names of proposals' branches start with, on the remote."""
        return "gitmem-proposals/" if self.branch == PROJECT_BRANCH else "proposals/"


def configured(repo: Repository) -> Upstream | None:
    """The upstream in git's config."""
    remote, ref = (repo.settings.get(f"branch.{repo.branch()}.{key}") for key in ("remote", "merge"))
    return Upstream(remote, ref.removeprefix("refs/heads/")) if ref and url_of(repo, remote) else None


def url_of(repo: Repository, remote: str) -> str:
    return repo.settings.get(f"remote.{remote}.url")


def choose(workspace: Workspace, given: str | None, patience: Patience) -> Upstream:
    """`given` is a remote's name or an address."""
    repo, known = workspace.repo, configured(workspace.repo)
    if (branch := repo.branch()) is None:
        raise GitmemError("usage", "HEAD is detached, so there is no branch to sync.", "git switch main")
    if known and given in (None, known.remote):
        return known
    remote, url = _remote(workspace, given, known)
    if known and known.remote == remote:
        return replace(known, url=url)
    if workspace.scope == "project":
        return Upstream(remote, PROJECT_BRANCH, url)
    if is_only_branch(repo):  # A vault on `main` joins a remote whose one line is `master`.
        listing = list_branches(repo.root, url or remote, patience)
        branch = branch if branch in listing.branches else listing.default or branch
    return Upstream(remote, branch, url)


def save(repo: Repository, upstream: Upstream) -> None:
    """Make plain `git pull` and `git push` go where `sync` does."""
    local, remote = repo.branch(), f"remote.{upstream.remote}"
    wanted = {f"branch.{local}.remote": upstream.remote, f"branch.{local}.merge": f"refs/heads/{upstream.branch}"}
    if upstream.url and not url_of(repo, upstream.remote):
        alone = upstream.branch == PROJECT_BRANCH
        names = PROJECT_BRANCH if alone else "*"
        wanted[f"{remote}.fetch"] = f"+refs/heads/{names}:refs/remotes/{upstream.remote}/{names}"
        wanted |= {f"{remote}.tagopt": "--no-tags", "push.default": "upstream"} if alone else {}
    wanted |= {f"{remote}.url": upstream.url} if upstream.url else {}
    for key in [key for key, value in wanted.items() if repo.settings.get(key) != value]:
        repo.settings.set(key, wanted[key])


def is_only_branch(repo: Repository) -> bool:
    return all(name == repo.branch() or name.startswith("proposals/") for name in repo.refs("refs/heads/"))


def code_url(code_root: Path) -> str | None:
    """The address of a code repository's remote. Git is asked, since libgit2 may not open that repository."""
    names = run_git(code_root, "remote").decode().split()
    tracked = run_git(code_root, "branch", "--format=%(HEAD)%(upstream:remotename)").decode().split("\n")
    name = _usual(names) or next((line[1:] for line in tracked if line[:1] == "*" and line[1:] in names), None)
    url = name and run_git(code_root, "config", "--get", f"remote.{name}.url").decode().removesuffix("\n")
    return as_address(url, code_root) if url else None


def _usual(names: list[str]) -> str | None:
    return "origin" if "origin" in names else names[0] if len(names) == 1 else None


def _remote(workspace: Workspace, given: str | None, known: Upstream | None) -> tuple[str, str | None]:
    """The remote's name, and its address if that is new."""
    repo = workspace.repo
    names = repo.git("remote").decode().split()
    if given in names:
        return str(given), None
    if given is not None:
        url = as_address(given, current_folder())
        same = next((name for name in names if url_of(repo, name) == url), None)
        return (same, None) if same else (known.remote if known else "origin", url)
    if name := _usual(names):
        return name, None
    if names:
        message = f"This vault has several remotes: {without_credentials(', '.join(names))}."
        raise GitmemError("usage", message, "Choose one: gitmem sync --remote NAME", candidates=names)
    if workspace.scope == "project" and (found := code_url(workspace.root.parent)):
        return "origin", found
    hint = "Make an empty git repository to share, then: gitmem sync --remote URL"
    raise GitmemError("remote", "This vault has no remote to sync with.", hint)
