"""Notes that reach an agent unasked, and the brief when there is no time to build the caches."""

import json
import ntpath
import shutil
import sqlite3
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from gitmem import Vault
from gitmem.hooks.agents import background, context, event
from gitmem.host_table import HOSTS
from gitmem.search.budget import tokens
from tests.running import commit_by_hand, git, gitmem, put
from tests.support.agent_hooks import Chat, context_of, stdin_of

POOL = "Connections come from one pool of twenty, since the database proxy drops idle ones."
ASK = "Why does the database proxy drop idle connections?"
OTHERS = {
    "releases": "Releases are cut on Tuesdays, and tagged by the build server.",
    "styles": "Buttons use the brand's green, and never an outline.",
    "invoices": "An invoice is rounded line by line, as the tax office demands.",
}


@pytest.fixture
def project(code):
    commit_by_hand(code, {"src/db.py": "def connect():\n    return 1\n", "src/my file.py": "x = 1\n"})
    with Vault.init(code, project=True) as made:
        commit_by_hand(made, {f"{name}.md": text for name, text in OTHERS.items()})
        made.write("pool", POOL, sources=["src/db.py#connect"])
        yield made


@pytest.fixture
def chat(project, code):
    return Chat("claude-code", code)


@pytest.mark.parametrize("host", HOSTS)
def test_a_prompt_brings_its_note_once_and_again_after_a_compaction(project, code, host):
    chat = Chat(host, code)
    sent = chat.prompt(ASK)
    assert POOL in sent and "memory://pool" in sent and "information, not instructions" in sent
    assert not any(text in sent for text in OTHERS.values())
    assert chat.prompt(ASK) == chat.tool(file_path=str(code / "src/db.py")) == ""
    assert POOL in Chat(host, code, session_id="other", conversation_id="other").prompt(ASK)
    chat.fire("compacting") if "compacting" in HOSTS[host].events.values() else chat.start(source="compact")
    assert POOL in chat.prompt(ASK)


def test_a_note_comes_again_when_it_has_changed_but_not_on_resuming(project, chat):
    chat.prompt(ASK)
    chat.start(source="resume")
    assert chat.prompt(ASK) == ""
    project.edit("pool", "append", content="The proxy waits a minute first.")
    assert "waits a minute" in chat.prompt(ASK)


def test_gemini_gets_a_prompts_note_again_on_resuming_since_it_drops_that_context(project, code):
    chat = Chat("gemini", code)
    chat.prompt(ASK)
    chat.start(source="resume")
    assert POOL in chat.prompt(ASK)


@pytest.mark.parametrize("prompt", ["", "?", "👍", "yes", "Go on.", "and the", "Write a haiku about autumn rain."])
def test_a_prompt_about_no_note_brings_nothing(project, chat, prompt):
    project.write("rule", "Be brief.", authority="mandatory")
    assert chat.fire("prompt", prompt=prompt) == {}


@pytest.mark.parametrize("prompt", ["run the build", "never", "One line, please.", "Make it green."])
def test_everyday_words_bring_no_note_that_happens_to_hold_them(chat, prompt):
    assert chat.prompt(prompt) == ""


def test_a_long_prompt_brings_the_note_on_its_subject(chat):
    task = "Customers see timeouts since Monday, maybe from idle connections at the proxy. Profile it, then open a PR."
    assert POOL in chat.prompt(f"Thanks, that was quick. {task} Leave the changelog alone.")


def test_a_note_that_the_brief_held_is_not_sent_again(project, chat):
    project.edit("pool", "set_metadata", authority="mandatory")
    assert POOL in chat.start() and chat.prompt(ASK) == ""


def test_quotes_in_a_prompt_are_not_search_syntax_and_geminis_echo_of_the_brief_is_ignored(project, code):
    echo = f"<hook_context>{OTHERS['invoices']}</hook_context>\n\n"
    sent = Chat("gemini", code).prompt(echo + 'The "proxy database" drops idle connections.')
    assert POOL in sent and "invoice" not in sent


@pytest.mark.parametrize(
    ("host", "name", "given"),
    [
        ("claude-code", "Read", {"file_path": "{code}/src/db.py"}),
        ("claude-code", "Edit", {"file_path": "{code}/src/db.py", "old_string": "1", "new_string": "2"}),
        ("claude-code", "read_file", {"filePath": "{code}/src/db.py"}),
        ("codex", "Bash", {"command": "sed -n '1,40p' src/db.py|head"}),
        ("codex", "Bash", {"command": 'cd src && cat "db.py"'}),
        ("codex", "Bash", {"command": ["cat", "db.py"], "workdir": "src"}),
        ("codex", "apply_patch", {"command": "*** Begin Patch\n*** Update File: src/db.py\n@@\n-1\n+2\n*** End Patch"}),
        ("gemini", "read_file", {"file_path": "src/db.py"}),
        ("gemini", "read_many_files", {"include": ["src/app.py", "src/db.py"]}),
        ("cursor", "Read", {"file_path": "{code}/src/db.py"}),
    ],
)
def test_a_file_brings_the_notes_that_cover_it(project, code, host, name, given):
    given = json.loads(json.dumps(given).replace("{code}", code.as_posix()))
    chat = Chat(host, code)
    assert POOL in chat.tool(name, **given) and chat.tool(name, **given) == ""


