"""What the tests of sync share."""

import shutil

from gitmem import Vault
from gitmem.dispatch.operation import VaultChoice
from gitmem.ops.clone import clone
from tests.running import git, put

PLAN = "# Plan\n\nlimit: 5\n\n## Tasks\n\n- first\n"


def bare(folder, *options):
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "--bare", *options)
    return folder


def text(vault, path="plan.md"):
    return (vault.root / path).read_text(encoding="utf-8")


def change(vault, old, new, note="plan", **options):
    return vault.edit(note, "find_replace", find=old, content=new, **options)


def head(place, ref="HEAD"):
    return git(place, "rev-parse", ref)


def branches(place):
    return git(place, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags").split()


def level(*vaults):
    """Sync until all agree, and check that they do."""
    *_, last = [vault.sync() for vault in vaults]
    for vault in vaults[:-1]:
        assert vault.sync().commit == last.commit
    for vault in vaults:
        assert vault.workspace.repo.tip() == last.commit and git(vault, "status", "--porcelain") == ""
    git(vaults[-1], "fsck", "--strict")
    return last


def sync_by(method, *vaults):
    """Make a team's syncs `rebase` or `merge`."""
    put(vaults[0], ".gitmem.toml", f"format = 1\n\n[sync]\nrebase = {str(method == 'rebase').lower()}\n")
    level(*vaults)


def merges(place):
    return git(place, "rev-list", "--merges", "main").split()


class Team:
    """`remote.git` with the clones `one` and `two`, copied from a template that the first test makes."""

    def __init__(self, folder, template):
        if not (template / "ready").exists():
            _make_template(template)
        shutil.copytree(template, folder, dirs_exist_ok=True)
        self.folder, self.remote, self.vaults = folder, folder / "remote.git", []
        self.first = self.open("one")

    def clone(self, name, url=None):
        git(
            clone(VaultChoice(), str(url or self.remote), self.folder / name).root,
            "config",
            "user.name",
            f"Person {name}",
        )
        return self.open(name)

    def open(self, name):
        self.vaults.append(Vault.open(self.folder / name))
        return self.vaults[-1]

    def close(self):
        for vault in self.vaults:
            vault.close()


def _make_template(folder):
    remote = bare(folder / "remote.git", "--template=")
    with Vault.init(folder / "one") as first:
        first.write("plan", content=PLAN)
        first.sync(remote=str(remote))
    clone(VaultChoice(), str(remote), folder / "two")
    for name in ("one", "two"):
        git(folder / name, "config", "user.name", f"Person {name}")
        git(folder / name, "remote", "set-url", "origin", "../remote.git")
        with Vault.open(folder / name) as vault:
            vault.sync()
    (folder / "ready").touch()
