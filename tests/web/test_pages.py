"""What each page shows, and that the commands on it do what it says."""

from functools import partial

import pytest

from gitmem import Vault
from gitmem.web import urls
from tests.running import assert_clean, commit_by_hand, git, put
from tests.web.driving import ask, paste


def test_every_link_of_a_team_vault_leads_to_a_page_and_nothing_is_written(team, serve):
    get, before = partial(ask, serve(team.root)), git(team, "for-each-ref")
    seen, waiting = set(), ["/"]
    while waiting:
        if (path := waiting.pop().partition("#")[0]) not in seen and path.count("=") < 2:
            seen.add(path)
            answer = get(path)
            assert answer.status == 200, path
            if "at=" not in path and answer.headers["Content-Type"].startswith("text/html"):
                waiting += (link["href"] for link in answer.find("a") if link.get("href", "").startswith("/"))
    kinds = {path.partition("?")[0].split("/")[1] for path in seen}
    assert " ".join(sorted(kinds)) == " blame commits concept conflicts files history notes proposals review search"
    assert git(team, "for-each-ref") == before
    assert_clean(team)


def test_the_commands_on_the_pages_undo_accept_and_resolve(team, serve):
    get = partial(ask, serve(team.root))
    assert get("/").texts("span", "count") == ["1", "1"]
    paste(get("/").commands()[0])
    assert "Send 5% of traffic" in team.read("deploy").content
    assert "Undone by" in get("/").text

    proposals = get("/proposals")
    assert (proposals.texts("del"), proposals.texts("ins")) == (["16"], ["18"])
    assert get("/proposals/later").commands() == proposals.commands()
    paste(proposals.commands()[0])
    assert "never after 18:00" in team.read("deploy").content
    assert "Nothing waits for review" in get("/proposals").text
    assert get("/").texts("ins")[0] == "18"

    conflicts = get(get("/notes/plans/q3.md").link("Compare them"))
    current, other = conflicts.texts("section", "side")
    assert "Finance partner" in current and "250 a month" in current
    assert "codex" in other and "600 a month" in other
    paste(conflicts.commands()[1])
    assert "600 a month" in team.read("q3").content
    assert "No conflicts" in get("/conflicts").text
    assert get("/").texts("span", "count") == []


def test_conflicts_over_a_deletion_a_picture_and_a_label_are_settled_from_the_page(team, serve):
    get = partial(ask, serve(team.root))
    team.resolve("q3", keep="current")
    commit_by_hand(team, {"a.png": b"\0a", "gone.md": "Text.\n", "label.md": "---\nowner: a\n---\n"})
    team.sync()
    with Vault.open(team.root.with_name("other")) as other:
        other.sync()
        commit_by_hand(other, {"a.png": b"\0b", "gone.md": None, "label.md": "---\nowner: b\n---\n"})
        other.sync()
    commit_by_hand(team, {"a.png": b"\0c", "gone.md": "New text.\n", "label.md": "---\nowner: c\n---\n"})
    team.sync()
    picture, gone, label = get("/conflicts").texts("section", "case")
    assert "cannot be shown" in picture
    assert "New text." in gone and "removed there" in gone
    assert "owner: b" in label and "owner: c" in label
    for command in (each for each in get("/conflicts").commands() if "--keep other" in each):
        paste(command)
    assert "No conflicts" in get("/conflicts").text
    assert not (team.root / "gone.md").exists()


def test_a_proposal_that_no_longer_merges_says_so_and_can_be_rejected(vault, get):
    vault.write("rule", content="Ship on Monday.")
    vault.edit("rule", "find_replace", find="Monday", content="Friday", agent="claude", propose="late")
    vault.edit("rule", "find_replace", find="Monday", content="Tuesday")
    page = get("/proposals/late")
    assert "no longer merges with rule.md" in page.text and page.texts("ins") == ["Friday"]
    [reject] = page.commands()
    assert get("/proposals").commands() == [reject]
    paste(reject + " -m 'Tuesday stands.'")
    closed = get(get("/proposals").link("late"))
    assert "Rejected by Test Person" in closed.text and "Tuesday stands." in closed.text
    assert closed.texts("ins") == ["Friday"] and closed.commands() == []


def test_the_timeline_gives_reasons_and_changed_words_and_filters(vault, get):
    vault.write("ops/pool", content="The pool holds 20 connections.\n")
    vault.edit("pool", "find_replace", find="20", content="40", agent="claude", message="Load doubled.")
    commit_by_hand(vault, {"plans/a.md": "A\n"}, "--author", "Other Person <other@example.com>")
    page = get("/?agent=claude")
    assert (page.texts("p", "reason"), page.texts("del"), page.texts("ins")) == (["Load doubled."], ["20"], ["40"])
    assert get("/?author=other").texts("h3") == ["By hand"]
    assert [len(get(f"/?folder={name}").texts("h3")) for name in ("ops", "plans/", "none")] == [2, 1, 0]
    assert "No changes match" in get("/?agent=nobody").text
    assert len(get("/").commands()) == 3  # The vault's first commit cannot be undone.


