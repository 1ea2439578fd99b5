"""Notes come from other people, and other sites share the browser."""

import os
import random
import re
import subprocess

import pytest

from gitmem.web import urls
from gitmem.web.text import shell_word
from tests.running import commit_by_hand, git, put
from tests.web.driving import elements

MARKUP = "\"'><script>alert(1)</script><img src=x onerror=alert(1)>"
OWN_TAGS = re.compile(
    "a|article|blockquote|br|code|div|em|h[1-6r]|img|input|li|mark|[ou]l|p|pre|s|"
    "section|span|strong|sup|table|tbody|t[dhr]|thead"
)


def assert_inert(answer):
    for element in elements(answer.html):
        assert not any(name.startswith("on") or name == "style" for name in element), element
        assert element["tag"] != "script" or element.get("src") == "/static/site.js"
        assert element.get("src", "/files/").startswith(("/files/", "/static/", "data:image/png")), element
        href = element.get("href", "/")
        assert href.startswith(("/", "#", "http://", "https://", "mailto:")) and not href.startswith("//"), element


def test_only_this_machines_names_are_answered(vault, get):
    for host in ("example.com", "127.0.0.1.example.com", "localhost@example.com", "localhost:1@example.com", ""):
        for path in ("/", "/static/site.js"):
            answer = get(path, headers={"Host": host})
            assert answer.status == 403 and b"vault" not in answer.body
    assert [get("/", headers={"Host": host}).status for host in ("localhost:9", "[::1]:80", "LOCALHOST")] == [200] * 3


def test_only_get_and_head_are_answered(get):
    for method in ("POST", "PUT", "DELETE", "PATCH", "OPTIONS", "TRACE"):
        answer = get("/", method)
        assert (answer.status, answer.headers["Allow"]) == (405, "GET, HEAD")
    assert (get("/", "HEAD").status, get("/", "HEAD").body) == (200, b"")


def test_every_answer_forbids_framing_embedding_and_foreign_code(vault, get):
    put(vault, "a.png", "png")
    for answer in (get("/"), get("/none"), get("/files/a.png"), get("/static/site.css"), get("/", "POST")):
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert answer.headers["Cross-Origin-Resource-Policy"] == "same-origin"
        assert answer.headers["X-Content-Type-Options"] == "nosniff"
    for site in ("cross-site", "same-site"):
        assert get("/files/a.png", headers={"Sec-Fetch-Site": site, "Sec-Fetch-Dest": "image"}).status == 403
        assert get("/", headers={"Sec-Fetch-Site": site, "Sec-Fetch-Dest": "document"}).status == 200


@pytest.mark.needs("symlinks")
def test_nothing_hidden_ignored_or_outside_is_served(vault, get, tmp_path):
    outside = put(tmp_path, "outside/private.md", "PRIVATE")
    commit_by_hand(
        vault, {".gitignore": "ignored*\n", ".obsidian/private.md": "PRIVATE", ".env": "PRIVATE", "a/b.md": ""}
    )
    for path in ("ignored.md", "ignored.png", "ignored-folder/private.md", "nested/private.md", ".git/private.md"):
        put(vault, path, "PRIVATE")
    git(vault.root / "nested", "init", "-q")
    links = {"out.md": outside, "out": outside.parent, "in.md": ".git/private.md", "git": ".git", "ig.md": "ignored.md"}
    for name, target in links.items():
        (vault.root / name).symlink_to(target)
    paths = [
        *("../outside/private.md", "%2e%2e/outside/private.md", "..%2Foutside%2Fprivate.md", "%252e%252e/outside"),
        *("a/../../outside/private.md", "..%5Coutside%5Cprivate.md", str(outside), f"{vault.root}/a/b.md"),
        *(".git/private.md", ".GIT/private.md", "%2egit/config", "a/../.git/config", "git/private.md", ".git/"),
        *("out.md", "out/private.md", "in.md", "ig.md", ".obsidian/private.md", ".env", "nested/private.md"),
        *("ignored.md", "ignored.png", "ignored-folder/private.md", "a/b.md%00", "memory://.git/private.md"),
    ]
    for path in paths:
        for prefix in ("files", "notes", "history", "blame", "static"):
            answer = get(f"/{prefix}/{path}")
            assert (prefix, path, answer.status, b"PRIVATE" in answer.body) == (prefix, path, 404, False)
    for path in ("/", "/search?q=private", "/uncommitted", urls.commit(git(vault, "rev-parse", "HEAD"))):
        assert b"PRIVATE" not in get(path).body


def test_attachments_are_never_served_as_something_that_runs(vault, get):
    kinds = {"a.html": "text/plain", "a.svg": "image/svg+xml", "a.js": "application/octet-stream"}
    for name, kind in (kinds | {"a.xhtml": "application/octet-stream"}).items():
        put(vault, name, "<script>alert(1)</script>")
        headers = get(f"/files/{name}").headers
        assert headers["Content-Type"].startswith(kind) and headers["Content-Security-Policy"].startswith("sandbox;")


