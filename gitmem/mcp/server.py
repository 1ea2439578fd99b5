"""The SDK's low-level server, which passes arguments on untouched: its other one drops those it does not know."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from gitmem import __version__
from gitmem.errors import GitmemError
from gitmem.mcp import resources
from gitmem.mcp.dispatch import Dispatcher
from gitmem.mcp.fitting import as_text
from gitmem.mcp.schemas import listing
from gitmem.mcp.tools import instructions
from gitmem.store.repository import faults_as_errors

T = TypeVar("T")
Context = ServerRequestContext[Any]
Page = types.PaginatedRequestParams | None


def build_server(dispatcher: Dispatcher) -> Server[Any]:
    is_pinned = dispatcher.vaults.is_pinned
    tools = [types.Tool.model_validate(listing(tool, is_pinned=is_pinned)) for tool in dispatcher.tools.values()]
    # Calls take turns in the order they came, off the event loop, so that one waiting for a lock stops no ping.
    turns = anyio.CapacityLimiter(1)

    async def in_turn(work: Callable[..., T], *arguments: Any) -> T:
        try:
            with faults_as_errors():
                return await anyio.to_thread.run_sync(work, *arguments, limiter=turns)
        except GitmemError as error:
            raise resources.protocol_error(error) from None

    async def list_tools(context: Context, page: Page) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        client = context.session.client_params
        name = client.client_info.name if client else None
        return _tool_result(await in_turn(dispatcher.call, call.name, call.arguments or {}, name))

    async def list_templates(context: Context, page: Page) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[resources.TEMPLATE])

    async def list_resources(context: Context, page: Page) -> types.ListResourcesResult:
        return await in_turn(resources.page, dispatcher, page.cursor if page else None)

    async def read_resource(context: Context, wanted: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        return await in_turn(resources.contents, dispatcher, wanted.uri)

    return Server(
        "gitmem",
        version=__version__,
        instructions=instructions(read_only=dispatcher.read_only, proposal=dispatcher.proposal, is_pinned=is_pinned),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resource_templates=list_templates,
        on_list_resources=list_resources,
        on_read_resource=read_resource,
    )


def _tool_result(reply: dict[str, Any]) -> types.CallToolResult:
    """Some hosts show the model only the text and some only the structure, so each has everything."""
    text = as_text(reply)
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)],
        structured_content=json.loads(text),
        is_error="error" in reply,
    )
