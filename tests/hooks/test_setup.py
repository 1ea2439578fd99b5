import json
import os
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem import Vault
from gitmem.cli.setup import setup
from gitmem.dispatch.operation import VaultChoice
from gitmem.host_table import HOSTS
from gitmem.hosts.entries import with_toml_server
from gitmem.hosts.json_text import JsonText
from gitmem.hosts.wiring import command_line
from gitmem.store.hook_files import hook_file
from tests.running import git, gitmem, put, refusal
from tests.support.platforms import has, shell

HERE = VaultChoice()
FILES = {
    "claude-code": (".mcp.json", ".claude/settings.json"),
    "codex": (".codex/config.toml", ".codex/hooks.json"),
    "cursor": (".cursor/mcp.json", ".cursor/hooks.json"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json"),
}
THEIRS = {"type": "command", "command": "make lint"}


@pytest.fixture(autouse=True)
def in_the_project(code, home, monkeypatch):
    monkeypatch.chdir(code / "src")


def files_in(*folders):
    found = (path for folder in folders for path in folder.rglob("*") if ".git" not in path.parts)
    return {path: path.read_bytes() for path in found if path.is_file()}


def server(code, host):
    text = (code / FILES[host][0]).read_text("utf-8-sig")
    return (tomllib.loads(text)["mcp_servers"] if host == "codex" else json.loads(text)["mcpServers"])["gitmem"]


def commands(code, host):
    hooks = json.loads((code / FILES[host][1]).read_bytes())["hooks"]
    return {
        event: [handler["command"] for entry in entries for handler in entry.get("hooks", [entry])]
        for event, entries in hooks.items()
        if entries
    }


@pytest.mark.parametrize("host", HOSTS)
def test_setup_is_repeatable_shareable_and_leaves_no_trace(code, home, host):
    before = sorted([*code.iterdir(), *home.iterdir()])
    assert "+++ b/" + FILES[host][1] in setup(HERE, host, dry_run=True).diff
    assert sorted([*code.iterdir(), *home.iterdir()]) == before
    assert {file.action for file in setup(HERE, host).files} == {"created"}
    assert (server(code, host)["command"], server(code, host)["args"]) == ("gitmem", ["mcp", "--compact"])
    assert commands(code, host) == {event: [f"gitmem agent-hook {host} {event}"] for event in HOSTS[host].events}
    assert json.loads(hook_file(f"agents/{host}.json").read_text()).items() <= (
        json.loads((code / FILES[host][1]).read_text()).items()
    )
    assert {file.action for file in setup(HERE, host).files} == {"unchanged"}
    setup(HERE, host, remove=True)
    assert {file.action for file in setup(HERE, host, remove=True).files} == {"unchanged"}
    assert sorted([*code.iterdir(), *home.iterdir()]) == before


THEIR_CONFIG = {
    "theme": "é",
    "mcpServers": {"other": {"command": "x", "args": ["a"]}},
    "hooks": {"Stop": [{"hooks": [THEIRS]}], "stop": [THEIRS], "AfterAgent": [], "Other": []},
    "version": 1,
}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "saved",
    [
        json.dumps(THEIR_CONFIG, indent=4).encode() + b"\n",
        json.dumps(THEIR_CONFIG, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(THEIR_CONFIG, indent=2).encode("utf-16"),
        json.dumps(THEIR_CONFIG).encode(),
        b'{\n  "version": 1,\n  "mcpServers": {},\n  "hooks": {}\n}\n',
        b'{"version": 1}',
    ],
    ids=["four", "windows", "utf-16", "one line", "hollow", "bare"],
)
def test_what_is_there_stays_byte_for_byte(code, home, host, saved):
    for name in (name for name in FILES[host] if name.endswith(".json")):
        put(code, name, saved).chmod(0o600)
    before = files_in(code, home)
    setup(HERE, host)
    file = code / FILES[host][1]
    remaining = iter(file.read_bytes())
    assert all(byte in remaining for byte in saved)
    assert set(HOSTS[host].events) <= set(commands(code, host))
    assert file.stat().st_mode & 0o777 == 0o600 or not has("file modes")
    setup(HERE, host, sync=True)
    setup(HERE, host, remove=True)
    assert files_in(code, home) == before


def test_an_empty_file_is_left_empty(code):
    file = put(code, ".mcp.json", "")
    setup(HERE, "claude-code")
    setup(HERE, "claude-code", remove=True)
    assert file.read_bytes() == b""


def test_new_entries_take_the_files_indentation(code):
    file = put(code, ".mcp.json", '{\r\n\t"a": 1\r\n}')
    setup(HERE, "claude-code")
    assert file.read_bytes().decode() == json.dumps(json.loads(file.read_text()), indent="\t").replace("\n", "\r\n")


def test_comments_stay_where_the_host_allows_them(code):
    text = '// mine\n{\n  "url": "http://x", /* a, b */\n  "hooks": {\n    // none yet\n  },\n  "z": 1 // last\n}\n'
    file = put(code, ".gemini/settings.json", text)
    setup(HERE, "gemini")
    assert '"z": 1, // last' in file.read_text()
    setup(HERE, "gemini", remove=True)
    assert file.read_text() == text


@pytest.mark.parametrize(
    "text",
    [
        '# mine\nmodel = "x"  # why\n\n[mcp_servers.other]\ncommand = "y"\n# the end\n',
        'model = "x"\r\n[features]\r\nhooks = true',
        'mcp_servers = { other = { command = "y" } }\n',
        "[mcp_servers]\n",
        "",
    ],
)
def test_toml_keeps_its_comments(code, text):
    file = put(code, ".codex/config.toml", text)
    setup(HERE, "codex")
    setup(HERE, "codex", read_only=True)
    assert server(code, "codex")["args"] == ["mcp", "--compact", "--read-only"]
    setup(HERE, "codex", remove=True)
    if "{" in text:
        assert tomllib.loads(file.read_text()) == tomllib.loads(text)
    else:
        assert file.read_bytes().decode() == text


def test_removal_keeps_the_comment_of_the_next_table():
    ours = (
        '[mcp_servers.gitmem]\ncommand = "gitmem"\n# why\nargs = [\n  "mcp",\n]\n\n[mcp_servers.gitmem.env]\nA = "b"\n'
    )
    rest = "# about tui\n[tui]\nx = 1\n"
    assert with_toml_server(f"{ours}\n{rest}", None) == rest
    assert with_toml_server(f"a = 1\n\n{ours}\n{rest}", None) == f"a = 1\n\n{rest}"


def test_what_a_person_added_beside_our_entries_stays(code):
    setup(HERE, "gemini")
    file = code / ".gemini/settings.json"
    config = json.loads(file.read_text())
    config["mcpServers"]["gitmem"]["trust"] = True
    config["hooks"]["AfterAgent"][0]["hooks"].append(THEIRS)
    file.write_text(json.dumps(config, indent=2))
    setup(HERE, "gemini", sync=True)
    assert server(code, "gemini")["trust"]
    assert commands(code, "gemini")["AfterAgent"] == ["gitmem agent-hook gemini AfterAgent --sync", "make lint"]
    setup(HERE, "gemini", remove=True)
    assert json.loads(file.read_text()) == {"hooks": {"AfterAgent": [{"hooks": [THEIRS]}]}}


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"hooks": []}', '{"hooks": {"Stop": 1}}', "{} // x", '{"hooks": {}, "hooks": {}}', "[" * 9999]
)
def test_a_file_that_cannot_be_used_is_refused_and_nothing_changes(code, text):
    put(code, ".claude/settings.json", text)
    before = files_in(code)
    assert "settings.json" in refusal("usage", setup, HERE, "claude-code").message
    assert files_in(code) == before


