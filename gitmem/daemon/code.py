"""The code that the resident process runs: loading it in advance, and noticing that it has changed on disk."""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path

from gitmem.client.address import PACKAGE
from gitmem.store.disk import stamp

# The commands that use these run in their own process.
_NOT_LOADED = ("gitmem.adapters", "gitmem.mcp", "gitmem.web", "gitmem.daemon", "gitmem.__main__")


class Code:
    """gitmem's files and the folders of installed packages, as they were when this was made."""

    def __init__(self) -> None:
        self._files = sorted(Path(PACKAGE).rglob("*.py"))
        packages = [folder for folder in sys.path if folder.endswith("-packages")]
        self._watched = [sys.executable, *packages, *map(str, self._files)]
        self._stamps = list(map(stamp, self._watched))

    def has_changed(self) -> bool:
        return self._stamps != list(map(stamp, self._watched))

    def load(self) -> None:
        for file in self._files:
            parts = file.relative_to(os.path.dirname(PACKAGE)).with_suffix("").parts
            if not (module := ".".join(parts).removesuffix(".__init__")).startswith(_NOT_LOADED):
                try:
                    import_module(module)
                except ImportError:  # It needs an extra that is not installed.
                    continue
        gc.freeze()  # Workers share these pages for as long as no collection touches them.
