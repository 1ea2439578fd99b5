"""gitmem beside basic-memory and markdown-vault-mcp, over MCP on stdio: python -m tests.bench.peers --help

Each tool has its own environment on the same Python, its own HOME and its own copy of the notes, and searches by
keyword. Every answer is checked. A server inherits only HOME, PATH and the like, so it sees no API key or proxy.
Versions are pinned because the settings that keep a tool off the network were read from that version's source:
read them again before raising one.
"""

import argparse
import os
import platform
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import get_default_environment, stdio_client

from tests.bench import vaults
from tests.bench.timing import git, in_turns, row, seconds, shown, table
from tests.support.scripts import run, sealed_folder

PATIENCE = 600  # seconds
FASTMCP = {  # Both peers are built on FastMCP.
    "FASTMCP_CHECK_FOR_UPDATES": "off",  # It asks for its newest version at each start.
    "FASTMCP_SHOW_SERVER_BANNER": "false",  # The banner holds a promotion, and makes that check.
    "FASTMCP_TELEMETRY_MODE": "off",  # No OpenTelemetry spans.
}


class Tool:
    """A server under test. A subclass gives its settings, and its own words for read, append and search."""

    adoption, commits = (), True
    debounce = 0  # Seconds after a write at which its file watcher starts work.

    def __init__(self, environments):
        self.bin = environments / self.name / "bin"

    def install(self, python):
        if not (self.bin / "pip").exists():
            run(python, "-m", "venv", self.bin.parent)
        run(self.bin / "pip", "install", "--quiet", "--disable-pip-version-check", self.requirement)
        ask = "import importlib.metadata as m, sys; print(m.version(sys.argv[1]), sys.version.split()[0])"
        self.version, self.python = run(self.bin / "python", "-Ic", ask, self.distribution).decode().split()

    def prepare(self, home, notes):
        """What happens before any clock starts."""
        self.home, self.folder = home, shutil.copytree(notes, home / "notes")
        shutil.copy(Path.home() / ".gitconfig", home)
        self.env = get_default_environment() | {"HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"} | self.settings()

    def adopt(self):
        """Run what a user runs before the server's first start."""
        if self.adoption:
            words = [self.bin / self.name, *self.adoption, self.folder]
            done = subprocess.run(words, env=self.env, cwd=self.home, input=b"", capture_output=True)
            assert done.returncode == 0, done

    @contextmanager
    def serving(self, portal):
        server = StdioServerParameters(command=str(self.bin / self.name), args=self.serve, env=self.env, cwd=self.home)
        with open(self.home / "stderr.log", "a") as log:
            client = Client(stdio_client(server, errlog=log), read_timeout_seconds=PATIENCE)
            with portal.wrap_async_context_manager(client) as self.client:
                self.portal = portal
                yield

    def call(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert not result.is_error, (self.name, tool, arguments, result.content)
        return "".join(part.text for part in result.content)

    def finds(self, query, path):
        return path in self.search(query)

    def tip(self):
        """Read from the file, since a git process for each look would slow the commit that is awaited."""
        return (self.folder / ".git/refs/heads/main").read_text() if self.commits else None


class Gitmem(Tool):
    """Answers an edit once it is synced to disk and committed."""

    name, distribution = "gitmem", "gitmem-vault"
    requirement = Path(__file__).parents[2]  # pip installs a checkout afresh each time.
    adoption, serve = ("init",), ("mcp",)

    def settings(self):
        return {"GITMEM_VAULT": str(self.folder)}

    def read(self, path):
        return self.call("read", note=path)

    def append(self, path, text):
        self.call("edit", note=path, operation="append", content=text)

    def search(self, query):
        return self.call("search", query=query, limit=10)


class BasicMemory(Tool):
    """Adds a permalink to each note, may answer an edit before it writes the file, and makes no commit."""

    name = distribution = "basic-memory"
    requirement, commits, debounce = "basic-memory==0.24.1", False, 1
    # Its documented way in. A server left to index by itself is slower: its watcher sees the permalinks it writes.
    adoption, serve = ("project", "add", "--local", "--default", "notes"), ("mcp", "--project", "notes")

    def settings(self):
        return FASTMCP | {
            "BASIC_MEMORY_AUTO_UPDATE": "false",  # It looks for a release at start, and installs it.
            "BASIC_MEMORY_NO_PROMOS": "1",  # No cloud promotion, and no analytics.
            "BASIC_MEMORY_LOGFIRE_ENABLED": "false",  # No traces. This is the default.
            "BASIC_MEMORY_FORCE_LOCAL": "true",  # No call is routed to its cloud.
            "BASIC_MEMORY_DEFAULT_SEARCH_TYPE": "text",  # The default, hybrid, needs a model.
            "HF_HUB_OFFLINE": "1",  # No model is downloaded, even if a note lacks `embed: false`.
        }

    def read(self, path):
        return self.call("read_note", identifier=path)

    def append(self, path, text):
        self.call("edit_note", identifier=path, operation="append", content=text)

    def search(self, query):
        return self.call("search_notes", query=query, search_type="text", page_size=10, output_format="json")


class MarkdownVault(Tool):
    """Answers an edit once the file is written; it indexes and commits in the background."""

    name = distribution = "markdown-vault-mcp"
    # The other two see hand edits; this one needs an extra for that. Extras that bring models are left out.
    requirement, serve, debounce = "markdown-vault-mcp[file-watcher]==5.1.0", ("serve",), 2

    def settings(self):
        # EMBEDDINGS_PATH and EMBEDDING_PROVIDER must stay unset: with the first it probes for Ollama, and with
        # the second it loads a model. Without GIT_REPO_URL and GIT_TOKEN it commits, but never pulls or pushes.
        settings = {
            "SOURCE_DIR": str(self.folder),
            "INDEX_PATH": str(self.home / "index.db"),  # Otherwise it rebuilds the index at each start.
            "DEFAULT_SEARCH_MODE": "keyword",
            "GIT_LFS": "false",  # As it advises without LFS. Otherwise it runs `git lfs pull`.
            "KV_STORE_URL": "memory://",  # Otherwise it writes under /data, if there is one.
        }
        return FASTMCP | {f"MARKDOWN_VAULT_MCP_{key}": value for key, value in settings.items()}

    def prepare(self, home, notes):
        """It commits only in a repository that is already there."""
        super().prepare(home, notes)
        for words in (("init", "-b", "main"), ("add", "."), ("commit", "-m", "Notes")):
            git(self.folder, *words)

    def read(self, path):
        return self.call("read", path=path)

    def append(self, path, text):
        self.call("append", path=path, content=text)

    def search(self, query):
        return self.call("search", query=query, mode="keyword", limit=10)


def write_notes(folder, count):
    """Generate notes; give each one's path, with the first six words under its title as its query."""
    vaults.generate(folder, count)
    queries = {}
    for file in sorted(folder.rglob("*.md")):
        # basic-memory has no switch for embedding but this key, note by note. Every tool gets the same bytes.
        file.write_text(text := file.read_text().replace("---\n", "---\nembed: false\n", 1))
        sentence = text.split("\n\n")[2]
        queries[file.relative_to(folder).as_posix()] = " ".join(re.findall(r"\w+", sentence.lower())[:6])
    return queries


def wait_until(condition, what, pause=0.001):
    """Pauses grow with the wait, so that asking neither slows a tool much nor adds over 5% to its time."""
    start = time.perf_counter()
    while not condition():
        waited = time.perf_counter() - start
        assert waited < PATIENCE, f"Gave up waiting for {what}"
        time.sleep(max(pause, waited / 20))


def settle(window):
    """Wait until the servers are idle, so that work one has put off is not charged to the next call."""

    def used():
        total = 0
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    def idle():
        before = used()
        time.sleep(window)
        return abs(used() - before) < window / 10

    wait_until(idle, "the servers to go idle")


def first_index(tool, portal, queries):
    """A background index answers while it is partial, so ten notes from across the folder must be found."""
    paths = list(queries)[:: -max(1, len(queries) // 10)]
    start = time.perf_counter()
    tool.adopt()
    with tool.serving(portal):

        def all_found():
            while paths and tool.finds(queries[paths[0]], paths[0]):
                del paths[0]
            return not paths

        wait_until(all_found, f"{tool.name} to index", pause=0.05)
        taken = time.perf_counter() - start
        settle(2)
    return taken


def start_up(tool, portal, query, path):
    start = time.perf_counter()
    with tool.serving(portal):
        assert tool.finds(query, path), (tool.name, query, path)
        taken = time.perf_counter() - start
        settle(0.5)
    return taken


def edit(tool, path, word):
    """The seconds until an append is answered, and until it is in the file and, if the tool commits, in git."""
    line, tip = f"- Remember {word}", tool.tip()

    def saved():
        return line in (tool.folder / path).read_text() and (not tool.commits or tool.tip() != tip)

    answered = seconds(tool.append, path, line)
    done = answered + (0 if saved() else seconds(wait_until, saved, f"{tool.name} to save {path}"))
    assert not tool.commits or line in git(tool.folder, "show", f"HEAD:{path}").decode(), (tool.name, path)
    wait_until(lambda: tool.finds(word, path), f"{tool.name} to find its edit", pause=0.05)
    time.sleep(tool.debounce)
    settle(0.2)
    return answered, done


def calls(tools, queries):
    paths = random.Random(0).choices(list(queries), k=60)

    def reading(tool):
        def read(number):
            assert queries[paths[number]] in tool.read(paths[number]).lower(), (tool.name, paths[number])

        return read

    def searching(tool):
        def search(number):
            assert tool.finds(queries[paths[number]], paths[number]), (tool.name, paths[number])

        return search

    yield "Read", in_turns(*map(reading, tools), rounds=5, each=10)
    yield "Search", in_turns(*map(searching, tools), rounds=5, each=10)
    edits = [[edit(tool, path, f"zq{number}x") for tool in tools] for number, path in enumerate(paths[:12])][1:]
    for part, what in enumerate(("Edit, until answered", "Edit, until in the file and any commit is made")):
        yield what, [statistics.median(times[part] for times in column) for column in zip(*edits, strict=True)]


def measure(tools, portal, queries):
    yield "First index", [first_index(tool, portal, queries) for tool in tools]
    path = next(iter(queries))
    starts = [[start_up(tool, portal, queries[path], path) for tool in tools] for _ in range(3)]
    yield "Start-up", [statistics.median(column) for column in zip(*starts, strict=True)]
    with ExitStack() as servers:
        for tool in tools:
            servers.enter_context(tool.serving(portal))
        settle(2)
        yield from calls(tools, queries)


def compare(tools, count):
    with sealed_folder() as scratch, start_blocking_portal() as portal:
        queries = write_notes(scratch / "notes", count)
        for tool in tools:
            tool.prepare(scratch / tool.name, scratch / "notes")
        pythons = " and ".join(sorted({tool.python for tool in tools}))
        machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}"
        print(f"{machine}, Python {pythons}, {run('git', '--version').decode().strip()}")
        title = f"{count:,} generated notes over MCP (in brackets, the time as a multiple of gitmem's)"
        table(title, "What", *(f"{tool.name} {tool.version}" for tool in tools))
        for what, (ours, *theirs) in measure(tools, portal, queries):
            row(what, shown(ours), *(f"{shown(each)} (**{each / ours:.1f}x**)" for each in theirs))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--environments", type=Path, help="keep the tools' environments here, not in a temporary place")
    parser.add_argument("--python", default=sys.executable, help="makes missing environments; 3.12 or later")
    parser.add_argument("--notes", type=int, default=1_000)
    parser.add_argument("--without", help="a tool to leave out, such as basic-memory, whose first index takes minutes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="gitmem-peers-") as temporary:
        environments = Path(options.environments or temporary).resolve()
        tools = [kind(environments) for kind in (Gitmem, BasicMemory, MarkdownVault) if kind.name != options.without]
        for tool in tools:
            tool.install(options.python)
        compare(tools, options.notes)


if __name__ == "__main__":
    main()
