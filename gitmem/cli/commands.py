"""Derives a typer command from an operation's signature, and runs it."""

import inspect
from collections.abc import Iterator
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, get_origin

import typer
from typer.core import TyperCommand

from gitmem.cli import output
from gitmem.cli.progress import progress_line
from gitmem.cli.stdin import parse_pairs, with_piped_input
from gitmem.dispatch.operation import Definition, Operation, Standalone, VaultChoice
from gitmem.dispatch.parameters import REQUIRED, Argument, Option, Parameter
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.hosts.shell import as_detected_agent, opt_out_hint
from gitmem.ops import catalog
from gitmem.store.repository import faults_as_errors
from gitmem.values import is_note, no_progress
from gitmem.vaults.registry import open_vault

# Commands that belong to the terminal alone, each with its function in this package.
_OWN = {"merge-file": "merge_file:merge_file", "mcp": "serve:mcp", "setup": "setup:setup", "web": "serve:web"}

COMMON = (
    Parameter("json", (bool,), False, Option("Print one JSON object.")),
    Parameter("vault", (str,), None, Option("The vault's folder or name.", short="-C", metavar="DIR")),
    Parameter("scope", (str,), None, Option("The global vault, or the project's.", metavar="global|project")),
)
_WATCH = Parameter("watch", (bool,), False, Option("Keep running: sync once changes settle, and at an interval."))
_INTERVAL = Parameter("interval", (float,), None, Option("For --watch; by default 60.", metavar="SECONDS"))
_WORDS = "query"  # It may be typed without quotes.


class _Unconverted(TyperCommand):
    """Hands an operation its arguments as they were typed, since it checks and converts them itself.

    Typer's own conversion imports pydantic, which would add 130 ms to every command.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given, extra, _ = self.make_parser(ctx).parse_args(list(args))
        if extra or "help" in given or ctx.resilient_parsing:  # The last is shell completion.
            return super().parse_args(ctx, args)
        ctx.params = {parameter.name: given.get(parameter.name or "") for parameter in self.params}
        return []


def names() -> list[str]:
    return [*catalog.VERBS, *_OWN]


def definition_of(name: str) -> Definition[..., Any]:
    if name in catalog.VERBS:
        return catalog.load(name)
    definition: Definition[..., Any] = resolve_name(f"gitmem.cli.{_OWN[name]}")
    return definition


def own_parameters(name: str) -> list[Parameter]:
    """A command's parameters, less `COMMON`. Only a terminal can watch, or open an editor in place of an operation."""
    parameters = dict(definition_of(name).parameters)
    if name == "edit":
        parameters["operation"] = replace(parameters["operation"], default=None)
    return [*parameters.values(), *((_WATCH, _INTERVAL) if name == "sync" else ())]


def add_command(app: typer.Typer, name: str, *, in_group: bool = False) -> None:
    definition = definition_of(name)

    def run(**given: Any) -> int:
        if given.get("agent"):
            return _run(name, definition, given, None)
        with as_detected_agent(is_forced=bool(given.get("force"))) as detected:
            return _run(name, definition, given, detected)

    parameters = [*own_parameters(name), *COMMON]
    run.__signature__ = inspect.Signature(list(map(_for_typer, parameters)))  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: _cli_type(parameter) for parameter in parameters}
    examples = "\n".join(f"  {line}" for line in definition.examples)
    text = f"{definition.help}\n\n\b\nExample:\n{examples}"
    own_name = name.partition(" ")[2] if in_group else name
    app.command(own_name, cls=_Unconverted, help=_literal(text), short_help=definition.summary)(run)


