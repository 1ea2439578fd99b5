"""The MCP server. Only `server`, `resources` and `stdio` know the SDK; the rest is plain calls and JSON."""
