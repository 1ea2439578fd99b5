"""How each host is pointed at the mock model and run without its screen, and what its tools are called.

A person trusts a project, its server and its hooks once, by hand. Here each host's settings or flags do that.
"""

import json
import os
import shlex
import subprocess

from tests.hosts.mock_model import Call
from tests.running import put


class Program:
    """One host in one project. `say` runs a turn; the other methods give the calls for its script."""

    setup_flags = ()
    """What `gitmem setup` needs for a turn that nobody attends."""

    def __init__(self, home, project, model):
        self.home, self.project, self.model = home, project, model
        # Nothing else is passed on, so that no key of the developer's reaches the host.
        self.env = {name: value for name, value in os.environ.items() if name.startswith(("GIT", "HOME", "PATH"))}
        self.env |= {"LANG": "C.UTF-8", "TMPDIR": str(home / "tmp")}
        (home / "tmp").mkdir()
        self.configure(model.url)

    def say(self, prompt, *calls, resume=False):
        """Returns what the model was sent, as text: with the prompt, and then after each call."""
        self.model.script, self.model.requests = list(calls), []
        words = self.command(prompt, resume)
        done = subprocess.run(words, cwd=self.project, env=self.env, input=b"", capture_output=True, timeout=280)
        assert done.returncode == 0 and len(self.model.requests) == len(calls) + 1, done
        return [json.dumps(request, ensure_ascii=False) for request in self.model.requests]

    def load_tools(self):
        """The calls that must come before the first to gitmem's server."""
        return []


class ClaudeCode(Program):
    name, executable = "claude-code", "claude"
    nearly_full = 990_000

    def configure(self, url):
        self.env |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "none"}
        self.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        put(self.home, ".claude/settings.json", '{"enabledMcpjsonServers": ["gitmem"]}')

    def command(self, prompt, resume):
        allowed = ["--permission-mode", "default", "--allowedTools", "Bash,Edit,Read,Write,mcp__gitmem"]
        return ["claude", "-p", prompt, *allowed, *["--continue"] * resume]

    def read(self, path):
        return Call("Read", {"file_path": str(self.project / path)})

    def edit(self, path, old, new):
        return Call("Edit", {"file_path": str(self.project / path), "old_string": old, "new_string": new})

    def save(self, path, text):
        return Call("Write", {"file_path": str(self.project / path), "content": text})

    def shell(self, command):
        return Call("Bash", {"command": command})

    def load_tools(self):
        return [Call("ToolSearch", {"query": "gitmem", "max_results": 20})]

    def gitmem(self, tool, **arguments):
        return Call(f"mcp__gitmem__{tool}", arguments)


class Codex(Program):
    name, executable = "codex", "codex"
    nearly_full = 255_000
    setup_flags = ("--auto-approve",)
    is_patient = True

    def configure(self, url):
        # Newer models get one tool that runs code, in place of these.
        settings = f"""
            model = "gpt-5.5"
            model_provider = "mock"
            model_providers.mock = {{ name = "mock", base_url = "{url}/v1", wire_api = "responses" }}
            projects."{self.project}".trust_level = "trusted"
        """
        put(self.home, ".codex/config.toml", settings)

    def command(self, prompt, resume):
        flags = ["--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"]  # The only hooks are gitmem's.
        # Codex waits one second for a server, which is too little for any program on a very busy machine.
        flags += ["--config", "mcp_optional_startup_grace_ms=30000"] * self.is_patient
        return ["codex", "exec", *flags, *(["resume", "--last"] if resume else []), prompt]

    def read(self, path):
        return self.shell(f"sed -n '1,80p' {path}")

    def edit(self, path, old, new):
        return Call("apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n")

    def save(self, path, text):
        return self.shell(f"printf %s {shlex.quote(text)} > {path}")

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000})  # A login resets PATH.

    def gitmem(self, tool, **arguments):
        return Call(tool, arguments, "mcp__gitmem")


class Gemini(Program):
    name, executable = "gemini", "gemini"
    nearly_full = 700_000

    def configure(self, url):
        self.env |= {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none"}
        auth, privacy = {"auth": {"selectedType": "gemini-api-key"}}, {"usageStatisticsEnabled": False}
        put(self.home, ".gemini/settings.json", json.dumps({"security": auth, "privacy": privacy}))
        put(self.home, ".gemini/trustedFolders.json", json.dumps({str(self.project): "TRUST_FOLDER"}))

    def command(self, prompt, resume):
        flags = ["--model", "gemini-2.5-flash", "--approval-mode", "yolo"]
        return ["gemini", "-p", prompt, *flags, *(["--resume", "latest"] if resume else [])]

    def read(self, path):
        return Call("read_file", {"file_path": path})

    def edit(self, path, old, new):
        return Call("replace", {"file_path": path, "instruction": "Change it.", "old_string": old, "new_string": new})

    def save(self, path, text):
        return Call("write_file", {"file_path": path, "content": text})

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def gitmem(self, tool, **arguments):
        return Call(f"mcp_gitmem_{tool}", arguments)


PROGRAMS = {program.name: program for program in (ClaudeCode, Codex, Gemini)}