def _run(name: str, definition: Definition[..., Any], given: dict[str, Any], detected: str | None) -> int:
    """Runs a command. `detected` is the agent whose shell this is, if that is what makes the command an agent's."""
    as_json, vault, scope = (given.pop(parameter.name) for parameter in COMMON)
    watch, interval = given.pop(_WATCH.name, False), given.pop(_INTERVAL.name, None)
    arguments = {key: value for key, value in given.items() if value not in (None, (), [])}
    if watch:
        return _watch(VaultChoice(vault, scope), arguments, interval, as_json=bool(as_json))
    if interval is not None:
        raise GitmemError("usage", "--interval is for a sync that keeps running.", "Add --watch.")
    if name == "edit" and "operation" not in arguments:
        from gitmem.cli import editor

        if editor.can_open(arguments):
            return editor.run(VaultChoice(vault, scope), arguments, as_json=bool(as_json))
    folder = None
    for key in arguments:
        if get_origin(definition.parameters[key].types[0]) is dict:
            arguments[key] = parse_pairs(arguments[key])
        elif key == _WORDS:
            arguments[key] = " ".join(arguments[key])
    with faults_as_errors():
        arguments = with_piped_input(definition, arguments)
        if isinstance(definition, Standalone):
            with nullcontext(no_progress) if name in _OWN else progress_line() as progress:  # They serve, or ask.
                result: Result = definition(VaultChoice(vault, scope, progress), **arguments)
        else:
            assert isinstance(definition, Operation)
            creates = definition.is_write and not arguments.get("dry_run")
            workspace = open_vault(vault, scope=scope, create=creates)
            folder = workspace.root
            try:
                with progress_line() as workspace.progress:
                    result = definition(workspace, **arguments)
            except GitmemError:
                output.print_warnings(workspace.take_notices())
                raise
            finally:
                workspace.close()
    if detected and vars(result).get("refused"):
        result.warnings.append(opt_out_hint(detected).strip())
    with output.until_unread():
        output.print_result(name, result, as_json=bool(as_json), folder=folder)
    return result.exit_code


def _watch(place: VaultChoice, arguments: dict[str, Any], interval: str | None, *, as_json: bool) -> int:
    from gitmem.cli.watch import keep_syncing

    seconds = None if interval is None else _INTERVAL.accept(interval)
    with faults_as_errors(), closing(open_vault(place.vault, scope=place.scope)) as workspace:
        keep_syncing(workspace, arguments, seconds, as_json=as_json)
    return 0


def _for_typer(parameter: Parameter) -> inspect.Parameter:
    spec, kind = parameter.spec, _cli_type(parameter)
    default = ... if parameter.default is REQUIRED else parameter.default
    settings: dict[str, Any] = {
        "help": _literal(help_of(parameter)),
        "metavar": metavar_of(parameter),
        "show_default": kind is not bool and default not in (None, ...),
        "autocompletion": _completer(parameter),
    }
    if isinstance(spec, Argument):
        info = typer.Argument(default, **settings)
    else:
        flag = f"{parameter.flag}/--no-{parameter.flag[2:]}" if default is True else parameter.flag
        info = typer.Option(default, flag, *filter(None, [spec.short]), **settings)
    return inspect.Parameter(parameter.name, inspect.Parameter.KEYWORD_ONLY, default=info, annotation=kind)


def help_of(parameter: Parameter) -> str:
    if get_origin(parameter.types[0]) is dict:
        return f"{parameter.spec.help} Give KEY=text or KEY:=json; repeat for more."
    choices = parameter.choices
    return parameter.spec.help + (f" One of: {', '.join(choices)}." if len(choices) > 1 else "")


def metavar_of(parameter: Parameter) -> str | None:
    if parameter.types == (bool,):
        return None
    pairs = get_origin(parameter.types[0]) is dict
    return parameter.spec.metavar or ("KEY=VALUE" if pairs else parameter.name.rstrip("_").upper())


def _cli_type(parameter: Parameter) -> Any:
    if parameter.types == (bool,):
        return bool
    repeated = get_origin(parameter.types[0]) in (list, dict) or parameter.name == _WORDS
    return list[str] | None if repeated else str | None


def _literal(text: str) -> str:
    """Escapes help text for rich, which would read `[[concept]]` as a style."""
    if "[" not in text or not output.is_terminal():
        return text
    from rich.markup import escape

    return escape(text)


def _completer(parameter: Parameter) -> Any:
    def notes(ctx: typer.Context, incomplete: str) -> Iterator[str]:
        with suppress(GitmemError, OSError):
            paths = open_vault(ctx.params.get("vault"), scope=ctx.params.get("scope")).disk.scan()
            yield from sorted(path for path in paths if is_note(path) and path.startswith(incomplete))

    if parameter.name in ("note", "old", "new"):
        return notes
    return (lambda: list(parameter.choices)) if parameter.choices else None
