"""Seeded runs of random operations on vaults whose notes link to one another in every style."""

import os
import posixpath
import random
from contextlib import suppress

import pytest

from gitmem import GitmemError
from gitmem.workspace.view import View
from tests.running import assert_clean, commit_by_hand
from tests.support.states import broken_by, claims, head, targets, tree

SEEDS = range(int(os.environ.get("HISTORY_SEEDS", "3")))
FOLDERS = ("", "a/", "b/", "a/c/", "My Files/")
NAMES = ("plan", "db", "README", "Big Idea", "план", "x.y", "it's")


def some_path(chance):
    return f"{chance.choice(FOLDERS)}{chance.choice(NAMES)}.md"


def some_link(chance, source, paths):
    path = chance.choice(paths)
    bare, way = path.removesuffix(".md"), posixpath.relpath(path, posixpath.dirname(source) or ".")
    name = posixpath.basename(bare)
    wiki = chance.choice([name, name.upper(), bare, path, f"/{bare}", f"./{way}", f"Title {paths.index(path)}"])
    markdown = chance.choice([way, f"./{way}", f"/{path}", path, posixpath.dirname(way) + "/"])
    return chance.choice(
        [f"[[{wiki}]]", f"![[{wiki}#Top|x]]", f"[x](<{markdown}>)", f"[x]({markdown.replace(' ', '%20')}#top)"]
    )


def fill(vault, chance, immutable):
    paths = [*sorted({some_path(chance) for _ in range(12)}), "a/pic.png"]
    files = {"a/pic.png": b"\0"}
    for number, path in enumerate(paths[:-1]):
        front = chance.choice(["", "---\nzip: 01234  # office\n---\n", "---\nlayer: episodic\n---\n" * immutable])
        links = "\n".join(f"- {some_link(chance, path, paths)}" for _ in range(4))
        note = f"{front}# Title {number}\n\n## Links\n{links}" + chance.choice(["", "\n"])
        files[path] = note.replace("\n", chance.choice(["\n", "\r\n"])).encode(chance.choice(["utf-8", "utf-16"]))
    commit_by_hand(vault, files)


def some_call(chance, paths):
    note, other, to, words = chance.choice(paths), chance.choice(paths), some_path(chance), f"w{chance.random()}"
    return chance.choice(
        [
            {"op": "write", "note": to, "content": words, "layer": chance.choice(["working", "episodic"])},
            {"op": "edit", "note": note, "operation": "append", "content": f"- {some_link(chance, note, paths)}"},
            {"op": "edit", "note": note, "operation": "replace_section", "section": "Links", "content": words},
            {"op": "edit", "note": note, "operation": "set_metadata", "status": words},
            {"op": "revise", "note": note, "content": words},
            {"op": "supersede", "old": note, "new": other},
            {"op": "reinstate", "note": note},
            {"op": "move", "note": note, "to": to},
            {"op": "move", "note": chance.choice(FOLDERS[1:]), "to": chance.choice(["z", "b/", "A"])},
            {"op": "copy", "note": note, "to": to},
            {"op": "delete", "note": note},
            {"op": "delete", "note": "a/c/", "recursive": True},
            {"op": "restore", "note": to},
            {"op": "restore", "note": note, "at": "HEAD~3"},
            {"op": "undo", "commit": f"HEAD~{chance.randrange(4)}"},
        ]
    )


def act(vault, chance, **options):
    """Make one commit, and return its calls."""
    start = head(vault)
    while True:
        paths = View.now(vault.workspace).paths() or ["none.md"]
        calls = [some_call(chance, paths) for _ in range(chance.choice([1, 1, 1, 4]))]
        with suppress(GitmemError):
            if len(calls) > 1:
                vault.apply(calls, **options)
            else:
                getattr(vault, calls[0]["op"])(**{key: calls[0][key] for key in calls[0] if key != "op"}, **options)
        if head(vault) != start:
            return calls


@pytest.mark.parametrize("seed", SEEDS)
def test_undoing_any_operation_restores_the_tree_and_the_claims(vault, seed):
    chance = random.Random(seed)
    fill(vault, chance, immutable=True)
    for _ in range(15):
        before = tree(vault), claims(vault)
        calls = act(vault, chance, force=True)
        after = tree(vault), claims(vault)
        undo = vault.undo(force=True)
        assert (tree(vault), claims(vault)) == before, calls
        if undo.commit:
            vault.undo(force=True)
            assert (tree(vault), claims(vault)) == after, calls
    assert_clean(vault)


@pytest.mark.parametrize("seed", SEEDS)
def test_undoing_a_run_restores_the_tree_and_the_claims(vault, seed):
    chance = random.Random(seed)
    fill(vault, chance, immutable=True)
    for _ in range(4):
        act(vault, chance)
    before = tree(vault), claims(vault)
    calls = [act(vault, chance, agent="bot") for _ in range(12)]
    vault.undo(by="bot", since="1h", force=True)
    assert (tree(vault), claims(vault)) == before, calls


@pytest.mark.parametrize("seed", SEEDS)
def test_moving_there_and_back_keeps_every_links_target(vault, seed):
    chance = random.Random(seed)
    fill(vault, chance, immutable=False)
    for number in range(10):
        paths, before = View.now(vault.workspace).paths(), targets(vault)
        source, target = chance.choice(
            [(chance.choice(paths), some_path(chance))] * 3 + [("a/", f"far/{number}"), ("a/pic.png", "p.png")]
        )
        if (vault.root / target).exists() or not (vault.root / source).exists():
            continue
        moved = vault.move(source, target).moved
        assert not broken_by(moved, before, targets(vault)), moved
        vault.move(target, source.rstrip("/"))
        assert not broken_by({}, before, targets(vault)), moved
