"""What fuzzers and benchmarks need when they run as scripts, without pytest's fixtures."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

_LEFT_OUT = ("GIT", "XDG_", "PYTHONDONTWRITE", "CLAUDE", "CODEX_", "GEMINI_", "CURSOR_")


@contextmanager
def sealed_folder():
    """A scratch folder that is also HOME, with bytecode allowed as it is for users, and no resident process."""
    with tempfile.TemporaryDirectory(prefix="gitmem-", ignore_cleanup_errors=True) as name:
        for variable in [key for key in os.environ if key.startswith(_LEFT_OUT)]:
            del os.environ[variable]
        os.environ.update(HOME=name, GIT_CONFIG_NOSYSTEM="1", GITMEM_RESIDENT="0")
        Path(name, ".gitconfig").write_text("[user]\nname = bench\nemail = bench@example.com\n")
        yield Path(name)


def run(*words, cwd=None, input=b"", ok=(0,), env=None):
    done = subprocess.run(list(map(str, words)), cwd=cwd, input=input, env=env, capture_output=True)
    assert done.returncode in ok, (words, done.stderr)
    return done.stdout
