"""Keeps the repository packed, which libgit2 never does, without making a write wait for it."""

import os
import time
from contextlib import suppress

from gitmem.store.program import executable, git_environment, start_in_background
from gitmem.store.repository import Repository

# About 500 commits. Like git, we estimate from one of the 256 object folders.
_LOOSE_OBJECTS = 2048
_MOST_PACKS = 6  # libgit2 keeps each one open. Git would let them grow to 50 before it joins them.
_PAUSE_SECONDS = 30
# Packing refs and expiring reflogs would take ref locks, and writers would wait for those.
_OBJECTS_ONLY = ("gc.packRefs=false", "gc.reflogExpire=never", "gc.reflogExpireUnreachable=never")


def pack_when_due(repo: Repository) -> None:
    """Start `git gc` in the background. `gc.auto = 0` switches this off, as it does for git."""
    if repo.in_repo:  # The next `git commit` of code sees to it, by that repository's own settings.
        return
    with suppress(OSError):
        if len(os.listdir(repo.common_dir / "objects" / "17")) * 256 <= _LOOSE_OBJECTS:
            return
        marker = repo.state_dir / "packed"
        recently = marker.exists() and time.time() - marker.stat().st_mtime < _PAUSE_SECONDS
        if recently or repo.settings.get("gc.auto") == "0":
            return
        marker.touch()
        packs = repo.settings.get("gc.autopacklimit", str(_MOST_PACKS))
        limits = (f"gc.auto={_LOOSE_OBJECTS}", f"gc.autoPackLimit={packs}")
        settings = [word for setting in (*limits, *_OBJECTS_ONLY) for word in ("-c", setting)]
        start_in_background([executable("git"), *settings, "gc", "--auto", "--quiet"], repo.root, git_environment())
