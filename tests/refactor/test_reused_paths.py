"""One commit may move a note and give its path to another."""

from tests.running import refusal
from tests.support.states import claims, tree


def moves(*pairs):
    return [{"op": "move", "note": old, "to": new} for old, new in pairs]


def commits(vault, note):
    return [entry.commit for entry in vault.log(note).entries]


def test_history_follows_the_note_and_not_its_path(vault):
    first = vault.write("ep", content="happened", agent="bot").commit
    batch = vault.apply([*moves(("ep", "ep2")), {"op": "write", "note": "ep", "content": "new"}]).commit
    assert {(each.path, each.status) for each in vault.diff(commit=batch).files} == {
        ("ep.md", "added"),
        ("ep2.md", "moved"),
    }
    vault.edit("ep", "append", content="later")
    assert commits(vault, "ep2") == [batch, first]
    assert first in str(vault.blame("ep2").to_json())
    assert [found.path for found in vault.search("happened", agent="bot").results] == ["ep2.md"]
    assert vault.list(deleted=True).results == []
    vault.undo(first)
    assert [note.path for note in vault.list().results] == ["ep.md"]


def test_a_swap_keeps_each_notes_history_and_claims(vault):
    a, b = (vault.write(name, content=f"Text {name}").commit for name in "ab")
    vault.revise("a", content="Newer", to="c")
    before = tree(vault)
    vault.apply(moves(("a", "spare"), ("b", "a"), ("spare", "b")))
    assert (commits(vault, "a")[-1], commits(vault, "b")[-1]) == (b, a)
    assert b in str(vault.blame("a").to_json())
    assert set(claims(vault)) == {("b.md", "c.md")}
    vault.undo()
    assert tree(vault) == before and set(claims(vault)) == {("a.md", "c.md")}


def test_a_new_note_that_moves_on_is_not_the_old_one(vault):
    first = vault.write("a", content="Old").commit
    batch = vault.apply([*moves(("a", "b")), {"op": "write", "note": "a", "content": "New"}, *moves(("a", "c"))]).commit
    assert (commits(vault, "b"), commits(vault, "c")) == ([batch, first], [batch])


def test_an_undo_cannot_move_a_note_over_an_episodic_one(vault):
    vault.write("a", content="Old")
    vault.apply([*moves(("a", "b")), {"op": "write", "note": "a", "content": "New", "layer": "episodic"}])
    refusal("immutable", vault.undo)
