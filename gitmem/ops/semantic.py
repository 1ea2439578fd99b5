"""`semantic`: switching search by meaning on and off, for this clone alone."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.selection import Selection
from gitmem.query.source import MODEL_FOLDER, MODEL_NAME
from gitmem.search import model as models
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Semantic(Result):
    enabled: bool
    model: str | None = None
    folder: str | None = None
    embedded: int = 0
    pending: int = 0
    """The notes that the next search will embed first."""


@operation
def semantic(
    workspace: Workspace,
    action: Annotated[Literal["status", "on", "off"], Argument("What to do.")] = "status",
    *,
    model: Annotated[
        str | None,
        Option(f"A folder, or a model on the Hugging Face hub; {models.DEFAULT_MODEL} at first.", local=True),
    ] = None,
) -> Semantic:
    """Switch search by meaning on or off for this clone.

    `on` downloads a small model unless it is given a folder, and embeds every note. Nothing else downloads.

    Example:
        gitmem semantic on
        gitmem semantic on --model ~/models/minilm
    """
    if model is not None and action != "on":
        raise GitmemError("usage", "--model goes with `on`.", command("semantic", "on", "--model", model))
    settings = workspace.repo.settings
    if action == "off" and settings.get(MODEL_FOLDER):
        settings.set(MODEL_FOLDER, "")
    elif action == "on":
        name, found = _located(model or settings.get(MODEL_NAME) or models.DEFAULT_MODEL)
        models.load(found)
        settings.set(MODEL_NAME, name)
        settings.set(MODEL_FOLDER, str(found))
    if not (folder := settings.get(MODEL_FOLDER)):
        return Semantic(enabled=False)
    name = settings.get(MODEL_NAME, folder)
    try:
        loaded = models.load(Path(folder))
    except GitmemError as error:
        return Semantic(enabled=True, model=name, folder=folder, warnings=[f"{error.message} " + error.hint])
    from gitmem.search.meaning import Meaning

    meaning = Meaning(View.now(workspace).index, loaded)
    if action == "on":
        meaning.catch_up(Selection())
    embedded, pending = meaning.counts()
    return Semantic(enabled=True, model=name, folder=folder, embedded=embedded, pending=pending)


def _located(name: str) -> tuple[str, Path]:
    """A model's name for the config, and its folder. A name that looks like a path is never looked up on the hub."""
    if "\0" in name:
        raise GitmemError("usage", f"{name!r} names no model.", command("semantic", "on"))
    folder = Path(os.path.expanduser(name))
    if folder.exists() or folder.is_absolute() or name.startswith((".", "~")) or name.count("/") != 1:
        return str(folder.resolve()), folder.resolve()
    return name, models.download(name)
