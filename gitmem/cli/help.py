"""What `gitmem --help` prints: every command by task, everyday ones first. It loads no command, and not typer."""

import os

from gitmem.cli.command_line import name_at

ABOUT = "One memory that people and AI agents share: Markdown notes in a git repository."
HELP_FLAGS = ["--help", "-h"]

TOPICS = {
    "Everyday": {
        "init": "Create a vault, or adopt a folder of notes",
        "write": "Create a note, or replace one that you have read",
        "read": "Show a note, or one section",
        "edit": "Change one part of a note, or open it in your editor",
        "search": "Find notes by words or a question",
        "list": "List notes, by their labels",
        "status": "Show what is not yet committed, synced or reviewed",
        "commit": "Commit the notes that you edited by hand",
        "sync": "Commit, fetch, merge and push",
        "undo": "Take back a commit, or an agent's run",
    },
    "Keeping notes true": {
        "stale": "List the notes whose cited code has changed",
        "verify": "Say that a note still holds for today's code",
        "revise": "Write a new note that supersedes an old one",
        "supersede": "Record that one note supersedes another",
        "reinstate": "Make a superseded note live again",
        "check": "Look for broken links, secrets and other faults",
    },
    "Finding": {
        "recall": "Gather what to know for a task or a file, within a budget",
        "links": "Show a note's links and backlinks",
        "tags": "Count the tags",
        "concepts": "Count the [[concepts]]",
        "context": "Show the notes around a note or a concept",
        "semantic": "Switch search by meaning on or off",
        "web": "Read notes and review changes in a browser",
    },
    "Reorganising": {
        "move": "Move or rename a note or a folder, and its links",
        "copy": "Copy a note",
        "delete": "Delete a note; history keeps it",
        "restore": "Bring back a deleted note, or an earlier version",
        "tags rename": "Rename a tag in every note",
        "import": "Copy a folder of notes into the vault",
        "apply": "Make many writes as one commit",
    },
    "History": {
        "log": "Show the history of the vault or of a note",
        "diff": "Show what changed",
        "blame": "Show who wrote each line, when and why",
        "chain": "Show what a note superseded, and what superseded it",
    },
    "Reviewing": {
        "review": "Show what agents, a range of commits or a proposal changed",
        "proposals": "List the proposals that wait for a person",
        "accept": "Merge a proposal",
        "reject": "Close a proposal without merging it",
    },
    "Teams": {
        "clone": "Get a team's vault",
        "conflicts": "Show what a sync could not merge",
        "resolve": "End a note's conflict",
        "merge-file": "Merge two versions of a Markdown file",
    },
    "Agents": {
        "setup": "Add gitmem to an agent's host",
        "mcp": "Serve the vault over MCP",
        "session open": "Start the record of a conversation",
        "session log": "Add an exchange to that record",
        "session close": "End that record",
    },
    "Setting up": {
        "vaults": "List the known vaults, or name one",
        "hooks install": "Install the git hooks and the merge driver",
        "hooks uninstall": "Remove them",
        "doctor": "Examine the set-up, and say how to mend it",
    },
}
_OPTIONS = {
    "-C, --vault DIR": "The vault's folder or name; or --scope global|project",
    "--json": "Print one JSON object",
    "-h, --help": "Show a command's arguments, with an example",
}
_ALONE = "Alone: --version, --install-completion, --show-completion."


def asks_for_overview(arguments: list[str]) -> bool:
    """A shell that completes a word calls with no arguments too."""
    rest = arguments[name_at(arguments) :]
    return (not rest or rest == ["help"] or rest[0] in HELP_FLAGS) and "_GITMEM_COMPLETE" not in os.environ


def overview() -> str:
    groups = {**TOPICS, "Options of every command, before or after its name": _OPTIONS}
    width = max(len(name) for lines in groups.values() for name in lines)
    parts = (
        "\n".join([f"{title}:", *(f"  {name:{width}}  {line}" for name, line in lines.items())])
        for title, lines in groups.items()
    )
    return "\n\n".join(["Usage: gitmem COMMAND [ARGUMENTS]", ABOUT, *parts, _ALONE])
