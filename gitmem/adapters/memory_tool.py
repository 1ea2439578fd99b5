"""A vault as the backend of Anthropic's memory tool. Every change is one commit, and always an agent's."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gitmem.adapters import memory_views, memory_writes
from gitmem.adapters.memory_paths import Memories
from gitmem.dispatch.operation import Operation
from gitmem.dispatch.parameters import Option, checked
from gitmem.errors import GitmemError
from gitmem.hints import Hint
from gitmem.vault import Vault
from gitmem.workspace.view import View

try:
    from anthropic.tools import ToolError
    from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
    from anthropic.types import beta
except ImportError as missing:
    raise ImportError(
        'The memory tool needs Anthropic\'s SDK. In a checkout of gitmem, run: pip install ".[anthropic]"',
        name="anthropic",
    ) from missing
from anyio.to_thread import run_sync

_COMMANDS = ("view", "create", "str_replace", "insert", "delete", "rename")
_NAMELESS = "claude"


class MemoryTool(BetaAbstractMemoryTool):
    """The memory tool, backed by a vault. Give it to the SDK's `tool_runner(tools=[...])`, or use `call` directly.

    `vault` is an open one, or what `Vault.open` takes. /memories is the whole vault, or its `folder`.
    """

    def __init__(
        self,
        vault: Vault | str | os.PathLike[str] | None = None,
        *,
        agent: str | None = None,
        folder: str = "",
        session: str | None = None,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self.vault = vault if isinstance(vault, Vault) else Vault.open(vault)
        self.agent = agent or self.vault.workspace.agent or os.environ.get("GITMEM_AGENT") or _NAMELESS
        self.session = session
        with self.vault.workspace.turn:
            self.folder = Memories(View.now(self.vault.workspace), "").literal(f"/memories/{folder}")

    def call(self, input: object) -> Any:
        _require_command(input)
        return super().call(input)

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        return self._run(memory_views.view, command.path, command.view_range)

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        return self._run(memory_writes.create, command.path, command.file_text)

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        # The model may leave `new_str` out, to delete.
        new_str = "" if command.new_str is None else command.new_str
        return self._run(memory_writes.str_replace, command.path, command.old_str, new_str)

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        return self._run(memory_writes.insert, command.path, command.insert_line, command.insert_text)

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        return self._run(memory_writes.delete, command.path)

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        return self._run(memory_writes.rename, command.old_path, command.new_path)

    def clear_all_memory(self) -> str:
        """For the application, not the model: delete all of /memories, in one commit that `undo` reverses."""
        return self._run(memory_writes.clear)

    def _run(self, operation: Operation[..., Any], *arguments: object) -> str:
        options = {"agent": self.agent, "session": self.session} if operation.is_write else {}
        try:
            _check(operation, arguments)
            result = operation(self.vault.workspace, self.folder, *arguments, **options)
        except GitmemError as error:
            # The model has no shell, so a hint that names a command or a flag would only mislead it.
            hint = "" if Hint(error.hint).needs_shell else error.hint
            raise ToolError(f"{error.message} {hint}".strip()) from error
        return "\n\n".join([result.text, *(f"Warning: {warning}" for warning in result.warnings)])


class AsyncMemoryTool(BetaAsyncAbstractMemoryTool):
    """`MemoryTool` for `AsyncAnthropic`, with the same arguments. Commands run on a worker thread."""

    def __init__(self, vault: Vault | str | os.PathLike[str] | None = None, **options: Any) -> None:
        super().__init__(cache_control=options.get("cache_control"))
        self.backend = MemoryTool(vault, **options)

    async def call(self, input: object) -> Any:
        _require_command(input)
        return await super().call(input)

    async def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        return await run_sync(self.backend.view, command)

    async def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        return await run_sync(self.backend.create, command)

    async def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        return await run_sync(self.backend.str_replace, command)

    async def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        return await run_sync(self.backend.insert, command)

    async def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        return await run_sync(self.backend.delete, command)

    async def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        return await run_sync(self.backend.rename, command)

    async def clear_all_memory(self) -> str:
        return await run_sync(self.backend.clear_all_memory)


def _check(operation: Operation[..., Any], arguments: tuple[object, ...]) -> None:
    """Checks a command's arguments. Errors use the tool's own field names, since the model knows no others."""
    given = dict(zip(list(operation.parameters)[1:], arguments, strict=False))
    fields = {name: replace(operation.parameters[name], spec=Option("", flag=f"`{name}`")) for name in given}
    checked(operation.function.__name__, fields, given)


def _require_command(call: object) -> None:
    if not isinstance(call, Mapping) or call.get("command") not in _COMMANDS:
        raise ToolError(f"`command` must be one of: {', '.join(_COMMANDS)}.")
