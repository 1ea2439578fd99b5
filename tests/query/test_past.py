"""`search --history`: the text that notes once held."""

from gitmem.index import removed
from tests.running import commit_by_hand, git, gitmem, refusal
from tests.support.mcp import Served


def past(vault, query, **options):
    return [(hit.path, hit.snippet) for hit in vault.search(query, history=True, **options).results]


def test_removed_text_is_found_with_the_commit_that_removed_it(vault):
    vault.write("net", "# Network\n\nThe router is in the attic.\n\nThe printer is called gutenberg.\n")
    commit = vault.edit("net", "find_replace", find="attic", content="cellar").commit
    (hit,) = vault.search("attics", history=True).results
    assert (hit.path, hit.commit, hit.line, hit.snippet) == ("net.md", commit, 3, "The router is in the attic.")
    assert past(vault, "cellar") == past(vault, "gutenberg") == past(vault, "network") == []
    assert vault.search("attic").results == []
    assert Served(vault)("search", query="attic", history=True)["results"][0]["commit"] == commit
    assert f"removed in {commit[:10]}" in gitmem(vault, "search", "--history", "attic").stdout.decode()
    refusal("usage", vault.search, "attic", history=True, at="HEAD")


def test_deleted_notes_and_old_frontmatter_are_found_and_filtered(vault):
    vault.write("ops/a", "An okapi.", tags=["zoo"], metadata={"keeper": "night shift"})
    vault.write("b", "Another okapi.")
    vault.delete("b", agent="bot")
    commit_by_hand(vault, {"ops/a.md": "Nothing."})
    assert [path for path, _ in past(vault, "night shift")] == ["ops/a.md"]
    for filters in ({"folder": "ops"}, {"tags": ["zoo"]}, {"where": ["keeper"]}):
        assert past(vault, "okapi", **filters) == [("ops/a.md", "An okapi.")]
    assert past(vault, "okapi", agent="bot") == [("b.md", "Another okapi.")]


def test_text_that_only_moved_is_not_removed(vault):
    commit_by_hand(vault, {"a.md": "One okapi\nin the yard.\n\nOne tapir.\n\nOne ibis.\n", "c.md": "One gnu.\n"})
    commit_by_hand(vault, {"a.md": "  One ibis.\r\n\r\nOne okapi in the yard. More.\r\n", "b.md": "One tapir.\n"})
    vault.move("c", "d")
    assert past(vault, "one okapi tapir ibis gnu") == []


def test_text_that_came_back_is_left_out_until_it_goes_again(vault):
    for text in ("An okapi.\n", "Gone.\n", "An okapi.\n"):
        commit_by_hand(vault, {"a.md": text})
    assert past(vault, "okapi") == []
    last = vault.edit("a", "find_replace", find="okapi", content="ibis").commit
    vault.move("a", "zoo")
    assert [(hit.path, hit.commit) for hit in vault.search("okapi", history=True).results] == [("zoo.md", last)]


def test_a_merge_is_credited_only_with_what_it_dropped(vault):
    commit_by_hand(vault, {"a.md": "okapi\n\nmiddle\n\nend\n"})
    git(vault, "checkout", "-qb", "side")
    commit_by_hand(vault, {"a.md": "middle\n\nend tapir\n"})
    side = vault.log().entries[0].commit
    git(vault, "checkout", "-q", "-")
    commit_by_hand(vault, {"a.md": "okapi\n\nmiddle\n\nend ibis\n"})
    git(vault, "merge", "side", check=False)
    (vault.root / "a.md").write_text("middle\n\nend ibis\n")
    git(vault, "commit", "-qam", "Merge")
    merge = vault.log().entries[0].commit
    found = {word: [hit.commit for hit in vault.search(word, history=True).results] for word in ("okapi", "tapir")}
    assert found == {"okapi": [side], "tapir": [merge]}


def test_each_commit_is_read_once_and_a_rewritten_one_is_forgotten(vault, monkeypatch):
    read, removals = [], removed.removals
    monkeypatch.setattr(removed, "removals", lambda repo, sha, *rest: read.append(sha) or removals(repo, sha, *rest))
    for text in ("okapi", "tapir", "ibis"):
        commit_by_hand(vault, {"a.md": text})
        past(vault, "okapi")
    assert past(vault, "tapir") == [("a.md", "tapir")]
    assert len(read) == len(set(read)) == 2
    git(vault, "reset", "-q", "--hard", "HEAD~2")
    assert past(vault, "tapir") == []
