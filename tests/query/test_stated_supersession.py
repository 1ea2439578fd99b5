"""Decision records whose status says what superseded them."""

import pytest

from gitmem.markdown.document import Document
from gitmem.markdown.status import stated_successor

NEW = "# Streams\n\nThe job queue is a stream.\n"
LINK = "[ADR 2](2-stream.md)"


@pytest.mark.parametrize(
    "old",
    [
        f"# Job queue\n\n## Status\n\nSuperseded by {LINK}\n",
        f"---\nstatus: superseded by {LINK}\n---\n# Job queue\n",
        '---\nstatus: "superseded by ADR-0002"\n---\n# Job queue\n',
        "---\nSuperseded-By: 2\n---\n# Job queue\n",
        "status:: superseded by [[Streams]]\n\n# Job queue\n",
    ],
)
def test_a_record_whose_status_names_a_successor_reads_ranks_and_recalls_as_superseded(vault, put, old):
    put({"adr/1-cron.md": old, "adr/2-stream.md": NEW, "2-other.md": "Other.\n"})
    hits = [(hit.path, hit.superseded_by) for hit in vault.search("job queue").results]
    assert hits == [("adr/2-stream.md", None), ("adr/1-cron.md", "adr/2-stream.md")]
    assert [note.path for note in vault.recall("job queue").notes] == ["adr/2-stream.md"]
    assert vault.read("1-cron").superseded_by == vault.chain("1-cron").current == "adr/2-stream.md"
    assert vault.edit("1-cron", "append", "A late remark.").commit


def test_the_mark_follows_a_move_and_ends_with_the_successor(vault):
    vault.write("1-cron", f"# Job queue\n\nStatus: superseded by {LINK}\n")
    vault.write("2-stream", NEW)
    vault.move("2-stream", "later/streams")
    assert vault.read("1-cron").superseded_by == "later/streams.md"
    vault.delete("later/streams")
    assert not vault.read("1-cron").is_superseded


def test_recorded_supersession_wins_over_a_status(vault):
    vault.write("1-cron", f"Status: superseded by {LINK}\n")
    vault.write("2-stream", NEW)
    vault.supersede("2-stream", "1-cron")
    assert [note.path for note in vault.list(include_superseded=False).results] == ["1-cron.md"]


@pytest.mark.parametrize(
    "status",
    [
        f"## Status\n\nAccepted\n\nSuperceded by {LINK}",
        f"## Status\r\n\r\n~~Accepted~~ **Superseded** by {LINK} in May",
        f"Status\n------\n2026-01-05: Deprecated, replaced by {LINK}.",
        f"* Status: superseded by {LINK}\n* Deciders: ops\n\n## Context",
        f"**Status:** Superseded on 2026-01-05 by {LINK}",
        f"| Date | 2026 |\n|---|---|\n| Status | Superseded by {LINK} |",
        "## Status\n\nSuperseded by [ADR 2][next]\n\n[next]: 2-stream.md",
        "## Status\n\nSuperseded by [ADR 2]\n\n[adr 2]: 2-stream.md",
        "## Status\n\nSuperseded by [`streams`](2-stream.md)",
        f"## Status\n\nSuperseded by\n{LINK}",
        f"## Status\n\nDeprecated in favour of {LINK}",
        f"- Status: superseded\n- **Superseded by:** {LINK}",
        f"> **Superseded by** {LINK}\n\n## Context",
        f"> [!warning] Superseded by {LINK}",
    ],
)
def test_a_status_is_read_in_the_usual_forms(status):
    assert stated_successor(Document(f"# Job queue\n\n{status}\n")) == ("markdown", "2-stream.md")


@pytest.mark.parametrize(
    "text",
    [
        f"## Status\n\nPartly superseded by {LINK}",
        f"## Status\n\nAccepted. Supersedes {LINK}",
        f"## Status\n\nAccepted\n\n<!-- Superseded by {LINK} -->",
        f"## Status\n\n~~Superseded by {LINK}~~ Accepted",
        f"## Status\n\n```\nSuperseded by {LINK}\n```",
        f"## Context\n\nSuperseded by {LINK}",
        f"- Cron\n  - Superseded by: {LINK}",
        f"Cron was\nsuperseded by {LINK}, and the rest stays.",
        f"* Status: [proposed | accepted | superseded by {LINK}]",
        f"## Cron\n\nStatus: superseded by {LINK}\n\n## Cache\n\nStatus: accepted",
        f"## Cron\n\n### Status\n\nSuperseded by {LINK}\n\n## Cache\n\nRedis.",
    ],
)
def test_other_mentions_of_superseding_are_no_status(text):
    assert stated_successor(Document(f"# Job queue\n\n{text}\n")) is None
