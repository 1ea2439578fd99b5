"""What agent hosts tell their hooks, and how a hook's reply is read."""

import json

from gitmem.hooks import agent
from gitmem.hooks.agents.event import Event
from gitmem.host_table import HOSTS

# The fields of each event, as each host's documentation gives them.
FIELDS = {
    "SessionStart": {"source": "startup", "model": "a-model"},
    "UserPromptSubmit": {"prompt": "Go on."},
    "PostToolUse": {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": {}},
    "AfterTool": {"tool_name": "run_shell_command", "tool_input": {"command": "ls"}, "tool_response": {}},
    "beforeSubmitPrompt": {"prompt": "Go on.", "attachments": []},
    "Stop": {"stop_hook_active": False, "last_assistant_message": "Done.", "permission_mode": "default"},
    "PreCompress": {"trigger": "manual"},
    "BeforeAgent": {"prompt": "Go on."},
    "AfterAgent": {"prompt": "Go on.", "prompt_response": "Done.", "stop_hook_active": False},
    "sessionStart": {"session_id": "c1", "is_background_agent": False, "composer_mode": "agent"},
    "preCompact": {"trigger": "auto"},
    "postToolUse": {"tool_name": "Shell", "tool_input": {"command": "ls"}, "tool_output": "{}"},
    "stop": {"status": "completed", "loop_count": 0},
}


def stdin_of(host, event, folder, **more):
    if host == "cursor":
        common = {"conversation_id": "c1", "generation_id": "g1", "cursor_version": "3.0.0"}
        common |= {"workspace_roots": [str(folder)], "transcript_path": None}
    else:
        common = {"session_id": "s1", "transcript_path": str(folder / "absent.jsonl"), "cwd": str(folder)}
    own = {"codex": {"turn_id": "t1", "model": "a-model"}, "gemini": {"timestamp": "2026-01-01T00:00:00Z"}}
    return json.dumps({**common, "hook_event_name": event, **own.get(host, {}), **FIELDS[event], **more})


def context_of(reply):
    return reply.get("additional_context") or reply.get("hookSpecificOutput", {}).get("additionalContext", "")


class Chat:
    """One conversation of a host. Its hooks run in this process, and each call gives the hook's reply."""

    def __init__(self, host, folder, *options, **fields):
        self.host, self.folder, self.options, self.fields = HOSTS[host], folder, list(options), fields

    def fire(self, moment, **fields):
        name = next(name for name, meant in self.host.events.items() if meant == moment)
        told = json.loads(stdin_of(self.host.name, name, self.folder, **self.fields | fields))
        return agent.reply(Event(self.host, told), name, self.options)

    def start(self, **fields):
        return context_of(self.fire("start", **fields))

    def prompt(self, text="Go on.", **fields):
        return context_of(self.fire("prompt", prompt=text, **fields))

    def tool(self, name="Read", **tool_input):
        return context_of(self.fire("tool", tool_name=name, tool_input=tool_input))

    def stop(self):
        return self.fire("turn_end").get("systemMessage", "")
