"""Finds the copies that Dropbox, Syncthing, iCloud and the like leave when two machines change one file."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress

from gitmem.hints import command
from gitmem.policy.findings import Finding
from gitmem.store.git_files import commit_named_in, files_in_git_folder
from gitmem.store.repository import Repository
from gitmem.values import is_note
from gitmem.workspace.view import View

CODE = "conflict_copy"

_CONFLICT = "conflict|konflikt|conflit|конфликт|競合|冲突|衝突|충돌"
# What each service puts between a file's name and its suffix.
_MARK = re.compile(
    "(?:"
    + "|".join(
        (
            r"\.sync-conflict-\d{8}-\d{6}(?:-[A-Z0-9]{7})?",  # Syncthing
            # Dropbox, Nextcloud, ownCloud, Seafile and Obsidian Sync, in the user's language
            rf" \((?=[^()]*(?:{_CONFLICT}))[^()]*\d{{4}}-?\d\d-?\d\d[^()]*(?:\(\d+\))?\)",
            r" [(\[](?:[^()]*conflicted copy|conflicted)(?: \d+)?[)\]]",  # the same with no date, and pCloud
            r" \((?:case|selective sync|unicode encoding|whitespace) conflict(?: \d+| \(\d+\))?\)",  # Dropbox
            r"[_-]conflict-\d{4}-?\d\d-?\d\d[-T][\d_.:]{6,}?Z?",  # older ownCloud, Cozy
            r"_[^_]+_[A-Z][a-z]{2}-\d\d-\d{4,6}-\d{4}_\w*Conflict(?:_\d+)?",  # Synology Drive
        )
    )
    + r")+(?=(?:\.\w+)*$)",
    re.IGNORECASE,
)
# iCloud, Google Drive, OneDrive and Resilio. People name files so too: the original must be there, and be alike.
_DOUBTFUL_MARK = re.compile(
    r"(?: \d{1,2}| ?\(\d{1,2}\)|-(?:DESKTOP|LAPTOP)-\w{7,8}|-[^.]*MacBook[^.]*|\.Conflict\d*)(?=(?:\.\w+)?$)"
)
_ALIKE = 0.8  # of the shorter text's lines
_MOST_GIT_FILES = 20


def copies_of_files(view: View, paths: Iterable[str]) -> Iterator[Finding]:
    for path in paths:
        folder, name = posixpath.split(path)
        certain = _MARK.sub("", name)
        original = posixpath.join(folder, certain if certain != name else _DOUBTFUL_MARK.sub("", name))
        if original == path or not view.files.exists(path):
            continue
        with suppress(OSError):
            if certain != name or _is_alike(view, path, original):
                verb = "is" if certain != name else "looks like"
                message = f"This {verb} a sync service's conflict copy of {original}."
                yield Finding(CODE, path, message, _mend(view, path, original), "warning")


def copies_in_git_folder(repo: Repository) -> Iterator[Finding]:
    """Finds conflict copies under `.git`. A copy of a branch may be all that is left of some commits."""
    files = files_in_git_folder(repo)
    copies = [path for path, name in files.items() if _MARK.search(name) or _is_doubtful_copy(path, files)]
    for path in sorted(copies, key=lambda path: ("/refs/" not in path, path))[:_MOST_GIT_FILES]:
        hint = "Delete it, and run `git fsck`. Keep .git out of that service, and share the notes through git."
        if (commit := commit_named_in(repo, path)) and not repo.contains(repo.tip() or commit, commit):
            hint = f"First bring in the commits that it names and this branch lacks: `git merge {commit[:12]}`. {hint}"
        message = "A sync service left this conflict copy among git's own files."
        yield Finding(CODE, posixpath.relpath(path, repo.root.as_posix()), message, hint, "warning")


def _is_doubtful_copy(path: str, files: dict[str, str]) -> bool:
    """Whether a git file with a name like `main 2` is a copy.

    A branch may be called `fix(2)`, but never has a space.
    """
    original = _DOUBTFUL_MARK.sub("", files[path])
    is_there = posixpath.join(posixpath.dirname(path), original) in files
    return original != files[path] and (" " in files[path] or (is_there and "/refs/" not in path))


def _is_alike(view: View, path: str, original: str) -> bool:
    """Whether two notes have most lines in common. `Chapter 2.md` need not be a copy of `Chapter.md`."""
    if not is_note(path) or not view.files.exists(original):
        return False
    texts = ((view.files.read(each) or b"").splitlines() for each in (path, original))
    one, other = ([line.strip() for line in lines if line.strip()] for lines in texts)
    headings = (next((line for line in lines if line.startswith(b"# ")), None) for lines in (one, other))
    fewest = min(len(set(one)), len(set(other)))
    return fewest > 0 and len(set(headings)) == 1 and len(set(one) & set(other)) >= _ALIKE * fewest


def _mend(view: View, path: str, original: str) -> str:
    if not view.files.exists(original):
        return "The original is gone, so give it that name: " + command("move", path, original)
    delete = command("delete", path) if not path.startswith(".") else shlex.join(["rm", "--", path])
    if view.files.read(path) == view.files.read(original):
        return "The two are the same: " + delete
    compare = shlex.join(["git", "diff", "--no-index", "--", original, path])
    return f"Compare them with `{compare}`, bring over what you want, then: " + delete
