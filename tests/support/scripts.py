"""What fuzzers and benchmarks need when they run as scripts, without pytest's fixtures."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def sealed_folder():
    """A scratch folder that is also HOME, with bytecode allowed as it is for users."""
    with tempfile.TemporaryDirectory(prefix="gitmem-", ignore_cleanup_errors=True) as name:
        for variable in [key for key in os.environ if key.startswith(("GIT", "XDG_", "PYTHONDONTWRITE"))]:
            del os.environ[variable]
        os.environ.update(HOME=name, GIT_CONFIG_NOSYSTEM="1")
        Path(name, ".gitconfig").write_text("[user]\nname = bench\nemail = bench@example.com\n")
        yield Path(name)


def run(*words, cwd=None, input=b"", ok=(0,)):
    done = subprocess.run(list(map(str, words)), cwd=cwd, input=input, capture_output=True)
    assert done.returncode in ok, (words, done.stderr)
    return done.stdout
