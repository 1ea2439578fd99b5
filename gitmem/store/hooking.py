"""What git's hooks ask of a repository: the objects of a push, and the tree of the commit that git is about to make."""

from pathlib import Path

import pygit2
from pygit2.enums import Option

from gitmem.store.repository import Repository
from gitmem.store.trees import vault_tree


def open_receiving(git_dir: Path, quarantine: Path | None) -> Repository:
    """A repository with the objects of the push that git is holding back."""
    # On a shared server the pusher is not the owner. Git has trusted the repository already, by running its hook.
    pygit2.option(Option.SET_OWNER_VALIDATION, False)
    repo = Repository(git_dir, quarantine=quarantine)
    if quarantine:
        # Judging a merge stores objects. Those of a refused push must go with it, since they may hold a secret.
        repo.lib.odb.add_backend(pygit2.OdbBackendLoose(str(quarantine), 1, False), 1000)
    return repo


def peeled(repo: Repository, object_id: str) -> tuple[list[bytes], str | None]:
    """The text of each tag or blob on the way from an object, and the commit at the end if there is one."""
    texts = []
    found = repo.lib[object_id]
    while isinstance(found, pygit2.Tag):
        texts.append(found.read_raw().partition(b"\n\n")[2])
        found = repo.lib[found.target]
    if isinstance(found, pygit2.Blob):
        texts.append(found.data)
    return texts, str(found.id) if isinstance(found, pygit2.Commit) else None


def staged_tree(repo: Repository, index: Path | None) -> str:
    """Store what is staged. `git commit -a` and `git commit PATH` stage in an index of their own."""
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
