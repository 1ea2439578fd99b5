"""How many merge commits a team's syncs leave: python -m tests.bench.shared_history [GITMEM]

Four clones each append twelve lines to one note, and sync after each. They run at once, so they lose races to push.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

from tests.bench.timing import GITMEM, git, row, table
from tests.support.scripts import run, sealed_folder

CLONES, CHANGES = 4, 12


def measure(folder, program, rebase):
    """Returns the merge commits on the remote, and the other commits that the changes left there."""
    git(folder, "init", "-q", "--bare", "--initial-branch=main", remote := folder / "remote.git")
    run(program, "init", first := folder / "first")
    (first / ".gitmem.toml").write_text(f"format = 1\n\n[sync]\nrebase = {str(rebase).lower()}\n")
    (first / "log.md").write_text("# Log\n\n- start\n")
    run(program, "-C", first, "sync", "--remote", remote)
    span = git(remote, "rev-parse", "main").decode().strip() + "..main"
    roots = [folder / f"clone{number}" for number in range(CLONES)]
    for root in roots:
        run(program, "clone", remote, root)

    def work(root):
        for number in range(CHANGES):
            run(program, "-C", root, "edit", "log", "append", f"--content=- {root.name} {number}", "--agent", root.name)
            run(program, "-C", root, "sync")

    with ThreadPoolExecutor(CLONES) as pool:
        list(pool.map(work, roots))
    assert git(remote, "show", "main:log.md").count(b"- clone") == CLONES * CHANGES
    return [git(remote, "rev-list", "--count", kind, span).decode().strip() for kind in ("--merges", "--no-merges")]


def main(program=GITMEM):
    table(f"{CLONES} clones, {CLONES * CHANGES} changes and syncs", "`[sync] rebase`", "Merges", "Other commits")
    for rebase in (True, False):
        with sealed_folder() as folder:
            row(str(rebase).lower(), *measure(folder, program, rebase))


if __name__ == "__main__":
    main(*sys.argv[1:])
