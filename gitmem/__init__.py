"""One memory that people and AI agents share, kept as Markdown notes in a git repository."""

from gitmem.errors import GitmemError

__version__ = "0.1.0"
__all__ = ["GitmemError"]
