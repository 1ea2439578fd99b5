"""Whole processes, as a person or a host starts them: through the resident process, and each alone."""

import json
import os
import sys
from functools import partial
from itertools import count

from tests.bench.timing import GITMEM, in_turns, row, shown, table
from tests.support.resident import wait_until
from tests.support.scripts import run

HELLO = """
import typer
app = typer.Typer()
@app.command()
def hello(name: str = "world"): print(name)
@app.command()
def bye(): pass
app()
"""


class Ways:
    """The ways to run a command, by name. Each is a function of the command's words."""

    def __init__(self, resident, beside):
        served = {**os.environ, "GITMEM_RESIDENT": "1", "XDG_RUNTIME_DIR": str(resident.folder), "CI": ""}
        self.resident = resident
        self.runs = {"Resident": partial(run, GITMEM, env=served), "Alone": partial(run, GITMEM)}
        if sys.platform != "linux":
            del self.runs["Resident"]
        if beside:
            self.runs["Beside"] = partial(run, beside)

    def warm_up(self, folder):
        for way in self.runs.values():
            way("search", "warm", "--since", "9y", cwd=folder)
        if "Resident" in self.runs:
            wait_until(lambda: [path for path in self.resident.folder.glob("*/*") if not path.suffix])

    def heading(self, title):
        table(title, "What", "Baseline", *self.runs)

    def row(self, what, baseline, theirs, ours):
        row(what, f"{baseline}: {shown(theirs)}", *(f"{shown(each)}, {each / theirs:.2f}x" for each in ours))

    def compare(self, what, work, baseline, their_work, rounds=15):
        """`work` is given a way and a running number."""
        theirs, *ours = in_turns(their_work, *(partial(work, way) for way in self.runs.values()), rounds=rounds)
        self.row(what, baseline, theirs, ours)

    def resident_megabytes(self):
        """Pages that the server and its workers share are counted once."""
        return sum(process.memory_full_info().pss for process in self.resident.processes()) / 1e6


def measure(bench, ways):
    folder, serial = bench.folder, count()

    def command(words_of):
        return lambda way, number: way(*words_of(number), cwd=folder)

    def hook(event, fields_of=lambda number: {}):
        def send(way, number):
            # Each prompt is in a new conversation, so that no note is skipped for having been sent.
            fields = {"cwd": str(folder), "hook_event_name": event, "session_id": f"s{next(serial)}"}
            stdin = json.dumps(fields | fields_of(number)).encode()
            return way("agent-hook", "claude-code", event, cwd=folder, input=stdin)

        return send

    def read_file(number):  # Any file that is no note will do.
        return {"tool_name": "Read", "tool_input": {"file_path": str(folder / ".gitattributes")}}

    python = "`python -c pass`", lambda number: run(sys.executable, "-c", "pass")
    hello = "A typer hello-world", lambda number: run(sys.executable, "-c", HELLO, "hello")
    commit, grep = ("`git add` + `git commit`", bench.add_and_commit), ("`git grep -il`", bench.grep)
    assert b"additionalContext" in hook("SessionStart")(ways.runs["Alone"], 0)
    ways.compare("`read`", command(lambda n: ["read", bench.note(n)]), *python)
    ways.compare("`edit`", command(lambda n: ["edit", bench.note(n), "append", "--content", "- more"]), *commit)
    ways.compare("`search`", command(lambda n: ["search", bench.query(n)]), *grep)
    ways.compare("Prompt hook", hook("UserPromptSubmit", lambda n: {"prompt": bench.query(n)}), *grep)
    ways.compare("File hook", hook("PostToolUse", read_file), *grep)
    ways.compare("Start hook", hook("SessionStart"), *grep, rounds=7)
    ways.compare("End-of-turn hook", hook("Stop"), *grep, rounds=7)
    ways.compare("`--version`", command(lambda n: ["--version"]), *python)
    ways.compare("`--help`", command(lambda n: ["--help"]), *hello)
