"""`apply`: many writes as one commit. Each step sees the earlier ones; if one fails, none is made."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Unpack

from gitmem.dispatch.addresses import confined
from gitmem.dispatch.batch import EXAMPLE, read_calls
from gitmem.dispatch.json_calls import call_arguments, value_in
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import Write, WriteOptions, with_address
from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.ops import catalog
from gitmem.policy.rules import secret_in_text
from gitmem.values import MAX_BATCH

STEPS = (
    "write",
    "edit",
    "revise",
    "supersede",
    "reinstate",
    "verify",
    "move",
    "copy",
    "delete",
    "restore",
    "undo",
    "resolve",
    "tags_rename",
)
"""The operations that a batch may hold."""

_LOCAL_OPTIONS = ("agent", "force")
_SHAREABLE = ("dry_run", "key", "propose", "session", "exchange")
# What a result says of the commit, which a step does not have.
_OF_THE_COMMIT = ("commit", "paths", "scope", "dry_run", "diff", "replayed", "proposal", "next")


@dataclass(frozen=True, kw_only=True)
class Applied(Written):
    results: list[dict[str, Any]] = field(default_factory=list)
    """For each step: `step` (from 1), `op`, and the fields of that operation's result, as of that step."""


class _Call(NamedTuple):
    definition: Write[..., Any]
    arguments: dict[str, Any]
    message: str


class _Apply(Write[..., Applied]):
    """The `apply` operation, which reads and checks its calls before the write begins."""

    def arguments(self, positional: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        """Reads the file of calls into the arguments, so that the hash for `--key` covers its content."""
        given = positional[0] if positional else named.get("calls")
        if isinstance(given, list | tuple):
            _check_shapes(given)
        arguments = super().arguments(positional, named)
        if ("file" in arguments) == ("calls" in arguments):
            raise GitmemError("usage", "`apply` needs either calls or a file of them.", EXAMPLE)
        if file := arguments.pop("file", None):
            _check_shapes(arguments.setdefault("calls", read_calls(file)))
        shared = {name: value for name, value in _shared_options(arguments["calls"]) if not arguments.get(name)}
        return super().arguments((), arguments | shared) if shared else arguments


@_Apply
def apply(
    draft: Draft,
    calls: Annotated[
        list[dict[str, Any]] | None,
        Argument("The calls, each an `op` and its arguments. At a shell, a file of them.", metavar="FILE"),
    ] = None,
    *,
    file: Annotated[Path | None, Option("Take the calls from this file.", metavar="FILE", local=True)] = None,
    **options: Unpack[WriteOptions],
) -> Applied:
    """Make many writes as one commit: all of them, or none.

    It takes one JSON object, a list, or JSON lines, from a file or standard input. Each step sees the earlier ones.

    Example:
        echo '{"op": "edit", "note": "plans/q3", "operation": "append", "content": "- Ship"}' | gitmem apply
        gitmem apply changes.json --dry-run
    """
    steps, results = [], []
    for number, call in enumerate(calls or (), 1):
        with _naming(number, call):
            steps.append(_prepared(draft, call))
    for number, (call, step) in enumerate(zip(calls or (), steps, strict=True), 1):
        draft.workspace.progress("Applying", number, len(steps))
        with _naming(number, call):
            results.append({"step": number, "op": step.definition.name, **_run(draft, step)})
    if len(steps) != 1:
        draft.subject = f"Apply {len(steps):,} operations"
    reasons = dict.fromkeys(filter(None, [draft.request.message, *(step.message for step in steps)]))
    draft.request = replace(draft.request, message="\n\n".join(reasons))
    paths = {result["path"] for result in results}
    return Applied(path=paths.pop() if len(paths) == 1 else None, results=results)


def _check_shapes(calls: list[Any] | tuple[Any, ...]) -> None:
    if len(calls) > MAX_BATCH:
        raise GitmemError("too_large", f"A batch holds at most {MAX_BATCH:,} calls.", "Split it into several.")
    for number, call in enumerate(calls, 1):
        if not isinstance(call, Mapping):
            raise GitmemError("usage", f"Step {number} is not an object.", EXAMPLE, step=number)


def _shared_options(calls: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, Any]]:
    """The options on which all steps agree. They apply to the whole batch, so one call means what it does in MCP."""
    for name in _SHAREABLE:
        values = [value_in(call, name) for call in calls]
        if values and values[0] is not None and all(value == values[0] for value in values):
            yield name, values[0]


@contextmanager
def _naming(number: int, call: Mapping[str, Any]) -> Iterator[None]:
    try:
        yield
    except GitmemError as error:
        name = f" ({call['op']})" if call.get("op") in STEPS else ""
        message = f"Step {number}{name} failed, so nothing was written. {error.message}"
        raise GitmemError(error.code, message, error.hint, **{**error.details, "step": number}) from None


def _prepared(draft: Draft, call: Mapping[str, Any]) -> _Call:
    if (op := call.get("op")) not in STEPS:
        problem = "It has no `op`." if op is None else f"{op!r:.60} is no operation that a batch can hold."
        raise GitmemError("usage", problem, f"`op` is one of: {', '.join(STEPS)}.", candidates=list(STEPS))
    definition = catalog.load(str(op).replace("_", " "))
    assert isinstance(definition, Write)
    given = call_arguments(definition, {key: call[key] for key in call if key not in ("op", *_LOCAL_OPTIONS)})
    _require_this_vault(draft, given.pop("vault", None), given.pop("scope", None))
    arguments = definition.arguments((), given | {key: call[key] for key in _LOCAL_OPTIONS if key in call})
    arguments = confined(draft.workspace, definition.name, arguments)
    options = {name: arguments.pop(name) for name in WriteOptions.__annotations__ if name in arguments}
    message = options.pop("message", "")
    _require_agreement(draft, options)
    if op == "undo" and arguments.keys() != {"commit"}:
        raise GitmemError("usage", "In a batch, `undo` takes a `commit` and nothing else.", command("log"))
    return _Call(definition, arguments, message)


def _require_agreement(draft: Draft, options: Mapping[str, Any]) -> None:
    """Refuses a step whose author or destination differs from the batch's, since all steps make one commit."""
    request = draft.request
    whole = {**vars(request), **vars(request.actor), "propose": request.proposal}
    for name, value in options.items():
        # A replay runs as a forcing person, whoever made the call.
        if value != whole[name] and (draft.on_disk or request.key is None or name not in _LOCAL_OPTIONS):
            message = f"`{name}` holds for the whole batch, and this step gives another value."
            raise GitmemError("usage", message, f"Take it out of the step, and pass --{name.replace('_', '-')}.")


def _require_this_vault(draft: Draft, vault: Any, scope: Any) -> None:
    workspace = draft.workspace
    is_same = vault in (None, workspace.scope) or (
        isinstance(vault, str) and "\0" not in vault and Path(vault).resolve() == workspace.root
    )
    if not is_same or scope not in (None, workspace.scope):
        hint = "Take it out of the step, and choose the batch's vault with --vault."
        raise GitmemError("usage", "This step names another vault, and one commit cannot change two.", hint)


def _run(draft: Draft, step: _Call) -> dict[str, Any]:
    known = len(draft.warnings)
    result = step.definition.function(draft, **step.arguments)
    draft.review()
    if step.message:
        draft.enforce(secret_in_text(step.message))
    draft.warnings += result.warnings
    found = replace(with_address(draft, result), subject=draft.subject, warnings=draft.warnings[known:]).to_json()
    return {name: value for name, value in found.items() if name not in _OF_THE_COMMIT}
