import json

import pytest

from tests.running import assert_clean, commit_by_hand, put


def canvas(plan="plan.md", link="[[plan]]", picture="img/wall.png"):
    return (
        '{\r\n\t"nodes":[\r\n'
        f'\t\t{{"id":"n1","type":"file","file" : "{plan}","subpath":"#Dates"}},\r\n'
        f'\t\t{{"id":"plan.md","type":"text","text":"See {link}\\nand \\"file\\":\\"plan.md\\""}},\r\n'
        f'\t\t{{"id":"n3","type":"group","label":"plan.md","background":"{picture}"}},\r\n'
        '\t\t{"id":"n4","type":"file","file":"other\\/plan.md"}\r\n'
        '\t],"edges":[]}'
    ).encode()


def test_a_canvas_follows_a_move_in_the_same_commit_and_no_other_byte_changes(vault):
    commit_by_hand(vault, {"plan.md": "Text.\n", "img/wall.png": b"\0", "wall.canvas": canvas()})
    moved = vault.move("plan", "old/café")
    assert (moved.relinked, moved.warnings) == ({"wall.canvas": 2}, [])
    vault.move("img", "pictures")
    assert (vault.root / "wall.canvas").read_bytes() == canvas("old/café.md", "[[café]]", "pictures/wall.png")
    assert_clean(vault)
    vault.undo(moved.commit)
    assert json.loads((vault.root / "wall.canvas").read_bytes())["nodes"][0]["file"] == "plan.md"


def test_files_that_hold_the_old_path_and_are_not_rewritten_are_named(vault):
    files = {
        "mkdocs.yml": "nav:\n  - Plan: plan.md\n",
        "tasks.base": 'filters: file.hasLink("x") && project == link("plan")\n',
        "other.yml": "a: floorplan.md\nb: old/plan.md\n",
    }
    commit_by_hand(vault, {"plan.md": "Text.\n", **files})
    moved = vault.move("plan", "roadmap")
    assert [left.path for left in moved.left] == ["mkdocs.yml", "tasks.base"] and "mkdocs.yml" in moved.warnings[0]


@pytest.mark.parametrize(
    ("note", "change"),
    [
        ("# Shed plans\n", {"operation": "find_replace", "find": "Shed plans", "content": "Workshop"}),
        ("# Shed plans\n", {"operation": "prepend", "content": "# Workshop"}),
        ("---\ntitle: Shed plans\n---\n", {"operation": "set_metadata", "title": "Workshop"}),
        ("---\naliases: [Shed plans]\n---\n# Shed\n", {"operation": "set_metadata", "unset": ["aliases"]}),
    ],
    ids=["heading", "new first heading", "title", "alias"],
)
def test_an_edit_that_takes_away_a_linked_name_names_the_notes_that_use_it(vault, note, change):
    put(vault, "n1.md", note)
    commit_by_hand(vault, {"index.md": "[[Shed plans]]\n", "by-path.md": "[[n1]]\n"})
    (warning,) = vault.edit("n1", **change).warnings
    assert "in: index.md." in warning and warning.endswith("""--meta 'aliases:=["Shed plans"]'""")
    assert vault.edit("n1", "set_metadata", metadata={"aliases": ["Shed plans"]}).warnings == []
    assert [link.path for link in vault.links("index").outgoing] == ["n1.md"]


def test_a_new_title_gets_no_warning_if_every_link_still_leads_there(vault):
    commit_by_hand(vault, {"shed-plans.md": "# Shed plans\n", "index.md": "[[Shed plans]]\n"})
    assert vault.edit("shed-plans", "find_replace", "Workshop", find="Shed plans").warnings == []
