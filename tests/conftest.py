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

pytest.register_assert_rewrite("tests.running", "tests.support")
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
        if name.startswith(("GIT_", "GITMEM_", "XDG_", "CLAUDE", "CODEX_", "GEMINI_", "CURSOR_")) or name in (
            "EMAIL",
            "FORCE_COLOR",
        ):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GITMEM_RESIDENT", "0")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(folder)
    # libgit2 looks for config files once per process.
    levels = pygit2.enums.ConfigLevel
    for level in (levels.SYSTEM, levels.XDG, levels.GLOBAL):
        pygit2.settings.search_path[level] = str(folder)
    return folder


@pytest.fixture(scope="session")
def shared_resident():
    from tests.support.resident import Resident

    with Resident() as started:
        yield started


@pytest.fixture
def resident(shared_resident, monkeypatch):
    """Every command that the test starts, and every hook that git starts, goes through a resident process."""
    return shared_resident.use(monkeypatch)


@pytest.fixture(autouse=True)
def _resident_on_request(home, request):
    if request.config.getoption("--resident"):
        request.getfixturevalue("resident")


@pytest.fixture(autouse=True)
def _skip_what_this_machine_cannot_do(home, request):
    for mark in request.node.iter_markers("needs"):
        from tests.support.platforms import require

        require(*mark.args)


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*abilities): skip without them; see tests/support/platforms.py")


def pytest_addoption(parser):
    parser.addoption("--resident", action="store_true", help="Run every command through a resident process.")
    parser.addoption("--in-repo", action="store_true", help="Make every `vault` a folder of a code repository.")


@pytest.fixture
def vault(request, tmp_path, tmp_path_factory):
    """A new vault, or `docs/` of a code repository. Copying one takes a tenth of the time of making one."""
    in_repo = getattr(request, "param", None) == "in-repo" or request.config.getoption("--in-repo")
    template = tmp_path_factory.getbasetemp() / ("new-in-repo-vault" if in_repo else "new-vault")
    if not template.exists():
        Vault.init(_new_code(template) / "docs" if in_repo else template, in_repo=in_repo).close()
    with Vault.open(shutil.copytree(template, tmp_path / "vault")) as opened:
        yield opened


@pytest.fixture
def code(tmp_path):
    """A code repository with one commit and no vault."""
    return _new_code(tmp_path / "code")


def _new_code(root):
    from tests.running import commit_by_hand, git

    git(root.parent, "init", "-q", root)
    commit_by_hand(root, {"src/app.py": "print()\n"})
    return root


@pytest.fixture
def put(vault):
    """Save files as an editor would, with no commit."""

    from tests.running import put as put_file

    def save(files):
        for path, content in files.items():
            put_file(vault, path, content)

    return save


@pytest.fixture
def found(vault):
    """The paths that a search gives, in order."""
    return lambda query, **options: [hit.path for hit in vault.search(query, **options).results]


@pytest.fixture
def team(tmp_path, tmp_path_factory):
    from tests.support.team import Team

    made = Team(tmp_path, tmp_path_factory.getbasetemp() / "team")
    yield made
    made.close()


@pytest.fixture
def one(team):
    return team.first


@pytest.fixture
def two(team):
    return team.open("two")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def serve():
    from tests.support.mcp import Served

    started = []

    def start(*arguments, **terms):
        started.append(Served(*arguments, **terms))
        return started[-1]

    yield start
    for each in started:
        each.dispatcher.vaults.close()
