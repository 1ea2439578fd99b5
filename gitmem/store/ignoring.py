"""Git's ignore rules as a commit had them, and the files that this clone keeps to itself whatever the rules say."""

import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from gitmem.encoding import decode_path, encode_path
from gitmem.errors import GitmemError
from gitmem.store.outside import rewrite
from gitmem.store.program import run_git
from gitmem.store.repository import Repository

IGNORE_FILE = ".gitignore"
_HEADING = b"# Kept private by gitmem sync. To share a file, remove its line.\n"
_SPECIAL = re.compile(rb"[][*?\\ !#]")


def untracked_files(repo: Repository) -> list[str]:
    """The files that git does not track, ignored ones too."""
    return [path for path in decode_path(repo.git("ls-files", "-z", "--others")).split("\0") if path]


def ignored_under(repo: Repository, rules: Mapping[str, bytes], paths: Iterable[str]) -> set[str]:
    """Which paths git would ignore if its ignore files were `rules`, by path. This clone's own rules count too."""
    with tempfile.TemporaryDirectory() as scratch:
        for path, data in rules.items():
            if ".." not in re.split(r"[/\\]", path):
                rewrite(Path(scratch, path), data)
        # The `./` keeps a name that starts with a colon from being read as a pathspec.
        asked = b"".join(b"./" + encode_path(path) + b"\0" for path in paths)
        words = (f"--git-dir={repo.git_dir}", "--work-tree=.", "check-ignore", "--no-index", "-z", "--stdin")
        try:
            listed = run_git(Path(scratch), *words, stdin=asked, env={"GIT_LITERAL_PATHSPECS": "0"})
        except GitmemError as error:
            if error.details.get("stderr") != "":  # Git fails in silence when it ignores none.
                raise
            return set()
    return {path.removeprefix("./") for path in decode_path(listed).split("\0") if path}


def keep_out(repo: Repository, paths: Iterable[str]) -> None:
    """List files in `.git/info/exclude`."""
    rules = _exclude_rules(repo)
    lines = (b"/" + _SPECIAL.sub(rb"\\\g<0>", encode_path(path)).replace(b"\n", b"?") + b"\n" for path in paths)
    rewrite(_exclude_file(repo), b"".join([rules, b"\n" if rules else b"", _HEADING, *lines, b"\n"]))


def kept_private(repo: Repository) -> set[str]:
    """The files that `keep_out` listed. Git would let a `!` rule in `.gitignore` overrule that list."""
    blocks = (block.partition(b"\n\n")[0] for block in _exclude_rules(repo).split(_HEADING[:-1])[1:])
    return {decode_path(re.sub(rb"\\(.)", rb"\1", line[1:])) for block in blocks for line in block.splitlines() if line}


def _exclude_rules(repo: Repository) -> bytes:
    return _exclude_file(repo).read_bytes() if _exclude_file(repo).exists() else b""


def _exclude_file(repo: Repository) -> Path:
    return repo.common_dir / "info" / "exclude"