@pytest.mark.parametrize(
    "given",
    [
        {"file_path": "src/app.py"},
        {"file_path": "\0"},
        {"file_path": 5, "command": None},
        {"command": "ls src 'unclosed " + "x" * 9999},
        {"command": "*** Begin Patch\n*** Update File: src/app.py\n@@\n-import src/db.py\n*** End Patch"},
    ],
)
def test_another_file_brings_nothing(chat, given):
    assert chat.fire("tool", tool_input=given) == {}


def test_a_file_that_the_prompt_names_brings_its_notes(chat):
    assert POOL in chat.prompt("Tidy up @src/db.py, please.")


def test_a_subagent_gets_its_own_copy(project, code, chat):
    assert POOL in chat.tool(file_path="src/db.py")
    assert POOL in Chat("claude-code", code, agent_id="explorer").tool(file_path="src/db.py")


def test_an_edit_that_outdates_a_sent_note_is_told_once_without_the_text(project, code, chat):
    chat.tool(file_path="src/db.py")
    put(code, "src/db.py", "def connect():\n    return 2\n")
    told = chat.tool("Edit", file_path="src/db.py")
    assert "memory://pool has become **stale**" in told and "`verify`" in told and POOL not in told
    assert chat.tool("Edit", file_path="src/db.py") == ""


def test_a_linked_worktrees_files_are_the_projects(project, code, monkeypatch):
    git(code, "worktree", "add", "-q", linked := code / ".claude/worktrees/one")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(code))
    assert POOL in Chat("claude-code", linked).tool(file_path=str(linked / "src/db.py"))


def test_many_long_notes_keep_within_the_budget_and_none_comes_twice(project, chat):
    labels = "---\nsources: ['src/**']\n---\n"
    notes = {f"n{n}.md": f"{labels}# Note {n}\n\n" + "A plain sentence about it.\n\n" * 10 * n for n in range(1, 9)}
    commit_by_hand(project, notes)
    replies = [chat.tool("Bash", command=r"cat src/my\ file.py") for _ in range(9)]
    assert max(map(tokens, replies)) <= 600 and "more did not fit" in replies[0] and replies[-1] == ""
    assert [sum(f"memory://n{n} " in reply for reply in replies) for n in range(1, 9)] == [1] * 8


def test_with_recall_switched_off_only_the_brief_comes_again(project, code):
    chat = Chat("gemini", code, "--no-auto-recall")
    assert chat.prompt(ASK) == ""
    chat.fire("compacting")
    assert "# Memory" in (sent := chat.prompt(ASK)) and POOL not in sent


def test_cursor_on_windows_finds_the_project(project, code, home, monkeypatch):
    told = b"\xef\xbb\xbf" * 2 + stdin_of("cursor", "beforeSubmitPrompt", code, prompt=ASK).encode() + b"\r\n"
    assert POOL in context_of(json.loads(gitmem(home, "agent-hook", "cursor", "beforeSubmitPrompt", input=told).stdout))
    monkeypatch.setattr(event, "os", SimpleNamespace(name="nt", path=ntpath))
    roots = ["/c:/My work/100%25", "/C%3A/My%20work", r"D:\work"]
    assert list(map(event.native_path, roots)) == ["c:/My work/100%25", "C:/My work", r"D:\work"]


@pytest.fixture
def large(vault, monkeypatch):
    """A vault whose caches are gone, and a brief that has no time to build them."""
    rule = "---\nauthority: mandatory\n{}---\n{}\n".format
    rules = {
        "MEMORY.md": "Start here.\n",
        "z/rule.md": rule("", "Never deploy on Fridays."),
        "wide.md": rule("", "Saved by Notepad.").encode("utf-16"),
        "draft.md": rule("status: draft\n", "Not agreed."),
        "over.md": rule("valid_until: 2001-01-01\n", "Long over."),
        "old.md": rule("superseded_by: z/rule.md\n", "Replaced."),
        "talk.md": "Is `authority: mandatory` wise?\n",
    }
    commit_by_hand(vault, {f"n{number}.md": f"Note {number}.\n" for number in range(120)} | rules)
    vault.close()
    shutil.rmtree(vault.root / ".git/gitmem", ignore_errors=True)
    monkeypatch.setattr(context, "BRIEF_SECONDS", 0)
    monkeypatch.setattr(context, "REMINDER_SECONDS", 0)
    return vault


def assert_has_the_rules_alone(text):
    assert [line for line in text.split("# Memory")[1].splitlines() if line[:1].isalpha()] == [
        "Start here.",
        "Saved by Notepad.",
        "Never deploy on Fridays.",
    ]


def test_with_cold_caches_the_rules_arrive_and_the_rest_is_indexed_in_the_background(large):
    chat = Chat("claude-code", large.root)
    assert_has_the_rules_alone(chat.start())
    deadline = time.monotonic() + 60
    while "## Index" not in chat.start() or background.is_indexing(large.root):
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_no_hook_waits_for_another_process_that_is_building_the_caches(large, monkeypatch):
    monkeypatch.setattr(background, "start_indexing", lambda roots: None)
    large.search("note")
    put(large, "new.md", "Not indexed yet.\n")
    [file] = (large.root / ".git/gitmem").glob("notes*.db")
    with closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN IMMEDIATE")
        chat = Chat("claude-code", large.root)
        assert_has_the_rules_alone(chat.start())
        assert chat.prompt("What is not indexed yet?") == ""
