"""Runs work that may talk to the person: an editor, a pager, a password prompt.

Only the process that the person started has their terminal. So the resident process hands such work back to it.
"""

import sys
from collections.abc import Callable
from typing import Any, TextIO

hand_back: Callable[..., Any] | None = None
"""Set while the resident process serves a caller that has a terminal."""
caller: int | None = None
"""The id of the process that was started for this command, while the resident process runs the command for it."""
in_use: list[object] = []
"""The calls that have the terminal at this moment. Nothing else may draw on it while there are any."""


def is_terminal(stream: TextIO | None) -> bool:
    """Whether a stream is a terminal. On Windows `isatty` is also true of NUL, which hosts and services give."""
    if stream is None or not stream.isatty():
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        handle, mode = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno())), ctypes.c_ulong()
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(mode)))
    return True


def at_terminal(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """Call a function in the process that has the terminal. It, its arguments and its result must be picklable."""
    in_use.append(function)
    try:
        return hand_back(function, *arguments, **options) if hand_back else function(*arguments, **options)
    finally:
        in_use.remove(function)
