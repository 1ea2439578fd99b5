"""MCP's methods, for the stateless protocol and for the earlier ones that begin with a handshake.

The official SDK is not used here. Importing its server (mcp 2.4) takes 1.7 s of CPU on two slow cores, and hosts start
the turn without a server that is still connecting. This one takes 0.1 s there, since it greets a client before it loads
the git library. The tests drive it with the SDK's client, and hold it to the SDK's schemas.
"""

import sys
import traceback
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gitmem import __version__
from gitmem.errors import GitmemError
from gitmem.mcp import resources
from gitmem.mcp.fitting import as_text
from gitmem.mcp.instructions import instructions
from gitmem.mcp.saved_tools import SavedTools
from gitmem.mcp.vaults import ServedVaults

if TYPE_CHECKING:
    from gitmem.mcp.dispatch import Dispatcher

Json = dict[str, Any]

STATELESS_VERSIONS = ["2026-07-28"]
HANDSHAKE_VERSIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]

_VERSION = "io.modelcontextprotocol/protocolVersion"
_CLIENT = "io.modelcontextprotocol/clientInfo"
_SERVER = "io.modelcontextprotocol/serverInfo"
_SERVER_INFO = {"name": "gitmem", "version": __version__}
_CAPABILITIES = {"resources": {"listChanged": False, "subscribe": False}, "tools": {"listChanged": False}}
_NO_SUCH_METHOD, _INVALID_PARAMS, _INTERNAL_ERROR, _UNSUPPORTED_VERSION = -32601, -32602, -32603, -32022


class _RpcError(Exception):
    """A request that gets a JSON-RPC error. A tool's own error is a result instead."""

    def __init__(self, code: int, message: str, data: object = None) -> None:
        self.json = {"code": code, "message": message} | ({} if data is None else {"data": data})


class Server:
    """Answers one client's requests."""

    def __init__(
        self, vaults: ServedVaults, *, read_only: bool = False, proposal: str | None = None, compact: bool = False
    ) -> None:
        self.vaults = vaults
        self._read_only, self._proposal, self._is_compact = read_only, proposal, compact
        self._saved_tools = SavedTools([vaults.is_pinned, read_only])
        # With a proposal, the vault's policy decides which tools there are.
        self._tools = self._saved_tools.load() if proposal is None else None
        self._client: str | None = None
        """The name from the handshake. A stateless request carries its own."""
        self._methods: dict[str, Callable[[Json], Json]] = {
            "initialize": self._initialize,
            "server/discover": self._discover,
            "ping": lambda _: {},
            "tools/list": self._list_tools,
            "tools/call": self._call_tool,
            "resources/templates/list": lambda _: {"resourceTemplates": [resources.TEMPLATE]},
            "resources/list": lambda params: resources.page(self.dispatcher, _field(params, "cursor", str, "")),
            "resources/read": lambda params: resources.contents(self.dispatcher, _field(params, "uri", str)),
        }

    @cached_property
    def dispatcher(self) -> "Dispatcher":
        from gitmem.mcp.dispatch import Dispatcher

        return Dispatcher(self.vaults, read_only=self._read_only, proposal=self._proposal, compact=self._is_compact)

    def can_answer_at_once(self, method: str) -> bool:
        """Whether a method needs neither a vault nor the dispatcher, so that any thread may answer it."""
        return method in ("ping", "initialize", "server/discover") or (method == "tools/list" and bool(self._tools))

    def answer(self, request: Json) -> Json:
        try:
            outcome = {"result": self._result(request["method"], _field(request, "params", dict, {}))}
        except _RpcError as error:
            outcome = {"error": error.json}
        except GitmemError as error:
            code = _INTERNAL_ERROR if error.code in ("io", "busy", "unsupported_repo") else _INVALID_PARAMS
            outcome = {"error": _RpcError(code, error.message, error.to_json()["error"]).json}
        except Exception as failure:
            traceback.print_exc(file=sys.stderr)
            outcome = {"error": _RpcError(_INTERNAL_ERROR, f"Unexpected failure: {failure!r}").json}
        return {"jsonrpc": "2.0", "id": request["id"], **outcome}

    def _result(self, method: str, params: Json) -> Json:
        version = _field(params, "_meta", dict, {}).get(_VERSION)
        if version not in (None, *STATELESS_VERSIONS):
            versions = {"supported": STATELESS_VERSIONS, "requested": version}
            raise _RpcError(_UNSUPPORTED_VERSION, "Unsupported protocol version", versions)
        if method not in self._methods or (method == "server/discover" and version is None):
            raise _RpcError(_NO_SUCH_METHOD, "Method not found", method)
        result = self._methods[method](params)
        if version is None:
            return result
        is_call = method == "tools/call"
        caching = {} if is_call else {"cacheScope": "private", "ttlMs": 0}
        signature = {} if is_call and self._is_compact else {"_meta": {_SERVER: _SERVER_INFO}}
        return result | {"resultType": "complete"} | caching | signature

    def _initialize(self, params: Json) -> Json:
        asked = _field(params, "protocolVersion", str)
        self._client = _name_in(params.get("clientInfo"))
        version = asked if asked in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
        return {"protocolVersion": version, "serverInfo": _SERVER_INFO, **self._description()}

    def _discover(self, params: Json) -> Json:
        return {"supportedVersions": STATELESS_VERSIONS, **self._description()}

    def _description(self) -> Json:
        text = instructions(read_only=self._read_only, proposal=self._proposal, is_pinned=self.vaults.is_pinned)
        return {"capabilities": _CAPABILITIES, "instructions": text}

    def _list_tools(self, params: Json) -> Json:
        if not self._tools:
            from gitmem.mcp.schemas import listing

            self._tools = [listing(tool, is_pinned=self.vaults.is_pinned) for tool in self.dispatcher.tools.values()]
            if self._proposal is None:
                self._saved_tools.save(self._tools)
        return {"tools": self._tools}

    def _call_tool(self, params: Json) -> Json:
        name, arguments = _field(params, "name", str), _field(params, "arguments", dict, {})
        client = _name_in(_field(params, "_meta", dict, {}).get(_CLIENT)) or self._client
        reply = self.dispatcher.call(name, arguments, client)
        if self._is_compact:
            from gitmem.mcp.compact import compact_text

            content = [{"type": "text", "text": compact_text(name, reply)}]
            return {"content": content} | ({"isError": True} if "error" in reply else {})
        # Some hosts show the model only the text and some only the structure, so each has everything.
        content = [{"type": "text", "text": as_text(reply)}]
        return {"content": content, "structuredContent": reply, "isError": "error" in reply}


def _field(message: Json, name: str, kind: type, default: object = None) -> Any:
    value = default if message.get(name) is None else message[name]
    if not isinstance(value, kind):
        raise _RpcError(_INVALID_PARAMS, f"`{name}` must be {'text' if kind is str else 'an object'}.")
    return value


def _name_in(client_info: object) -> str | None:
    match client_info:
        case {"name": str(name)}:
            return name
    return None