def test_markup_stays_text_wherever_it_comes_from(vault, get):
    path = f"f{MARKUP.replace('/', '')}/n{MARKUP.replace('/', '')}.md"
    commit_by_hand(vault, {path: "[[x]]"}, "-m", MARKUP)
    body = f"# {MARKUP}\n\n## {MARKUP}\n\nword {MARKUP} [[a{MARKUP}]]\n\n```{MARKUP}\n{MARKUP}\n```\n"
    labels = {"tags": [MARKUP], "type": MARKUP, "metadata": {MARKUP: MARKUP, "valid_until": MARKUP}}
    sha = vault.write("x", content=body, agent="a\"'b", message=MARKUP, **labels).commit
    vault.edit("x", "append", content=MARKUP, message=MARKUP, propose="p")
    pages = ["/", "/notes/", "/notes/x.md", "/history/x.md", "/blame/x.md", "/proposals", "/search?q=word"]
    pages += [urls.commit(sha), urls.note(path), urls.folder(path.partition("/")[0]), urls.concept("a" + MARKUP)]
    pages += [urls.page("/search", q=MARKUP, tag=MARKUP), urls.page("/", agent=MARKUP), urls.note("b" + MARKUP)]
    for page in pages:
        answer = get(page)
        assert_inert(answer)
        assert answer.status < 500 and "alert(1)" in answer.html, page


def test_no_mix_of_markdown_makes_a_script_or_loads_anything(vault, get):
    pieces = [
        *("[", "]", "[[", "]]", "](", ")", "![", "![[", "<", ">", "|", "#", "`", "```", "==", "*", "^", '"', "\\"),
        *("\n", "\n\n", " ", "- ", "> ", "# ", "- [x] ", "[^1]", "[^1]: ", "[a]: ", "[a]", "|-|-|\n", "&#106;", "x"),
        *("javascript:alert(1)", "JaVaScRiPt:a", "data:text/html,a", "//example.com/a", "https://example.com/a.png"),
        *("/\\example.com", "file:///a", "<script>", "<img src=x onerror=a>", "<!--", "<a href=", "a.png", "\t"),
        *("[a](javascript:a)", "![a](https://example.com/a.png)", "<javascript:a>", "![a](data:image/svg+xml,a)"),
    ]
    chance = random.Random(7)
    put(vault, "a.png", "png")
    for _ in range(80):
        text = "".join(chance.choices(pieces, k=60))
        put(vault, "x.md", text)
        answer = get(f"/notes/x.md?line={chance.randint(1, 4)}")
        assert answer.status == 200, text
        assert_inert(answer)
        assert all(OWN_TAGS.fullmatch(element["tag"]) for element in elements(answer.part("article").html)), text


def test_hidden_characters_are_spelt_out(vault, get):
    flag = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
    commit_by_hand(vault, {"x.md": f"# a\u202eb\n\n\x1b[31m &#x202E; \U000e0041 {flag} שלום\n"}, "-m", "c\u2066d")
    assert get("/notes/x.md").texts("article") == [f"‹U+001B›[31m ‹U+202E› ‹U+E0041› {flag} שלום"]
    for path in ("/", "/notes/", "/notes/x.md", "/blame/x.md", "/search?q=a%E2%80%AEb"):
        assert "‹U+202E›" in get(path).html and not {"\u202e", "\x1b", "\u2066"} & set(get(path).html)


def test_odd_file_names_are_served_and_reach_no_header(vault, get):
    for name in ("a\r\nSet-Cookie: b", "100% a?b#c", os.fsdecode(b"caf\xe9")):
        commit_by_hand(vault, {f"{name}.md": "Text."})
        moved = get(urls.note(name))
        assert moved.headers["Location"] == urls.note(f"{name}.md") and "Set-Cookie" not in moved.headers
        for prefix in ("notes", "files", "history", "blame"):
            answer = get(urls.page(f"/{prefix}/{name}.md"))
            assert (prefix, name, answer.status) == (prefix, name, 200) and b"Text." in answer.body
    assert [get(path).status for path in ("/", "/notes/", "/search?q=text", "/search?q=%FF&tag=%00")] == [200] * 4


def test_a_quoted_word_reaches_the_shell_unchanged():
    words = ["plain", "it's $(a) `b` !c", "a\nb'\\", "\u202ea", "é\t1", "~", "*"]
    line = "printf '%s\\0' " + " ".join(map(shell_word, words))
    assert line.isprintable()
    assert subprocess.run(["bash", "-c", line], capture_output=True).stdout.decode().split("\0")[:-1] == words
