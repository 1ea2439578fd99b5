"""What an agent is told when a conversation starts: `recall`, never longer than its host will take whole."""

from dataclasses import replace
from pathlib import Path

from gitmem.discovery.locate import is_pinned, vault_root
from gitmem.discovery.project import as_warning, uncloned
from gitmem.discovery.roots import is_vault
from gitmem.ops.recall import Bundle, recall
from gitmem.search.budget import tokens
from gitmem.search.bundle import Recalled, heading, note_text
from gitmem.vaults.registry import open_vault

# Claude Code and Cursor take 10,000 characters, and Codex about 2,500 tokens. A byte is at most a character.
MOST_BYTES, MOST_TOKENS = 9_600, 2_400

_OPENING = (
    "This is from gitmem, the memory that people and agents share here, as it stood at this point of the"
    " conversation. The gitmem tools, and the `gitmem` command, can recall, search, read and write its notes.\n\n"
)
_MOST_NAMED = 8


def brief(vault: str | None, start: Path) -> tuple[str, list[str]]:
    """The text for the agent, and remarks for the person. Where nobody has a vault, there is neither."""
    missing = None if is_pinned(vault) else uncloned(start)
    opening = _OPENING + (f"{as_warning(missing)}\n\n" if missing else "")
    if not is_vault(vault_root(vault, None, start)):
        return (opening, [as_warning(missing)]) if missing else ("", [])
    workspace = open_vault(vault, start=start)
    try:
        for budget in (MOST_TOKENS - tokens(opening), MOST_TOKENS // 2):
            bundle = recall(workspace, budget=budget)
            if _fits(text := opening + (bundle.markdown or "It has nothing to recall yet.\n")):
                return text, bundle.warnings
    finally:
        workspace.close()
    text, remarks = _rules_that_fit(opening, bundle)
    return text, [*([as_warning(missing)] if missing else []), *remarks]


def _rules_that_fit(opening: str, bundle: Bundle) -> tuple[str, list[str]]:
    """`recall` lets mandatory notes pass its budget, but a host would drop the whole text or cut it unseen."""
    rules = [note for note in bundle.notes if note.role == "mandatory"]
    text = opening + heading(None)
    longest = sorted(rules, key=lambda note: -len(note.uri.encode("utf-8", "replace")))
    reserved = _missing(longest)
    missing = []
    for note in rules:
        if _fits(text + note_text(note) + reserved):
            text += note_text(note)
        else:
            missing.append(note)
    if missing:
        text += _beginning(missing[0], text + reserved) + _missing(missing)
    remark = f"Mandatory notes that do not fit in what this host takes at the start: {len(missing)} of {len(rules)}."
    return text, [f"{remark} The agent is told to fetch them."] if missing else []


def _beginning(note: Recalled, beside: str) -> str:
    """As many of a note's first lines as there is room for."""
    content = note.content[:MOST_BYTES]
    while content := content[: len(content) * 9 // 10].rpartition("\n")[0].rstrip():
        if _fits(beside + (text := note_text(replace(note, content=content, is_cut=True)))):
            return text
    return ""


def _missing(notes: list[Recalled]) -> str:
    names = [note.uri for note in notes[:_MOST_NAMED] if len(note.uri) < 100]
    more = [f"{len(notes) - len(names):,} more"] if len(notes) > len(names) else []
    return f"---\nMandatory notes that did not fit here, and that `recall` gives whole: {', '.join(names + more)}.\n"


def _fits(text: str) -> bool:
    return len(text.encode("utf-8", "replace")) <= MOST_BYTES and tokens(text) <= MOST_TOKENS
