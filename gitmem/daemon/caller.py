"""Makes this process stand in for a caller: its folder, environment, umask and standard streams."""

import os
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import TextIO

from gitmem.cli.entry import run_command
from gitmem.store.settings import reread_home


@dataclass(frozen=True)
class Caller:
    arguments: list[str]
    environment: Mapping[str, str]
    umask: int
    folder: int | str
    streams: Sequence[int]
    """The file descriptors of its standard input, output and error."""


def run_as(caller: Caller) -> int:
    """Run a command as the caller's own process would, and keep nothing of the caller's afterwards."""
    with _in_folder(caller.folder), _with_environment(caller.environment), _with_streams(caller.streams):
        umask = os.umask(caller.umask)
        try:
            return run_command(caller.arguments)
        except SystemExit as exit:
            return int(exit.code or 0)
        except KeyboardInterrupt:
            return 130
        except Exception:  # Only with GITMEM_DEBUG.
            traceback.print_exc()
            return 1
        finally:
            os.umask(umask)


@contextmanager
def _in_folder(folder: int | str) -> Iterator[None]:
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


@contextmanager
def _with_environment(environment: Mapping[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    _set_environment(environment)
    try:
        yield
    finally:
        _set_environment(before)


def _set_environment(environment: Mapping[str, str]) -> None:
    os.environ.clear()
    os.environ.update(environment)
    # These remember what they once read from it.
    tempfile.tempdir = None
    time.tzset()
    reread_home()


@contextmanager
def _with_streams(files: Sequence[int]) -> Iterator[None]:
    """The programs that a command starts inherit the streams too, so the descriptors themselves are replaced."""
    before = sys.stdin, sys.stdout, sys.stderr
    with ExitStack() as stack:
        sys.stdin, sys.stdout, sys.stderr = (stack.enter_context(_stream(*each)) for each in enumerate(files))
        try:
            yield
        finally:
            sys.stdin, sys.stdout, sys.stderr = before


@contextmanager
def _stream(number: int, file: int) -> Iterator[TextIO]:
    before = os.dup(number)
    os.dup2(file, number)
    by_line = 1 if number == 2 else -1
    try:
        with (
            suppress(BrokenPipeError),
            open(number, "w" if number else "r", by_line, "utf-8", "surrogateescape", closefd=False) as stream,
        ):
            yield stream
    finally:
        os.dup2(before, number)
        os.close(before)
