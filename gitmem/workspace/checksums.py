"""The checksum of a section, which `read` gives and `--expect` takes. A whole note's is its blob's id."""

import re

from gitmem.markdown.document import Document
from gitmem.markdown.sections import Section
from gitmem.store.repository import blob_id


def section_checksum(doc: Document, section: Section) -> str:
    """A section's checksum. It ignores trailing blank lines, which change when another section is added below."""
    text = "\n".join(re.split(r"\r\n?|\n", doc.text[section.start : section.end].rstrip()))
    return blob_id(b"section\n" + text.encode("utf-8", "replace"))
