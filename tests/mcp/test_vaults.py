"""What a server says where the vault that a call means is not there."""

from tests.running import git
from tests.support.mcp import exchange, tool_call


def test_a_new_install_has_empty_results_and_gets_no_vault(home, vault, serve):
    calls = {"recall": {}, "search": {"query": "tea"}, "list": {}, "log": {}}
    replies = exchange(home, *(tool_call(tool, **arguments) for tool, arguments in calls.items()))
    for (tool, arguments), reply in zip(calls.items(), replies, strict=True):
        empty = reply["result"]["structuredContent"]
        assert not reply["result"]["isError"] and "first write" in empty.pop("warnings")[0]
        assert not any(value for value in empty.values() if isinstance(value, list))
        assert empty.keys() == serve(vault)(tool, **arguments).keys() - {"warnings"}
    assert serve()("recall", vault="global")["notes"] == []
    assert not (home / ".gitmem").exists()


def test_a_project_vault_that_is_not_cloned_is_named(vault, tmp_path, serve, monkeypatch):
    git(tmp_path, "init", "-q", "code")
    git(tmp_path / "code", "fetch", "-q", vault.root, "main:refs/remotes/origin/gitmem")
    monkeypatch.chdir(tmp_path / "code")
    server = serve()
    assert server.refuses("not_found", "list", vault="project")["hint"] == "gitmem clone --project"
    for reply in (server("recall"), server("write", note="a", content="A"), server("recall")):
        assert str(reply["warnings"]).count("gitmem clone --project") == 1
    assert server("recall", vault="global")["warnings"] == []


def test_a_pinned_server_keeps_a_private_note_out_of_its_vault(vault, serve):
    assert "./global/zz" in serve(vault).refuses("invalid_path", "write", note="global/zz", content="x")["hint"]
    assert not (vault.root / "global").exists()
