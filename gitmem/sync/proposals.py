"""Carries proposals to and from a remote. A branch there only grows, or is deleted once it is closed."""

from collections.abc import Mapping

from gitmem.discovery.project import BRANCH as PROJECT_BRANCH
from gitmem.store.proposals import LEDGER
from gitmem.store.refs import set_ref
from gitmem.store.remote import Pushed, Remote
from gitmem.sync.last_seen import Memory
from gitmem.sync.proposal_merge import Sharing
from gitmem.sync.upstream import LEDGER_BRANCH, Upstream, is_only_branch
from gitmem.workspace.workspace import Workspace


class Courier:
    def __init__(self, workspace: Workspace, upstream: Upstream, remote: Remote, memory: Memory) -> None:
        self._workspace, self._repo, self._upstream = workspace, workspace.repo, upstream
        self._remote, self._memory, self._prefix = remote, memory, upstream.proposals
        self.received: list[str] = []
        self.sent: list[str] = []

    def travels(self) -> bool:
        """Proposals are judged against HEAD, so they stay put while a side branch is checked out."""
        repo, branch = self._repo, self._upstream.branch
        if (repo.branch() or "").startswith("proposals/"):
            return False
        default = self._remote.default_branch()
        return branch in (default, "main", "master", PROJECT_BRANCH) or is_only_branch(repo)

    def receive(self, dropped: set[str]) -> dict[str, str]:
        """Take in what was fetched, and return the tips that the remote should have. Call with the vault locked."""
        fetched = self._repo.refs(self._remote.tracking(self._prefix))
        theirs = {name: tip for name, tip in fetched.items() if "/" not in name}
        sharing = Sharing(self._repo, dropped)
        sharing.take_ledger(self._repo.tip(self._remote.tracking(LEDGER_BRANCH)))
        wanted = sharing.take(theirs, {name: tip for name, tip in self._memory.proposals.items() if "/" not in name})
        self._memory.note_proposals(theirs)
        self.received += sharing.received
        self._workspace.notices += sharing.warnings
        return wanted

    def send(self, wanted: dict[str, str]) -> Pushed:
        """The ledger goes first, so that no branch is deleted before the others can learn why."""
        if (pushed := self._send_ledger()).refused or (pushed := self._delete_closed(wanted)).lost_race:
            return pushed
        new = {name: tip for name, tip in wanted.items() if self._memory.proposals.get(name) != tip}
        for name in [name for name in new if self._prefix + name in pushed.refused]:
            del new[name]
            self._workspace.notices.append(
                f"The proposal {name} was not pushed: the remote will not delete a closed one of that name."
                f" Give it another: git branch -m proposals/{name} proposals/NEW"
            )
        pushed = self._remote.push({self._prefix + name: tip for name, tip in new.items()})
        self.sent += self._note(new, pushed)
        return pushed

    def _send_ledger(self) -> Pushed:
        ledger, tracking = self._repo.tip(LEDGER), self._remote.tracking(LEDGER_BRANCH)
        pushed = self._remote.push({LEDGER_BRANCH: ledger} if ledger and ledger != self._repo.tip(tracking) else {})
        if not pushed.refused:
            set_ref(self._repo, tracking, ledger)
        return pushed

    def _delete_closed(self, wanted: dict[str, str]) -> Pushed:
        closed = {
            name: tip
            for name, tip in self._memory.proposals.items()
            if not (name in wanted and self._repo.contains(wanted[name], tip))
        }
        deleted = self._remote.delete({self._prefix + name: tip for name, tip in closed.items()})
        self._note(dict.fromkeys(closed), deleted)
        return deleted

    def _note(self, tips: Mapping[str, str | None], pushed: Pushed) -> list[str]:
        """Remember what the remote took, and return those names."""
        taken = {name: tip for name, tip in tips.items() if self._prefix + name not in pushed.refused}
        for name, tip in taken.items():
            set_ref(self._repo, self._remote.tracking(self._prefix + name), tip)
        if taken:
            self._memory.note_proposals({name: tip for name, tip in (self._memory.proposals | taken).items() if tip})
        return list(taken)
