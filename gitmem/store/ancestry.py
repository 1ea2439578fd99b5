"""How commits are related: what one side has that another lacks, and where they last agreed."""

from collections.abc import Iterable, Sequence

from pygit2.enums import SortMode

from gitmem.errors import GitmemError
from gitmem.store.repository import Repository


def commits_between(repo: Repository, tips: Iterable[str | None], without: Iterable[str | None]) -> list[str]:
    """What `tips` reach and `without` do not, parents first."""
    walker = repo.lib.walk(None, SortMode.TOPOLOGICAL | SortMode.TIME | SortMode.REVERSE)
    for tip in filter(None, tips):
        walker.push(tip)
    for tip in filter(None, without):
        walker.hide(tip)
    return [str(commit.id) for commit in walker]


def merge_bases(repo: Repository, one: str, others: Sequence[str]) -> list[str]:
    """Every best common ancestor of `one` and a merge of `others`; criss-cross histories have several."""
    try:
        return sorted(repo.git("merge-base", "--all", one, *others).decode().split())
    except GitmemError as error:
        if error.details.get("stderr") != "":  # Git fails in silence when there is none.
            raise
        return []


def last_author(repo: Repository, tips: Sequence[str], path: str, text: str = "") -> str | None:
    """Who last added or removed this text in a file or, failing that, last changed the file."""
    options = ("log", "-1", "--format=%an", "--no-show-signature", "--no-follow", "--no-textconv")
    for search in ([f"-S{text}"], []) if text and text.isprintable() else ([],):
        if name := repo.git(*options, *search, *tips, "--", repo.prefix + path).decode("utf-8", "replace").strip():
            return name
    return None


def former_tips(repo: Repository, ref: str, since: str | None) -> list[str]:
    """Where a ref has pointed, by its reflog, back to the last time that it came to `since`."""
    if (tip := repo.tip(ref)) is None:
        return []
    tips = [tip]
    for entry in repo.lib.lookup_reference(ref).log():
        if str(entry.oid_new) == since:
            break
        tips += (str(entry.oid_new), str(entry.oid_old))
    return [tip for tip in dict.fromkeys(tips) if tip.strip("0") and repo.has(tip)]


def brought_in(repo: Repository, parents: Sequence[str]) -> list[str]:
    """The commits that a merge of these parents brings to the first, oldest first."""
    return _rev_list(repo, "--topo-order", "--reverse", *parents[1:], f"^{parents[0]}") if len(parents) > 1 else []


def commits_changing(repo: Repository, tip: str, path: str, limit: int) -> list[str]:
    """Newest first."""
    return _rev_list(repo, f"--max-count={limit}", tip, path=path)


def commits_with_trailer(repo: Repository, revisions: Sequence[str], *keys: str) -> list[str]:
    """The commits whose message has a line that starts with one of the keys. `revisions` are as for `git rev-list`."""
    return _rev_list(repo, "--regexp-ignore-case", "--basic-regexp", *(f"--grep=^{key}" for key in keys), *revisions)


def _rev_list(repo: Repository, *arguments: str, path: str | None = None) -> list[str]:
    return repo.git("rev-list", *arguments, "--", *([repo.prefix + path] if path else [])).decode().split()
