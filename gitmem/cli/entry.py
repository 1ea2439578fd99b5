"""Routes a call by its first words. Calls from git and from agent hosts, and the help, never import typer."""

from importlib import import_module

_CALLED_BY_PROGRAMS = {
    "git-hook": "gitmem.hooks.git",
    "merge-driver": "gitmem.hooks.driver",
    "agent-hook": "gitmem.hooks.agent",
}


def run_command(arguments: list[str]) -> int:
    if arguments and arguments[0] in _CALLED_BY_PROGRAMS:
        return int(import_module(_CALLED_BY_PROGRAMS[arguments[0]]).main(arguments[1:]))
    if arguments[:1] == ["mcp"]:
        from gitmem.mcp.stdio import plain_server, serve

        if server := plain_server(arguments[1:]):
            serve(server)
            return 0
    from gitmem.cli.help import asks_for_overview, overview

    if asks_for_overview(arguments):
        print(overview())
        return 0
    from gitmem.cli.app import main

    return main(arguments)
