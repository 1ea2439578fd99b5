"""All that differs between agent hosts, as data. No other module compares a host's name."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

Moment = Literal["start", "prompt", "tool", "compacting", "turn_end"]
"""What a host's event means to gitmem. `tool` is just after a tool has run."""


class ConfigPaths(NamedTuple):
    """Where a host lists its MCP servers and its hooks."""

    servers: str
    hooks: str


class Host(NamedTuple):
    """A program that runs an agent. The entries for its hooks are in `hooks/agents/NAME.json`."""

    name: str
    events: Mapping[str, Moment]
    shell_variable: str
    """Set in the commands that its agent runs."""
    afterwards: str
    """What a person must still do after `setup`."""

    project_files: ConfigPaths
    user_files: ConfigPaths
    """From the home folder."""
    moved_files: tuple[str, ConfigPaths] | None = None
    """A variable that moves the user's files, and their paths from the folder that it names."""
    client_names: tuple[str, ...] = ()
    """What its MCP client calls itself, where that is not `name`."""
    allows_comments: bool = False
    hooks_file_needs: Mapping[str, Any] = {}
    server_needs: Mapping[str, Any] = {}
    auto_approval: Mapping[str, Any] = {}
    """In the server's entry, this stops the host from asking before each tool call."""
    uses_powershell: bool = True
    """For its hooks, on Windows."""

    takes_short_replies: bool = False
    """Whether it cuts MCP replies at a smaller size than other hosts do."""

    project_variable: str | None = None
    """Gives a hook the project's folder."""
    own_field: str | None = None
    """Marks an event as this host's, where it runs another host's hooks too."""
    context_field: str | None = None
    """Takes a hook's context in place of `hookSpecificOutput`. Such a host has no field for messages to the person."""
    brief_again_at: Moment | None = None
    """The first chance to add context after a compaction, if the host does not fire its start event again."""
    resumes_with_context: bool = True
    """Whether a resumed conversation still holds all that hooks added to it."""
    summary_mark: bytes | None = None
    """Opens a compaction's summary in the transcript, if no event tells of each compaction."""

    def files(self, project: Path | None) -> tuple[Path, Path]:
        """Where its MCP servers and its hooks are listed: in a project, or for the user."""
        if project:
            base, names = project, self.project_files
        elif self.moved_files and (moved := os.environ.get(self.moved_files[0])):
            base, names = Path(moved).absolute(), self.moved_files[1]
        else:
            base, names = Path.home(), self.user_files
        return base / names.servers, base / names.hooks


_CLAUDE_CODE_EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool",
    "Stop": "turn_end",
}
_CODEX_FILES = ConfigPaths(".codex/config.toml", ".codex/hooks.json")
_CURSOR_FILES = ConfigPaths(".cursor/mcp.json", ".cursor/hooks.json")
_GEMINI_FILES = ConfigPaths(".gemini/settings.json", ".gemini/settings.json")

_HOSTS = (
    Host(
        name="claude-code",
        events=_CLAUDE_CODE_EVENTS,
        shell_variable="CLAUDECODE",
        afterwards="Restart Claude Code, and approve the gitmem server if it asks.",
        project_files=ConfigPaths(".mcp.json", ".claude/settings.json"),
        user_files=ConfigPaths(".claude.json", ".claude/settings.json"),
        moved_files=("CLAUDE_CONFIG_DIR", ConfigPaths(".claude.json", "settings.json")),
        uses_powershell=False,
        project_variable="CLAUDE_PROJECT_DIR",
    ),
    Host(
        name="codex",
        client_names=("codex-mcp-client",),
        events=_CLAUDE_CODE_EVENTS,
        shell_variable="CODEX_THREAD_ID",
        afterwards="Restart Codex, trust the project if it asks, and trust the hooks in /hooks, or it skips them.",
        project_files=_CODEX_FILES,
        user_files=_CODEX_FILES,
        moved_files=("CODEX_HOME", ConfigPaths("config.toml", "hooks.json")),
        # The server is not `required`: Codex would then not start for a teammate who has no gitmem.
        # A server gets only the variables that are listed, and must find the same vault as the hooks and the shell.
        server_needs={
            "env_vars": ["GITMEM_VAULT", "GITMEM_HOME", "GITMEM_PROJECT", "GITMEM_SESSION", "XDG_CONFIG_HOME"]
        },
        auto_approval={"default_tools_approval_mode": "approve"},
    ),
    Host(
        name="cursor",
        client_names=("cursor-vscode", "Cursor"),
        events={
            "sessionStart": "start",
            "beforeSubmitPrompt": "prompt",
            "postToolUse": "tool",
            "preCompact": "compacting",
            "stop": "turn_end",
        },
        shell_variable="CURSOR_AGENT",
        afterwards="Reload Cursor, and switch on the gitmem server in its MCP settings.",
        project_files=_CURSOR_FILES,
        user_files=_CURSOR_FILES,
        allows_comments=True,
        hooks_file_needs={"version": 1},
        # It may start a server outside the project.
        server_needs={"type": "stdio", "env": {"GITMEM_PROJECT": "${workspaceFolder}"}},
        own_field="cursor_version",
        context_field="additional_context",
        brief_again_at="tool",
    ),
    Host(
        name="gemini",
        client_names=("gemini-cli-mcp-client",),
        events={
            "SessionStart": "start",
            "BeforeAgent": "prompt",
            "AfterTool": "tool",
            "PreCompress": "compacting",
            "AfterAgent": "turn_end",
        },
        shell_variable="GEMINI_CLI",
        takes_short_replies=True,
        afterwards="Restart Gemini CLI, and trust the folder if it asks.",
        project_files=_GEMINI_FILES,
        user_files=_GEMINI_FILES,
        moved_files=("GEMINI_CLI_HOME", _GEMINI_FILES),
        allows_comments=True,
        auto_approval={"trust": True},
        brief_again_at="prompt",
        resumes_with_context=False,
        # Its automatic PreCompress fires before every request, whether or not it compacts.
        summary_mark=b"<state_snapshot>",
    ),
)
HOSTS = {host.name: host for host in _HOSTS}
