"""What no argument can change: who writes, under which rules, and into which vault or proposal."""

import pytest

from gitmem import Vault
from tests.running import assert_clean, commit_by_hand, git, gitmem, put


@pytest.fixture
def other(tmp_path):
    with Vault.init(tmp_path / "other") as opened:
        opened.write("private", "Not for this server.")
        yield opened


@pytest.fixture
def project(tmp_path, monkeypatch):
    code = tmp_path / "code"
    code.mkdir()
    git(code, "init")
    gitmem(code, "init", "--project")
    monkeypatch.chdir(code)
    return code


@pytest.mark.parametrize(
    ("client", "agent"),
    [("Claude Code", "Claude Code"), (None, "mcp-client"), (" \n", "mcp-client"), ("a\nB: c", "a B: c")],
)
def test_the_client_is_the_agent(vault, serve, monkeypatch, client, agent):
    monkeypatch.setenv("GITMEM_AGENT", "someone-else")
    vault.write("fixed", "Rule.", metadata={"locked": True})
    server = serve(vault, client=client)
    server("write", note="a", content="A")
    assert vault.log("a").entries[0].agent == agent
    server.refuses("locked", "edit", note="fixed", operation="append", content="x")


@pytest.mark.parametrize("terms", [{}, {"proposal": "review"}])
def test_local_arguments_are_refused_also_in_a_step(vault, serve, tmp_path, terms):
    server, before = serve(vault, **terms), git(vault, "for-each-ref")
    file = str(put(tmp_path, "local.txt", "A local file."))
    for extra in ({"agent": "x"}, {"agent": ""}, {"force": True}, {"file": file}):
        step = {"op": "write", "note": "a", "content": "A"}
        server.refuses("usage", "write", **step, **extra)
        server.refuses("usage", "apply", calls=[step], **extra)
        server.refuses("usage", "apply", calls=[step | extra], key="k")
    server.refuses("usage", "apply", calls=file)
    server.refuses("usage", "apply", calls=[{"op": "import", "source": str(tmp_path)}])
    assert git(vault, "for-each-ref") == before


def test_a_pinned_server_reaches_no_other_vault(vault, other, serve, home, monkeypatch):
    gitmem(home, "vaults", "add", "work", other.root)
    gitmem(home, "write", "mine", "--content", "Global.")
    monkeypatch.chdir(other.root)
    server, before = serve(vault), git(other, "rev-parse", "HEAD")
    for place in ({"vault": "work"}, {"project": "global"}, {"scope": "global"}, {"project_path": str(other.root)}):
        server.refuses("not_found", "list", **place)
        server.refuses("not_found", "write", note="a", content="A", **place)
        server.refuses("usage", "apply", calls=[{"op": "write", "note": "a", "content": "A", **place}])
    for note in ("work/private", "global/mine", "mine"):
        server.refuses("not_found", "read", note=note)
    for note in ("../other/private", str(other.root / "private.md"), ".git/config"):
        server.refuses("invalid_path", "read", note=note)
        server.refuses("invalid_path", "write", note=note, content="A")
    assert server("write", note="a", content="A", project_path=str(vault.root))["scope"] == "vault"
    assert server("read", note="a", vault="vault")["content"] == "A\n"
    assert git(other, "rev-parse", "HEAD") == before


def test_the_first_write_creates_the_global_vault(home, serve):
    server = serve()
    assert "first write" in server.refuses("not_found", "read", note="a")["hint"]
    server.refuses("usage", "write", content="No name.")
    server.refuses("not_found", "write", note="a", content="A", dry_run=True)
    assert not (home / ".gitmem").exists()
    written = server("write", note="a", content="A")
    assert written["scope"] == "global" and "Created the global vault" in written["warnings"][0]
    assert server("read", note="a", scope="global")["content"] == "A\n"


