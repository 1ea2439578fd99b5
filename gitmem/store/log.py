"""Reads many commits with what each changed. Past a few, the git program does it, in about a tenth of the time."""

import re
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

from gitmem.store.commits import message_text, read_commit
from gitmem.store.program import git_output
from gitmem.store.repository import Repository
from gitmem.store.trees import Difference, Entry, compare_commits

FEW = 20
"""Reading a commit here takes about 0.4 ms, and starting git about 4."""

_FEW_BLOBS = 200  # Git reads a blob in a third of the time.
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

# A note's versions lie all over a pack. Mapping little of it at a time would double the time.
_CAT_FILE = ("-c", "core.packedGitWindowSize=32m", "-c", "core.packedGitLimit=96m", "cat-file", "--batch", "--buffer")
_RECORD = re.compile(r"(\w+)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0(\d*)\0([^\0]*)\0([^\0]*)\0[\n\0]?((?::[^\0]+\0[^\0]+\0)*)")
_ABSENT = "000000"
_USUAL_TIME = re.compile(r"\d{4}-.{14}[+-][01]\d:[0-5]\d")


class GraphNode(NamedTuple):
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


def node_of(repo: Repository, commit: str, cut: frozenset[str]) -> GraphNode:
    found = read_commit(repo, commit)
    return GraphNode(commit, () if commit in cut else found.parents, int(found.committed.timestamp()))


def graph(repo: Repository, tip: str, without: Sequence[str] = ()) -> list[GraphNode]:
    """What `tip` reaches, parents first. Where clocks were wrong, it may hold commits that `without` reach too."""
    return _rev_list(repo, "--topo-order", "--reverse", "--ignore-missing", tip, *(f"^{each}" for each in without))


def newest(repo: Repository, tip: str, count: int) -> list[GraphNode]:
    """The last commits along first parents, oldest first."""
    return _rev_list(repo, "--first-parent", "--reverse", f"--max-count={count}", tip)


def commits_touching(repo: Repository, tip: str, paths: Iterable[str]) -> set[str]:
    """At least every commit that changed one of these files, on any side of a merge."""
    listing = ("rev-list", "--full-history", tip, "--", *(repo.prefix + path for path in paths))
    return set(repo.git("--no-replace-objects", *listing).decode().split())


def read_log(repo: Repository, nodes: Sequence[GraphNode]) -> Iterator[tuple[Sequence[GraphNode], list[Logged]]]:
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
    done = 0
    if len(blobs) > _FEW_BLOBS and not repo.objects.promisor:
        with (
            _listed(blobs) as ids,
            git_output(repo.work_tree, *_GIT, *_CAT_FILE, stdin=ids) as printed,
        ):
            while len(header := printed.readline().split()) == 3:
                data, end = printed.read(int(header[2])), printed.read(1)
                if not end:
                    break
                yield blobs[done], data
                done += 1
    for blob in blobs[done:]:  # Also those from the first that git could not give.
        with suppress(KeyError):
            yield blob, repo.lib.odb.read(blob)[1]


def _rev_list(repo: Repository, *arguments: str) -> list[GraphNode]:
    lines = repo.git("--no-replace-objects", "rev-list", "--timestamp", "--parents", *arguments, "--").decode()
    return [GraphNode(words[1], words[2:], int(words[0])) for words in map(str.split, lines.splitlines())]


def _read(repo: Repository, node: GraphNode) -> Logged:
    commit = read_commit(repo, node.id)
    first, *others = (compare_commits(repo, parent, node.id) for parent in node.parents or [""])
    for differences in others:
        olds = {found.path: found.old for found in differences}
        first = [found._replace(old=found.old or olds[found.path]) for found in first if found.path in olds]
    people = commit.author.name, commit.author.email, commit.committer.name
    return Logged(*people, int(commit.time.timestamp()), commit.time.isoformat(), message_text(repo, node.id), first)


def _diff_tree(repo: Repository, nodes: Sequence[GraphNode]) -> bytes:
    with _listed(node.id for node in nodes) as ids:
        return repo.git(*_GIT, *_DIFF_TREE, "--", *filter(None, [repo.prefix]), stdin=ids)


@contextmanager
def _listed(ids: Iterable[str]) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        file.write("".join(f"{each}\n" for each in ids).encode())
        file.seek(0)
        yield file


def _parse(repo: Repository, nodes: Sequence[GraphNode], printed: bytes) -> list[Logged]:
    """Parses git's log. A commit that is not in the usual form, such as one with a broken date, is read by itself."""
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
    """Parses a raw diff.

    A line has a file's modes, then its ids, in each parent and in the commit, and last a status.
    """
    fields, found = raw.split("\0"), []
    for line, path in zip(fields[::2], fields[1::2], strict=False):
        words = line.lstrip(":").split(" ")
        sides = len(words) // 2
        old = 0
        while old < sides - 2 and words[old] == _ABSENT:  # The first parent that has the file counts.
            old += 1
        if repo.in_repo and not repo.place.holds(path := path[len(repo.prefix) :]):
            continue
        found.append(Difference(path, _entry(words[old], words[sides + old]), _entry(words[sides - 1], words[-2])))
    return found


def _entry(mode: str, blob: str) -> Entry | None:
    return None if mode == _ABSENT else Entry(blob, int(mode, 8))
