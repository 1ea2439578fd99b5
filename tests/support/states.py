"""What the history tests compare: a vault's tree, its claims, and where its links lead."""

from gitmem.search.links import Resolver
from gitmem.workspace.view import View
from tests.running import git


def tree(vault):
    return git(vault, "rev-parse", "HEAD^{tree}")


def head(vault):
    return git(vault, "rev-parse", "HEAD")


def text(vault, path):
    return (vault.root / path).read_bytes().decode()


def trailer(vault, key):
    return git(vault, "log", "-1", f"--format=%(trailers:key={key},valueonly)").split("\n")[:-1]


def claims(vault):
    view = View.now(vault.workspace)
    return {(path, newer) for path in view.paths() for newer in view.claims.successors(path)}


def targets(vault):
    """Where each link leads, by its note and its place in that note."""
    view = View.now(vault.workspace)
    resolver = Resolver(view.index.links.named, view.claims.successor)
    found, places = {}, {}
    for link in view.index.links.within():
        places[link.source] = places.get(link.source, 0) + 1
        found[link.source, places[link.source]] = resolver.resolve(link, link.source)
    return found


def broken_by(moves, before, after):
    """The links that led somewhere before these moves, and do not lead to the same file after them."""
    return [
        (source, place)
        for (source, place), target in before.items()
        if target and after.get((moves.get(source, source), place)) != moves.get(target, target)
    ]
