"""What `recall` takes to be about a query, and what an empty result suggests."""

import pytest

from tests.running import commit_by_hand

NOTES = {
    "boiler.md": "The boiler is serviced each October by the firm on Mill Lane.",
    "bins.md": "Bins go out on Monday night, and glass once a month.",
    "keys.md": "# Spare keys\n\nThe neighbour at number nine has a spare key.",
    "tax.md": "The council tax is paid in ten parts. It takes a long time to change the account.",
    "auto.md": "Die Winterreifen für das Auto liegen im Keller.",
    "diary.md": "Nothing happened today. " * 300 + "A heron landed. " + "Nothing happened today. " * 300,
}


def recalled(vault, query):
    return [note.path for note in vault.recall(query).notes]


def test_a_question_gets_its_note_and_an_unrelated_one_gets_none(vault, put):
    put(NOTES)
    expected = {
        "who has a spare key?": ["keys.md"],
        "boiler repair": ["boiler.md"],
        "bolier": ["boiler.md"],
        "heron": ["diary.md"],
        "I keep forgetting when the boiler has to be serviced, please remind me and add it to the calendar": [
            "boiler.md"
        ],
        "Wo liegen die Reifen?": ["auto.md"],
        "how long does a whale live?": [],
        "what time is the football match tonight?": [],
        "explain quantum entanglement": [],
    }
    assert {query: recalled(vault, query) for query in expected} == expected


def test_weaker_matches_come_only_while_they_are_short(vault, put):
    put({"boiler.md": "# Boiler\n\nThe boiler is new.", **{f"{n}.md": f"{'So ' * 9 * n}boiler." for n in range(6)}})
    put({"long.md": "Nothing happened. " * 100 + "A boiler."})
    assert sorted(recalled(vault, "boiler")) == [*(f"{n}.md" for n in range(6)), "boiler.md"]


def test_omitted_names_what_was_too_little_about_the_query(vault, put):
    put({**NOTES, "rule.md": "---\nauthority: mandatory\n---\nBe brief."})
    bundle = vault.recall("how long does a whale live?")
    assert [note.path for note in bundle.notes] == ["rule.md"]
    assert [(note.path, note.reason) for note in bundle.omitted] == [("tax.md", "relevance")]


@pytest.mark.parametrize(
    "update",
    [
        "The staging port is 9090.",
        "Since the move in March, the port for staging has been 9090, because 8080 clashed with the proxy.",
    ],
)
def test_an_update_comes_before_the_old_fact(vault, found, update):
    commit_by_hand(vault, {"a.md": "The staging port is 8080."})
    commit_by_hand(vault, {"b.md": update})
    assert found("staging port") == recalled(vault, "staging port") == ["b.md", "a.md"]


def test_the_hint_names_search_by_meaning_only_where_it_could_help(vault, put):
    assert vault.search("heating engineer").hint is None
    put(NOTES)
    assert "gitmem semantic on" in vault.search("heating engineer").hint
    assert "gitmem semantic on" in vault.recall("heating engineer").hint
    for query in ("boiler", "ADR-007", "getUserName", '"heating engineer"', "где ключи"):
        assert vault.search(query).hint is None
    assert vault.search("heating engineer", tags=["none"]).hint is None


def test_only_what_a_reader_sees_ranks_and_shows(vault, put, found):
    address = "https://example.com/kibana/kibana-lunch"
    put({"a.md": f"Lunch [menu]({address}). <!-- kibana -->", "b.md": "Our charts, drawn each day, are in Kibana."})
    put({"c.md": "# Tram\n\n" + "Nothing was said. " * 20 + "\n\nThe tram leaves at six.\n"})
    assert (found("kibana"), found(address)) == (["b.md", "a.md"], ["a.md"])
    assert vault.search("menu").results[0].snippet == "Lunch menu."
    assert "tram" in vault.search("tram").results[0].snippet
