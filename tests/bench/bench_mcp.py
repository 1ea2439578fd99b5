"""How soon the MCP server answers after its start, and what a call adds to Python's: python -m tests.bench.bench_mcp"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from anyio.from_thread import start_blocking_portal

from gitmem import Vault
from tests.bench import vaults
from tests.bench.timing import GITMEM, in_turns, ratio_row, row, shown, table
from tests.support.mcp import HELLO, client, tool_call
from tests.support.scripts import run, sealed_folder


def answer_times(folder, tool, arguments):
    """The seconds from a server's start until it has greeted, has listed its tools, and has answered a call."""
    start, times = time.perf_counter(), []
    with subprocess.Popen([GITMEM, "mcp", "--compact"], cwd=folder, stdin=-1, stdout=-1, text=True) as server:
        for method, params in (("initialize", HELLO), ("tools/list", {}), tool_call(tool, **arguments)):
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            assert not json.loads(server.stdout.readline())["result"].get("isError")
            times.append(time.perf_counter() - start)
    return times


def start_up(folder, calls, rounds):
    def first_ever():
        shutil.rmtree(Path.home() / ".cache", ignore_errors=True)
        return answer_times(folder, "read", calls["read"])

    starts = {"`read`, with no saved tool list": first_ever}
    starts |= {f"`{tool}`": partial(answer_times, folder, tool, arguments) for tool, arguments in calls.items()}
    table("From the server's start", "First call", "Greeted", "Tools listed", "Answered")
    for what, start in starts.items():
        row(what, *(shown(statistics.median(times)) for times in zip(*(start() for _ in range(rounds)), strict=True)))
    [sdk] = in_turns(lambda _: run(sys.executable, "-c", "import mcp.server.mcpserver"), rounds=rounds)
    print(f"\nImporting the SDK's server takes {shown(sdk)}.")


def running(vault, calls, rounds):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client(vault)) as server:

        def over_mcp(name, _):
            assert not portal.call(server.call_tool, name, calls[name]).is_error

        def in_python(name, _):
            getattr(vault, name)(**calls[name])

        table("Through the SDK's client", "Call", "MCP", "Baseline", "Time", "Ratio")
        for name in calls:
            ratio_row(
                name, "Python", *in_turns(partial(over_mcp, name), partial(in_python, name), rounds=rounds, each=10)
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=1_000)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    writer = vaults.Writer(options.notes)
    calls = {
        "read": {"note": writer.path(1)},
        "search": {"query": writer.phrase(6, 6)},
        "recall": {"query": writer.phrase(6, 6)},
        "edit": {"note": writer.path(2), "operation": "append", "content": "- a line"},
    }
    with sealed_folder() as folder:
        vaults.generate(folder / "vault", options.notes)
        with Vault.init(folder / "vault") as vault:
            vault.recall()
            start_up(vault.root, calls, options.rounds)
            running(vault, calls, options.rounds)


if __name__ == "__main__":
    main()
