"""Moving a ref only if it has not moved, by git's lock-file protocol. Call with the vault lock held.

libgit2 could do this, but its lock files cannot be told from git's after a crash.
"""

import time
from contextlib import suppress
from datetime import datetime

from gitmem.store.disk import flush_drive, replace, sync
from gitmem.store.locks import git_lock
from gitmem.store.repository import Repository


class Raced(Exception):
    """Git or an editor changed something between reading and publishing. The write must start again."""


def move_ref(repo: Repository, ref: str, old: str | None, new: str, reason: str) -> None:
    file = (repo.git_dir if ref == "HEAD" else repo.common_dir) / ref
    with git_lock(repo, file, f"{new}\n".encode()) as lock:
        flush_drive(lock)
        if repo.tip(ref) != old:
            raise Raced
        if not repo.objects.is_whole(new):  # A `git gc` has pruned it, since no ref reached it yet.
            repo.close()
            raise Raced
        replace(lock, file)
        # The ref has moved, so from here on nothing may report the write as failed.
        with suppress(OSError):
            sync(file.parent)
            flush_drive(file)
            _log(repo, ref, f"{old or '0' * len(new)} {new}", reason)


def _log(repo: Repository, ref: str, ids: str, reason: str) -> None:
    who = repo.settings.person("committer")
    now = f"{int(time.time())} {datetime.now().astimezone():%z}"
    line = f"{ids} {who.name} <{who.email}> {now}\tgitmem: {' '.join(reason.split())}\n"
    logs = [] if ref == "HEAD" else [repo.common_dir / "logs" / ref]
    if ref == repo.head_ref():
        logs.append(repo.git_dir / "logs" / "HEAD")
    for log in logs:
        log.parent.mkdir(parents=True, exist_ok=True)
        with open(log, "ab") as file:
            file.write(line.encode("utf-8", "replace"))


def set_ref(repo: Repository, ref: str, new: str | None) -> None:
    """Sets or deletes a ref whatever its present value. Use it for bookkeeping refs, and `move_ref` for branches."""
    if (old := repo.tip(ref)) == new:
        return
    if new is None:
        repo.lib.references.delete(ref)
    else:
        with suppress(Raced):  # A plain fetch got in between, and knows better.
            move_ref(repo, ref, old, new, "sync")
