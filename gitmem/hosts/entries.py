"""Adds, updates and removes gitmem's entries in a host's config, and changes nothing else.

A config of another shape than its host's raises ValueError.
"""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from gitmem.hosts.json_text import JsonText, Keys

SERVER = "gitmem"
SERVERS, HOOKS = "mcpServers", "hooks"
TOML_SERVERS = "mcp_servers"

_OUR_COMMAND = re.compile(r"""gitmem(?:\.exe)?["']? agent-hook """, re.IGNORECASE)
# Our table and those under it, up to the last line that is no comment: what follows is about the next table.
_OUR_TABLE = re.compile(
    rf"(?:\A|(?:\r?\n){{1,2}})\[{TOML_SERVERS}\.{SERVER}(?:\.[^\]\r\n]+)?\][^\r\n]*"
    r"(?:(?:\r?\n[ \t]*(?:#[^\r\n]*)?)*?\r?\n[ \t]*[^\s\[#][^\r\n]*)*"
)


def put_server(config: JsonText, entry: dict[str, Any] | None) -> None:
    servers = _shaped(config, [SERVERS], dict)
    if entry is None:
        if SERVER in servers:
            config.remove([SERVERS, SERVER])
        return
    for key, value in _renewed(_shaped(config, [SERVERS, SERVER], dict), entry).items():
        config.set([SERVERS, SERVER, key], value)


def put_hooks(config: JsonText, wanted: dict[str, Any]) -> None:
    """Makes gitmem's hooks in the config those of `wanted`, by event. An existing hook keeps all but its command."""
    for event in _shaped(config, [HOOKS], dict):
        while (ours := list(_our_hooks(config, event))) and (event not in wanted or len(ours) > 1):
            keys = ours[-1]
            is_alone_in_group = keys[-2] == HOOKS and len(config.get(keys[:-1])) == 1
            config.remove(keys[:-2] if is_alone_in_group else keys)
    for event, entry in wanted.items():
        entries = _shaped(config, [HOOKS, event], list)
        if found := next(_our_hooks(config, event), None):
            config.set([*found, "command"], handler_of(entry)["command"])
        else:
            config.set([HOOKS, event, len(entries)], entry)


def our_commands(config: JsonText) -> dict[str, str]:
    """The command of gitmem's hook for each event that has one."""
    events = _shaped(config, [HOOKS], dict)
    return {event: config.get(keys)["command"] for event in events for keys in _our_hooks(config, event)}


def handler_of(entry: dict[str, Any]) -> dict[str, Any]:
    """The part of a hook's entry that holds the command. Cursor's entries are flat, and other hosts nest theirs."""
    handler: dict[str, Any] = entry.get(HOOKS, [entry])[0]
    return handler


def with_toml_server(text: str, entry: dict[str, Any] | None) -> str:
    settings = tomllib.loads(text)
    servers = settings.get(TOML_SERVERS, {})
    if not (isinstance(servers, dict) and isinstance(old := servers.get(SERVER, {}), dict)):
        raise ValueError(f"`{TOML_SERVERS}` is not a table of tables")
    others = {name: server for name, server in servers.items() if name != SERVER}
    entry = entry and _renewed(old, entry)
    wanted = others if entry is None else others | {SERVER: old | entry}
    if wanted == servers:
        return text
    for attempt in (_spliced, _rewritten):
        try:
            new = attempt(text, entry)
            if {TOML_SERVERS: {}} | tomllib.loads(new) == settings | {TOML_SERVERS: wanted}:
                return new
        except ValueError:
            continue
    raise ValueError(f"`{TOML_SERVERS}` is written in a form that cannot be edited safely")


def _renewed(old: dict[str, Any], entry: dict[str, Any]) -> dict[str, Any]:
    """The keys to set in a server's entry. The variables that a person added to it stay."""
    renewed = dict(entry)
    for key, value in entry.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            renewed[key] = old[key] | value
        elif key != "args" and isinstance(value, list) and isinstance(old.get(key), list):
            renewed[key] = old[key] + [item for item in value if item not in old[key]]
    return renewed


def _spliced(text: str, entry: dict[str, Any] | None) -> str:
    if entry is None:
        rest = _OUR_TABLE.sub("", text)
        return rest.lstrip("\r\n") if _OUR_TABLE.match(text) and text.startswith("[") else rest
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in entry.items())
    table = newline.join([f"[{TOML_SERVERS}.{SERVER}]", *lines])
    body = text.removesuffix(newline)
    return body + 2 * newline + table + text[len(body) :] if text else table + newline


def _rewritten(text: str, entry: dict[str, Any] | None) -> str:
    """Sets or removes the server's entry with tomlkit.

    It is used where the entry exists already, or in an inline table.
    """
    import tomlkit

    settings: Any = tomlkit.parse(text)
    servers = settings[TOML_SERVERS]
    if entry is None:
        del servers[SERVER]
    elif SERVER in servers:
        servers[SERVER].update(entry)
    else:
        servers[SERVER] = entry
    return str(settings.as_string())


def _our_hooks(config: JsonText, event: str) -> Iterator[Keys]:
    for number, entry in _objects(config.get([HOOKS, event])):
        if _is_ours(entry):
            yield [HOOKS, event, number]
        for inner, handler in _objects(entry.get(HOOKS)):
            if _is_ours(handler):
                yield [HOOKS, event, number, HOOKS, inner]


def _is_ours(handler: dict[str, Any]) -> bool:
    return bool(_OUR_COMMAND.search(str(handler.get("command"))))


def _objects(value: Any) -> list[tuple[int, dict[str, Any]]]:
    return [pair for pair in enumerate(value) if isinstance(pair[1], dict)] if isinstance(value, list) else []


def _shaped(config: JsonText, keys: list[str], kind: type) -> Any:
    if not isinstance(found := config.get(keys), kind | None):
        raise ValueError(f"`{'.'.join(keys)}` is not {'a list' if kind is list else 'an object'}")
    return found or kind()
