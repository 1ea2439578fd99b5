"""The Markdown-aware three-way merge. Pure: three versions in, text and conflicts out."""

from gitmem.merge.note import merge
from gitmem.merge.resolve import Replacement, settle
from gitmem.merge.result import Conflict, Merged

__all__ = ["Conflict", "Merged", "Replacement", "merge", "settle"]
