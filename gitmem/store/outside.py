"""What gitmem reads and writes without opening a vault: a folder yet to be adopted, the code's repository, configs.

The git program answers, since libgit2 is slow to load and cannot open every repository.
"""

import os
import re
import stat
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from gitmem.encoding import decode_path
from gitmem.errors import GitmemError
from gitmem.store.disk import write_atomic
from gitmem.store.place import Place
from gitmem.store.program import run_git

_PATTERNS = {"GIT_LITERAL_PATHSPECS": "0"}


def rewrite(file: Path, data: bytes) -> None:
    """Replaces a file that gitmem does not own, keeping its permissions and any symlink to it."""
    real = Path(os.path.realpath(file))
    real.parent.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(real.stat().st_mode) if real.exists() else None
    write_atomic(real, data, mode or 0o666)
    if mode:
        real.chmod(mode)  # The umask has taken bits away.


def listed_files(root: Path, *, tracked: bool, in_repo: bool = False) -> list[str]:
    """The files of a folder that git does not ignore, whether or not it is a repository; nothing is written there."""
    import tempfile

    listing = ("ls-files", "-z", "--others", "--exclude-standard", *(["--cached"] if tracked else []))
    if os.path.lexists(root / ".git") or (in_repo and root.is_dir()):
        names = run_git(root, *listing)
    elif root.is_dir():
        with tempfile.TemporaryDirectory() as scratch:
            run_git(Path(scratch), "init", "--quiet", "--template=")
            names = run_git(root, f"--git-dir={scratch}/.git", "--work-tree=.", *listing)
    else:
        return []
    return [name for name in decode_path(names).split("\0") if name and not name.endswith("/")]


def ignores(code: Path, path: str) -> bool:
    try:
        return bool(run_git(code, "check-ignore", "--", f"./{path}", env=_PATTERNS))
    except GitmemError:  # It exits with 1 for a path that is not ignored.
        return False


def differs_from_head(folder: Path, path: str) -> bool:
    return bool(run_git(folder, "status", "--porcelain", "--untracked-files=all", "--", path))


def tracks(code: Path, path: str) -> bool:
    return bool(run_git(code, "ls-files", "-z", "--", path))


def remote_branches(code: Path, branch: str) -> list[str]:
    """The remote branches of this name as last fetched, such as `origin/gitmem`. It does not use the network."""
    return decode_path(
        run_git(code, "for-each-ref", "--format=%(refname:lstrip=2)", f"refs/remotes/*/{branch}")
    ).split()


def branch_has(code: Path, branch: str, path: str) -> bool:
    """Whether a remote branch, as last fetched, has a path. A partial clone does not fetch to find out."""
    listing = ("ls-tree", "--name-only", f"refs/remotes/{branch}", "--", path)
    return bool(run_git(code, *listing, env={"GIT_NO_LAZY_FETCH": "1"}, timeout=5))


def main_branch_with(code: Path, path: str) -> str | None:
    """The usual main branch, here or as last fetched, if it has this file."""
    names = ("main", "master", "origin/HEAD")
    asked = os.fsencode("".join(f"{name}:{path}\n" for name in names))
    answers = run_git(code, "cat-file", "--batch-check", stdin=asked, env={"GIT_NO_LAZY_FETCH": "1"}).splitlines()
    return next((name for name, answer in zip(names, answers, strict=False) if not answer.endswith(b"missing")), None)


def exclude(code: Path, name: str) -> None:
    """Hide a top-level name from a repository, in all its work trees, without changing a tracked file."""
    file = code / decode_path(run_git(code, "rev-parse", "--git-path", "info/exclude")).removesuffix("\n")
    rules = file.read_bytes() if file.exists() else b""
    rule = f"/{name}".encode()
    if not {rule, rule + b"/"} & set(rules.splitlines()):
        gap = b"\n" if rules and not rules.endswith(b"\n") else b""
        rewrite(file, rules + gap + rule + b"\n")


def remote_names(root: Path) -> list[str]:
    return run_git(root, "remote").decode().split()


def status(root: Path | Place) -> dict[str, str]:
    """Each of a vault's paths that differs from HEAD, staged or on disk, with git's two status letters."""
    place = root if isinstance(root, Place) else Place.of(root)
    options = ("--porcelain=v1", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
    records = decode_path(run_git(place.work_tree, "status", *options, "--", *filter(None, [place.prefix]))).split("\0")
    states = {record[3 + len(place.prefix) :]: record[:2] for record in records if record and not record.endswith("/")}
    return {path: state for path, state in states.items() if place.holds(path)}


def code_files_naming(place: Place, paths: Collection[str]) -> list[str]:
    """The pages and settings around an in-repo vault that hold one of its paths, such as a README or `mkdocs.yml`.

    A page names a note from the repository's root, and a site's settings name it from the vault's.
    """
    found = []
    for start, files in ((place.prefix, ["*.md", "*.mdx", "*.rst"]), ("", ["*.yml", "*.yaml", "*.toml"])):
        words = os.fsencode("\n".join(start + path for path in paths))
        with suppress(GitmemError):  # It exits with 1 if it finds nothing.
            search = ("grep", "-lzIFw", "--no-color", "-f", "-", "--", *files)
            found += os.fsdecode(run_git(place.work_tree, *search, stdin=words, env=_PATTERNS)).split("\0")[:-1]
    return [path for path in found if not (path.startswith(place.prefix) and place.holds(path[len(place.prefix) :]))]


def head_commit(root: Path) -> str:
    return run_git(root, "rev-parse", "HEAD").decode().strip()


def git_version() -> str:
    return run_git(Path(os.sep), "version").decode().strip()


def git_version_number() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", git_version())[:2]))
