"""Which branch of which remote a vault syncs with. A project's vault uses only branches that start with `gitmem`."""

from dataclasses import dataclass, replace

from gitmem.discovery.roots import current_folder
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store import proposals
from gitmem.store.network import Deadline, without_credentials
from gitmem.store.outside import remote_names
from gitmem.store.remote import as_address, code_url, list_branches, usual_remote
from gitmem.store.repository import Repository
from gitmem.values import PROJECT_BRANCH
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True)
class Upstream:
    """The remote and the branch that a vault syncs with."""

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
        return proposals.PROJECT_PREFIX if self.branch == PROJECT_BRANCH else proposals.PREFIX


def configured(repo: Repository) -> Upstream | None:
    """The upstream in git's config."""
    remote, ref = (repo.settings.get(f"branch.{repo.branch()}.{key}") for key in ("remote", "merge"))
    return Upstream(remote, ref.removeprefix("refs/heads/")) if ref and url_of(repo, remote) else None


def url_of(repo: Repository, remote: str) -> str:
    return repo.settings.get(f"remote.{remote}.url")


def choose(workspace: Workspace, given: str | None, deadline: Deadline) -> Upstream:
    """The upstream to sync with. `given` is a remote's name or an address."""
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
        listing = list_branches(repo.root, url or remote, deadline)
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
    return all(name == repo.branch() or proposals.is_proposal(name) for name in repo.refs("refs/heads/"))


def _remote(workspace: Workspace, given: str | None, known: Upstream | None) -> tuple[str, str | None]:
    """The remote's name, and its address if that is new."""
    repo = workspace.repo
    names = remote_names(repo.root)
    if given in names:
        return str(given), None
    if given is not None:
        url = as_address(given, current_folder())
        same = next((name for name in names if url_of(repo, name) == url), None)
        return (same, None) if same else (known.remote if known else "origin", url)
    if name := usual_remote(names):
        return name, None
    if names:
        message = f"This vault has several remotes: {without_credentials(', '.join(names))}."
        raise GitmemError("usage", message, "Choose one: " + command("sync", "--remote", "NAME"), candidates=names)
    if workspace.scope == "project" and (found := code_url(workspace.root.parent)):
        return "origin", found
    hint = "Make an empty git repository to share, then: " + command("sync", "--remote", "URL")
    raise GitmemError("remote", "This vault has no remote to sync with.", hint)
