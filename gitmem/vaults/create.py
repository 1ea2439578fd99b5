"""Makes a folder a vault, changing no note. Safe to repeat, also after a crash or from two processes at once."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gitmem.commit.hand_edits import Capture, Captured
from gitmem.commit.publish import publish_capture, require_idle
from gitmem.commit.transaction import despite_races
from gitmem.config import FORMAT, IN_REPO_FORMAT, Config, says_in_repo
from gitmem.errors import Code, GitmemError
from gitmem.markdown.document import Document
from gitmem.store.disk import write_atomic
from gitmem.store.gitdir import is_git_folder
from gitmem.store.outside import differs_from_head, listed_files
from gitmem.store.place import Place
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.values import CONFIG_FILE, Actor, Change, Progress, is_note, no_progress
from gitmem.vaults.adopt import Layout, recognise
from gitmem.vaults.git_hooks import install
from gitmem.workspace.workspace import Workspace

ATTRIBUTES_FILE = ".gitattributes"


@dataclass(frozen=True)
class InitPlan:
    created: bool
    layouts: list[Layout]
    changes: list[Change]
    """To gitmem's own two files."""
    notes: list[str]
    """Those that git does not track yet."""


@dataclass(frozen=True)
class Creation:
    workspace: Workspace
    created: bool
    layouts: list[Layout]
    captured: Captured
    other_files: list[str]
    """Untracked files that are not notes, which were left alone."""


def plan_vault(place: Place, require_concepts: bool) -> InitPlan:
    """What `create_vault` would do, for a dry run."""
    _require_folder(root := place.root)
    repo = Repository(place) if os.path.lexists(place.work_tree / ".git") else None
    head = repo and Tree(repo, repo.tip())
    layouts, changes = _own_changes(place, require_concepts, adopted=bool(head and head.commit))
    untracked = listed_files(root, tracked=False, in_repo=place.in_repo)
    notes = [path for path in untracked if is_note(path) and not (root / path).is_symlink()]
    return InitPlan(not (head and head.exists(CONFIG_FILE)), layouts, changes, notes)


def create_vault(
    root: Path | Place,
    *,
    agent: str | None = None,
    scope: str = "vault",
    require_concepts: bool = False,
    reason: str = "",
    progress: Progress = no_progress,
) -> Creation:
    place = root if isinstance(root, Place) else Place(root.resolve())
    if not os.path.lexists(place.root / ".git"):
        _require_folder(place.root)
        if not place.in_repo:
            place.root.mkdir(parents=True, exist_ok=True)
            Repository.create(place.root).close()
    workspace = Workspace(place, agent=agent, scope=scope)
    place.root.mkdir(parents=True, exist_ok=True)  # Beside code, only once that repository has proved usable.
    workspace.progress = progress
    with workspace.locked():
        require_idle(workspace)
        head = Tree(workspace.repo, workspace.repo.tip())
        created = not head.exists(CONFIG_FILE)
        layouts, changes = _own_changes(place, require_concepts, adopted=head.commit is not None)
        if agent and not created and any(change.path == CONFIG_FILE and change.old for change in changes):
            raise GitmemError("protected", f"Agents cannot change {CONFIG_FILE}.", "Ask a person to run this.")
        theirs = _uncommitted_attributes(workspace, head)
        for change in changes:
            write_atomic(workspace.root / change.path, change.new or b"")
        status = workspace.disk.uncommitted()
        untracked = [path for path, state in status.items() if state == "??" and workspace.disk.exists(path)]
        ours = [CONFIG_FILE, ATTRIBUTES_FILE] if created else [change.path for change in changes]
        paths = {*ours, *filter(is_note, untracked)} - theirs
        # Notes that were there first are taken as they are; only a secret keeps one out.
        subject = "Start a gitmem vault" if created else "Adopt notes and settings"
        waived: tuple[Code, ...] = ("no_concept", "conflict", "protected") if created else ("no_concept", "conflict")
        capture = Capture(workspace, Actor(agent), "init", subject, reason, waived=waived)
        captured = despite_races(lambda: publish_capture(capture, paths))
    workspace.notices += install(workspace)
    return Creation(workspace, created, layouts, captured, [path for path in untracked if path not in paths])