@pytest.mark.parametrize("text", ["\n// mine\n{}", '{"a": "//",\n/* mine */ "b": 1}'])
def test_a_comment_that_the_host_does_not_allow_is_named(code, text):
    put(code, ".claude/settings.json", text)
    assert "line 2 has a comment" in refusal("usage", setup, HERE, "claude-code").message


def test_broken_toml_is_refused(code):
    for text in ("[x", "mcp_servers = 1"):
        put(code, ".codex/config.toml", text)
        assert "config.toml" in refusal("usage", setup, HERE, "codex").message


@pytest.mark.needs("symlinks")
def test_a_config_that_is_a_symlink_stays_one(code, home):
    real = put(home, "dotfiles/mcp.json", '{"a": 1}')
    (code / ".mcp.json").symlink_to(real)
    setup(HERE, "claude-code")
    assert "gitmem" in real.read_text()


@pytest.mark.parametrize("host", HOSTS)
def test_the_users_own_config(code, home, host):
    written = setup(VaultChoice(scope="global"), host)
    names = {".claude.json" if name == ".mcp.json" else name for name in FILES[host]}
    assert {file.path for file in written.files} == {str(home / name) for name in names}
    assert all(shutil.which("gitmem") in (home / name).read_text() for name in names)
    assert git(code, "status", "--porcelain") == ""


def test_a_hosts_own_variable_moves_its_config(home, monkeypatch):
    monkeypatch.chdir(home)
    monkeypatch.setenv("CODEX_HOME", str(home / "elsewhere"))
    assert setup(HERE, "codex").scope == "global"
    assert (home / "elsewhere/hooks.json").exists()
    refusal("usage", setup, VaultChoice(scope="project"), "codex")


def test_limits_reach_the_server_and_no_hook_goes_round_them(code):
    setup(HERE, "claude-code")
    setup(HERE, "claude-code", propose="idea")
    assert server(code, "claude-code")["args"] == ["mcp", "--compact", "--propose", "idea"]
    assert list(commands(code, "claude-code")) == ["SessionStart", "UserPromptSubmit", "PostToolUse"]
    refusal("usage", setup, HERE, "claude-code", propose="a b")
    refusal("usage", setup, HERE, "claude-code", read_only=True, sync=True)


