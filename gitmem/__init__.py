"""One memory that people and AI agents share, kept as Markdown notes in a git repository."""

__version__ = "0.1.0"
__all__ = ["GitmemError", "Vault"]

# Every command and hook imports this package, and most are then run by the resident process. So it imports nothing
# until it is asked, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.errors import GitmemError
    from gitmem.vault import Vault
else:

    def __getattr__(name: str) -> type:
        if name == "GitmemError":
            from gitmem.errors import GitmemError

            return GitmemError
        if name == "Vault":
            from gitmem.vault import Vault

            return Vault
        raise AttributeError(name)
