"""Makes a folder a vault, changing no note. Safe to repeat, also after a crash or from two processes at once."""

import os
from dataclasses import dataclass
from pathlib import Path

from gitmem.config import FORMAT, Config
from gitmem.errors import GitmemError
from gitmem.store.disk import write_atomic
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.values import CONFIG_FILE, Actor, Progress, is_note, no_progress
from gitmem.workspace.capture import Capture, Captured
from gitmem.workspace.publishing import publish_capture, require_idle
from gitmem.workspace.workspace import Workspace
from gitmem.workspace.writing import despite_races

ATTRIBUTES_FILE = ".gitattributes"


@dataclass(frozen=True)
class Creation:
    workspace: Workspace
    created: bool
    captured: Captured
    other_files: list[str]
    """Untracked files that are not notes, which were left alone."""


def create_vault(
    root: Path,
    *,
    agent: str | None = None,
    scope: str = "vault",
    require_concepts: bool = False,
    reason: str = "",
    progress: Progress = no_progress,
) -> Creation:
    if not os.path.lexists(root / ".git"):
        _require_folder(root)
        Repository.create(root)
    workspace = Workspace(root, agent=agent, scope=scope)
    workspace.progress = progress
    with workspace.locked():
        require_idle(workspace)
        head = Tree(workspace.repo, workspace.repo.tip())
        created = not head.exists(CONFIG_FILE)
        if agent and require_concepts and not created and not workspace.config.require_concepts:
            raise GitmemError("protected", f"Agents cannot change {CONFIG_FILE}.", "Ask a person to run this.")
        ours = [
            *_write_config(workspace, require_concepts),
            *_write_attributes(workspace, adopted=head.commit is not None),
        ]
        status = workspace.disk.uncommitted()
        untracked = [path for path, state in status.items() if state == "??" and workspace.disk.exists(path)]
        paths = {*ours, *([CONFIG_FILE, ATTRIBUTES_FILE] if created else []), *filter(is_note, untracked)}
        # Notes that were there first are taken as they are; only a secret keeps one out.
        subject = "Start a gitmem vault" if created else "Adopt notes and settings"
        capture = Capture(workspace, Actor(agent), "init", subject, reason, waived=("no_concept", "protected"))
        captured = despite_races(lambda: publish_capture(capture, paths))
    return Creation(workspace, created, captured, [path for path in untracked if path not in paths])


def _require_folder(root: Path) -> None:
    if ".git" in root.parts or all((root / name).exists() for name in ("HEAD", "objects", "refs")):
        message = f"{root} is git's own folder or a bare repository, and a vault needs a work tree."
        raise GitmemError("invalid_path", message, "Make the vault in another folder, and sync it to this one.")
    try:
        root.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise GitmemError("invalid_path", f"{root} is not a folder.", "Give a folder, new or existing.") from None


def _write_config(workspace: Workspace, require_concepts: bool) -> list[str]:
    existing = _own_file(workspace, CONFIG_FILE)
    if existing is not None and (Config.parse(existing).require_concepts or not require_concepts):
        return []
    import tomlkit

    settings = tomlkit.parse((existing or f"format = {FORMAT}\n".encode()).decode("utf-8-sig"))
    if require_concepts:
        settings.setdefault("policy", tomlkit.table())["require_concepts"] = True
    write_atomic(workspace.root / CONFIG_FILE, settings.as_string().encode())
    return [CONFIG_FILE]


def _write_attributes(workspace: Workspace, *, adopted: bool) -> list[str]:
    existing = _own_file(workspace, ATTRIBUTES_FILE) or b""
    if b"merge=gitmem" in existing:
        return []
    # Without conversion, a note has one checksum on every system; but existing rules are the owner's choice.
    rules = "diff=markdown merge=gitmem" if adopted or existing else "-text diff=markdown merge=gitmem"
    newline = b"\r\n" if b"\r\n" in existing else b"\n"
    lines = [f"{pattern} {rules}".encode() + newline for pattern in ("*.md", "*.M[dD]", "*.mD")]
    gap = newline if existing and not existing.endswith(b"\n") else b""
    write_atomic(workspace.root / ATTRIBUTES_FILE, existing + gap + b"".join(lines))
    return [ATTRIBUTES_FILE]


def _own_file(workspace: Workspace, name: str) -> bytes | None:
    if workspace.disk.mode(name) and not workspace.disk.exists(name):
        raise GitmemError("invalid_path", f"{name} is a symlink or a folder.", "Replace it with a plain file.")
    return workspace.disk.read(name)
