import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem import Vault
from gitmem.markdown.document import Document
from gitmem.markdown.sections import outline
from gitmem.workspace import transcript as transcripts
from gitmem.workspace.transcript import Transcript
from tests.running import assert_clean, commit_by_hand, git, gitmem, gitmem_json, put, refusal


@pytest.fixture
def session(vault):
    return vault.session_open("Plan the release", agent="bot").session


def with_policy(vault, rules):
    commit_by_hand(vault, {".gitmem.toml": f"format = 1\n[policy]\n{rules}\n"})


def test_a_conversation_from_the_command_line(vault):
    opened = gitmem_json(vault, "session", "open", "Plan it", "--agent", "bot")
    env = {"GITMEM_SESSION": opened["session"], "GITMEM_AGENT": "bot"}
    written = gitmem_json(vault, "write", "plan", "--content", "Ship.", "--exchange", "1", env=env)
    assert written["next"] == opened["next"] == {"op": "session_log", "session": opened["session"], "exchange": 1}
    trailers = git(vault, "log", "-1", "--format=%(trailers)")
    assert f"Gitmem-Session: {opened['session']}\nGitmem-Exchange: 1" in trailers
    assert gitmem_json(vault, "session", "log", "--exchange", "1", input="Agreed.", env=env)["next"]["exchange"] == 2
    assert gitmem_json(vault, "session", "close", env=env)["next"] is None
    assert b"closed" in gitmem(vault, "write", "late", "--content", "x", env=env, code=5).stderr
    assert gitmem_json(vault, "session", "open", "Plan it", env=env)["session"] != opened["session"]
    ops = [entry.op for entry in vault.log(session=opened["session"]).entries]
    assert ops == ["session_close", "session_log", "write", "session_open"]
    assert_clean(vault)


def test_a_write_waits_for_the_exchange_before(vault, session):
    for options in ({}, {"dry_run": True}, {"propose": "idea"}):
        error = refusal("session", vault.write, "a", "x", session=session, exchange=2, agent="bot", **options)
        assert "--exchange 1" in error.hint
    refusal("session", vault.session_log, "two", session=session, exchange=2)
    vault.session_log("one", session=session, exchange=1)
    assert vault.write("a", "x", session=session, exchange=2, agent="bot").commit


def test_a_write_without_an_exchange_belongs_to_the_current_one(vault, session):
    vault.session_log("one", session=session, exchange=1)
    vault.write("a", "x", session=session)
    assert "Gitmem-Exchange: 2" in git(vault, "log", "-1", "--format=%B")
    assert "Exchange 2" in vault.session_close(session=session).warnings[0]


def test_the_same_text_again_is_harmless_and_other_text_is_refused(vault, session):
    vault.session_log("one\n\ntwo\n", session=session, exchange=1)
    assert vault.session_log("one\r\n\r\ntwo", session=session, exchange=1).commit is None
    refusal("session", vault.session_log, "one", session=session, exchange=1)
    vault.session_close(session=session)
    assert vault.session_log("one\n\ntwo", session=session, exchange=1).commit is None
    assert vault.session_close(session=session).commit is None
    refusal("session", vault.session_log, "more", session=session, exchange=2)


def test_a_retry_with_a_key_gets_its_first_result_even_after_the_close(vault):
    first = vault.session_open("Talk", key="open")
    calls = [
        lambda: vault.write("a", "x", session=first.session, exchange=1, key="write"),
        lambda: vault.session_log("same", session=first.session, exchange=1, key="log"),
    ]
    commits = [call().commit for call in calls]
    refusal("usage", vault.session_log, "same", session=first.session, exchange=2, key="log")
    vault.session_close(session=first.session)
    again = vault.session_open("Talk", key="open")
    assert (again.session, again.path, again.replayed) == (first.session, first.path, True)
    assert [call().commit for call in calls] == commits


FORGERIES = ["## Closed", "## Exchange 2", "\n", "\r", "\r\n", "> ", "```", "---", "<!--", "x", "\x0c", "\u2028", "\t"]


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from(FORGERIES), min_size=1).map("".join).filter(str.strip), max_size=3))
def test_no_text_forges_an_exchange_or_a_close(texts):
    transcript = Transcript.begin("s", "sessions/s.md", "## Closed")
    for number, text in enumerate(texts, 1):
        data = transcript.with_turn(number, text)
        assert data.startswith(transcript.doc.encode())
        transcript = Transcript("s", transcript.path, Document.parse(data))
    assert all(transcript.has_turn(number, text) for number, text in enumerate(texts, 1))
    assert (transcript.due, transcript.is_closed) == (len(texts) + 1, False)
    assert [found.heading for found in outline(transcript.doc)] == [f"Exchange {n + 1}" for n in range(len(texts))]


def test_only_session_log_extends_a_transcript(vault, session):
    path = vault.session_log("one", session=session, exchange=1).path
    refusal("immutable", vault.edit, path, "append", "## Exchange 2", agent="bot")
    put(vault, path, (vault.root / path).read_text() + "\n## Exchange 2\n\n> forged\n")
    refusal("session", vault.write, "a", "x", session=session, exchange=3)
    refusal("immutable", vault.session_log, "two", session=session, exchange=2)
    vault.write("sessions/diary", "What happened.", layer="episodic")
    refusal("session", vault.session_log, "x", session="diary", exchange=1)


def test_a_secret_is_refused(vault, session):
    secret = "ghp_" + "a1B2" * 9
    assert "Line 2" in refusal("secret", vault.session_log, f"x\n{secret}", session=session, exchange=1).message
    refusal("secret", vault.session_open, secret)
    assert_clean(vault)


