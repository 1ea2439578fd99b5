"""Problems that show in a file's own name or text."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator

from gitmem.hints import command
from gitmem.markdown.document import Document
from gitmem.paths import portable, unportable
from gitmem.policy.findings import Finding
from gitmem.policy.markers import marker_lines
from gitmem.values import fold, is_note


def name_problems(paths: Iterable[str]) -> Iterator[Finding]:
    spellings = defaultdict[str, dict[str, None]](dict)
    for path in paths:
        if reason := unportable(path):
            hint = _rename(path, portable(path))
            yield Finding("unportable_name", path, f"This name is not portable: {reason}.", hint)
        while path:
            spellings[fold(path)][path] = None
            path = path.rpartition("/")[0]
    for first, *twins in spellings.values():
        for twin in twins:
            if twin.rpartition("/")[0] == first.rpartition("/")[0]:  # Otherwise their folders are the twins.
                message = f"Some systems cannot tell this name from {first}."
                yield Finding("case_twin", twin, message, _rename(twin, "NEW-NAME"))


def text_problems(path: str, doc: Document) -> Iterator[Finding]:
    for line in marker_lines(doc):
        hint = "Keep the text that you want, delete the markers, and run: " + command("commit")
        yield Finding("conflict_markers", path, "A merge left its conflict markers here.", hint, line=line)
    if fault := doc.problem:
        yield Finding("invalid_frontmatter", path, fault.message, fault.hint, line=fault.details.get("line"))


def _rename(path: str, better: str) -> str:
    return command("move", path, better) if is_note(path) else shlex.join(["git", "mv", "--", path, better])