def test_paging_shows_every_change_and_every_note_once(vault, get):
    put(vault, "many/n0.md", "word")
    for number in range(22):
        vault.write(f"step-{number}", content="word")
    commit_by_hand(vault, {f"many/n{number}.md": "word" for number in range(110)})

    def through(path, tag, kind):
        found = []
        while path:
            page = get(path)
            found += [each.get("href") or each["text"] for each in page.find(tag, kind)]
            path = next((link["href"] for link in page.find("a") if link.get("rel") == "next"), None)
        assert len(set(found)) == len(found)
        return len(found)

    assert through("/", "a", "sha") == 24
    assert through("/notes/many/", "a", "title") == 110
    assert through("/search?q=word", "a", "title") == 132
    assert through(urls.commit(git(vault, "rev-parse", "HEAD")), "span", "name") == 110


def test_a_huge_change_is_cut_with_links_to_all_of_it(vault, get):
    files = {f"n{number}.md": "x\n" for number in range(9)}
    commit_by_hand(vault, files | {"a.md": "".join(f"line {number}\n" for number in range(2000))})
    page = get("/")
    assert "line 13 " in page.text and "line 14 " not in page.text
    assert len(get(page.link("and 7 more files")).find("section", "file")) == 10
    first = get(page.link("Show all of this change"))
    lines = first.texts("div", "added") + get(first.link("Next →")).texts("div", "added")
    assert lines == [f"line {number}" for number in range(2000)]


def test_a_very_long_line_shows_the_place_that_changed(vault, get):
    vault.write("long", content="word " * 400 + "old " + "word " * 50)
    vault.edit("long", "find_replace", find="old", content="new")
    assert (get("/").texts("del"), get("/").texts("ins")) == (["old"], ["new"])


def test_a_superseded_note_names_the_current_one_and_shows_the_chain(vault, get):
    vault.write("db", content="# One\n")
    vault.revise("db", content="# Two\n", message="It grew.")
    vault.revise("db-v2", content="# Three\n")
    page = get("/notes/db.md")
    assert "Superseded" in page.texts("p", "banner")[0] and page.link("Three") == "/notes/db-v3.md"
    assert [link for link in page.texts("a") if link.startswith("db")] == ["db.md", "db-v2.md", "db-v3.md"]
    assert "It grew." in page.texts("ol", "chain")[0]
    assert not get("/notes/db-v3.md").find("p", "banner")


def test_history_blame_and_past_versions_follow_a_move(vault, get):
    vault.write("old", content="First.\n")
    vault.edit("old", "append", content="Second.", agent="claude", message="It was missing.")
    vault.move("old", "new")
    put(vault, "new.md", "First.\n\nSecond.\nThird.\n")
    assert get("/notes/old.md").headers["Location"] == "/notes/new.md"
    history = get("/history/new.md")
    assert len(history.texts("h3")) == 3 and "old.md → new.md" in history.text
    oldest = get([link["href"] for link in history.find("a") if link["text"] == "This version"][-1])
    assert oldest.texts("article") == ["First."] and "as it was on" in oldest.text
    credits = get("/blame/new.md").texts("div", "credit")
    assert "Test Person" in credits[0] and "claude" in credits[1] and "It was missing." in credits[1]
    assert credits[2] == "Not committed yet"


def test_a_deleted_note_leads_to_its_history_and_comes_back(vault, get):
    commit_by_hand(vault, {"-it's $HOME.md": "Kept.\n"})
    commit_by_hand(vault, {"-it's $HOME.md": None})
    missing = get(urls.note("-it's $HOME.md"))
    assert missing.status == 404
    paste(get(missing.link("See its history")).commands()[0])
    assert (vault.root / "-it's $HOME.md").read_text() == "Kept.\n"


def test_hand_edits_show_at_once(vault, get):
    vault.write("plan", content="Ship on Monday.\n")
    assert "not yet committed" not in get("/").text
    put(vault, "plan.md", "Ship on Friday.\n")
    assert get("/notes/plan.md").texts("article") == ["Ship on Friday."]
    edits = get(get("/").link("See the edits"))
    assert edits.texts("ins") == ["Friday"]
    paste(edits.commands()[0])
    assert "Everything is committed" in get("/uncommitted").text