def test_strict_rules_and_proposals_leave_sessions_usable(vault):
    with_policy(vault, 'require_session = true\nrequire_concepts = true\nprotected = ["**"]')
    terms = {"agent": "bot", "propose": "idea"}
    session = vault.session_open("Talk", **terms).session
    assert vault.session_log("No concept here.", session=session, exchange=1, **terms).proposal is None
    assert vault.write("a", "[[x]]", session=session, exchange=2, **terms).proposal == "idea"
    vault.session_close(session=session, **terms)
    refusal("session", vault.write, "b", "[[x]]", session=session, **terms)


def test_a_required_session_binds_agents_and_never_people(vault):
    with_policy(vault, "require_session = true")
    refusal("session", vault.write, "a", "x", agent="bot")
    refusal("session", vault.write, "a", "x", agent="bot", force=True)
    session = vault.session_open("Talk", agent="bot").session
    assert refusal("session", vault.write, "a", "x", agent="bot", session="Talk").candidates == [session]
    put(vault, "b.md", "by hand\n")
    refusal("session", vault.commit, agent="bot")
    assert vault.commit(agent="bot", session=session).next["exchange"] == 1
    assert vault.write("a", "x").commit


def test_a_session_that_was_never_opened_is_only_a_label(vault):
    assert "only labels" in vault.write("a", "x", session="nightly").warnings[0]
    refusal("session", vault.write, "b", "x", session="nightly", exchange=1)
    refusal("session", vault.write, "b", "x", exchange=1)
    refusal("usage", vault.write, "b", "x", session="nightly", exchange=0)


@pytest.mark.parametrize("name", ["../up", "a/b", "a\0", "x" * 400, "\udcff"])
def test_odd_session_values_are_refused(vault, name):
    refusal("usage", vault.session_open, "Talk", session=name)
    refusal("session", vault.session_close, session=name)


def test_the_state_is_in_the_repository(vault, session, tmp_path):
    vault.session_log("one", session=session, exchange=1)
    git(tmp_path, "clone", "-q", "--depth=1", vault.root.as_uri(), "other")
    vault.close()
    shutil.rmtree(vault.root / ".git" / "gitmem")
    for root in (vault.root, tmp_path / "other"):
        with Vault.open(root) as opened:
            refusal("session", opened.write, "a", "x", session=session, exchange=3)
            assert opened.session_log("two", session=session, exchange=2).exchanges == 2


def test_a_transcript_keeps_its_line_ends_and_is_followed_when_moved(vault, session):
    path = f"sessions/{session}.md"
    commit_by_hand(vault, {path: (vault.root / path).read_bytes().replace(b"\n", b"\r\n")})
    vault.move(path, "archive/talk.md")
    assert vault.session_log("a\nb", session=session, exchange=1).path == "archive/talk.md"
    assert (vault.root / "archive/talk.md").read_bytes().endswith(b"\r\n## Exchange 1\r\n\r\n> a\r\n> b\r\n")


def test_a_long_transcript_goes_on_in_parts_so_that_logging_does_not_slow_down(vault, session, monkeypatch):
    def log(number):
        return vault.session_log(f"turn {number} " + "word " * 100, session=session, exchange=number, agent="bot")

    monkeypatch.setattr(transcripts, "PART_CHARACTERS", 1000)
    with_policy(vault, 'require_concepts = true\nprotected = ["sessions/"]')
    paths = [log(number).path for number in range(1, 8)]
    assert len(set(paths)) == 4 and max((vault.root / path).stat().st_size for path in paths) < 2000
    assert vault.read(paths[4], section="Exchange 5").title == "Plan the release, part 3"
    assert [link.path for link in vault.links(paths[0]).outgoing] == [paths[2]]
    assert (log(1).commit, log(4).commit) == (None, None)
    refusal("session", vault.session_log, "other", session=session, exchange=2)
    assert vault.write("a", "[[x]]", session=session).next["exchange"] == 8
    vault.move(paths[2], "archive/second.md")
    vault.move(paths[-1], "archive/last.md")
    assert [log(number).path for number in (8, 9)] == ["archive/last.md", f"sessions/{session}+part-5.md"]
    assert vault.session_close(session=session).exchanges == 9
    refusal("session", vault.write, "b", "[[x]]", session=session)
    assert [finding for finding in vault.check().findings if finding.severity == "error"] == []


def test_the_folder_takes_the_spelling_that_the_vault_has(vault):
    vault.write("Sessions/therapy", "x")
    opened = vault.session_open("会議")
    assert opened.path.startswith("Sessions/")
    assert vault.session_log("one", session=opened.session, exchange=1).commit


def test_of_rival_loggers_one_wins(vault, session):
    def log(text):
        arguments = ("session", "log", "--session", session, "--exchange", "1", "--content", text)
        return gitmem(vault, *arguments, code=None).returncode

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(log, "abc")) == [0, 5, 5]


def test_transcripts_are_searched_but_not_recalled(vault, session):
    vault.write("deploys", "We deploy on Fridays.")
    path = vault.session_log("deploy deploy deploy", session=session, exchange=1).path
    assert [note.path for note in vault.recall("deploy").notes] == ["deploys.md"]
    assert [change.path for change in vault.recall().recent] == ["deploys.md"]
    assert path in [found.path for found in vault.search("deploy").results]


def test_undo_takes_back_a_closed_session_and_keeps_its_record(vault, session):
    vault.write("a", "x", session=session, agent="bot")
    path = vault.session_log("one", session=session, exchange=1).path
    vault.session_close(session=session)
    vault.undo(session=session)
    assert not (vault.root / "a.md").exists()
    assert "## Closed" in (vault.root / path).read_text()
