"""Reads many commits with what each changed. Past a few, the git program does it, in about a tenth of the time."""

import re
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmem.store.commits import message_text, read_commit
from gitmem.store.repository import Repository
from gitmem.store.trees import Difference, Entry, compare_commits

FEW = 20
"""Reading a commit here takes about 0.4 ms, and starting git about 4."""

_CHUNK = 2_500  # Commits for one git process, and in memory at once.
_PROCESSES = 2  # Git reads a commit in about the time that the cache takes to store two.
_GIT = (
    *("--no-replace-objects", "-c", "core.packedGitWindowSize=4m", "-c", "core.packedGitLimit=24m"),
    *("-c", "core.deltaBaseCacheLimit=12m"),
)
_DIFF_TREE = (
    *("diff-tree", "--stdin", "--always", "--root", "-r", "-c", "-z", "--raw", "--no-abbrev", "--no-renames"),
    *("--ignore-submodules=none", "--encoding=UTF-8", "--format=%H%x00%an%x00%ae%x00%cn%x00%at%x00%aI%x00%B"),
)
_RECORD = re.compile(r"(\w+)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0(\d*)\0([^\0]*)\0([^\0]*)\0[\n\0]?((?::[^\0]+\0[^\0]+\0)*)")
_USUAL_TIME = re.compile(r"\d{4}-.{14}[+-][01]\d:[0-5]\d")


class Node(NamedTuple):
    """A commit's place in history."""

    id: str
    parents: Sequence[str]
    """None where a shallow clone is cut."""
    committed: int


class Logged(NamedTuple):
    author: str
    email: str
    committer: str
    authored: int
    time: str
    """`authored` in ISO 8601, in the author's zone."""
    message: str
    differences: list[Difference]
    """For a merge, the files that differ from every parent."""


def node_of(repo: Repository, commit: str, cut: frozenset[str]) -> Node:
    found = read_commit(repo, commit)
    return Node(commit, () if commit in cut else found.parents, int(found.committed.timestamp()))


def graph(repo: Repository, tip: str, without: Sequence[str] = ()) -> list[Node]:
    """What `tip` reaches, parents first. Where clocks were wrong, it may hold commits that `without` reach too."""
    return _rev_list(repo, "--topo-order", "--reverse", "--ignore-missing", tip, *(f"^{each}" for each in without))


def newest(repo: Repository, tip: str, count: int) -> list[Node]:
    """The last commits along first parents, oldest first."""
    return _rev_list(repo, "--first-parent", "--reverse", f"--max-count={count}", tip)


def read_log(repo: Repository, nodes: Sequence[Node]) -> Iterator[tuple[Sequence[Node], list[Logged]]]:
    """The commits in order, a chunk at a time."""
    if len(nodes) <= FEW:
        yield nodes, [_read(repo, node) for node in nodes]
        return
    from concurrent.futures import ThreadPoolExecutor

    chunks = [nodes[start : start + _CHUNK] for start in range(0, len(nodes), _CHUNK)]
    with ThreadPoolExecutor(_PROCESSES) as pool:
        running = deque(pool.submit(_diff_tree, repo, chunk) for chunk in chunks[:_PROCESSES])
        for following, chunk in enumerate(chunks, _PROCESSES):
            printed = running.popleft().result()
            running += (pool.submit(_diff_tree, repo, later) for later in chunks[following : following + 1])
            yield chunk, _parse(repo, chunk, printed)


def read_blobs(repo: Repository, blobs: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Less those that a partial clone lacks, which are not worth a fetch each."""
    read = repo.lib.odb.read
    for blob in blobs:
        try:
            yield blob, read(blob)[1]
        except KeyError:
            continue


def _rev_list(repo: Repository, *arguments: str) -> list[Node]:
    lines = repo.git("--no-replace-objects", "rev-list", "--timestamp", "--parents", *arguments, "--").decode()
    return [Node(words[1], words[2:], int(words[0])) for words in map(str.split, lines.splitlines())]


def _read(repo: Repository, node: Node) -> Logged:
    commit = read_commit(repo, node.id)
    first, *others = (compare_commits(repo, parent, node.id) for parent in node.parents or [""])
    for differences in others:
        olds = {found.path: found.old for found in differences}
        first = [found._replace(old=found.old or olds[found.path]) for found in first if found.path in olds]
    people = commit.author.name, commit.author.email, commit.committer.name
    return Logged(*people, int(commit.time.timestamp()), commit.time.isoformat(), message_text(repo, node.id), first)


def _diff_tree(repo: Repository, nodes: Sequence[Node]) -> bytes:
    with tempfile.TemporaryFile() as ids:
        ids.write("".join(f"{node.id}\n" for node in nodes).encode())
        ids.seek(0)
        return repo.git(*_GIT, *_DIFF_TREE, "--", *filter(None, [repo.prefix]), stdin=ids)


def _parse(repo: Repository, nodes: Sequence[Node], printed: bytes) -> list[Logged]:
    """A commit that git does not print in the usual form, such as one with a broken date, is read by itself."""
    text = printed.decode("utf-8", "surrogateescape")
    records = {record[0]: record for record in _RECORD.findall(text)}
    found = []
    for node in nodes:
        _, author, email, committer, authored, time, message, raw = records.get(node.id) or [""] * 8
        time = time.replace("Z", "+00:00")
        if _USUAL_TIME.fullmatch(time) and f"{author}{email}{committer}".isprintable():
            found.append(Logged(author, email, committer, int(authored), time, message, _differences(repo, raw)))
        else:
            found.append(_read(repo, node))
    return found


def _differences(repo: Repository, raw: str) -> list[Difference]:
    """A line has the modes and then the ids of the file in each parent and in the commit, and last a status."""
    fields, found = raw.split("\0"), []
    for line, path in zip(fields[::2], fields[1::2], strict=False):
        words = line.lstrip(":").split(" ")
        sides = len(words) // 2
        *olds, new = (
            Entry(blob, int(mode, 8)) if mode != "000000" else None
            for mode, blob in zip(words[:sides], words[sides:], strict=False)
        )
        if repo.in_repo and not repo.place.holds(path := path[len(repo.prefix) :]):
            continue
        found.append(Difference(path, next(filter(None, olds), None), new))
    return found
