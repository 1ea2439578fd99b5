"""What git's hooks ask of a repository: the objects of a push, and the tree of the commit that git is about to make."""

from collections.abc import Iterable
from pathlib import Path

import pygit2
from pygit2.enums import Option

from gitmem.config import says_in_repo
from gitmem.encoding import decode_path
from gitmem.store.place import Place, vaults_in
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trees import vault_tree
from gitmem.values import CONFIG_FILE


def open_receiving(git_dir: Path | Place, quarantine: Path | None) -> Repository:
    """Opens a repository together with the quarantined objects of the push that it is receiving."""
    # On a shared server the pusher is not the owner. Git has trusted the repository already, by running its hook.
    pygit2.option(Option.SET_OWNER_VALIDATION, False)
    repo = Repository(git_dir, quarantine=quarantine)
    if quarantine:
        # Judging a merge stores objects. Those of a refused push must go with it, since they may hold a secret.
        repo.lib.odb.add_backend(pygit2.OdbBackendLoose(str(quarantine), 1, False), 1000)
    return repo


def vaults_committed_to(work_tree: Path) -> list[Repository]:
    """The vaults that the commit being made may concern: the work tree, or its in-repo vaults, also a removed one."""
    if (whole := Repository(work_tree)).in_repo or _is_plain_vault(whole):
        return [whole]
    pattern = {"GIT_LITERAL_PATHSPECS": "0"}
    removed = whole.git("diff", "--cached", "--name-only", "--no-renames", "-z", "--", f"*{CONFIG_FILE}", env=pattern)
    places = [Place.inside(work_tree, root) for root in vaults_in(work_tree)]
    places += _places_among(whole, whole.tip(), removed)
    return [*map(Repository, dict.fromkeys(places))] or [whole]


def vaults_pushed_to(git_dir: Path, quarantine: Path | None, pushed: Iterable[str]) -> list[Repository]:
    """The vaults that a push of these objects may concern: the repository, or its in-repo vaults."""
    if _is_plain_vault(whole := open_receiving(git_dir, quarantine)):
        return [whole]
    commits = [whole.tip(), *(peeled(whole, object_id)[1] for object_id in pushed)]
    listings = {commit: whole.git("ls-tree", "-r", "-z", "--name-only", commit) for commit in filter(None, commits)}
    places = (place for commit, paths in listings.items() for place in _places_among(whole, commit, paths))
    return [open_receiving(place, quarantine) for place in dict.fromkeys(places)] or [whole]


def _is_plain_vault(whole: Repository) -> bool:
    """A vault that is the whole repository holds every folder, whatever a file in one of them claims."""
    config = Tree(whole, whole.tip()).read(CONFIG_FILE)
    return config is not None and not says_in_repo(config)


def _places_among(whole: Repository, commit: str | None, paths: bytes) -> list[Place]:
    """The in-repo vaults that a commit has, of those whose config is among the paths."""
    configs = (path for path in decode_path(paths).split("\0") if path.rpartition("/")[2] == CONFIG_FILE)
    found = (path for path in configs if says_in_repo(Tree(whole, commit).read(path)))
    return [Place(whole.work_tree, path.removesuffix(CONFIG_FILE), in_repo=True) for path in found]


def peeled(repo: Repository, object_id: str) -> tuple[list[bytes], str | None]:
    """Follows tags from an object.

    Returns the text of each tag or blob on the way, and the commit at the end if any.
    """
    texts = []
    found = repo.lib[object_id]
    while isinstance(found, pygit2.Tag):
        texts.append(found.read_raw().partition(b"\n\n")[2])
        found = repo.lib[found.target]
    if isinstance(found, pygit2.Blob):
        texts.append(found.data)
    return texts, str(found.id) if isinstance(found, pygit2.Commit) else None


def staged_tree(repo: Repository, index: Path | None) -> str:
    """Stores the staged tree and returns its id. `git commit -a` and `git commit PATH` stage in a separate `index`."""
    whole = repo.git("write-tree", env={"GIT_INDEX_FILE": str(index)} if index else None).decode().strip()
    return vault_tree(repo, whole)


def merging(repo: Repository) -> list[str]:
    """The commits that an unfinished merge brings in."""
    try:
        return (repo.git_dir / "MERGE_HEAD").read_text().split()
    except FileNotFoundError:
        return []


def without_comments(repo: Repository, message: bytes) -> bytes:
    return repo.git("stripspace", "--strip-comments", stdin=message)
