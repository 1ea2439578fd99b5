"""What a query finds."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem.index.letters import spans, words
from gitmem.index.selection import Selection
from gitmem.search.ranking import Ranking
from gitmem.workspace.view import View


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("we deploy on Fridays", "when do we deploy"),
        ("the deployments were running", "deployment runs"),
        ("we bought a server", "what did we buy?"),
        ("明天部署数据库", "部署"),
        ("明天部署数据库", "什么时候部署数据库？"),
        ("明天deploy数据库", "deploy"),
        ("会議はタワーで行います", "タワー"),
        ("내일 데이터베이스를 배포합니다", "배포"),
        ("พรุ่งนี้ติดตั้งฐานข้อมูล", "ติดตั้ง"),
        ("कल डेटाबेस बदलेंगे", "डेटाबेस"),
        ("don't panic", "don't"),
        ("don’t panic", "don't"),
        ("see ADR-007.", "ADR-007"),
        ("an open door", '"open'),
        ("do NOT merge", "NOT"),
        ("this and that", "AND"),
        ("stay near", "NEAR("),
        ("owner: ana", "owner:ana"),
        ("use --force here", "--force"),
        ("Café Müller", "cafe muller"),
        ("cafe muller", "CAFÉ"),
        (unicodedata.normalize("NFD", "crème brûlée"), "brûlée"),
        ("Die Straße", "strasse"),
        ("Die Strasse", "Straße"),
        ("Łódź", "lodz"),
        ("Ελλάδα", "ΕΛΛΑΔΑ"),
        ("зелёная ёлка", "елка"),
        ("a ﬁle", "file"),
        ("call getUserName()", "user name"),
        ("call get_user_name()", "getUserName"),
        ("call getUserName()", "get_user_name"),
        ("the HTTPServer class", "server"),
        ("runs on 10.0.0.12:5432", "10.0.0.12"),
        ("written in C++", "c++"),
        ("kubernetes", "kube*"),
        ("kubernetes", "kuber"),
        ("seedling 🌱 here", "🌱"),
        ("ship🚀it", "ship"),
        ("a -> b", "->"),
        ("log: \x1b[31mtimeout\x1b[0m", "timeout"),
        ("Ana wrote it", "Ana's"),
        ("---\nowner: Marguerite\n---\nBody", "marguerite"),
        ("---\naliases: [Zanzibar]\n---\nBody", "zanzibar"),
        ("---\ntitle: Plan: phase 2\n---\nOtter", "otter"),
    ],
)
def test_text_that_is_there_is_found(put, found, text, query):
    put({"hit.md": text, "miss.md": "Unrelated filler, 天气很好, ADR-012, plain C."})
    assert found(query) == ["hit.md"]


def test_a_phrase_must_occur_unless_it_is_part_of_a_question(put, found):
    put({"a.md": "the connection pool is small", "b.md": "a small pool has a connection"})
    assert found('"connection pool" small') == ["a.md"]
    assert found('"pool connection" small') == []
    assert sorted(found('Is the "pool connection" small?')) == ["a.md", "b.md"]


def test_the_frame_of_a_question_is_not_its_subject(put, found):
    put({"cache.md": "The cache is warm.", "other.md": "Be kind at work."})
    assert found("how does the cache work?") == found("What kind of cache") == ["cache.md"]
    assert found("how do we work") == found("what kind of") == ["other.md"]


def test_an_identifier_that_is_absent_finds_none_of_its_siblings(put, found):
    put({"a.md": "ADR-0071 and ticket10"})
    assert found("ADR-007") == found("ticket1") == []


def test_frontmatter_of_odd_types_is_read_as_text(vault, put):
    put({"n.md": "---\ntitle: 2026-01-05\ntags: ops, infra\nup: [[Ana]]\ncontent: x\n---\nBody", "Ana.md": "Hi"})
    (hit,) = vault.search("body", tags=["ops", "infra"]).results
    assert (hit.title, hit.tags) == ("2026-01-05", ["ops", "infra"])
    assert [(link.path, link.relation) for link in vault.links("n").outgoing] == [("Ana.md", "up")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_how_a_file_was_saved_makes_no_difference(vault, put, encoding, newline):
    text = "---\ntags: [a]\n---\n# Trip\n\nIntro\n\n## Food\n\nA café by the sea"
    put({"n.md": text.replace("\n", newline).encode(encoding)})
    (hit,) = vault.search("cafe", tags=["a"]).results
    assert (hit.title, hit.section, hit.line, hit.snippet) == ("Trip", "Food", 10, "A café by the sea")


def test_no_query_raises(vault, put):
    put({"a.md": "# One\n\nalpha \x00\x01\x02\x03 beta 部署 C++ 🌱", "b.md": '---\nx: "\\ud800"\n---\nNEAR'})
    index = View.now(vault.workspace).index
    pieces = st.sampled_from([*"\"'*^:()-+{}\\\0\1\2\3 ?%_\ud800\u0301", "NEAR", "OR", "alpha", "部", "C++", "🌱"])

    @settings(max_examples=400)
    @given(st.lists(pieces | st.text(max_size=4), max_size=8).map("".join))
    def ask(query):
        ranking = Ranking(index, query, Selection())
        hits = ranking.top(5)
        assert ranking.passages(hits).keys() == {hit.path for hit in hits} <= {"a.md", "b.md"}

    ask()
    for query in ("", " ", "\ud800", "alpha " * 50_000, "部" * 5_000, " ".join(f"w{n}" for n in range(5_000))):
        assert vault.search(query).query == query
        assert vault.recall(query).tokens <= 4000


@settings(max_examples=300, derandomize=True)
@given(st.text("aC +#\n.é部ั1", max_size=20), st.sets(st.integers(0, 8)))
def test_each_words_span_holds_that_word(text, numbers):
    found = {number: text[start:end] for number, (start, end) in spans(text, numbers).items()}
    assert found == {number: word for number, word in enumerate(words(text)) if number in numbers}
