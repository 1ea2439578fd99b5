"""The real server, a plain HTTP client for it, and a real browser."""

import json
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from html.parser import HTMLParser
from http.client import HTTPConnection, HTTPMessage
from threading import Thread
from urllib.parse import urlsplit

from gitmem.web.server import listen, server_for
from gitmem.workspace.workspace import Workspace

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def start(root, *options, **settings):
    command = [sys.executable, "-m", "gitmem", "web", "-C", str(root), *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **settings) as server:
        try:
            yield server
        finally:
            server.kill()


@contextmanager
def served(root):
    """The address of `gitmem web` for a vault."""
    with start(root, "--port", 0, "--no-open", "--json") as server:
        site = json.loads(server.stdout.readline())["url"].rstrip("/")
        ask(site, "/")  # On a busy machine, a browser's first page would be the one that shows progress.
        yield site


@contextmanager
def served_here(root, scope="vault"):
    """The same site from a thread of this process, which spares the start of another."""
    with closing(Workspace(root, scope=scope)) as workspace, listen(0) as listener:
        server = server_for(workspace)
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver, driver.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE) as browser:
        yield browser


class _Elements(HTMLParser):
    def __init__(self):
        super().__init__()
        self.elements, self.open = [], []

    def handle_starttag(self, tag, attributes):
        self.elements.append({**dict(attributes), "tag": tag, "text": ""})
        self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        while self.open and self.open.pop()["tag"] != tag:
            pass

    def handle_data(self, data):
        for element in self.open:
            element["text"] += data


def elements(html):
    """Each element as its attributes, with `tag` and `text`."""
    parser = _Elements()
    parser.feed(html)
    return parser.elements


@dataclass
class Answer:
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def html(self):
        return self.body.decode()

    @property
    def text(self):
        return " ".join(self.find("main")[0]["text"].split())

    def part(self, tag):
        """The first element of a kind that does not nest."""
        start = self.body.index(f"<{tag}".encode())
        return replace(self, body=self.body[start : self.body.index(f"</{tag}>".encode(), start)])

    def find(self, tag, kind=None):
        found = (each for each in elements(self.html) if each["tag"] == tag)
        return [each for each in found if kind is None or kind in (each.get("class") or "").split()]

    def texts(self, tag, kind=None):
        return [each["text"].strip() for each in self.find(tag, kind)]

    def link(self, text):
        return next(each.get("href") for each in self.find("a") if each["text"].strip() == text)

    def commands(self):
        return [each["aria-label"].removeprefix("Copy: ") for each in self.find("button", "copy")]


def paste(command):
    """Runs a page's command as a person would."""
    done = subprocess.run(["bash", "-c", command], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done


def ask(site, path, method="GET", headers=None):
    """The path is sent exactly as it is given."""
    connection = HTTPConnection(urlsplit(site).netloc, timeout=60)
    try:
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read())
    finally:
        connection.close()
