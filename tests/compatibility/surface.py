"""Describes what programs rely on, as facts that a later release may add to and must keep.

It uses only what gitmem documents, so that it runs on every release.
"""

import dataclasses
import inspect
import json
import re
import shlex
import shutil
import typing
from pathlib import Path
from pkgutil import resolve_name

from gitmem import Vault
from gitmem.errors import EXIT_CODES
from tests.running import gitmem, put

SURFACE = Path(__file__).with_name("released_surface.json")
VAULT = Path(__file__).with_name("released_vault.tar.gz")
IMPORTED = [
    *(f"gitmem:{name}" for name in ("Vault", "GitmemError")),
    *(f"gitmem.merge:{name}" for name in ("merge", "settle", "Replacement", "Merged", "Conflict")),
    *(f"gitmem.adapters.memory_tool:{name}" for name in ("MemoryTool", "AsyncMemoryTool")),
]
# They run in order on the released vault. Every command that prints JSON is here, and so is each kind of refusal.
CALLS = """
status; list; read db-v2; read db; read limits --section Rates; search postgres; recall postgres; links db-v2
concepts; context db-v2; semantic; log; log db-v2; diff db-v2; blame db-v2; chain db; proposals; review tidy; conflicts
check; doctor; vaults; hooks uninstall; hooks install
write new --content text --tag one; write dry --content text --dry-run; edit new append --content more; commit
copy new twin; move twin moved; delete moved; restore moved; supersede moved new; reinstate moved; undo
revise new --content revised; import ../more; apply --file ../batch.json; accept tidy
write idea --content text --propose idea; reject idea; resolve limits --keep other
session open talk --session talk-1; session log --session talk-1 --exchange 1 --content said
session close --session talk-1; init ../other; clone ../remote.git ../second; sync
merge-file ../more/a.md ../more/a.md ../more/a.md
read missing; read db-v2 --section Missing; write db-v2 --content again; edit db append --content late
edit db-v2 append --content late --expect 0000000000; edit db-v2 find_replace --find missing --content x
edit fixed append --content x; write rules/new --content x --agent helper; write ../outside --content x; list --nonsense
"""
LINES = [line.strip() for line in re.split("[;\n]", CALLS.strip())]
WITHOUT_JSON = ["mcp", "setup", "web"]


def unpack_vault(folder):
    shutil.unpack_archive(VAULT, folder, filter="data")
    return folder / "vault"


def python_facts():
    facts = {"exit codes": [f"{code} {number}" for number, codes in EXIT_CODES.items() for code in codes]}
    for name in IMPORTED:
        _describe(name.partition(":")[2], resolve_name(name), facts)
    return facts


def _describe(name, thing, facts):
    if inspect.isclass(thing):
        members = [member for member in vars(thing) if not member.startswith("_")]
        facts[name] = [*members, *_fields(thing)]
        for member in ["__init__", *members] if thing is not Vault else members:
            if inspect.isroutine(routine := getattr(thing, member)):
                _describe(f"{name}.{member}", routine, facts)
        return
    facts[name] = []
    for at, parameter in enumerate(inspect.signature(thing).parameters.values()):
        if parameter.name in ("self", "draft", "view", "workspace", "place"):  # A caller never passes it.
            continue
        if parameter.kind is parameter.VAR_KEYWORD:  # Shared options come as an unpacked TypedDict.
            facts[name] += [key for options in typing.get_args(parameter.annotation) for key in options.__annotations__]
            continue
        facts[name].append(parameter.name)
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            facts[name].append(f"{parameter.name} at {at}")
        if parameter.default is not parameter.empty:
            facts[name].append(f"{parameter.name} is optional")
    if name.startswith("Vault."):
        facts[name] += [f"gives {field}" for field in _fields(typing.get_type_hints(thing).get("return"))]


def _fields(kind, outer=()):
    """The attributes of a result, and of the values inside it."""
    for inner in typing.get_args(kind):
        yield from _fields(inner, outer)
    if dataclasses.is_dataclass(kind) and kind not in outer:
        for special in kind.__subclasses__():  # Some calls give a special kind of their declared result.
            if special.__module__ == kind.__module__:
                yield from _fields(special, outer)
        yield from (name for name, value in inspect.getmembers(kind) if isinstance(value, property) and name[0] != "_")
        hints = typing.get_type_hints(kind)
        for field in dataclasses.fields(kind):
            yield field.name
            yield from (f"{field.name}.{inner}" for inner in _fields(hints[field.name], (*outer, kind)))


def flag_facts(folder):
    names = {" ".join(line.split()[: 1 + line.startswith(("hooks", "session"))]) for line in LINES}
    helps = {name: gitmem(folder, *name.split(), "--help").stdout.decode() for name in sorted([*names, *WITHOUT_JSON])}
    columns = {name: re.findall(r"(?m)^  (-\S+(?: -\S+| / -\S+)*)", text) for name, text in helps.items()}
    return {name: re.findall(r"-[\w-]+", " ".join(found)) for name, found in columns.items()}


def json_facts(vault):
    put(vault.parent, "more/a.md", "Text\n")
    put(vault.parent, "batch.json", '[{"op": "write", "note": "batched", "content": "text"}]')
    facts = {}
    for line in LINES:
        done = gitmem(vault, "--json", *shlex.split(line), code=None)
        reply = json.loads(done.stdout)
        facts[line] = [f"exit {done.returncode} {reply.get('error', {}).get('code')}", *_shape(reply)]
    return facts


def _shape(value, path=""):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _shape(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from _shape(item, f"{path}[]")
    yield path
    if value is not None:
        yield f"{path}: {type(value).__name__}"


def mcp_facts(vault):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 0, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 1, "method": "tools/list"},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
    facts = {}
    for tool in json.loads(gitmem(vault, "mcp", input=lines).stdout.splitlines()[-1])["result"]["tools"]:
        names, required = tool["inputSchema"]["properties"], tool["inputSchema"].get("required", [])
        facts[tool["name"]] = [*names, *(f"{name} is optional" for name in names if name not in required)]
    return facts


PARTS = {"python": lambda _: python_facts(), "flags": flag_facts, "mcp": mcp_facts, "json": json_facts}
