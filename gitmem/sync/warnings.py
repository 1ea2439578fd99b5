"""What a person should hear about the commits that a sync exchanges. None of it stops the sync."""

from collections.abc import Iterator

from gitmem.check.commit import config_at
from gitmem.check.push import judge_fetched
from gitmem.hints import command
from gitmem.store.ancestry import commits_between, former_tips
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trees import compare_commits
from gitmem.values import CONFIG_FILE
from gitmem.wording import first_few

_GUARDS = ("immutable", "locked", "protected")
_MOST_BREACHES = 20


def review_incoming(repo: Repository, local: str | None, theirs: str, synced: str | None) -> Iterator[str]:
    """Warns of what arrived since `synced`, the remote's tip at the last sync. That covers a plain `git pull` too."""
    if local is None:
        return
    since = synced if synced and repo.contains(theirs, synced) else repo.merge_base(local, theirs)
    if since and since != theirs:
        yield from lifted_rules(repo, since, theirs, "This sync received")
        yield from _breaches(repo, since, theirs)


def lifted_rules(repo: Repository, old: str | None, new: str, lead: str) -> Iterator[str]:
    """Warns of the rules that the new config switches off, since a file that was cut short looks just the same."""
    if Tree(repo, old).entry(CONFIG_FILE) in (None, Tree(repo, new).entry(CONFIG_FILE)):
        return
    before, after = config_at(repo, old), config_at(repo, new)
    lifted = [f"the protection of {pattern}" for pattern in before.protected if pattern not in after.protected]
    lifted += ["require_concepts"] if before.require_concepts > after.require_concepts else []
    lifted += ["require_session"] if before.require_session > after.require_session else []
    if lifted:
        hint = f"If nobody meant that: git checkout {str(old)[:12]} -- {CONFIG_FILE}"
        yield f"{lead} a {CONFIG_FILE} that switches off {', '.join(lifted)}. {hint}"


def _breaches(repo: Repository, old: str, new: str) -> Iterator[str]:
    """Commits that got past the hooks, on a remote that does not check pushes."""
    found = [finding for finding in judge_fetched(repo, old, new) if finding.code in _GUARDS]
    for finding in found[:_MOST_BREACHES]:
        hint = "See it with: " + command("diff", finding.path, "--from", old[:12])
        yield f"A change that breaks a rule has arrived, in {finding.message} " + hint
    if more := found[_MOST_BREACHES:]:
        yield f"Rules were also broken in: {first_few([finding.path for finding in more])}."


def returning_commits(repo: Repository, local: str | None, theirs: str | None, synced: str | None) -> Iterator[str]:
    """Commits that someone took off this branch after they were pushed. The remote has them, so they come back."""
    if not (local and theirs) or repo.contains(local, theirs):
        return
    former = [*former_tips(repo, repo.head_ref(), synced), synced]
    taken_off = set(commits_between(repo, former, [local]))
    if not (returning := [commit for commit in commits_between(repo, [theirs], [local]) if commit in taken_off]):
        return
    paths = [path for path, _, _ in compare_commits(repo, repo.merge_base(local, theirs), returning[-1])]
    yield (
        f"Pushed commits were dropped or rewritten in this clone. The remote has them, so they are back:"
        f" {first_few([commit[:12] for commit in returning])}, which change {first_few(paths) or 'no file'}."
        " To take one back for everyone: " + command("undo", "COMMIT")
    )