def test_search_marks_matches_filters_and_opens_at_the_place(vault, get):
    vault.write("ops/a", content="# A\n\nIntro.\n\n## Pool\n\nThe **pool** is small.\n", tags=["infra"], agent="claude")
    vault.write("b", content="# B\n\nA swimming pool.\n", type="idea")
    vault.revise("b", content="# C\n\nA pool table.\n")

    def titles(query):
        return sorted(get(f"/search?{query}").texts("a", "title"))

    assert titles("q=pool") == ["A", "B", "C"]
    assert titles("q=pool&live=1") == ["A", "C"]
    assert titles("q=pool&tag=infra") == titles("q=pool&folder=ops") == titles("agent=claude") == ["A"]
    assert titles("type=idea") == ["B", "C"]
    found = get("/search?q=small")
    assert (found.texts("p", "snippet"), found.texts("mark")) == (["The pool is small."], ["small"])
    assert '<p><span class="target" id="_found"></span>The <strong>' in get(found.link("A").partition("#")[0]).html
    assert get("/search?q=pool&tag=none").link("Search without them") == "/search?q=pool"


def test_a_folder_lists_its_own_notes_and_counts_those_below(vault, get):
    commit_by_hand(vault, {"a/one.md": "", "a/b/two.md": "", "a/b/c/three.md": "", "ab/other.md": ""})
    page = get(get("/notes/a").headers["Location"])
    assert page.texts("a", "title") == ["one"]
    assert page.link("b/ 2 notes") == "/notes/a/b/"


def test_a_concept_lists_its_mentions_until_it_becomes_a_note(vault, get):
    vault.write("a", content="About [[Rate limits: why?]].")
    address = get("/notes/a.md").link("Rate limits: why?")
    assert get(address).texts("a", "title") == ["a"]
    paste(get(address).commands()[0])
    assert get(address).headers["Location"] == "/notes/Rate%20limits%20why.md"


def test_a_missing_attachment_is_not_offered_as_a_note(vault, get):
    vault.write("a", content="See [[Books.base]] on [[Node.js]].")
    assert get("/concept?name=Books.base").commands() == [] and "attachment" in get("/concept?name=Books.base").text
    assert get("/concept?name=Node.js").commands()


def test_a_hub_keeps_a_small_picture_and_lists_every_backlink(vault, get):
    spokes = {
        f"n{number}.md": f"# A long title for spoke number {number} of the hub\n\n[[hub]]" for number in range(60)
    }
    commit_by_hand(vault, spokes | {"hub.md": "[[n1]] [[idea]]"})
    page = get("/notes/hub.md")
    nodes = page.find("a", "node")[:12]
    assert [node.get("href") for node in nodes[7:]] == [
        "/notes/n15.md",
        "#_backlinks",
        None,
        "/notes/n1.md",
        "/concept?name=idea",
    ]
    assert "and 52 more" in nodes[8]["text"]
    assert len([link for link in page.find("a") if link.get("href", "").endswith("#_found")]) == 60


def test_an_empty_vault_says_what_to_do(vault, get):
    assert "No notes yet" in get("/").text and "No notes yet" in get("/notes/").text
    paste(get("/").commands()[0])
    assert get("/notes/").texts("a", "title") == ["hello"]


def test_errors_have_their_status_and_a_way_on(vault, get):
    commit_by_hand(vault, {"a/plan.md": "", "b/plan.md": ""})
    missing = ("/nowhere", "/notes/none/", "/history/x.md", "/blame/x.md", "/commits/HEAD", "/commits/abcdef123")
    for path in (*missing, "/proposals/none", "/concept", "/notes/a/plan.md?at=HEAD", "/uncommitted?file=x"):
        assert (path, get(path).status) == (path, 404)
    for path in ("/?page=0", "/?page=x", "/?page=99999999999999", "/?since=never", "/notes/a/plan.md?line=-1"):
        assert (path, get(path).status) == (path, 400)
    assert get("/notes/a/plann.md").link("a/plan.md") == "/notes/a/plan.md"
    assert (get("/notes/plan").status, get("/notes/plan").link("b/plan.md")) == (300, "/notes/b/plan.md")
    put(vault, ".gitmem.toml", "format = [")
    assert get("/").status == 500 and ".gitmem.toml" in get("/").text


@pytest.mark.parametrize("data", [b"\0\1\2", b"x" * (2**24 + 1)], ids=["binary", "too large"])
def test_one_unreadable_note_breaks_no_other_page(vault, get, data):
    sha = commit_by_hand(vault, {"bad.md": data, "good.md": "[[bad]] word", "yaml.md": "---\na: [\n---\nText."})
    pages = ("/", "/notes/", "/notes/good.md", "/search", "/search?q=word", "/history/bad.md", urls.commit(sha))
    assert [get(path).status for path in pages] == [200] * len(pages)
    assert get("/notes/bad.md").status == 422 and "bad.md" in get("/notes/bad.md").text
    assert get("/notes/yaml.md").texts("article") == ["Text."] and get("/notes/yaml.md").find("p", "banner")
