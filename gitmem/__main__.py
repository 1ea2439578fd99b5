"""The `gitmem` command. The resident process runs it if it can, and otherwise this process does."""

import os
import sys

from gitmem import __version__, client
from gitmem.client.address import why_not_used


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        _restart_in_utf8()
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(f"gitmem {__version__}")
        sys.exit(0)
    if why_not_used():
        sys.exit(_run_here(arguments))
    from gitmem.client.call import call_resident

    if (code := call_resident(arguments)) is None:
        code = _run_here(arguments)
        _start_resident(arguments)
    sys.exit(code)


def _run_here(arguments: list[str]) -> int:
    import gc

    from gitmem.cli.entry import run_command

    # A command makes many objects and little garbage. Looking for some costs 30 ms at the start and again at the end.
    gc.set_threshold(200_000)
    code = run_command(arguments)
    gc.freeze()
    return code


def _start_resident(arguments: list[str]) -> None:
    from gitmem.cli.command_line import needs_own_process

    if client.opened_vaults and not needs_own_process(arguments):
        from gitmem.client.control import start

        start(client.opened_vaults)


def _restart_in_utf8() -> None:
    """Restarts Python in UTF-8 mode, which can be set only at start-up.

    A vault's file names are UTF-8 in any locale.
    """

    def recoded(word: str) -> bytes:
        try:
            return os.fsencode(word).decode().encode()
        except UnicodeError:
            return word.encode("utf-8", "surrogateescape")

    os.execv(sys.executable, [recoded(word) for word in (sys.executable, "-PXutf8", "-m", "gitmem", *sys.argv[1:])])


if __name__ == "__main__":
    main()
