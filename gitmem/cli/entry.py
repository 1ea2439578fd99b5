"""Routes a call by its first words. Calls from git and from agent hosts, and the help, never import typer."""

from importlib import import_module

from gitmem.store.startup import load_pygit2_for_local_use

_CALLED_BY_PROGRAMS = {
    "git-hook": "gitmem.hooks.git",
    "merge-driver": "gitmem.hooks.driver",
    "agent-hook": "gitmem.hooks.agent",
}


def run_command(arguments: list[str]) -> int:
    if arguments and arguments[0] in _CALLED_BY_PROGRAMS:
        if arguments[0] != "agent-hook":  # It often has nothing to do, and then loads no pygit2 at all.
            load_pygit2_for_local_use()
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
    load_pygit2_for_local_use()
    from gitmem.cli.app import main

    return main(arguments)
