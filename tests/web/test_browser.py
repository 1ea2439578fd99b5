"""The real command in headless Chromium."""

import os
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from gitmem.web.pages import finding
from tests.running import commit_by_hand, put
from tests.web.driving import CHROMIUM, ask, chromium, served


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("There is no chromium on PATH.")
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        yield context.new_page()


@pytest.fixture
def neighbour(tmp_path):
    """Another site, on another port: its address, its folder, and the paths that it was asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "neighbour")) as server:
        Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}", tmp_path / "neighbour", asked
        server.shutdown()


def focused(page):
    return page.evaluate("document.activeElement.innerText")


def test_reviewing_with_the_keyboard_in_both_themes_and_on_a_phone(team, page):
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    with served(team.root) as site:
        page.goto(site)
        page.keyboard.press("Tab")
        assert focused(page) == "Skip to content"
        page.keyboard.press("Enter")
        page.keyboard.type("jjk")
        assert "memory leak" in focused(page)
        assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
        page.keyboard.press("c")
        page.get_by_text("Copied").first.wait_for()
        latest = team.log().entries[0].commit
        assert page.evaluate("navigator.clipboard.readText()") == f"gitmem undo {latest[:12]} -C ~/'team memory'"
        page.keyboard.press("Enter")
        page.wait_for_url(f"**/commits/{latest}")

        page.keyboard.type("/last good tag\n")
        page.wait_for_url("**/search?q=last+good+tag")
        page.keyboard.type("j\n")
        page.get_by_role("link", name="deploy › Steps").click()
        page.wait_for_url("**/deploy.md#steps")
        assert page.locator(":target").inner_text() == "Steps"
        page.locator("article img").scroll_into_view_if_needed()
        assert page.locator("article img").evaluate("image => image.decode().then(() => image.naturalWidth)") == 400
        page.locator(".wide .node", has_text="On-call").click()
        page.wait_for_url("**/team/on-call.md")

        def is_dark():
            return page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128")

        assert not is_dark()
        page.emulate_media(color_scheme="dark")
        assert is_dark()
        page.get_by_role("button", name="Switch between light and dark").click()
        page.reload()
        assert not is_dark()

        page.set_viewport_size({"width": 375, "height": 700})
        commit_by_hand(team, {"wide.md": f"# {'x' * 200}\n\n```\n{'y' * 200}\n```\n\n|{'z' * 200}|\n|-|\n"})
        lists = ("", "notes/", "review", "search?q=deploy", "proposals", "conflicts")
        for path in (*lists, "notes/wide.md", "blame/wide.md"):
            page.goto(f"{site}/{path}")
            assert (path, page.evaluate("document.documentElement.scrollWidth")) == (path, 375)
    assert complaints == []


def test_callouts_fold_maths_aligns_and_black_icons_show_in_the_dark(vault, serve, page):
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    icon = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><path d="M0 0h9v9z" fill="{}"/></svg>'
    note = (
        "> [!faq]- Why?\n> Because.\n\n$$\\begin{aligned}a&=b\\end{aligned}$$\n\n![[black.svg]] ![[red.svg]]\n\n"
        "```mermaid\ngraph LR\nA --> B\n```\n"
    )
    commit_by_hand(vault, {"x.md": note, "black.svg": icon.format("currentColor"), "red.svg": icon.format("#d00")})
    page.emulate_media(color_scheme="dark")
    ask(site := serve(vault.root), "/notes/x.md")
    page.goto(f"{site}/notes/x.md")
    assert not page.get_by_text("Because.").is_visible()
    page.get_by_text("Why?").click()
    assert page.get_by_text("Because.").is_visible()
    assert page.locator("mtd[data-style]").first.evaluate("cell => getComputedStyle(cell).textAlign") == "right"
    assert page.locator(".diagram img").evaluate("image => image.decode().then(() => image.width)") > 50

    def inverted():
        return page.locator("p img").evaluate_all("all => all.map(each => getComputedStyle(each).filter != 'none')")

    assert inverted() == [True, False]
    page.keyboard.press("t")
    assert inverted() == [False, False]
    assert complaints == []


def test_the_superseded_banner_stays_in_sight_and_c_copies_only_what_is_in_sight(vault, serve, page):
    vault.write("db", content="Filler.\n\n" * 60 + "## Limits\n\nTwenty.\n\n" + "More.\n\n" * 60)
    vault.revise("db", content="Sixty.")
    for number in range(6):
        vault.write(f"n{number}", content="Line.\n" * 10)
    ask(site := serve(vault.root), "/search?q=twenty")
    ask(site, "/")
    for width in (375, 1200):
        page.set_viewport_size({"width": width, "height": 600})
        page.goto(f"{site}/search?q=twenty")
        page.locator("a.title[href*='db.md']").click()
        banner, found = page.locator(".standing").bounding_box(), page.get_by_text("Twenty.").bounding_box()
        assert 0 <= banner["y"] < banner["y"] + banner["height"] <= found["y"] < 600
    page.goto(f"{site}/blame/db.md")
    page.evaluate("scrollTo(0, 2000)")
    assert 0 <= page.locator(".standing").bounding_box()["y"] < 100

    page.goto(site)
    page.keyboard.press("j")
    page.evaluate("scrollTo(0, 1200)")
    page.keyboard.press("c")
    assert 0 < page.locator(".copy", has_text="Copied").bounding_box()["y"] < 600


def test_a_slow_page_shows_progress_and_then_opens_by_itself(vault, serve, page, monkeypatch):
    finish, started, search = Event(), [], finding.search

    def slow_search(visit):
        started.append(visit.address)
        visit.workspace.progress("Indexing notes", 1_200, 9_000)
        finish.wait(60)
        return search(visit)

    monkeypatch.setattr(finding, "search", slow_search)
    try:
        page.goto(serve(vault.root) + "/search#_main")
        page.get_by_text("1,200 of 9,000").wait_for()
    finally:
        finish.set()
    page.get_by_role("heading", name="Search").wait_for()
    assert started == ["/search"]


def test_a_note_runs_and_fetches_nothing_and_other_sites_get_nothing(vault, page, neighbour):
    other, folder, asked = neighbour
    script = f"document.documentElement.setAttribute('ran', 1); fetch('{other}/ran')"
    picture = f'<script>{script}</script><image href="{other}/in-svg.png"/>'
    note = (
        f'<script>{script}</script>\n\n<img src="{other}/tag.png" onerror="{script}">\n\n'
        f"![remote]({other}/remote.png) [click](<javascript:{script}>) ![[a.svg]]\n"
    )
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{picture}</svg>'
    commit_by_hand(vault, {"x.md": note, "a.svg": svg, "a.html": f"<script>{script}</script>"})
    with served(vault.root) as site:
        for path in ("files/a.svg", "files/a.html", "", "notes/x.md"):
            page.goto(f"{site}/{path}")
            if path == "notes/x.md":
                page.locator("a.inert").click()
            assert not page.evaluate("document.documentElement.hasAttribute('ran')")
        assert page.locator("article img").evaluate("image => image.decode().then(() => image.naturalWidth)") == 9
        assert asked == []

        embeds = f'<img src="{site}/files/a.svg"><iframe src="{site}/notes/x.md"></iframe>'
        put(folder, "index.html", f'{embeds}<a href="{site}/notes/x.md">link</a>')
        page.goto(other)
        assert page.locator("img").evaluate("image => image.naturalWidth") == 0
        assert page.frames[1].locator("article").count() == 0
        page.get_by_role("link").click()
        page.locator("article").wait_for()
