import pytest

from gitmem.vaults.adopt import recognise
from tests.running import put


@pytest.mark.parametrize(
    "files",
    [
        {"Trip.md": "---\npermalink: trip\ntags: [travel]\n---\n"},
        {"Trip.md": "---\ntitle: Trip\ntype: essay\npermalink: a-week-away\n---\n"},
        {"Trip.md": "---\ntitle: Trip\ntype: essay\npermalink: trip\npublish: true\n---\n"},
        {"Article.md": "---\nstatus: saved\nmodified: 2026-01-02\n---\n"},
        {"Holiday.md": "---\nmemory_id: 12\nplace: Lisbon\n---\n"},
        {"MEMORY.md": "# Memory\n\n- [Builds](builds.md)\n"},
    ],
    ids=["permalink", "chosen permalink", "published", "read later", "diary", "plain memory file"],
)
def test_a_key_or_a_file_that_anyone_may_use_is_no_evidence_of_a_tool(tmp_path, files):
    for path, text in files.items():
        put(tmp_path, path, text)
    assert recognise(tmp_path, list(files)) == []
