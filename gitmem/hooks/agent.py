"""`gitmem agent-hook HOST EVENT [-C VAULT] [--sync]`: what an agent's host runs.

To every host, exit code 2 means "block the user's prompt". So whatever happens, this exits 0 in bounded time, having
printed one JSON object or nothing. It imports only what the event needs.
"""

import gc
import json
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from gitmem.errors import GitmemError
from gitmem.hooks.hosts.table import HOSTS, Host

_STDIN_SECONDS = 1.0
_MOST_STDIN_BYTES = 32 * 2**20
_LONGEST_SECONDS = 20.0  # The templates ask each host for 30.


def main(arguments: list[str]) -> NoReturn:
    gc.disable()
    # Leaving in the middle of a write is safe: the next command finishes it.
    limit = threading.Timer(_LONGEST_SECONDS, os._exit, [0])
    limit.daemon = True
    limit.start()
    try:
        if reply := _reply(arguments):
            _say(1, json.dumps(reply))
    except (Exception, KeyboardInterrupt) as failure:
        _say(2, f"gitmem agent-hook: {failure!r}")
    os._exit(0)  # Nothing is buffered, and tearing the interpreter down would add a tenth to the time.


def _reply(arguments: list[str]) -> dict[str, Any]:
    name, event, *options = [*arguments, "", ""]
    host = HOSTS.get(name)
    if host is None or event not in host.events:
        _say(2, f"gitmem agent-hook: no such host or event. To renew the hooks: gitmem setup {'|'.join(HOSTS)}")
        return {}
    told = _read_stdin()
    agent = "cursor" if "cursor_version" in told else host.name
    if agent != host.name and _cursor_has_hooks(_folder(host, told)):
        return {}
    try:
        context, remarks = _act(host, event, told, options, os.environ.get("GITMEM_AGENT") or agent)
    except GitmemError as error:
        context, remarks = "", [f"{error.message} {error.hint}"]
    message = "\n".join(f"gitmem: {remark}" for remark in remarks)
    if host.name == "cursor":  # It has no field for a message to the person.
        if message:
            _say(2, message)
        return {"additional_context": context} if context else {}
    added = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}} if context else {}
    return {**added, **({"systemMessage": message[:2_000]} if message else {})}


def _act(host: Host, event: str, told: dict[str, Any], options: list[str], agent: str) -> tuple[str, list[str]]:
    """Context for the agent, and remarks for the person."""
    moment = host.events[event]
    if moment in ("compacting", "going_on"):
        from gitmem.hooks.agents import compaction

        if moment == "compacting":
            compaction.remember(told)
        if moment == "compacting" or not compaction.has_happened(host, told):
            return "", []
    start = _folder(host, told)
    vault = _pinned(options, start)
    if moment == "turn_end":
        from gitmem.hooks.agents.turn import end_turn

        return "", end_turn(vault, start, agent, transcript=told.get("transcript_path"), sync="--sync" in options)
    from gitmem.hooks.agents.brief import brief

    return brief(vault, start)


def _folder(host: Host, told: dict[str, Any]) -> Path:
    """The project's folder. It comes before the agent's own, which follows each `cd`."""
    roots = told.get("workspace_roots")
    project = os.environ.get("CLAUDE_PROJECT_DIR") if host.name == "claude-code" else None
    given = [*(roots if isinstance(roots, list) else ()), project, told.get("cwd")]
    return Path(os.path.realpath(next((each for each in given if isinstance(each, str) and os.path.isdir(each)), ".")))


def _pinned(options: list[str], start: Path) -> str | None:
    """The value of -C. A shared config gives a folder from the project's root, which may be above `start`."""
    vault = options[options.index("-C") + 1] if "-C" in options else None
    if not (vault and vault.startswith(("./", "../"))):
        return vault
    return next((str(root / vault) for root in (start, *start.parents) if (root / vault / ".git").exists()), vault)


def _cursor_has_hooks(project: Path) -> bool:
    """Cursor runs Claude Code's hooks as well as its own, and one of each is enough."""
    for place in (project, None):
        with suppress(OSError):
            if b"agent-hook cursor" in HOSTS["cursor"].files(place)[1].read_bytes():
                return True
    return False


def _read_stdin() -> dict[str, Any]:
    """The host's JSON object, as soon as it is whole; anything else counts as an empty one."""
    told: dict[str, Any] = {}

    def read() -> None:
        data = bytearray()
        with suppress(OSError):
            while len(data) < _MOST_STDIN_BYTES and (chunk := os.read(0, 2**20)):
                data += chunk
                with suppress(ValueError, RecursionError):
                    if chunk.rstrip(b"\0 \t\r\n").endswith(b"}"):
                        told.update(json.loads(data))
                        return

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(_STDIN_SECONDS)
    return dict(told)


def _say(descriptor: int, line: str) -> None:
    """Past Python's buffers, where a closed pipe would fail again at exit and change the exit code."""
    with suppress(OSError), open(descriptor, "wb", closefd=False) as stream:
        stream.write(line.encode("utf-8", "replace") + b"\n")
