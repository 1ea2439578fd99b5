"""Whose a file's edit is: the agent's only if it was made during the agent's turn."""

import json

import pytest

from gitmem.host_table import HOSTS
from tests.running import git, put
from tests.support.agent_hooks import Chat


@pytest.fixture
def transcript(home):
    return put(home, "transcript.jsonl", "")


@pytest.fixture
def chat(vault, transcript):
    return Chat("claude-code", vault.root, transcript_path=str(transcript))


@pytest.fixture
def agent_saves(vault, transcript):
    def save(path, text):
        with open(transcript, "a") as file:
            print(json.dumps({"name": "Write", "input": {"file_path": str(put(vault, path, text))}}), file=file)

    return save


def committed_by(vault, agent):
    return sorted(git(vault, "log", f"--author={agent}", "--format=", "--name-only").split())


@pytest.mark.parametrize("host", HOSTS)
def test_what_the_person_edited_before_the_turn_stays_theirs(vault, host):
    for name in ("mine", "gone", "old"):
        vault.write(name, f"About {name}.")
    chat = Chat(host, vault.root)
    put(vault, "mine.md", "My edit.\n")
    chat.start()
    (vault.root / "gone.md").unlink()
    chat.prompt()
    put(vault, "found.md", "The agent's.\n")
    (vault.root / "old.md").unlink()
    assert chat.stop() == ""
    assert committed_by(vault, host) == ["found.md", "old.md"]
    assert git(vault, "status", "--porcelain").splitlines() == [" D gone.md", " M mine.md"]


def test_an_edit_between_two_turns_stays_the_persons_though_the_agent_knows_the_file(vault, chat, agent_saves):
    chat.prompt()
    agent_saves("a.md", "First.\n")
    chat.stop()
    put(vault, "a.md", "Corrected by the person.\n")
    chat.prompt()
    assert chat.stop() == "" and git(vault, "status", "--porcelain") == " M a.md"


def test_without_a_prompt_hook_the_transcript_tells_whose_an_edit_is(vault, chat, agent_saves):
    chat.start()
    chat.stop()
    put(vault, "mine.md", "Between two turns.\n")
    agent_saves("found.md", "In the next one.\n")
    chat.stop()
    assert committed_by(vault, "claude-code") == ["found.md"]


def test_an_interrupted_turns_edits_are_committed_with_the_next(vault, chat, agent_saves):
    chat.prompt()
    agent_saves("found.md", "Before the interrupt.\n")
    put(vault, "mine.md", "After it.\n")
    chat.prompt()
    chat.stop()
    assert committed_by(vault, "claude-code") == ["found.md"]


def test_a_compaction_in_the_middle_of_a_turn_does_not_disown_its_edits(vault, chat):
    chat.prompt()
    put(vault, "found.md", "Saved by a script.\n")
    chat.start(source="compact")
    chat.stop()
    assert committed_by(vault, "claude-code") == ["found.md"]


def test_a_file_with_edits_of_both_is_left_to_the_person(vault, chat, agent_saves):
    put(vault, "plan.md", "Mine.\n")
    chat.prompt()
    agent_saves("plan.md", "Mine.\nThe agent's.\n")
    assert "plan.md stays uncommitted" in chat.stop()
    chat.prompt()
    assert chat.stop() == "" and committed_by(vault, "claude-code") == []


def test_once_the_persons_edit_is_committed_the_next_is_the_agents(vault, chat, agent_saves):
    put(vault, "plan.md", "Mine.\n")
    chat.prompt()
    vault.commit()
    agent_saves("plan.md", "Mine.\nThe agent's.\n")
    assert chat.stop() == "" and committed_by(vault, "claude-code") == ["plan.md"]


def test_a_refused_edit_is_still_the_agents_when_it_is_put_right(vault, chat, agent_saves):
    chat.prompt()
    agent_saves("keys.md", "gh" + "p_" + "a1B2c3" * 6)
    assert "keys.md stays uncommitted" in chat.stop()
    chat.prompt()
    agent_saves("keys.md", "The token is in the password manager.\n")
    assert chat.stop() == "" and committed_by(vault, "claude-code") == ["keys.md"]
