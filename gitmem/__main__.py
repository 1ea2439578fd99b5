"""The `gitmem` command. Calls from git and from agent hosts are routed before typer is imported."""

import gc
import os
import sys
from importlib import import_module

_CALLED_BY_PROGRAMS = {
    "git-hook": "gitmem.hooks.git",
    "merge-driver": "gitmem.hooks.driver",
    "agent-hook": "gitmem.hooks.agent",
}


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        _restart_in_utf8()
    # A command makes many objects and little garbage. Looking for some costs 15 ms at the start and again at the end.
    gc.set_threshold(50_000)
    arguments = sys.argv[1:]
    if arguments and arguments[0] in _CALLED_BY_PROGRAMS:
        code = import_module(_CALLED_BY_PROGRAMS[arguments[0]]).main(arguments[1:])
    else:
        code = import_module("gitmem.cli.app").main(arguments)
    gc.freeze()
    sys.exit(code)


def _restart_in_utf8() -> None:
    """A vault's file names are UTF-8 whatever the locale, and Python can be told so only as it starts."""

    def recoded(word: str) -> bytes:
        try:
            return os.fsencode(word).decode().encode()
        except UnicodeError:
            return word.encode("utf-8", "surrogateescape")

    os.execv(sys.executable, [recoded(word) for word in (sys.executable, "-PXutf8", "-m", "gitmem", *sys.argv[1:])])


if __name__ == "__main__":
    main()
