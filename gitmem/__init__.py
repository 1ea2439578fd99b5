"""One memory that people and AI agents share, kept as Markdown notes in a git repository."""

from typing import TYPE_CHECKING

from gitmem.errors import GitmemError

__version__ = "0.1.0"
__all__ = ["GitmemError", "Vault"]

if TYPE_CHECKING:
    from gitmem.vault import Vault
else:

    def __getattr__(name: str) -> type:
        # Every command and hook imports this package, and most need few of the operations.
        if name != "Vault":
            raise AttributeError(name)
        from gitmem.vault import Vault

        return Vault
