"""One agent has one name, whether it comes by hook, by MCP or through its shell."""

import pytest

from gitmem.host_table import HOSTS
from tests.running import commit_by_hand, git, gitmem, gitmem_json, put
from tests.support.agent_hooks import Chat
from tests.support.mcp import Served

CLIENTS = {
    "claude-code": "claude-code",
    "codex": "codex-mcp-client",
    "cursor": "cursor-vscode",
    "gemini": "gemini-cli-mcp-client",
}
IN_GEMINI = {"GEMINI_CLI": "1"}
OPT_OUT = "GITMEM_DETECT_AGENT=0"


def last_author(vault):
    return git(vault, "log", "-1", "--format=%an")


@pytest.mark.parametrize("host", HOSTS)
def test_a_hosts_hook_server_and_shell_all_commit_under_its_name(vault, host):
    chat = Chat(host, vault.root)
    chat.prompt()
    put(vault, "by-hook.md", "Saved as a file.\n")
    chat.stop()
    Served(vault, client=CLIENTS[host])("write", note="by-mcp", content="Text.")
    gitmem(vault, "write", "by-shell", "--content", "Text.", env={HOSTS[host].shell_variable: "1"})
    assert git(vault, "log", "-3", "--format=%an|%cn").splitlines() == [f"{host}|Test Person"] * 3
    assert len(vault.log(agent=host).entries) == 3


@pytest.mark.parametrize(
    ("env", "flags", "author"),
    [
        ({"GITMEM_DETECT_AGENT": "0"}, [], "Test Person"),
        ({"GITMEM_AGENT": "reviewer"}, [], "reviewer"),
        ({}, ["--agent", "reviewer"], "reviewer"),
        ({"GEMINI_CLI": ""}, [], "Test Person"),
        ({"CLAUDECODE": "1"}, [], "gemini"),
    ],
)
def test_an_explicit_name_or_the_opt_out_wins_over_the_shell(vault, env, flags, author):
    gitmem(vault, "write", "a", "--content", "Text.", *flags, env=IN_GEMINI | env)
    assert last_author(vault) == author


def test_python_never_detects_a_host(vault, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI", "1")
    gitmem(vault, "write", "a", "--content", "Text.")
    vault.write("b", "Text.")
    assert last_author(vault) == "Test Person"


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("edit locked append --content More.", "locked"),
        ("edit diary append --content More. --force", "immutable"),
        ("accept idea", "protected"),
        ("review --done", "protected"),
        ("undo", "usage"),
    ],
)
def test_a_shell_is_held_to_the_agents_rules_and_told_how_a_person_opts_out(vault, words, code):
    vault.write("locked", "Text.", metadata={"locked": True})
    vault.write("diary", "Text.", layer="episodic")
    vault.write("proposed", "Text.", propose="idea")
    vault.write("latest", "Text.")
    error = gitmem_json(vault, *words.split(), env=IN_GEMINI, code=None)["error"]
    assert error["code"] == code and OPT_OUT in error["hint"] and "GEMINI_CLI" in error["hint"]
    gitmem(vault, *words.split(), env=IN_GEMINI | {"GITMEM_DETECT_AGENT": "0"})


def test_the_opt_out_is_named_only_where_it_would_help(vault):
    vault.write("locked", "Text.", metadata={"locked": True})
    assert OPT_OUT.encode() not in gitmem(vault, "read", "absent", env=IN_GEMINI, code=3).stderr
    assert OPT_OUT.encode() not in gitmem(vault, "delete", "locked", "--agent", "bot", env=IN_GEMINI, code=5).stderr
    put(vault, "locked.md", "Changed by hand.\n")
    assert OPT_OUT.encode() in gitmem(vault, "commit", env=IN_GEMINI).stderr


def test_plain_git_in_a_hosts_shell_is_the_agents_too(vault):
    commit_by_hand(vault, {"locked.md": "---\nlocked: true\n---\nText.\n"})
    gitmem(vault, "hooks", "install")
    put(vault, "new.md", "Text.\n")
    git(vault, "add", "new.md")
    git(vault, "commit", "-qm", "Add a note", env=IN_GEMINI)
    assert vault.log(limit=1).entries[0].agent == "gemini"


def test_filters_by_the_hosts_name_find_what_earlier_releases_committed(vault):
    vault.write("old", "About pools.", agent="gemini-cli-mcp-client")
    vault.write("new", "About pools.", agent="gemini")
    vault.write("other", "About pools.", agent="codex")
    assert len(vault.log(agent="gemini").entries) == 2
    for found in (vault.list(agent="gemini"), vault.search("pools", agent="gemini")):
        assert sorted(note.path for note in found.results) == ["new.md", "old.md"]


@pytest.mark.parametrize("earlier", ["gemini-cli-mcp-client", None])
def test_a_key_that_was_used_under_an_earlier_name_replays(vault, earlier):
    first = vault.write("a", "Text.", key="k1", agent=earlier)
    again = gitmem_json(vault, "write", "a", "--content", "Text.", "--key", "k1", env=IN_GEMINI)
    assert (again["replayed"], again["commit"]) == (True, first.commit)
