"""Which paths a sparse checkout wants on disk. Git can be asked this only from version 2.41."""

import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from gitmem.encoding import decode_path
from gitmem.store.repository import Repository


class _Rule(NamedTuple):
    pattern: str
    includes: bool
    folders_only: bool


class SparseRules:
    """The patterns of a sparse checkout.

    A `**` inside one counts as one folder. A wrong answer loses nothing: it only decides what is on disk.
    """

    def __init__(self, repo: Repository) -> None:
        self._prefix = repo.prefix
        self._rules: list[_Rule] | None = None
        with suppress(FileNotFoundError):
            lines = decode_path((repo.git_dir / "info" / "sparse-checkout").read_bytes()).splitlines()
            if repo.settings.is_on("core.sparsecheckout"):
                self._rules = [_rule(line.rstrip()) for line in reversed(lines) if line.strip(" !/") and line[0] != "#"]

    def include(self, path: str) -> bool:
        """Whether a path is checked out.

        As in git, the last rule that matches it decides, or else its nearest folder's.
        """
        if self._rules is None:
            return True
        file = PurePosixPath("/" + self._prefix + path)
        for place in (file, *file.parents[:-1]):
            for rule in self._rules:
                if (place is not file or not rule.folders_only) and place.match(rule.pattern):
                    return rule.includes
        return False


def _rule(line: str) -> _Rule:
    pattern = re.sub(r"\\(.)", r"[\1]", line.removeprefix("!").rstrip("/"))
    is_anchored = "/" in pattern and not pattern.startswith("**/")
    pattern = "/" + pattern.lstrip("/") if is_anchored else pattern.removeprefix("**/")
    return _Rule(pattern, not line.startswith("!"), line.endswith("/"))
