"""Records a release: a vault that it wrote, and its surface. The files beside this one are from commit a21501a.

pip install --no-deps --target OLD CHECKOUT_OF_THE_RELEASE
PYTHONPATH=OLD:. python -P -m tests.compatibility.record
"""

import json
import shutil

from gitmem import Vault
from tests.compatibility import surface
from tests.running import git, put
from tests.support.scripts import sealed_folder


def write_vault(folder):
    """A teammate's clone with a supersession, a move, a proposal, an open conflict, a hand edit and warm caches."""
    git(folder.parent, "init", "-q", "--bare", "-b", "main", "--template=", folder / "remote.git")
    vault = Vault.init(folder / "vault")
    put(vault, ".gitmem.toml", 'format = 1\n\n[policy]\nprotected = ["rules/**"]\n')
    vault.commit()
    vault.write("db", "# Database\n\nWe run Postgres 14 for [[storage]].\n", tags=["infra"], key="first")
    vault.revise("db", "# Database\n\nWe run Postgres 16 for [[storage]]. See [[limits]].\n", agent="claude")
    vault.write("draft", "# Limits\n\n## Rates\n\nTen requests a second.\n")
    vault.move("draft", "limits")
    vault.write("fixed", "This stays as it is.\n", layer="episodic")
    git(vault, "remote", "add", "origin", "../remote.git")
    vault.sync()
    teammate = Vault.clone(folder / "remote.git", folder.with_name("teammate"))
    teammate.edit("limits", "find_replace", "Twenty", find="Ten")
    teammate.sync()
    vault.edit("limits", "find_replace", "Thirty", find="Ten")
    vault.write("rules/style", "Write short notes.\n", agent="claude", propose="tidy")
    vault.sync()
    put(vault, "by-hand.md", "Saved in an editor.\n")
    vault.search("postgres"), vault.log()
    vault.close()
    git(vault, "config", "--unset", "gitmem.python")  # It names a path on the recording machine.
    for sample in folder.glob("vault/.git/hooks/*.sample"):
        sample.unlink()


with sealed_folder() as scratch:
    git(scratch, "config", "--global", "init.defaultBranch", "main")
    write_vault(scratch / "written")
    shutil.make_archive(str(surface.VAULT).removesuffix(".tar.gz"), "gztar", scratch / "written")
    parts = []
    for part, describe in surface.PARTS.items():
        facts = describe(surface.unpack_vault(scratch / part))
        rows = (f"{json.dumps(subject)}: {json.dumps(sorted(set(found)))}" for subject, found in facts.items())
        parts.append(f'"{part}": {{\n' + ",\n".join(rows) + "\n}")
    surface.SURFACE.write_text("{\n" + ",\n".join(parts) + "\n}\n", encoding="utf-8")
