"""The pages on which a person reviews: what is new, what was undone, proposals, conflicts and stale notes."""

from functools import partial

from gitmem import Vault
from gitmem.web import urls
from tests.running import commit_by_hand, git, gitmem, put
from tests.web.driving import ask, paste

PLAN = "# Plan\n\n## Cost\n\nIn euros.\n\nlimit: {}\n\nPer month.\n\n## Day\n\nShip on {}.\n"


def test_the_first_page_opens_on_what_is_new_until_it_is_marked_as_seen(vault, get):
    vault.write("rule", content="## Day\n\nShip on Monday.\n", authority="mandatory")
    assert "Nothing is new" in get("/").text
    vault.edit("rule", "find_replace", find="Monday", content="Tuesday", agent="claude")
    vault.edit("rule", "find_replace", find="Tuesday", content="Friday", agent="codex")
    assert get("/").text.index("edited rule.md mandatory claude codex") < get("/").text.index("Today")
    page = get(get("/").link("Review 1 note"))
    assert (page.texts("del"), page.texts("ins")) == (["Monday"], ["Friday"])
    vault.write("later", content="Not read yet.", agent="claude")
    paste(page.commands()[0])
    assert get("/review").texts("span", "name") == ["later.md"]


def test_a_range_has_a_page_and_a_mistyped_one_keeps_the_form(vault, get):
    vault.write("a", content="One.")
    git(vault, "tag", "v1")
    vault.move("a", "b", agent="claude")
    vault.write("c", content="Two.")
    for address in ("/review?range=v1..HEAD", "/review/v1...main", "/review?range=HEAD~2"):
        assert [" ".join(name.split()) for name in get(address).texts("span", "name")] == ["a.md → b.md", "c.md"]
    put(vault, "c.md", "Private.")
    git(vault, "stash")
    for typed, status in (("v9..HEAD", 404), ("..stash", 400), (":/Private..", 400)):
        page = get(urls.page("/review", range=typed))
        assert (page.status, page.find("input")[-1]["value"]) == (status, typed)


def test_an_undone_change_shows_its_present_state_everywhere(vault, get):
    vault.write("a", content="One.")
    sha = vault.edit("a", "append", content="Two.", agent="claude").commit

    def states():
        pages = map(get, ("/", "/?agent=claude", urls.commit(sha), "/history/a.md"))
        return {(page.text.count("Undone by"), any(sha[:12] in each for each in page.commands())) for page in pages}

    assert states() == {(0, True)}
    undo = vault.undo(sha).commit
    assert states() == {(1, False)}
    vault.undo(undo)
    assert "Undone" not in get("/?agent=claude").text + get(urls.commit(sha)).text
    assert {offered for _, offered in states()} == {True}
    assert "Undone by" in get(urls.commit(undo)).text


def test_an_accepted_proposal_shows_its_text_once_and_who_accepted_it(vault, get):
    vault.write("a", content="Ship on Monday.")
    vault.edit("a", "find_replace", find="Monday", content="Friday", agent="claude", propose="late")
    merge = vault.accept("late").commit
    for page in map(get, ("/", "/?agent=claude", "/proposals/late", urls.commit(merge))):
        assert page.texts("ins") == ["Friday"] and "accepted by test person" in page.text.lower()
    assert get("/history/a.md").texts("ins") == ["Friday"]
    paste(get("/proposals/late").commands()[0])
    assert "Undone by" in get("/proposals/late").text and "Undone by" in get("/proposals").text
    vault.write("b", content="Two.", agent="codex", propose="more")
    vault.accept("more")
    gitmem(vault.root, "undo", "--by", "codex", "--since", "1h")
    assert "Undone by" in get("/proposals/more").text and get("/proposals/more").commands() == []


def test_a_proposal_that_was_withdrawn_or_merged_with_git_says_so(vault, get):
    vault.write("a", content="One.", agent="claude", propose="first")
    vault.reject("first", agent="claude")
    vault.write("b", content="Two.", agent="claude", propose="first")
    assert "Withdrawn by claude" in get(get("/proposals").find("a", "title")[0]["href"]).text
    vault.write("c", content="Three.", propose="second")
    git(vault, "merge", "-q", "proposals/second")
    assert "merged with git" in get("/proposals/second").text
    assert get("/proposals?page=9").commands() == get("/proposals").commands()


