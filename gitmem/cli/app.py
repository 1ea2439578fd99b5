"""Runs a command line and returns its exit code. For speed, only the command that was asked for is built."""

import os
from functools import cache
from typing import Any

import typer

from gitmem import __version__
from gitmem.cli import output
from gitmem.cli.command_line import name_at
from gitmem.cli.commands import add_command, names
from gitmem.cli.help import ABOUT, HELP_FLAGS
from gitmem.errors import GitmemError, unexpected
from gitmem.hints import command
from gitmem.wording import one_of

_GROUPS = {
    "hooks": "Install or remove the git hooks and merge driver.",
    "session": "Keep a record of a conversation.",
}
_TAKE_CONTENT = ("write", "edit", "revise", "resolve", "session log")
# What people type from habit, with git or a shell in mind. Likeness of spelling finds few of these.
_MEANT = {
    **dict.fromkeys(("add", "new", "create"), "write"),
    **dict.fromkeys(("show", "cat"), "read"),
    **dict.fromkeys(("find", "grep"), "search"),
    **dict.fromkeys(("rm", "remove"), "delete"),
    **dict.fromkeys(("mv", "rename"), "move"),
    **dict.fromkeys(("pull", "push", "fetch"), "sync"),
    "cp": "copy",
    "ls": "list",
    "history": "log",
    "revert": "undo",
    "version": "--version",
}


def main(arguments: list[str]) -> int:
    output.use_utf8()
    name, rest = _split([*arguments[1:], "--help"] if arguments[:1] == ["help"] else arguments)
    try:
        if name is None:
            if len(rest) == 1 and rest[0] in _GROUPS:
                inner = [each.partition(" ")[2] for each in names() if each.startswith(f"{rest[0]} ")]
                raise GitmemError("usage", f"`{rest[0]}` needs {one_of(inner)}.", command(rest[0], "--help"))
            if rest and (meant := _MEANT.get(rest[0])):
                hint = command(meant) if meant.startswith("-") else command(meant, "--help")
                raise GitmemError("usage", f"No such command {rest[0]!r}. Did you mean {meant!r}?", hint)
            return _run(typer.main.get_command(whole_app()), "gitmem", rest or ["--help"])
        return _run(_one_command(name, output.is_terminal()), f"gitmem {name}", rest)
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except Exception as failure:
        error = _as_error(failure, name)
        output.print_error(error, as_json="--json" in arguments and name != "mcp")  # Its stdout is JSON-RPC.
        return error.exit_code


def whole_app() -> typer.Typer:
    """Every command, for shell completion, and to suggest one for a name that is misspelt."""
    app = _new_app(help=ABOUT)
    groups: dict[str, typer.Typer] = {}

    @app.callback()
    def version(
        shown: bool = typer.Option(False, "--version", help="Show the version.", is_eager=True, callback=_version),
    ) -> None:
        pass

    for name in names():
        group = name.partition(" ")[0]
        nested = group in _GROUPS  # `tags` is a command itself, so `tags rename` stands beside it.
        if nested and group not in groups:
            groups[group] = _new_app(help=_GROUPS[group])
            app.add_typer(groups[group], name=group)
        add_command(groups[group] if nested else app, name, in_group=nested)
    return app


@cache
def _one_command(name: str, at_a_terminal: bool) -> Any:
    """The resident process builds each command once, which saves up to 5 ms a call. Help differs at a terminal."""
    app = _new_app(add_completion=False)
    add_command(app, name)
    return typer.main.get_command(app)


def _new_app(**settings: Any) -> typer.Typer:
    return typer.Typer(
        context_settings={"help_option_names": HELP_FLAGS},
        rich_markup_mode="rich" if output.is_terminal() else None,
        **settings,
    )


def _split(arguments: list[str]) -> tuple[str | None, list[str]]:
    """The command's name, and the other words."""
    at = name_at(arguments)
    for size in (2, 1):
        if (name := " ".join(arguments[at : at + size])) in names():
            return name, arguments[:at] + arguments[at + size :]
    return None, arguments[at:]


def _run(built: Any, program: str, arguments: list[str]) -> int:
    return int(built.main(arguments, prog_name=program, standalone_mode=False) or 0)


def _version(shown: bool) -> None:
    if shown:
        print(f"gitmem {__version__}")
        raise typer.Exit


def _as_error(failure: Exception, name: str | None) -> GitmemError:
    if isinstance(failure, GitmemError):
        return failure
    if isinstance(failure, typer.TyperException):
        message, hint = failure.format_message(), command(*(name or "").split(), "--help")
        if name in _TAKE_CONTENT and "extra argument" in message:
            hint = f"Text goes after --content, in quotes. See: {hint}"
        return GitmemError("usage", message, hint)
    if os.environ.get("GITMEM_DEBUG"):
        raise failure
    hint = "Run `gitmem doctor`. If that finds nothing, report what the command prints with GITMEM_DEBUG=1."
    return unexpected(failure, hint)