def test_a_chosen_vault_is_spelt_so_that_teammates_can_share_it(code, tmp_path, home):
    far = Vault.init(home / "far").root
    assert "vaults add" in refusal("usage", setup, VaultChoice(str(far)), "claude-code").hint
    gitmem(home, "vaults", "add", "team", far)
    setup(VaultChoice(str(far)), "claude-code")
    assert server(code, "claude-code")["args"] == ["mcp", "--compact", "-C", "team"]
    beside = Vault.init(tmp_path / "it's notes")
    beside.write("rule", "Be kind.", authority="mandatory")
    setup(VaultChoice(str(beside.root)), "claude-code")
    [command] = commands(code, "claude-code")["SessionStart"]
    assert shlex.split(command)[-2:] == ["-C", "../it's notes"]
    assert b"Be kind." in shell(command, input=b"{}").stdout


def test_off_the_path_the_interpreter_is_named(code, monkeypatch):
    folders = [folder for folder in os.get_exec_path() if not Path(folder, "gitmem").exists()]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    assert "not on PATH" in setup(HERE, "cursor").warnings[0]
    assert server(code, "cursor")["command"] == sys.executable
    setup(HERE, "cursor", remove=True)
    assert not (code / ".cursor").exists()


def test_the_command_says_what_it_did(code):
    assert b"Created" in gitmem(code, "setup", "claude-code").stdout
    assert b"Nothing to change" in gitmem(code, "setup", "claude-code").stdout
    assert b"gitmem recall" in gitmem(code, "setup", "--guide").stdout
    assert b"cursor" in gitmem(code, "setup", "emacs", code=2).stderr


VALUES = st.recursive(
    st.integers() | st.text('a"\\/*,{ é', max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/", max_size=2), inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=150)
@given(st.dictionaries(st.text("ab", max_size=2), VALUES), VALUES, st.sampled_from([None, 0, 2, "\t"]), st.data())
def test_json_edits_mean_what_they_say_and_undo_exactly(value, added, indent, data):
    text = json.dumps(value, indent=indent)
    config = JsonText(text, comments=True)
    config.set(["new", "list", 0], added)
    assert json.loads(config.text) == {**value, "new": {"list": [added]}}
    config.remove(["new"])
    assert config.text == text
    if value:
        gone = data.draw(st.sampled_from(sorted(value)))
        config.remove([gone])
        assert json.loads(config.text) == {key: item for key, item in value.items() if key != gone}


@pytest.mark.parametrize("host", HOSTS)
def test_recall_at_prompts_and_files_can_be_left_out(code, host):
    setup(HERE, host)
    setup(HERE, host, auto_recall=False)
    for event, [line] in commands(code, host).items():
        moment = HOSTS[host].events[event]
        assert line.endswith("--no-auto-recall") == (moment in ("prompt", "tool"))
        assert moment not in ("prompt", "tool") or moment == HOSTS[host].brief_again_at


def test_an_earlier_set_up_gains_the_new_hooks(code):
    handlers = {
        event: {"type": "command", "command": f"gitmem agent-hook codex {event}"} for event in ("SessionStart", "Stop")
    }
    put(
        code, ".codex/hooks.json", json.dumps({"hooks": {event: [{"hooks": [one]}] for event, one in handlers.items()}})
    )
    put(code, ".codex/config.toml", '[mcp_servers.gitmem]\ncommand = "gitmem"\nargs = ["mcp"]\nenv_vars = ["MINE"]\n')
    setup(HERE, "codex")
    assert commands(code, "codex") == {event: [f"gitmem agent-hook codex {event}"] for event in HOSTS["codex"].events}
    assert server(code, "codex")["env_vars"][:2] == ["MINE", "GITMEM_VAULT"]


@pytest.mark.parametrize(("host", "key"), [("codex", "default_tools_approval_mode"), ("gemini", "trust")])
def test_a_hosts_approval_prompts_stay_on_unless_asked(code, host, key):
    setup(HERE, host)
    assert key not in server(code, host)
    assert setup(HERE, host, auto_approve=True) and server(code, host)[key]
    assert "does nothing" in setup(HERE, "cursor", auto_approve=True).warnings[-1]


@pytest.mark.parametrize(
    ("host", "executable", "line"),
    [
        ("claude-code", r"C:\Tools\gitmem.exe", "C:/Tools/gitmem.exe agent-hook -C 'D:/My notes'"),
        ("claude-code", r"C:\Program Files\gitmem.exe", "'C:/Program Files/gitmem.exe' agent-hook -C 'D:/My notes'"),
        ("cursor", r"C:\Tools\gitmem.exe", "C:/Tools/gitmem.exe agent-hook -C 'D:/My notes'"),
        ("gemini", r"C:\O'Hara\gitmem.exe", "& 'C:/O''Hara/gitmem.exe' agent-hook -C 'D:/My notes'"),
    ],
)
def test_on_windows_a_hooks_command_suits_the_hosts_shell(host, executable, line):
    assert command_line(HOSTS[host], executable, ["agent-hook", "-C", r"D:\My notes"], on_windows=True) == line
