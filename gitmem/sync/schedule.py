"""When a sync that keeps running should go next: once changes have settled, at an interval, or after an outage."""

import random
import time

from gitmem.commit.hand_edits import hand_edits
from gitmem.store.proposals import LEDGER, branches
from gitmem.store.watch import Watch
from gitmem.sync.upstream import configured
from gitmem.values import is_attachment
from gitmem.workspace.workspace import Workspace

SETTLE_SECONDS = 3.0
_POLL_SECONDS = 0.5
_FIRST_RETRY_SECONDS = 5.0
_LONGEST_RETRY_INTERVALS = 5
# Where the system reports no changes, every look is a scan. Resting this much longer keeps that to 2% of a core.
_REST_PER_LOOK = 50


class Schedule:
    """Each `wait_` method returns when the next sync is due. Close it to stop watching the files."""

    def __init__(self, workspace: Workspace, interval: float) -> None:
        self._workspace, self._repo, self._interval = workspace, workspace.repo, interval
        self._watch = Watch(workspace.disk)
        self._stamps: dict[str, str | None] = {}
        self._scan_seconds = 0.0
        self._changed_files()
        self._refs = self._read_refs()
        self._retry = 0.0

    def wait_for_changes(self) -> None:
        """Waits for the next sync, after one that worked."""
        self._retry, due = 0.0, time.monotonic() + self._interval
        changed, proposals_moved = set[str](), False
        settled_at: float | None = None
        while (now := time.monotonic()) < due:
            files, (head, *others) = self._changed_files(), self._read_refs()
            if files or [head, *others] != self._refs:
                changed |= files
                proposals_moved |= others != self._refs[1:]
                self._refs, settled_at = [head, *others], now + SETTLE_SECONDS
            elif settled_at is not None and now >= settled_at:
                if proposals_moved or self._has_work(changed):
                    return
                changed, settled_at = set(), None
            rest = max(_POLL_SECONDS, _REST_PER_LOOK * self._scan_seconds)
            time.sleep(max(0, min(rest, due - time.monotonic())))

    def wait_to_retry(self) -> None:
        """Waits after a failed sync. The pause doubles each time, and varies so that a team does not retry in step."""
        first, longest = min(_FIRST_RETRY_SECONDS, self._interval), _LONGEST_RETRY_INTERVALS * self._interval
        self._retry = min(2 * self._retry or first, longest)
        time.sleep(self._retry * random.uniform(0.8, 1))

    def close(self) -> None:
        self._watch.close()

    def _changed_files(self) -> set[str]:
        self._scan_seconds = 0.0
        if (stamps := self._watch.changes()) is None:
            started = time.process_time()
            stamps = dict.fromkeys(self._stamps) | self._workspace.disk.scan()
            self._scan_seconds = time.process_time() - started
        # An empty stamp is too fresh to compare.
        changed = {path for path, stamp in stamps.items() if stamp == "" or stamp != self._stamps.get(path)}
        self._stamps.update(stamps)
        return changed

    def _read_refs(self) -> list[object]:
        return [self._repo.tip(), branches(self._repo), self._repo.tip(LEDGER)]

    def _has_work(self, changed: set[str]) -> bool:
        """A sync's own checkout, an ignored file and an editor's swap file are no reason to use the network."""
        self._repo.settings.refresh()
        upstream = configured(self._repo)
        if upstream is None or self._repo.tip() != self._repo.tip(upstream.tracking):
            return True
        paths = changed & self._workspace.disk.uncommitted().keys()
        return bool(hand_edits(self._workspace, paths)) or any(map(is_attachment, paths))
