"""How commits are related: what one side has that another lacks, and where they last agreed."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from pygit2.enums import SortMode

from gitmem.store.commits import parents_of
from gitmem.store.repository import Repository

_REFLOG_MOVE = re.compile(rb"(?m)^([0-9a-f]{40}) ([0-9a-f]{40}) ")


def commits_between(repo: Repository, tips: Iterable[str | None], without: Iterable[str | None]) -> list[str]:
    """What `tips` reach and `without` do not, parents first. The answer does not depend on anyone's clock."""
    hidden = list(dict.fromkeys(filter(None, without)))
    found = _walk(repo, [tip for tip in tips if tip and tip not in hidden], hidden)
    # libgit2 stops hiding once the dates say that it may, so a wrong clock leaves hidden commits in. The ancestors
    # of such a commit are hidden too, so it is enough to test the oldest ones.
    oldest = (commit for commit, parents in found.items() if not any(parent in found for parent in parents))
    if any(repo.contains(tip, commit) for commit in oldest for tip in hidden):
        reached = _walk(repo, hidden, [])
        return [commit for commit in found if commit not in reached]
    return list(found)


def _walk(repo: Repository, tips: Sequence[str], hidden: Sequence[str]) -> dict[str, list[str]]:
    """Each commit's parents, oldest first."""
    if not tips:
        return {}
    walker = repo.lib.walk(None, SortMode.TOPOLOGICAL | SortMode.TIME | SortMode.REVERSE)
    for tip in tips:
        walker.push(tip)
    for tip in hidden:
        walker.hide(tip)
    return {str(commit.id): list(map(str, commit.parent_ids)) for commit in walker}


def merge_bases(repo: Repository, one: str, others: Sequence[str]) -> list[str]:
    """Every best common ancestor of `one` and a merge of `others`; criss-cross histories have several."""
    own = set(commits_between(repo, [one], others))
    parents = (parent for commit in own - repo.shallow_commits() for parent in parents_of(repo, commit))
    shared = set(parents) - own if own else {one}
    return sorted(base for base in shared if not any(repo.contains(other, base) for other in shared - {base}))


def fork_point(repo: Repository, start: str, end: str) -> str:
    """Where two commits parted. A shallow clone may not reach that far back, and then `start` stands for it."""
    return repo.merge_base(start, end) or start


def present_id(repo: Repository, commit: str, tip: str | None = None) -> str:
    """The id that a commit has in the history of `tip` (by default HEAD): its own, or that of a sync's copy of it."""
    copies, tip = repo.replayed.copies(commit), tip or repo.tip()
    held = (each for each in (commit, *copies) if tip and repo.has(each) and repo.contains(tip, each))
    return next(held, commit) if copies else commit


def last_author(repo: Repository, tips: Sequence[str], path: str, text: str = "") -> str | None:
    """Who last added or removed this text in a file or, failing that, last changed the file."""
    options = ("log", "-1", "--format=%an", "--no-show-signature", "--no-follow", "--no-textconv")
    for search in ([f"-S{text}"], []) if text and text.isprintable() else ([],):
        if name := repo.git(*options, *search, *tips, "--", repo.prefix + path).decode("utf-8", "replace").strip():
            return name
    return None


def former_tips(repo: Repository, ref: str, since: str | None) -> list[str]:
    """Where a ref has pointed, newest first, by its reflog, from when it first came to `since`."""
    if (tip := repo.tip(ref)) is None:
        return []
    try:  # libgit2 would parse the whole reflog, which has a line for every write.
        log = (repo.common_dir / "logs" / ref).read_bytes()
    except FileNotFoundError:
        log = b""
    start = log.find(f" {since} ".encode()) + 1
    tips = [tip, *(each.decode() for move in _REFLOG_MOVE.findall(log, start)[::-1] for each in move[::-1])]
    return [tip for tip in dict.fromkeys(tips) if tip.strip("0") and repo.has(tip)]


def brought_in(repo: Repository, parents: Sequence[str]) -> list[str]:
    """The commits that a merge of these parents brings to the first, oldest first."""
    return _rev_list(repo, "--topo-order", "--reverse", *parents[1:], f"^{parents[0]}") if len(parents) > 1 else []


def merge_that_brought(repo: Repository, commit: str, tip: str) -> str | None:
    """The merge by which a commit joined the first parents of `tip`; None if it is one of them, or out of reach."""
    line = _rev_list(repo, "--first-parent", "--reverse", tip, f"^{commit}")
    at = bisect_left(line, True, key=lambda later: repo.contains(later, commit))
    if at == len(line):
        return None
    first = parents_of(repo, line[at])[0]
    return None if repo.has(first) and repo.contains(first, commit) else line[at]


def commits_changing(repo: Repository, tip: str, path: str, limit: int) -> list[str]:
    """The commits that changed a path, newest first."""
    return _rev_list(repo, f"--max-count={limit}", tip, path=path)


def commits_with_trailer(repo: Repository, revisions: Sequence[str], *keys: str) -> list[str]:
    """The commits whose message has a line that starts with one of the keys. `revisions` are as for `git rev-list`."""
    return _rev_list(repo, "--regexp-ignore-case", "--basic-regexp", *(f"--grep=^{key}" for key in keys), *revisions)


def _rev_list(repo: Repository, *arguments: str, path: str | None = None) -> list[str]:
    return repo.git("rev-list", *arguments, "--", *([repo.prefix + path] if path else [])).decode().split()
