"""What reaches the model, and what is committed, when a real host runs gitmem. `python -m tests.hosts` runs these."""

import shutil
import socket

import pytest

from gitmem import Vault
from tests.hosts import mock_model
from tests.hosts.programs import PROGRAMS
from tests.running import commit_by_hand, git, gitmem, put

RULE = "Never deploy on a Friday."
PROXY = "The database proxy drops idle connections after a minute."
POOL = "Keep the pool at twenty: the licence allows no more."
ASK = "Why does the database proxy drop idle connections?"
OLD_LINE, NEW_LINE = "    return Pool(20)", "    return Pool(40)"


@pytest.fixture
def project(code):
    commit_by_hand(code, {"src/db.py": f"def connect():\n{OLD_LINE}\n"})
    with Vault.init(code, project=True) as vault:
        vault.write("rule", RULE, authority="mandatory")
        vault.write("proxy", PROXY)
        vault.write("pool", POOL, sources=["src/db.py#connect"])
        vault.write("mine", "The person's own note.")
        yield vault


@pytest.fixture(params=PROGRAMS)
def host(request, home, code, project):
    program = PROGRAMS[request.param]
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("a host must reach only the mock; run: python -m tests.hosts")
    if not shutil.which(program.executable):
        pytest.skip(f"{program.executable} is not on PATH")
    gitmem(code, "setup", program.name, *program.setup_flags)
    with mock_model.serving() as model:
        yield program(home, code, model)


def only(*names):
    return pytest.mark.parametrize("host", names, indirect=True)


def authors(vault, path):
    return git(vault, "log", "--format=%an", "--", path).splitlines()


def test_a_whole_conversation(host, project):
    put(project, "mine.md", "The person's uncommitted edit.\n")
    opening, after_read, after_edit, *_, last = host.say(
        ASK,
        host.read("src/db.py"),
        host.edit("src/db.py", OLD_LINE, NEW_LINE),
        host.read("src/db.py"),
        host.save(".gitmem/by-file.md", "Saved as a file.\n"),
        host.shell("gitmem write by-shell --content 'Saved from the shell.'"),
        *host.load_tools(),
        host.gitmem("write", note="by-tool", content="Saved with a tool."),
        host.gitmem("verify", note="pool"),
    )
    assert RULE in opening and "memory://pool" in opening, "the brief"
    assert PROXY in opening and POOL not in opening, "the prompt's note, and no other"
    assert POOL in after_read, "the file's note"
    assert "memory://pool has become **stale**" in after_edit
    assert [last.count(text) for text in (RULE, PROXY, POOL, "has become **stale**")] == [1, 1, 1, 1]
    assert [authors(project, f"by-{way}.md") for way in ("file", "shell", "tool")] == [[host.name]] * 3
    assert authors(project, "pool.md")[0] == host.name and project.stale().results == []
    assert git(project, "status", "--porcelain") == " M mine.md"


@only("claude-code", "codex")
def test_a_resumed_conversation_gets_no_note_twice(host):
    host.say(ASK, host.read("src/db.py"))
    *_, last = host.say(ASK, host.read("src/db.py"), resume=True)
    assert [last.count(text) for text in (PROXY, POOL)] == [1, 1]


@only("gemini")
def test_a_host_that_drops_a_prompts_notes_on_resuming_gets_them_again(host):
    host.say(ASK)
    [opening] = host.say(ASK, resume=True)
    assert opening.count(PROXY) == 1


def test_after_a_compaction_in_the_middle_of_a_turn_the_brief_and_a_files_note_come_again(host):
    host.say("Hello.", host.shell("seq 2000"))  # Gemini compacts only whole turns.
    last_straw = host.shell("seq 2000")._replace(tokens=host.nearly_full)
    *_, compacted, last = host.say(ASK, host.read("src/db.py"), last_straw, host.shell("head src/db.py"), resume=True)
    assert "The work so far." in compacted
    assert RULE in last.partition("The work so far.")[2] and last.count(POOL) == compacted.count(POOL) + 1


def test_the_server_is_there_for_the_first_request(host):
    host.say("Hello.")
    host.is_patient = False
    [opening] = host.say("Hello.")
    assert "mcp__gitmem" in opening or "mcp_gitmem_recall" in opening


def test_the_fullest_brief_arrives_whole(host, project):
    commit_by_hand(project, {f"notes/{number}.md": f"# Заметка о теме {number}\n" for number in range(900)})
    project.recall()
    [opening] = host.say("Hello.")
    brief = gitmem(host.project, "agent-hook", host.name, "SessionStart").stdout
    assert opening.count("Заметка о теме") == brief.decode("unicode-escape").count("Заметка о теме") > 100


def test_the_longest_reply_arrives_whole(host, project):
    project.write("long", "".join(f"Line {number} of a long note.\n" for number in range(5000)))
    *_, last = host.say("Hello.", *host.load_tools(), host.gitmem("read", note="long"))
    shown = last.count(" of a long note.")
    assert shown > 1000 and f"Line {shown - 1} of" in last and f"{shown + 1}-5000" in last


def test_the_tools_and_the_hooks_use_the_vault_that_the_environment_names(host, tmp_path):
    with Vault.init(tmp_path / "other") as other:
        other.write("rule", "The other vault's rule.", authority="mandatory")
    host.env["GITMEM_VAULT"] = str(other.root)
    opening, *_ = host.say("Hello.", *host.load_tools(), host.gitmem("write", note="found", content="Text."))
    assert "The other vault's rule." in opening and authors(other, "found.md") == [host.name]


@only("codex")
def test_without_auto_approve_the_host_still_asks_before_a_write(host, project):
    gitmem(host.project, "setup", host.name, "--remove")
    gitmem(host.project, "setup", host.name)
    _, after_read, _ = host.say(
        "Hello.", host.gitmem("read", note="proxy"), host.gitmem("write", note="unasked", content="Text.")
    )
    assert PROXY in after_read and authors(project, "unasked.md") == []
