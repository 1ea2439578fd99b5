"""What differs between agent hosts: where their configs are, and what their events mean to gitmem."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

Moment = Literal["start", "compacting", "going_on", "turn_end"]
"""`going_on` is the first chance to add context after a compaction, for a host that starts nothing then."""

_AS_CLAUDE_CODE: dict[str, Moment] = {"SessionStart": "start", "Stop": "turn_end"}


class Host(NamedTuple):
    name: str
    folder: str
    hooks_file: str
    servers_file: str
    events: dict[str, Moment]
    afterwards: str
    """What a person must still do."""

    def files(self, project: Path | None) -> tuple[Path, Path]:
        """Where its MCP servers and its hooks are listed: in a project, or for the user."""
        moved = None if project else self._moved_folder()
        folder = moved or (project or Path.home()) / self.folder
        servers = folder / self.servers_file
        if self.name == "claude-code":
            servers = project / self.servers_file if project else (moved or Path.home()) / ".claude.json"
        return servers, folder / self.hooks_file

    def _moved_folder(self) -> Path | None:
        variables = {"claude-code": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "gemini": "GEMINI_CLI_HOME"}
        if not (given := os.environ.get(variables.get(self.name, ""))):
            return None
        return Path(given, self.folder if self.name == "gemini" else "").absolute()


HOSTS = {
    host.name: host
    for host in (
        Host(
            "claude-code",
            ".claude",
            "settings.json",
            ".mcp.json",
            _AS_CLAUDE_CODE,
            "Restart Claude Code, and approve the gitmem server if it asks.",
        ),
        Host(
            "codex",
            ".codex",
            "hooks.json",
            "config.toml",
            _AS_CLAUDE_CODE,
            "Restart Codex, trust the project if it asks, and trust the hooks in /hooks: until then it skips them.",
        ),
        Host(
            "cursor",
            ".cursor",
            "hooks.json",
            "mcp.json",
            {"sessionStart": "start", "preCompact": "compacting", "postToolUse": "going_on", "stop": "turn_end"},
            "Reload Cursor, and switch on the gitmem server in its MCP settings.",
        ),
        Host(
            "gemini",
            ".gemini",
            "settings.json",
            "settings.json",
            {"SessionStart": "start", "PreCompress": "compacting", "BeforeAgent": "going_on", "AfterAgent": "turn_end"},
            "Restart Gemini CLI, and trust the folder if it asks.",
        ),
    )
}
