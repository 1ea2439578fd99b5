"""Every test runs with its own HOME and git config, so nothing of the developer's leaks in or is touched."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pygit2
import pytest
from hypothesis import HealthCheck, settings

from gitmem import Vault

pytest.register_assert_rewrite("tests.running")
settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
# A run started in the background ignores Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    (folder / ".gitconfig").write_text(
        "[user]\nname = Test Person\nemail = person@example.com\n[init]\ndefaultBranch = main\n"
    )
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITMEM_", "XDG_", "CLAUDE", "CODEX_")) or name in (
            "EMAIL",
            "FORCE_COLOR",
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(folder)
    # libgit2 looks for config files once per process.
    levels = pygit2.enums.ConfigLevel
    for level in (levels.SYSTEM, levels.XDG, levels.GLOBAL):
        pygit2.settings.search_path[level] = str(folder)
    return folder


@pytest.fixture
def vault(tmp_path, tmp_path_factory):
    """A new vault. Copying one takes a tenth of the time of making one."""
    template = tmp_path_factory.getbasetemp() / "new-vault"
    if not template.exists():
        Vault.init(template).close()
    with Vault.open(shutil.copytree(template, tmp_path / "vault")) as opened:
        yield opened
