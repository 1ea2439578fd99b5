"""Times whole hook processes on a vault of 10,000 notes, against a typer hello-world that imports pygit2.

Run: python tests/bench/agent_hooks.py [NOTES]
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 21
HELLO = """
import pygit2, typer
app = typer.Typer()
@app.command()
def hello(name: str = "world"): print(name)
@app.command()
def goodbye(name: str = "world"): print(name)
app()
"""


def fill(vault, count):
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(5000)]
    for number in range(count):
        labels = f"tags: [t{number % 30}]\n" + "authority: mandatory\n" * (number < 5)
        file = vault / f"f{number % 100}" / f"n{number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"---\n{labels}---\n# Note {number}\n\n{' '.join(chance.choices(words, k=120))}\n")


def main(scratch, count):
    vault = scratch / "vault"
    fill(vault, count)
    # Both sides run from bytecode, as an installed program does.
    env = {"PATH": os.environ["PATH"], "HOME": str(scratch), "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}

    def seconds(*arguments):
        started = time.perf_counter()
        subprocess.run([sys.executable, *arguments], cwd=vault, env=env, input=b"{}", capture_output=True, check=True)
        return time.perf_counter() - started

    def hook(host, event):
        return seconds("-m", "gitmem", "agent-hook", host, event)

    def after_an_edit(event):
        with open(vault / "f7" / "n7.md", "a") as file:
            file.write("More.\n")
        return hook("claude-code", event)

    seconds("-m", "gitmem", "init")
    cold = hook("claude-code", "SessionStart")
    cases = {
        "hello-world": lambda: seconds("-c", HELLO, "hello"),
        "turn end, one note edited": lambda: after_an_edit("Stop"),
        "turn end, no edit": lambda: hook("claude-code", "Stop"),
        "start, after a commit": lambda: hook("claude-code", "SessionStart"),
        "start, no change": lambda: hook("claude-code", "SessionStart"),
        "no compaction to follow": lambda: hook("cursor", "postToolUse"),
    }
    rounds = [[case() for case in cases.values()] for _ in range(ROUNDS)]
    for place, name in enumerate(cases):
        typical = statistics.median(times[place] for times in rounds)
        print(
            f"{name:28}{typical * 1000:6.0f} ms  {statistics.median(times[place] / times[0] for times in rounds):.2f}"
        )
    print(f"{'start, building the caches':28}{cold * 1000:6.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
