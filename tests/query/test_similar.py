"""What `write` says of the notes that a new one may repeat."""

from gitmem.query import similar
from tests.running import commit_by_hand, gitmem

NOTES = {
    "deploys.md": "We deploy on Fridays.",
    "db.md": "# Database\n\nThe main database is PostgreSQL, behind a connection pool of 20.",
    "style.md": "We use tabs.",
    "lunch.md": "Lunch is at noon.",
    "2026-01-05.md": "Walked by the river.",
    "a/index.md": "Notes about birds.",
    "backups.md": "# Backup policy\n\n" + "Snapshots go to cold storage, and are checked by restoring one. " * 9,
    "keller.md": "Der Schlüssel für den Keller liegt im Schrank.",
}


def similar_to(vault, path, text, **options):
    return [note.path for note in vault.write(path, text, dry_run=True, **options).similar]


def test_a_note_on_the_same_subject_is_named_and_no_other(vault):
    commit_by_hand(vault, NOTES)
    expected = {
        ("release-day", "We deploy on Tuesdays."): ["deploys.md"],
        ("storage", "We moved the main database from PostgreSQL to MySQL."): ["db.md"],
        ("policy", "# Backup policy\n\nWe keep tapes in the safe."): ["backups.md"],
        ("neu", "Die Schlüssel für den Keller sind jetzt bei der Nachbarin."): ["keller.md"],
        ("queue", "We use RabbitMQ."): [],
        ("standup", "Standup is at noon."): [],
        ("2026-01-06", "Read a novel."): [],
        ("b/index", "Recipes for soup."): [],
        ("empty", ""): [],
    }
    assert {given: similar_to(vault, *given) for given in expected} == expected


def test_only_a_new_note_gets_advice_and_only_about_live_notes(vault):
    vault.write("old", "The staging server is in Oslo.")
    vault.write("draft", "The staging server is in Rome.", status="draft")
    live = vault.revise("old", "The staging server is in Riga.").path
    result = vault.write("new", "The staging server is in Bern.")
    assert [note.path for note in result.similar] == [live] and f"gitmem revise {live}" in result.hint
    assert vault.write("new", "The staging server is in Graz.", expect=result.checksum).similar == []
    assert b"Similar: new.md" in gitmem(vault, "write", "more", "--content", "The staging server is in Graz.").stdout
    assert len(similar_to(vault, "fifth", "The staging server is in Graz.")) == 3


def test_a_write_does_not_build_a_large_vaults_index(vault, monkeypatch):
    monkeypatch.setattr(similar, "_SMALL", 3)
    commit_by_hand(vault, NOTES)
    assert similar_to(vault, "again", "We deploy on Fridays.") == []
    vault.search("anything")
    assert similar_to(vault, "again", "We deploy on Fridays.") == ["deploys.md"]