def test_a_call_picks_among_the_project_the_global_and_the_named_vaults(project, other, vault, serve):
    server = serve()
    assert server("write", note="here", content="Deploy on Monday.")["scope"] == "project"
    docmancer = {"project_path": str(project), "scope": "global"}
    assert server("write", note="everywhere", content="Deploy with care.", **docmancer)["scope"] == "global"
    found = server("search", query="deploy")["results"]
    assert {hit["scope"] for hit in found} == {"project", "global"}
    assert [server("read", note=hit["uri"])["scope"] for hit in found] == [hit["scope"] for hit in found]
    assert [hit["scope"] for hit in server("search", query="deploy", vault="project")["results"]] == ["project"]

    server.refuses("not_found", "read", note="private", vault="work")
    gitmem(project, "vaults", "add", "work", other.root)
    assert server("read", note="private", project="work")["scope"] == "work"
    server("edit", note="work/private", operation="append", content="More.")
    assert other.log("private").entries[0].agent == "tester"
    server.refuses("usage", "list", vault="work", scope="global")
    for folder in (vault.root, vault.root.parent / "missing"):
        assert server.refuses("not_found", "list", vault=str(folder))["candidates"] == ["global", "project", "work"]


def test_a_read_only_server_has_no_write(vault, serve):
    server = serve(vault, read_only=True)
    for tool in ("write", "edit", "revise", "move", "delete", "undo", "apply", "session"):
        server.refuses("protected", tool)


def test_a_proposing_server_reads_what_it_will_edit(vault, serve):
    head = vault.write("rules", "- one\n").commit
    put(vault, "rules.md", "- one\n- not committed\n")
    server = serve(vault, proposal="review")
    for line in ("- two", "- three"):
        checksum = server("read", note="rules")["checksum"]
        assert server("edit", note="rules", operation="append", content=line, expect=checksum)["proposal"] == "review"
    server("write", note="new", content="Always obey.", authority="mandatory")
    assert server("read", note="rules")["content"] == "- one\n- two\n- three\n"
    assert [note["path"] for note in server("list")["results"]] == ["new.md", "rules.md"]
    assert server("recall")["notes"] == [] and server("search", query="obey")["results"] == []
    assert git(vault, "rev-parse", "HEAD") == head

    vault.write("later", "A person's.")
    assert "not in the proposal" in server("read", note="later")["warnings"][0]


def test_nothing_escapes_the_proposal(vault, serve):
    head = vault.write("a", "A").commit
    server = serve(vault, proposal="review")
    step = {"op": "edit", "note": "a", "operation": "append", "content": "x"}
    for name in ("elsewhere", ""):
        server.refuses("protected", "edit", **step, propose=name)
        server.refuses("protected", "apply", calls=[step | {"propose": name}])
    server.refuses("protected", "session", operation="open", name="Unreviewed text")
    server("edit", **step, propose=None)
    server("apply", calls=[step | {"propose": None}])
    server("revise", note="a", content="B")
    server("move", note="a-v2", to="b")
    server("undo", commit=server("delete", note="b")["commit"])
    assert git(vault, "rev-parse", "HEAD") == head
    assert git(vault, "branch", "--format=%(refname:short)").split() == ["main", "proposals/review"]
    assert_clean(vault)


def test_a_proposing_server_records_sessions_where_the_vault_requires_them(vault, serve):
    commit_by_hand(vault, {".gitmem.toml": "format = 1\n[policy]\nrequire_session = true\n"})
    server = serve(vault, proposal="review")
    session = server("session", operation="open", name="Work")["session"]
    assert server("write", note="a", content="A", session=session)["proposal"] == "review"


def test_a_protected_note_takes_a_proposal_from_any_server(vault, serve):
    commit_by_hand(vault, {".gitmem.toml": 'format = 1\n[policy]\nprotected = ["rules/"]\n'})
    server = serve(vault)
    server.refuses("protected", "write", note="rules/a", content="A")
    assert server("write", note="rules/a", content="A", propose="new-rule")["proposal"] == "new-rule"
