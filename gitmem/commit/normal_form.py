"""Gives a note that was saved under a decomposed name (NFD), as Mac programs write it, the name that it has in git."""

import stat
import unicodedata

from gitmem.store.disk import replace
from gitmem.store.snapshot import Tree
from gitmem.values import is_note
from gitmem.workspace.workspace import Workspace


def compose_names(workspace: Workspace, paths: list[str]) -> list[str]:
    """Renames new files to Unicode's composed form, and returns the paths to commit.

    Otherwise the team would have two notes that look alike.
    """
    disk, head, chosen = workspace.disk, Tree(workspace.repo, workspace.repo.tip()), []
    for path in paths:
        target = path if path.isascii() or not is_note(path) or head.exists(path) else _composed(head, path)
        if target != path and stat.S_ISREG(disk.mode(path)):
            if disk.obstacle(target) or disk.read(target) not in (None, head.read(target), disk.read(path)):
                workspace.notices.append(
                    f"{path} stays uncommitted. Another changed file has that name, in another Unicode form."
                    " Keep the text of both in one, and delete the other."
                )
                continue
            (disk.root / target).parent.mkdir(parents=True, exist_ok=True)
            replace(disk.root / path, disk.root / target)
        chosen.append(target)
    return list(dict.fromkeys(chosen))


def _composed(head: Tree, path: str) -> str:
    """The path in NFC, except where a file or folder is committed in another form."""
    found = ""
    for name in (unicodedata.normalize("NFC", each) for each in path.split("/")):
        alike = [each for each in head.children(found) if unicodedata.normalize("NFC", each) == name]
        found = f"{found}/{name if name in alike or not alike else alike[0]}".lstrip("/")
    return found
