"""What a commit itself changes. A merge that only combines its parents' work changes nothing."""

from collections.abc import Sequence

from gitmem.store.renames import edits_of
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trailers import Message
from gitmem.store.trees import Difference, Entry, FileEdit, compare, compare_commits


def own_edits(result: Tree, parents: Sequence[str], message: Message) -> list[FileEdit]:
    """The edits that a commit makes beyond merging its parents. `result` is its tree, which may be uncommitted."""
    repo = result.repo
    differences = compare(repo, Tree(repo, next(iter(parents), None)).id, result.id)
    if len(parents) > 1:
        differences = _beyond_merging(result, parents, {path for path, _, _ in differences})
    return edits_of(repo, differences, message)


def _beyond_merging(result: Tree, parents: Sequence[str], paths: set[str]) -> list[Difference]:
    """The files in which a merge differs from what its parents give, including changes of one parent that it drops."""
    repo, (first, *others) = result.repo, parents
    ours = Tree(repo, first)
    theirs = [{each.path: each for each in compare_commits(repo, repo.merge_base(first, tip), tip)} for tip in others]
    found = []
    for path in sorted(paths.union(*theirs)):
        expected, entry, rivals = ours.entry(path), result.entry(path), []
        for _, old, new in (changes[path] for changes in theirs if path in changes):
            if old == expected:
                expected = new
            else:
                rivals.append(new)
        if entry != expected and not any(_combines(repo, entry, expected, rival) for rival in rivals):
            found.append(Difference(path, expected, entry))
    if len(others) == 1:
        for current, other in ((first, others[0]), (others[0], first)):
            found = found and _unlike_our_merge(repo, current, other, found)
    return found


def _combines(repo: Repository, entry: Entry | None, ours: Entry | None, theirs: Entry | None) -> bool:
    """Whether a file that both sides changed has no line that neither has, and every line that both have."""
    if entry == theirs:
        return True
    if not (entry and ours and theirs and entry.is_file and ours.is_file and theirs.is_file):
        return False
    lines, one, other = (set(repo.blob(each.blob).splitlines()) - {b""} for each in (entry, ours, theirs))
    return one & other <= lines <= one | other


def _unlike_our_merge(repo: Repository, current: str, other: str, found: list[Difference]) -> list[Difference]:
    """Drops the differences that gitmem's own merge would make too, as by following moves or joining lists."""
    from gitmem.treemerge.trees import merge_commits

    merged = Tree(repo, merge_commits(repo, current, other).tree)
    return [each for each in found if each.new != merged.entry(each.path)]