def test_each_passage_of_a_conflict_has_its_own_writers_its_place_and_todays_text(vault, get, tmp_path):
    def replace(where, old, new, agent):
        where.edit("plan", "find_replace", find=old, content=new, agent=agent)

    def sides():
        return [" ".join(side.split()) for side in get("/conflicts").texts("section", "side")]

    vault.write("plan", content=PLAN.format(5, "Monday"))
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "remote.git")
    vault.sync(remote=str(tmp_path / "remote.git"))
    gitmem(tmp_path, "clone", "remote.git", "other")
    with Vault.open(tmp_path / "other") as other:
        replace(other, "limit: 5", "limit: 10", "counter")
        replace(other, "Ship on Monday.\n", "", "remover")
        other.sync()
    replace(vault, "limit: 5", "limit: 20", "spender")
    replace(vault, "Monday", "Friday", "planner")
    vault.sync()
    assert [side.split()[1] for side in sides()] == ["counter", "spender", "remover", "planner"]
    assert sides()[0].endswith("In euros.limit: 10 Per month.## Day") and "§ Cost" in get("/conflicts").text

    replace(vault, "limit: 10", "limit: 12", "latecomer")
    assert sides()[0].split()[1] == "latecomer" and "limit: 12" in sides()[0]
    assert [command.split()[4] for command in get("/conflicts").commands()] == ["current", "both"]
    for address in ("/conflicts?note=other.md", "/conflicts?page=2"):
        assert "No conflicts" not in get(address).text and "limit: 12" in get(address).text
    assert all("In conflict" in get(f"/{view}/plan.md").text for view in ("notes", "history", "blame"))


def test_a_git_merge_that_stopped_is_not_called_free_of_conflicts(vault, get):
    sha = commit_by_hand(vault, {"a.md": "One.\n"})
    put(vault, ".git/MERGE_HEAD", sha + "\n")
    assert "No conflicts" not in get("/conflicts").text and "git merge" in get("/conflicts").text


def test_a_stale_note_of_an_in_repo_vault_is_marked_everywhere_and_verified_from_its_page(tmp_path, serve):
    code = tmp_path / "shop"
    put(code, "pool.py", "def size():\n    return 20\n")
    git(code, "init", "-q", "-b", "main")
    git(code, "add", "-A")
    git(code, "commit", "-qm", "Start")
    gitmem(code, "init", "docs/memory", "--in-repo")
    gitmem(code, "write", "pool", "--content", "The pool holds 20.", "--source", "pool.py#size", "--agent", "claude")
    gitmem(code, "write", "index", "--content", "See [[pool]].")
    get = partial(ask, serve(code / "docs/memory", "project"))
    assert "No stale notes" in get("/stale").text and get("/").texts("a", "brand") == ["shop"]
    put(code, "pool.py", "def size():\n    return 40\n")
    git(code, "commit", "-qam", "Grow the pool")

    for address in ("/", "/review", "/notes/", "/search?q=holds"):
        assert get(address).link("stale") == "/stale?note=pool.md"
    assert all("Stale." in get(f"/{view}/pool.md").text for view in ("notes", "history", "blame"))
    assert get("/notes/index.md").part("article").texts("a", "stale") == ["pool"]
    assert "has outdated 1 note" in get("/review/HEAD~1..").text
    assert "pool.py" not in get(urls.commit(git(code, "rev-parse", "HEAD"))).text
    assert get("/conflicts").commands() == []
    page = get("/stale")
    assert (page.texts("del"), page.texts("ins"), page.texts("div", "excerpt")) == (
        ["20"],
        ["40"],
        ["The pool holds 20."],
    )
    paste(page.commands()[0])
    assert "No stale notes" in get("/stale").text and "Stale." not in get("/notes/pool.md").text


def test_search_shows_its_corrections_and_finds_removed_text(vault, get):
    vault.write("hosts", content="The staging address is alpha.\n\nDeployment is daily.\n")
    sha = vault.edit("hosts", "find_replace", find="The staging address is alpha.", content="Gone.").commit
    assert get("/search?q=deploymnet").link("deployment") == "/search?q=deployment"
    page = get(get("/search?q=alpha").link("Look in removed text"))
    assert (page.texts("mark"), page.link("hosts")) == (["alpha"], urls.commit(sha))


def test_a_mistyped_filter_keeps_the_form_and_every_folder_is_listed(vault, get):
    commit_by_hand(vault, {f"folder{number:02}/a.md": "word" for number in range(30)})
    for address in ("/?since=yesteday&agent=claude", "/search?q=word&since=yesteday&agent=claude"):
        page = get(address)
        typed = {each.get("name"): each.get("value") for each in page.find("input")}
        assert (page.status, typed["since"], typed["agent"]) == (400, "yesteday", "claude")
        assert "is not a time" in page.texts("p", "danger")[0]
    assert get("/").link("folder29") == "/?folder=folder29"


def test_an_errors_advice_is_a_link_or_a_command_for_this_vault(vault, get):
    assert get("/notes/qqq.md").link("Search for it") == "/search?q=qqq.md"
    assert get("/commits/abcdef123").link("See the activity") == "/"
    vault.write("gone", content="Text.")
    vault.delete("gone")
    assert get("/notes/gone.md").texts("code")[0].startswith("gitmem restore gone.md -C ")


def test_a_change_that_plain_git_reverted_counts_as_undone(vault, get):
    vault.write("a", content="One.")
    sha = vault.edit("a", "append", content="Two.", agent="claude").commit
    git(vault, "revert", "--no-edit", sha)
    assert "Undone by" in get(urls.commit(sha)).text
    assert [each.reason for each in vault.undo(sha).skipped] == ["already undone"]
    git(vault, "revert", "--no-edit", "HEAD")
    assert "Undone by" not in get(urls.commit(sha)).text
