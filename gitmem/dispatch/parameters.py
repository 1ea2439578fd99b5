"""An operation's parameters, read from its signature, and the one check of arguments that every surface shares."""

import inspect
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.wording import one_of

REQUIRED: Any = inspect.Parameter.empty
_WRONG = object()
_LARGEST = 2**53  # What JSON, and so every surface, can carry.


@dataclass(frozen=True)
class Option:
    """The help of a parameter that the CLI offers as a flag."""

    help: str
    flag: str | None = None
    """Where the flag is not the parameter's name, as `--tag` is for `tags`."""
    short: str | None = None
    metavar: str | None = None
    local: bool = False
    """Only for someone at this machine: a JSON call, which may come from anywhere, cannot pass it."""


class Argument(Option):
    """The help of a parameter that the CLI takes by position."""


@dataclass(frozen=True)
class Parameter:
    """One parameter of an operation: its name, the types that it accepts, its default and its help."""

    name: str
    types: tuple[Any, ...]
    """What it accepts, None aside: str, int, float, bool, Path, a Literal, `list[...]` or `dict[str, Any]`."""
    default: Any
    spec: Option

    @property
    def flag(self) -> str:
        return self.spec.flag or "--" + self.name.rstrip("_").replace("_", "-")

    @property
    def label(self) -> str:
        """The parameter's name in error messages: its flag, or its name in capitals if it is positional."""
        return self.name.upper() if isinstance(self.spec, Argument) else self.flag

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple(choice for kind in self.types if get_origin(kind) is Literal for choice in get_args(kind))

    def accept(self, value: Any) -> Any:
        for kind in self.types:
            if (converted := _convert(kind, value)) is not _WRONG:
                return converted
        wanted = " or ".join(map(_describe, self.types))
        raise GitmemError("usage", f"{self.label} takes {wanted}, not {value!r:.60}.", "", candidates=[*self.choices])


def parameters_of(function: Callable[..., Any]) -> dict[str, Parameter]:
    """A function's parameters after the first, which is the vault or draft.

    `**options: Unpack[T]` gives the keys of T.
    """
    return {
        found.name: found for given in [*inspect.signature(function).parameters.values()][1:] for found in _read(given)
    }


def checked(name: str, parameters: Mapping[str, Parameter], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments in their proper types. None means not given; an unknown name is an error."""
    hint = command(*name.split(), "--help")
    for key in arguments.keys() - parameters.keys():
        raise GitmemError("usage", f"`{name}` has no argument {key!r}.", hint, candidates=list(parameters))
    for parameter in parameters.values():
        if parameter.default is REQUIRED and arguments.get(parameter.name) is None:
            raise GitmemError("usage", f"`{name}` needs {parameter.label}.", hint, candidates=[*parameter.choices])
    try:
        return {key: parameters[key].accept(value) for key, value in arguments.items() if value is not None}
    except GitmemError as error:
        raise GitmemError(error.code, error.message, hint, **error.details) from None


def _read(given: inspect.Parameter) -> Iterator[Parameter]:
    if given.kind is not given.VAR_KEYWORD:
        yield _parameter(given.name, given.annotation, given.default)
        return
    for name, annotation in get_args(given.annotation)[0].__annotations__.items():
        yield _parameter(name, annotation, False if get_args(annotation)[0] is bool else None)


def _parameter(name: str, annotation: Any, default: Any) -> Parameter:
    kind, *_, spec = get_args(annotation)
    kinds = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
    return Parameter(name, tuple(kind for kind in kinds if kind is not NoneType), default, spec)


def _convert(kind: Any, value: Any) -> Any:
    origin = get_origin(kind) or kind
    if origin is Literal:
        word = value.lower().replace("-", "_") if isinstance(value, str) else None
        return next((choice for choice in get_args(kind) if choice.replace("-", "_") == word), _WRONG)
    if origin is list:
        items = [_convert(get_args(kind)[0], item) for item in (value if isinstance(value, list | tuple) else [value])]
        return _WRONG if any(item is _WRONG for item in items) else items
    if origin is dict:
        return dict(value) if isinstance(value, Mapping) else _WRONG
    if origin in (int, float):
        if isinstance(value, str) and re.fullmatch(
            r"-?[0-9]{1,15}" + (r"(\.[0-9]+)?" if origin is float else ""), value
        ):
            return origin(value)
        is_number = type(value) in (int, float) and abs(value) < _LARGEST
        return origin(value) if is_number and origin(value) == value else _WRONG
    if origin in (str, Path) and isinstance(value, str | os.PathLike):
        return _WRONG if origin is Path and "\0" in os.fspath(value) else origin(os.fspath(value))
    return value if origin is Any or isinstance(value, origin) else _WRONG


def _describe(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return one_of(get_args(kind))
    names = {str: "text", int: "a whole number", float: "a number", bool: "true or false", Path: "a path"}
    return {**names, list: "a list", dict: "an object"}.get(get_origin(kind) or kind, "something else")
