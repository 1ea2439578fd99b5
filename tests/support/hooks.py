"""What the tests of hooks share. Tokens are built here at run time, so that no scanner flags the repository."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.running import commit_by_hand, git, put
from tests.support.platforms import require, shell

EPISODE = "---\nlayer: episodic\n---\nThe outage began at noon.\n"
TOKEN = "gh" + "p_" + "a1B2c3" * 6
AGENT = ("--trailer", "Gitmem-Agent: bot")


def attempt(place, *arguments, env=None):
    """Run git, whatever comes of it."""
    command = ["git", "-C", str(place if isinstance(place, Path) else place.root), *map(str, arguments)]
    environment = {**os.environ, "GITMEM_DEBUG": "1", **(env or {})}
    done = subprocess.run(command, capture_output=True, encoding="utf-8", input="", env=environment)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def commit(vault, files, *options, env=None):
    """Stage files, None removing one, and commit them with the hooks on."""
    require("a shell")
    for path, content in files.items():
        (vault.root / path).unlink() if content is None else put(vault, path, content)
    git(vault, "add", "-A")
    return attempt(vault, "commit", *(options or ("-m", "By hand")), env=env)


def passes(done):
    assert done.returncode == 0 and "could not run" not in done.stderr, done.stderr
    return done


def refused(done, code):
    assert done.returncode != 0 and f"error ({code})" in done.stderr, done.stderr
    assert TOKEN not in done.stdout + done.stderr
    return done


def follow(vault, text, start):
    """Run the command in a hint, from the words it starts with to the end of the line."""
    command = re.search(f"{re.escape(start)}.*", text)[0]
    done = shell(command, cwd=vault.root, encoding="utf-8")
    assert done.returncode == 0, done.stderr


def set_policy(vault, *lines):
    commit_by_hand(vault, {".gitmem.toml": "\n".join(["format = 1", "[policy]", *lines, ""])})


def script(file, text):
    require("a shell")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n", encoding="utf-8", newline="\n")
    file.chmod(0o755)
    return file


def without_gitmem(vault):
    """The environment of a machine from which gitmem has been removed."""
    git(vault, "config", "gitmem.python", "/nowhere/python")
    return off_path()


def off_path():
    folders = [folder for folder in os.environ["PATH"].split(os.pathsep) if not shutil.which("gitmem", path=folder)]
    return {"PATH": os.pathsep.join(folders)}
