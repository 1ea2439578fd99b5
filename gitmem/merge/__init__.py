"""The three-way merge of one note. It reads no files: three versions go in, and text and conflicts come out.

Start at `note.merge`. It hands frontmatter to `frontmatter.py` and the rest to `body.py`.
"""

from gitmem.merge.note import merge
from gitmem.merge.resolve import Replacement, settle
from gitmem.merge.result import Conflict, Merged

__all__ = ["Conflict", "Merged", "Replacement", "merge", "settle"]
