"""A small team's vault, with something for every page: agents' edits, a revision, a proposal and a conflict."""

import os
from datetime import datetime, timedelta
from unittest.mock import patch

from gitmem import Vault
from tests.running import git, gitmem, put

NOTES = {
    "runbooks/deploy.md": """---
type: procedure
tags: [ops, release]
authority: mandatory
---
# Deploying the API

We deploy from `main` on weekdays, and never after 16:00. Read [[Rollback]] before your first one.

## Before you start

- [x] The migration has run on staging
- [ ] The [[feature flag]] is off in production

> [!WARNING]
> A migration that locks `orders` needs a maintenance window. See [[database#Limits]].

## Steps

1. Tag the release.
2. Send 5% of traffic to the canary, and watch it for 10 minutes.
3. Promote it:

```bash
# Stops at the first failed health check.
./deploy promote --release "$TAG" --wait 300
```

## What to watch

| Signal | Normal | Roll back at |
|---|--:|--:|
| Errors | 0.1% | 1% |
| p95 latency | 180 ms | 400 ms |

![[stages.svg]]
""",
    "runbooks/rollback.md": "# Rollback\n\nPromote the last good tag, as in [[deploy#Steps]]. Then tell [[on-call]].\n",
    "team/on-call.md": "# On-call\n\nThe rota changes on Monday at 10:00.\n\nSee [[deploy]], [[feature flag]].\n",
    "decisions/database.md": (
        "---\ntype: decision\ntags: [infra]\n---\n# Database\n\nOne Postgres 15 primary serves the API.\n\n"
        "## Limits\n\nThe connection pool holds 20 connections for each worker.\n"
    ),
    "plans/q3.md": (
        "---\ntags: [release]\n---\n# Q3 plan\n\n## Tasks\n\n- [x] Move sessions out of the [[database]]\n"
        "- [ ] Shorten the [[deploy]] to ten minutes\n\n## Budget\n\nStaging may cost 400 a month.\n"
    ),
}
STAGES = """<svg xmlns="http://www.w3.org/2000/svg" width="400" height="44" font-family="sans-serif" font-size="14">
<path d="M60 22h280" stroke="#888"/><g fill="#2f6f6a"><rect width="100" height="44" rx="8"/>
<rect x="150" width="100" height="44" rx="8"/><rect x="300" width="100" height="44" rx="8"/></g>
<g fill="#fff" text-anchor="middle"><text x="50" y="27">staging</text><text x="200" y="27">canary</text>
<text x="350" y="27">production</text></g></svg>"""


def fill(root):
    """Add the notes and their history to the vault at `root`, which is made if need be."""
    with _as("Tech lead", 1500):
        for path, text in {**NOTES, "runbooks/stages.svg": STAGES}.items():
            put(root, path, text)
        vault = Vault.init(root)
        git(root, "add", "-A")
        git(root, "commit", "-qm", "Draw the stages of a deploy")
    with vault:
        _disagree(vault)
        _work(vault)


def _disagree(vault):
    remote, other = vault.root.with_name("remote.git"), vault.root.with_name("other")
    with _as("Tech lead", 1400):
        git(vault.root.parent, "init", "-q", "--bare", "-b", "main", remote)
        vault.sync(remote=str(remote))
        vault.review(done=True)
    with _as("Finance partner", 300):
        gitmem(vault.root.parent, "clone", remote, other)
        with Vault.open(other) as theirs:
            _replace(theirs, "q3", "400 a month", "250 a month, and is off at night", message="Costs rose in June.")
            theirs.sync()
    with _as("Tech lead", 280):
        _replace(vault, "q3", "400 a month", "600 a month", agent="codex", message="Load tests need a second node.")
        vault.sync()


def _work(vault):
    with _as("Tech lead", 170):
        text = (
            "# Database\n\nA Postgres 16 primary and one replica serve the API.\n\n"
            "## Limits\n\nPgBouncer holds 60 connections for all workers.\n"
        )
        vault.revise("decisions/database", content=text, agent="claude", message="The replica went live.")
    with _as("Release manager", 95):
        reason = "Most handovers ran into the stand-up."
        _replace(vault, "on-call", "Monday at 10:00", "Tuesday at 14:00", message=reason)
    with _as("Tech lead", 60):
        task = "- [ ] Alert when the replica lags by more than 5 seconds"
        reason = "The replica has no alert yet, and reports now read from it."
        vault.edit("q3", "append", section="Tasks", content=task, agent="codex", message=reason)
    with _as("Tech lead", 30):
        reason = "The last two releases went out at 17:00 without trouble."
        _replace(
            vault, "deploy", "never after 16:00", "never after 18:00", agent="codex", message=reason, propose="later"
        )
    with _as("Tech lead", 12):
        reason = "Thursday's memory leak took 14 minutes to show, so ten would have missed it."
        old, new = (
            f"{share}% of traffic to the canary, and watch it for {wait}" for share, wait in ((5, 10), (10, 20))
        )
        _replace(vault, "deploy", old, new, agent="claude", message=reason)


def _replace(vault, note, old, new, **options):
    vault.edit(note, "find_replace", find=old, content=new, **options)


def _as(role, minutes_ago):
    moment = (datetime.now().astimezone() - timedelta(minutes=minutes_ago)).isoformat(timespec="seconds")
    values = {"NAME": role, "EMAIL": f"{role.split()[0].lower()}@example.com", "DATE": moment}
    return patch.dict(
        os.environ, {f"GIT_{who}_{key}": values[key] for who in ("AUTHOR", "COMMITTER") for key in values}
    )
