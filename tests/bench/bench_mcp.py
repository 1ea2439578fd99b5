"""A call through the official MCP client, beside the same call in Python: python -m tests.bench.bench_mcp"""

import json
from functools import partial

from anyio.from_thread import start_blocking_portal

from gitmem import Vault
from tests.bench.timing import in_turns, ratio_row, table
from tests.support.mcp import client
from tests.support.scripts import sealed_folder

CALLS = {
    "read": {"note": "note-1"},
    "edit": {"note": "note-2", "operation": "append", "content": "- a line"},
    "search": {"query": "topic 3"},
}


def main():
    with sealed_folder() as folder, start_blocking_portal() as portal:
        for number in range(200):
            (folder / "vault").mkdir(exist_ok=True)
            (folder / "vault" / f"note-{number}.md").write_text(f"# Note {number}\n\nAbout [[topic {number % 9}]].\n")
        vault = Vault.init(folder / "vault")
        with portal.wrap_async_context_manager(client(vault)) as server:

            def over_mcp(name, _):
                assert not portal.call(server.call_tool, name, CALLS[name]).is_error

            def in_python(name, _):
                getattr(vault, name)(**CALLS[name])

            tools = portal.call(server.list_tools).model_dump(by_alias=True, exclude_none=True)
            table(f"tools/list: {len(json.dumps(tools)):,} characters", "Call", "MCP", "Baseline", "Time", "Ratio")
            for name in CALLS:
                times = in_turns(partial(over_mcp, name), partial(in_python, name), rounds=10, each=10)
                ratio_row(name, "Python", *times)


if __name__ == "__main__":
    main()