def _uncommitted_attributes(workspace: Workspace, head: Tree) -> set[str]:
    """The attributes file, if it is the code's too and someone is changing it. That change is theirs to commit."""
    if not (workspace.repo.in_repo and differs_from_head(workspace.root, ATTRIBUTES_FILE)) or head.exists(CONFIG_FILE):
        return set()
    workspace.notices.append(f"{ATTRIBUTES_FILE} had uncommitted changes, so gitmem's lines in it are uncommitted too.")
    return {ATTRIBUTES_FILE}


def _require_folder(root: Path) -> None:
    if ".git" in root.parts or is_git_folder(root):
        message = f"{root} is git's own folder or a bare repository, and a vault needs a work tree."
        raise GitmemError("invalid_path", message, "Make the vault in another folder, and sync it to this one.")
    if not os.path.isdir(next(folder for folder in (root, *root.parents) if os.path.lexists(folder))):
        raise GitmemError("invalid_path", f"{root} is not a folder.", "Give a folder, new or existing.")


def _own_changes(place: Place, require_concepts: bool, *, adopted: bool) -> tuple[list[Layout], list[Change]]:
    """The changes of `init` to gitmem's own files, and the tools that it recognised if there is no config yet."""
    root = place.root
    config, attributes = _own_file(root / CONFIG_FILE), _own_file(root / ATTRIBUTES_FILE)
    is_empty = not root.is_dir() or set(os.listdir(root)) <= {".git"}
    is_known = config is not None or is_empty
    layouts = [] if is_known else recognise(root, listed_files(root, tracked=True, in_repo=place.in_repo))
    settings = {name: value for layout in layouts for name, value in layout.settings.items()}
    if place.in_repo and not says_in_repo(config):
        settings = {"format": IN_REPO_FORMAT, "in_repo": True, **settings}
    if not Config.parse(config).require_concepts and require_concepts:
        settings["policy.require_concepts"] = True
    first_config = f"format = {FORMAT}\n" + ("" if place.in_repo else "\n[sync]\nrebase = true\n")
    changes = [
        Change(CONFIG_FILE, config, _configured(first_config.encode() if config is None else config, settings)),
        Change(ATTRIBUTES_FILE, attributes, b"".join(_attributes(attributes or b"", adopted=adopted or place.in_repo))),
    ]
    return layouts, [change for change in changes if change.old != change.new]


def _configured(config: bytes, settings: dict[str, Any]) -> bytes:
    if not settings:
        return config
    import tomlkit

    doc = Document.parse(config)
    tables = tomlkit.parse(doc.text.replace("\r\n", "\n"))
    for name, value in settings.items():
        table, _, key = name.rpartition(".")
        (tables.setdefault(table, tomlkit.table()) if table else tables)[key] = value
    return doc.with_text(tables.as_string().replace("\n", doc.newline)).encode()


def _attributes(existing: bytes, *, adopted: bool) -> Iterator[bytes]:
    yield existing
    if b"merge=gitmem" in existing:
        return
    # Without conversion, a note has one checksum on every system; but existing rules are the owner's choice.
    rules = "diff=markdown merge=gitmem" if adopted or existing else "-text diff=markdown merge=gitmem"
    newline = b"\r\n" if b"\r\n" in existing else b"\n"
    if existing and not existing.endswith(b"\n"):
        yield newline
    yield from (f"{pattern} {rules}".encode() + newline for pattern in ("*.md", "*.M[dD]", "*.mD"))


def _own_file(file: Path) -> bytes | None:
    if file.is_symlink() or (file.exists() and not file.is_file()):
        raise GitmemError("invalid_path", f"{file.name} is a symlink or a folder.", "Replace it with a plain file.")
    return file.read_bytes() if file.exists() else None
