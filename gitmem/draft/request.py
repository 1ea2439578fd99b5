"""Who asks for a write, and with which options."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gitmem.store import trailers
from gitmem.store.proposals import PROPOSALS
from gitmem.store.trailers import Trailer
from gitmem.values import Actor


@dataclass(frozen=True)
class Request:
    """A write's author, arguments and options."""

    op: str
    actor: Actor
    arguments: Mapping[str, Any] = field(default_factory=dict)
    message: str = ""
    dry_run: bool = False
    key: str | None = None
    proposal: str | None = None
    session: str | None = None
    exchange: int | None = None
    automatic: bool = False
    """True for what a sync or a hook commits along the way. That needs no session, and is never replayed."""
    is_repeat: bool = False
    """True while a keyed call is run again for its result. Its `--expect` held the first time, and is not checked."""

    @property
    def proposal_ref(self) -> str | None:
        return None if self.proposal is None else PROPOSALS + self.proposal

    @property
    def keyed(self) -> str:
        """The value of the key trailer: the retry key, and a hash of the arguments."""
        call = json.dumps([self.op, self.arguments], sort_keys=True, default=str)
        return f"{self.key} {hashlib.sha256(call.encode()).hexdigest()[:16]}"

    def trailers(self) -> list[Trailer]:
        given = {
            trailers.SESSION: self.session,
            trailers.EXCHANGE: self.exchange,
            trailers.KEY: self.key and self.keyed,
        }
        return [(name, str(value)) for name, value in given.items() if value is not None]
