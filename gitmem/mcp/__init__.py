"""The MCP server. `stdio` carries its messages, `server` speaks the protocol, and `dispatch` runs the tools."""
