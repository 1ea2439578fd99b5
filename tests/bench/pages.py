"""Times the site's pages on a copy of a folder of notes, and checks that every note's page shows.

python -m tests.bench.pages FOLDER [--commits N]
"""

import argparse
import os
import random
import resource
import shutil
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from gitmem import Vault
from gitmem.web import urls
from tests.running import git
from tests.web.driving import ask, served_here


def lengthen(root, paths, commits):
    """Agents append a line at a time; every tenth commit is to the first note."""
    chance, texts, stream = random.Random(1), {}, []
    for number in range(commits):
        path = chance.choice(paths) if number % 10 else paths[0]
        texts[path] = (texts.get(path) or (root / path).read_text("utf-8", "replace")) + f"\n- Finding {number}."
        message = f"Append to {path}\n\nGitmem-Op: edit\nGitmem-Agent: agent-{number % 3}\n"
        stream += [
            f"commit refs/heads/main\ncommitter Test Person <person@example.com> {int(time.time())} +0000\n",
            f"data {len(message.encode())}\n{message}" + "from refs/heads/main^0\n" * (number == 0),
            f"M 644 inline {path}\ndata {len(texts[path].encode())}\n{texts[path]}\n",
        ]
    git(root, "fast-import", "--quiet", input="".join(stream))
    git(root, "reset", "-q", "--hard")


def processor_time():
    """Of the server, the client and git together, which other load on the machine hardly changes."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(site, path):
    start = processor_time()
    answer = ask(site, path)
    if answer.status != 200 or b"<main" not in answer.body:
        print(f"{path}: {answer.status} {answer.text[:200]}")
    return (processor_time() - start) * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--commits", type=int, default=0)
    options = parser.parse_args()
    with TemporaryDirectory() as home:
        os.environ["HOME"] = home
        root = shutil.copytree(options.folder, Path(home, "vault"), copy_function=shutil.copyfile)
        with Vault.init(root) as vault:
            paths, first = [note.path for note in vault.list().results], git(root, "rev-parse", "HEAD")
        lengthen(root, paths, options.commits)
        pages = {
            "activity": "/",
            "activity, one agent, page 100": "/?agent=agent-1&page=100",
            "the commit that added every note": urls.commit(first),
            "folder": "/notes/",
            "search": "/search?q=how+to+publish",
            "latest notes": "/search",
            "history of the busiest note": urls.page(f"/history/{paths[0]}"),
            "blame of the busiest note": urls.page(f"/blame/{paths[0]}"),
            "a note in the first commit": urls.note(paths[0], at=first),
        }
        with served_here(root) as site:
            print(f"{len(paths):,} notes, {options.commits:,} more commits; first page {timed(site, '/'):,.0f} ms")
            for name, path in pages.items():
                print(f"{statistics.median(timed(site, path) for _ in range(5)):8,.0f} ms  {name}")
            times = sorted((timed(site, urls.note(path)), path) for path in paths)
            print(f"{times[len(times) // 2][0]:8,.0f} ms  a note; the slowest, {times[-1][1]}, {times[-1][0]:,.0f} ms")


if __name__ == "__main__":
    main()
