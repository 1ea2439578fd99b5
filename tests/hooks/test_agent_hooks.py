import json
import socket
import subprocess
import sys
import time

import pytest

from gitmem import Vault
from gitmem.host_table import HOSTS
from gitmem.search.budget import tokens
from tests.running import assert_clean, commit_by_hand, git, gitmem, put
from tests.support.agent_hooks import Chat, context_of, stdin_of
from tests.support.platforms import shell

TURN_END = {"claude-code": "Stop", "codex": "Stop", "cursor": "stop", "gemini": "AfterAgent"}


@pytest.fixture
def hook(home):
    """Runs a hook from outside the project, as a host may, and gives its reply."""

    def run(host, event, folder, *options, **more):
        done = gitmem(home, "agent-hook", host, event, *options, input=stdin_of(host, event, folder, **more))
        assert b"agent-hook:" not in done.stderr
        return json.loads(done.stdout or "{}")

    return run


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("host", HOSTS)
def test_a_conversation_starts_with_recall_and_a_turn_ends_with_a_commit(host, hook, code, home):
    gitmem(code, "init", "--project")
    project, personal = Vault.open(code), Vault.init(home / ".gitmem")
    commit_by_hand(project, {".gitmem.toml": "format = 1\n[policy]\nrequire_session = true\n"})
    project.write("rule", "Never deploy on Fridays. 🌱", authority="mandatory")
    personal.write("me", "Likes tea.", layer="identity")
    start = next(iter(HOSTS[host].events))
    reply = hook(host, start, code / "src")
    assert "Fridays. 🌱" in context_of(reply) and "memory://global/me" in context_of(reply)
    assert host == "cursor" or reply["hookSpecificOutput"]["hookEventName"] == start
    for vault in (project, personal):
        put(vault, "learnt.md", "Edited as a file.\n")
    put(code, "README.md", "The code's own.\n")
    (transcript := home / "transcript.jsonl").write_text(json.dumps({"file_path": str(personal.root / "learnt.md")}))
    assert hook(host, TURN_END[host], code / "src", transcript_path=str(transcript)) == {}
    for vault in (project, personal):
        assert git(vault, "log", "-1", "--format=%an %cn") == f"{host} Test Person"
        assert_clean(vault)
    assert git(code, "status", "--porcelain") == "?? README.md"


def test_in_a_project_the_persons_edits_to_the_global_vault_stay_theirs(hook, code, home, tmp_path):
    gitmem(code, "init", "--project")
    personal = Vault.init(home / ".gitmem")
    git(tmp_path, "init", "-q", "--bare", remote := tmp_path / "remote.git")
    personal.sync(remote=str(remote))
    for name in ("diary.md", "café.md"):
        put(personal, name, "Edited as a file.\n")
    assert hook("claude-code", "Stop", code) == {}
    assert len(git(personal, "status", "--porcelain").splitlines()) == 2

    said = [{"command": "echo x > ~/.gitmem/café.md"}, {"recalled": "memory://global/diary", "path": "diary.md"}]
    (transcript := home / "transcript.jsonl").write_text("\n".join(map(json.dumps, said)))
    assert hook("claude-code", "Stop", code, "--sync", transcript_path=str(transcript)) == {}
    eventually(lambda: "diary.md" in git(remote, "ls-tree", "main"))
    authors = [git(personal, "log", "--format=%an", "--", name) for name in ("diary.md", "café.md")]
    assert authors == ["Test Person", "claude-code"]


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_recall_comes_again_with_the_start_after_a_compaction(host, hook, vault):
    assert "gitmem" in context_of(hook(host, "SessionStart", vault.root, source="compact"))


@pytest.mark.parametrize(
    ("host", "before", "after"),
    [
        ("cursor", "preCompact", "postToolUse"),
        ("gemini", "PreCompress", "BeforeAgent"),
        ("gemini", "PreCompress", "AfterTool"),
    ],
)
def test_recall_comes_once_at_the_first_chance_after_a_compaction(host, before, after, hook, vault):
    assert hook(host, before, vault.root) == {}
    assert hook(host, after, vault.root, session_id="other", conversation_id="other") == {}
    assert "gitmem" in context_of(hook(host, after, vault.root))
    assert hook(host, after, vault.root) == {}


def test_geminis_automatic_compaction_is_seen_in_its_transcript(hook, vault, home):
    def is_recalled(text):
        return bool(hook("gemini", "BeforeAgent", vault.root, transcript_path=str(put(home, "chat.jsonl", text))))

    summary = '{"type": "user", "content": [{"text": "<state_snapshot>...</state_snapshot>"}]}\n'
    assert [*map(is_recalled, ["{}\n", summary, summary + "{}\n", summary * 2])] == [False, True, False, True]


@pytest.mark.parametrize("line", ["A plain rule. ", "規則を守る。", "🌱🌱 ", "Правило. "])
@pytest.mark.parametrize(("count", "lines"), [(1, 3000), (150, 12)])
def test_mandatory_notes_never_pass_the_hosts_limit(vault, line, count, lines):
    note = "---\nauthority: mandatory\n---\n" + f"{line}\n" * lines
    commit_by_hand(vault, {f"rule-{number}.md": note for number in range(count)})
    reply = Chat("codex", vault.root).fire("start")
    text = context_of(reply)
    assert len(text.encode()) <= 10_000 and tokens(text) <= 2_500
    assert line.strip() in text and "did not fit here" in text.splitlines()[-1]
    assert "Mandatory" in reply["systemMessage"]


