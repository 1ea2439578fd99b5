"""Proposals: branches that hold writes until a person accepts or rejects them."""

from gitmem.errors import GitmemError
from gitmem.store.repository import Repository

PROPOSALS = "refs/heads/proposals/"


def proposal_base(repo: Repository, name: str) -> str | None:
    """The commit that the next write to a proposal builds on."""
    if "/" in name or not repo.is_ref_name(PROPOSALS + name):
        hint = "Use letters, digits and dashes, such as --propose tidy-rules."
        raise GitmemError("usage", f"{name!r} cannot name a proposal.", hint)
    return repo.tip(PROPOSALS + name) or repo.tip()
