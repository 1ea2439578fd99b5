"""What the tests of sync share."""

from gitmem import Vault
from gitmem.ops.clone import clone
from gitmem.ops.operation import Place
from tests.running import assert_clean, git

PLAN = "# Plan\n\nlimit: 5\n\n## Tasks\n\n- first\n"


def bare(folder, *options):
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "--bare", *options)
    return folder


def text(vault, path="plan.md"):
    return (vault.root / path).read_text()


def change(vault, old, new, note="plan", **options):
    return vault.edit(note, "find_replace", find=old, content=new, **options)


def head(place, ref="HEAD"):
    return git(place, "rev-parse", ref)


def branches(place):
    return git(place, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags").split()


def level(*vaults):
    """Sync until all agree, and check that they do."""
    results = [vault.sync() for vault in vaults]
    for vault in vaults[:-1]:
        vault.sync()
    assert len({head(vault) for vault in vaults}) == 1
    for vault in vaults:
        assert_clean(vault)
    return results[-1]


class Team:
    def __init__(self, folder):
        self.folder = folder
        self.remote = bare(folder / "remote.git")
        self.vaults = []
        self.first = self._named(Vault.init(folder / "one"), "one")
        self.first.write("plan", content=PLAN)
        self.first.sync(remote=str(self.remote))

    def clone(self, name, url=None):
        return self._named(Vault.open(clone(Place(), str(url or self.remote), self.folder / name).root), name)

    def close(self):
        for vault in self.vaults:
            vault.close()

    def _named(self, vault, name):
        git(vault, "config", "user.name", f"Person {name}")
        self.vaults.append(vault)
        return vault