def test_a_small_rule_is_not_lost_behind_a_large_one(vault):
    vault.write("a-large", "word " * 9000, authority="mandatory")
    vault.write("b-small", "Be kind.", authority="mandatory")
    text = Chat("codex", vault.root).start()
    assert "Be kind." in text and "memory://a-large" in text


GARBAGE = [b"", b"\xff\x00{", b"[1]", b'{"cwd": 5, "workspace_roots": [[], "\\u0000"]}', b'{"a":' * 9999 + b"}"]


@pytest.mark.parametrize("host", HOSTS)
def test_garbage_never_blocks_a_prompt(host, vault):
    events = list(HOSTS[host].events)
    for number, garbage in enumerate(GARBAGE):
        done = gitmem(vault, "agent-hook", host, events[number % len(events)], input=garbage)
        assert isinstance(json.loads(done.stdout or "{}"), dict) and done.stderr == b""


@pytest.mark.parametrize("words", ["", "emacs Stop", "codex Later", "codex Stop --new-flag", "codex Stop -C", "-h"])
def test_stale_arguments_never_block_a_prompt(vault, words):
    assert isinstance(json.loads(gitmem(vault, "agent-hook", *words.split()).stdout or "{}"), dict)


def test_no_vault_is_ever_created(hook, code, home):
    assert hook("codex", "SessionStart", code) == hook("codex", "Stop", code, "--sync") == {}
    assert not (home / ".gitmem").exists() and not (code / ".gitmem").exists()


@pytest.mark.parametrize("sent", [b"", b"{}"])
def test_a_stdin_that_stays_open_is_not_waited_for(vault, sent):
    command = [sys.executable, "-m", "gitmem", "agent-hook", "codex", "SessionStart"]
    with subprocess.Popen(command, cwd=vault.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(sent)
        assert "gitmem" in context_of(json.loads(process.stdout.read()))
        assert process.wait(60) == 0


def test_closed_streams_are_no_failure(vault):
    assert shell("gitmem agent-hook codex SessionStart <&- >&- 2>&-", cwd=vault.root).returncode == 0


def test_a_locked_or_broken_vault_is_reported_and_the_edit_waits(hook, vault):
    put(vault, "a.md", "x\n")
    with vault.workspace.locked():
        assert "stay uncommitted" in hook("codex", "Stop", vault.root)["systemMessage"]
    assert hook("codex", "Stop", vault.root) == {}
    put(vault, ".gitmem.toml", "format = 99\n")
    assert "format 99" in hook("codex", "SessionStart", vault.root)["systemMessage"]


def test_a_capture_obeys_the_rules_for_agents(hook, vault):
    vault.write("rule", "Old.", metadata={"locked": True})
    put(vault, "rule.md", "New.\n")
    put(vault, "fine.md", "x\n")
    assert "rule.md is locked" in hook("claude-code", "Stop", vault.root)["systemMessage"]
    assert git(vault, "status", "--porcelain") == " M rule.md"


def test_cursor_running_claude_codes_hooks_too_acts_once(vault, home):
    told = stdin_of("cursor", "sessionStart", vault.root)
    assert gitmem(home, "agent-hook", "claude-code", "SessionStart", input=told).stdout
    gitmem(home, "setup", "cursor")
    assert not gitmem(home, "agent-hook", "claude-code", "SessionStart", input=told).stdout


@pytest.mark.parametrize(("event", "absent"), [("SessionStart", "typer"), ("Stop", "pygit2")])
def test_a_hook_imports_only_what_it_needs(vault, event, absent):
    imports = gitmem(vault, "agent-hook", "codex", event, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.decode()
    assert "gitmem.discovery.locate" in imports and absent not in imports


def test_sync_is_opt_in_and_runs_in_the_background(hook, vault, tmp_path):
    remote = tmp_path / "remote.git"
    git(tmp_path, "init", "-q", "--bare", remote)
    git(vault, "remote", "add", "origin", remote)
    put(vault, "a.md", "x\n")
    hook("codex", "Stop", vault.root)
    assert git(remote, "branch") == ""
    hook("codex", "Stop", vault.root, "--sync")
    eventually(lambda: git(remote, "show", "main:a.md", check=False) == "x")


def test_a_silent_remote_holds_up_no_turn_and_the_next_one_tells(hook, vault):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        git(vault, "remote", "add", "origin", f"git://127.0.0.1:{silent.getsockname()[1]}/notes")
        assert hook("codex", "Stop", vault.root, "--sync") == {}
        silent.accept()[0].close()
    eventually((vault.root / ".git/gitmem/sync-report").exists)
    git(vault, "remote", "remove", "origin")
    assert "last sync" in hook("codex", "Stop", vault.root, "--sync")["systemMessage"]


def test_the_hooks_help_names_every_host_and_event(home):
    printed = gitmem(home, "agent-hook", "--help").stderr.decode()
    assert all(word in printed for name, host in HOSTS.items() for word in (name, *host.events))
