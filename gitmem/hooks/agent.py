"""`gitmem agent-hook`: what an agent's host runs.

To every host, exit code 2 means "block the user's prompt". So whatever happens, this returns 0, having printed one JSON
object or nothing. It imports only what the event needs.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any, TextIO

from gitmem.discovery.locate import is_pinned, vault_root
from gitmem.discovery.project import as_warning, uncloned
from gitmem.discovery.roots import is_vault
from gitmem.errors import GitmemError
from gitmem.hooks.agents.conversation import Conversation, conversation_of, delete_old_conversations
from gitmem.hooks.agents.event import Event, read_fields
from gitmem.hooks.agents.files import files_of_prompt, files_of_tool
from gitmem.hooks.agents.turn import Turn
from gitmem.host_table import HOSTS, Moment
from gitmem.store.startup import load_pygit2_for_local_use

_LONGEST_MESSAGE = 2_000
_HELP = """\
Usage: gitmem agent-hook HOST EVENT [-C VAULT] [--sync] [--no-auto-recall]

What an agent's host runs, once `gitmem setup HOST` has added the hooks. It reads the host's JSON on standard
input, answers with the notes that the agent needs, and commits what the agent edited by hand. It always exits 0.

Hosts and their events:
{}

Options:
  -C VAULT          Use only this vault.
  --sync            Sync at the end of each turn.
  --no-auto-recall  Send the opening brief, but no notes for prompts and files.

Example:
  echo '{{"prompt": "How do we deploy?"}}' | gitmem agent-hook claude-code UserPromptSubmit"""


def main(arguments: list[str]) -> int:
    try:
        name, event_name, *options = [*arguments, "", ""]
        if not arguments or {"-h", "--help"} & set(arguments):
            _print(_help(), sys.stderr)  # A host reads standard output as the answer.
        elif name not in HOSTS or event_name not in HOSTS[name].events:
            hosts = "|".join(HOSTS)
            _print(f"gitmem agent-hook: no such host or event. To renew the hooks: gitmem setup {hosts}", sys.stderr)
        elif answer := reply(Event(HOSTS[name], read_fields()), event_name, options):
            _print(json.dumps(answer), sys.stdout)
    except (Exception, KeyboardInterrupt) as failure:
        _print(f"gitmem agent-hook: {failure!r}", sys.stderr)
    return 0


def _help() -> str:
    return _HELP.format("\n".join(f"  {name:<13}{', '.join(host.events)}" for name, host in HOSTS.items()))


def reply(event: Event, event_name: str, options: list[str]) -> dict[str, Any]:
    """The hook's answer, in its host's form."""
    if event.sender != event.host and _sender_has_own_hooks(event):
        return {}
    try:
        context, remarks = _act(event, event.host.events[event_name], options)
    except GitmemError as error:
        context, remarks = "", [f"{error.message} {error.hint}"]
    message = "\n".join(f"gitmem: {remark}" for remark in remarks)
    if field := event.host.context_field:
        if message:
            _print(message, sys.stderr)
        return {field: context} if context else {}
    added = {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": context}} if context else {}
    return {**added, **({"systemMessage": message[:_LONGEST_MESSAGE]} if message else {})}


def _act(event: Event, moment: Moment, options: list[str]) -> tuple[str, list[str]]:
    """Handles a hook's event. Returns the context for the agent, and remarks for the person."""
    project = event.project
    vault = _pinned(options, project)
    context, remarks = "", list[str]()
    if is_vault(vault_root(vault, None, project)):
        with conversation_of(event) as conversation:
            context, remarks = _follow(event, moment, conversation, vault, options)
    if moment == "start" and not is_pinned(vault) and (missing := uncloned(project)):
        return f"gitmem: {as_warning(missing)}\n\n{context}", list(dict.fromkeys([as_warning(missing), *remarks]))
    return context, remarks


def _follow(
    event: Event, moment: Moment, conversation: Conversation, vault: str | None, options: list[str]
) -> tuple[str, list[str]]:
    """Brings the conversation up to date with an event, and does what that calls for."""
    if moment == "turn_end":
        agent = os.environ.get("GITMEM_AGENT") or event.sender.name
        return "", Turn(event, conversation, vault).end(agent, sync="--sync" in options)
    if moment == "compacting":
        conversation.compacted()
        return "", []
    if moment == "start":
        delete_old_conversations()
        if not (event.text("source") == "resume" and event.sender.resumes_with_context):
            conversation.forget_notes()
    if moment == "tool" or event.text("source") == "compact":  # A compaction may come in the middle of a turn.
        return _context(event, moment, conversation, vault, options)
    with _meanwhile(partial(Turn(event, conversation, vault).begin, by_prompt=moment == "prompt")):
        return _context(event, moment, conversation, vault, options)


@contextmanager
def _meanwhile(work: Callable[[], None]) -> Iterator[None]:
    """For work that mostly waits for git, which takes as long as a search in a large vault."""
    thread = Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        thread.join()


def _context(
    event: Event, moment: Moment, conversation: Conversation, vault: str | None, options: list[str]
) -> tuple[str, list[str]]:
    """The brief if it is due, and the notes for a prompt or a tool's files."""
    prompt, files = "", list[str]()
    if moment != "start" and "--no-auto-recall" not in options:
        prompt, files = (event.prompt, files_of_prompt(event)) if moment == "prompt" else ("", files_of_tool(event))
    conversation.look_for_compaction(event)
    with_brief = moment == "start" or (conversation.is_compacted and moment in ("tool", event.sender.brief_again_at))
    if not (with_brief or prompt or files):
        return "", []
    load_pygit2_for_local_use()
    from gitmem.hooks.agents.context import gather

    conversation.is_compacted &= not with_brief
    return gather(event, conversation, vault, with_brief=with_brief, prompt=prompt, files=files)


def _pinned(options: list[str], start: Path) -> str | None:
    """The vault that `-C` names. A relative path is from the project's root, which may be above `start`."""
    vault = options[options.index("-C") + 1] if "-C" in options else None
    if not (vault and vault.startswith(("./", "../"))):
        return vault
    return next((str(root / vault) for root in (start, *start.parents) if is_vault(root / vault)), vault)


def _sender_has_own_hooks(event: Event) -> bool:
    """Whether the host that sent the event has gitmem's hooks in its own config.

    Cursor runs Claude Code's hooks as well as its own, and only one of the two should act.
    """
    for place in (event.project, None):
        with suppress(OSError):
            if f"agent-hook {event.sender.name}".encode() in event.sender.files(place)[1].read_bytes():
                return True
    return False


def _print(line: str, stream: TextIO | None) -> None:
    """Writes a line unbuffered.

    If the pipe is closed, Python's buffer would fail again at exit and change the exit code.
    """
    if stream is not None:
        with suppress(OSError), open(stream.fileno(), "wb", closefd=False) as raw:
            raw.write(line.encode("utf-8", "replace") + b"\n")
