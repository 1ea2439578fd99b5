import tomllib

import pytest

from gitmem import Vault
from gitmem.dispatch.operation import VaultChoice
from gitmem.ops.init import init
from tests.running import commit_by_hand, git, gitmem, put, refusal

BASIC = "---\ntitle: Coffee Notes\ntype: note\npermalink: main/drinks/coffee-notes\nlocked: true\n---\n- [tip] Grind\n"
MAENIFOLD = (
    "---\ntitle: AI Research\npermalink: ai-research\ntype: memory\nstatus: saved\n"
    "created: 2025-01-02T03:04:05Z\nmodified: 2025-01-02T03:04:05Z\n---\n# AI Research\n\nAbout [[transformers]].\n"
)
DOCMANCER = (
    "---\nschema_version: 1\nmemory_id: 0a1b2c\ntype: fact\nscope: global\nauthority: mandatory\nproject_id: shop\n"
    "sources: []\nstatus: active\n---\n\n# Smoke tests\n\nRun them first.\n"
)
DENDRON = "---\nid: k3j2\ntitle: Tasks\ndesc: ''\nupdated: 1662093951844\ncreated: 1635451738215\n---\n[[see|a.b]]\n"


@pytest.fixture
def adopt(tmp_path):
    def adopted(files, *expected):
        for path, content in files.items():
            put(tmp_path, path, content)
        before = {path: (tmp_path / path).read_bytes() for path in files}
        assert init(VaultChoice(), tmp_path).recognised == list(expected)
        assert before == {path: (tmp_path / path).read_bytes() for path in files}
        assert {path.name for path in tmp_path.glob(".*")} == {".git", ".gitattributes", ".gitmem.toml"}
        return Vault.open(tmp_path)

    return adopted


def test_basic_memory(adopt):
    vault = adopt({"drinks/Coffee Notes.md": BASIC}, "basic-memory")
    for address in ("memory://main/drinks/coffee-notes", "drinks/coffee-notes", "Coffee Notes"):
        assert vault.read(address).path == "drinks/Coffee Notes.md"
    refusal("locked", vault.edit, "Coffee Notes", "append", "x", agent="bot")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_maenifold(adopt, encoding):
    vault = adopt({"ml/ai-research.md": MAENIFOLD.replace("\n", "\r\n").encode(encoding)}, "Maenifold")
    assert [note.uri for note in vault.recall("transformers").notes] == ["memory://ml/ai-research"]
    vault.edit("AI Research", "append", "More.")
    assert vault.read("memory://ml/ai-research").metadata["modified"] > "2025-02"


def test_docmancer(adopt):
    vault = adopt({"rules/smoke.md": DOCMANCER}, "docmancer")
    for address in ("memory/0a1b2c", "path/rules/smoke", "title/Smoke%20tests", "project/shop/rules/smoke.md"):
        assert vault.read(f"docmancer://{address}").path == "rules/smoke.md"
    assert [note.authority for note in vault.recall("anything else").notes] == ["mandatory"]


def test_agent_memory_repo(adopt):
    index = "# Memory\n\n## Index\n- [[projects/pay]]\n- [[billing/count.sql]]\n"
    files = {"MEMORY.md": index, "projects/pay.md": "- x\n", "old/pay.md": "- y\n", "billing/count.sql": "select 1"}
    vault = adopt(files, "Agent Memory Repo")
    assert vault.recall().notes[0].path == "MEMORY.md"
    links = vault.links("MEMORY")
    assert "projects/pay.md" in [link.path for link in links.outgoing]
    assert not links.unresolved


@pytest.mark.parametrize("files", [{"x.md": DENDRON}, {"x.md": "[[see|a.b]]", "dendron.yml": "version: 5\n"}])
def test_dendron(adopt, files):
    vault = adopt({**files, "a.b.md": "target"}, "Dendron")
    assert [link.path for link in vault.links("x").outgoing] == ["a.b.md"]


@pytest.mark.parametrize("sign", ["logseq/config.edn", "journals/2026_01_02.md"])
def test_logseq(adopt, sign):
    vault = adopt({sign: "", "pages/tea.md": "- [[oolong]]\n", "logseq/bak/tea.md": "- oolong\n"}, "Logseq")
    assert not vault.check().findings
    assert [hit.path for hit in vault.search("oolong").results] == ["pages/tea.md"]


def test_a_web_site_and_one_stray_note_are_not_taken_for_a_tool(adopt):
    pages = {f"page{number}.md": "---\nlayout: post\npermalink: /about/\n---\n" for number in range(20)}
    vault = adopt({**pages, "stray.md": MAENIFOLD, "binary.md": b"\xff\xfe\x00"})
    assert (vault.root / ".gitmem.toml").read_text() == "format = 1\n\n[sync]\nrebase = true\n"


def test_tracked_notes_count_and_settings_are_then_left_to_their_owner(code):
    commit_by_hand(code, {"a.md": MAENIFOLD})
    assert b"Recognised Maenifold" in gitmem(code, "init", "--require-concepts").stdout
    assert tomllib.loads(git(code, "show", "HEAD:.gitmem.toml")) == {
        "sync": {"rebase": True},
        "format": 1,
        "stamp": "modified",
        "recall": {"statuses": ["active", "saved"]},
        "policy": {"require_concepts": True},
    }
    commit_by_hand(code, {".gitmem.toml": "format = 1\n"})
    assert init(VaultChoice(), code).commit is None
