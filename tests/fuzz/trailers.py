"""Fuzz commit trailers, with git as the second opinion: python -m tests.fuzz.trailers --help"""

from gitmem.store.trailers import Message
from tests.fuzz.runner import main
from tests.support.scripts import run, sealed_folder

PIECES = [
    *("\n", "\n\n", "\r", "\r\n", "\0", "\x85", "\u2028", "\x0c", " ", "\t", '"', "\\", ":", "#", "é", "x", "\udc80"),
    *("Supersedes: a.md", "Superseded-By: b.md", "Gitmem-Override: secret", "Signed-off-by: x", "Conflicts:"),
    *("---", "# ------------------------ >8 ------------------------"),
]
LINES = [
    *("", "", " ", "prose", "more: of the prose", "see http://example.com", "  folded", "\ta.md", "# comment", "---"),
    *("Supersedes: a.md", "Superseded-By : b.md", "Reinstates:c.md", "Empty:", "b_c: 2", "Conflicts:", ": x"),
    *("Signed-off-by: x", "(cherry picked from commit abc)", "# ------------------------ >8 ------------------------"),
]


def by_git(text, *flags):
    printed = run("git", "interpret-trailers", "--parse", *flags, input=text.encode()).decode()
    return [tuple(part.strip() for part in line.split(":", 1)) for line in printed.split("\n") if line]


def check_written(rng):
    """Whatever the text, git finds our trailers and no others, and their values read back."""
    subject, body, *values = ("".join(rng.choices(PIECES, k=rng.randint(0, 8))) for _ in range(rng.randint(3, 5)))
    trailers = tuple(("Gitmem-Note", value) for value in values)
    text = Message(subject, body, trailers).render()
    assert Message.parse(text).trailers == trailers
    assert [key for key, _ in by_git(text)] == ["Gitmem-Note"] * len(values)


def check_read(rng):
    """A person's message has the trailers that git finds in it."""
    text = "\n".join(["Subject", *rng.choices(LINES, k=rng.randint(0, 8)), ""])
    ours, gits = list(Message.parse(text).trailers), by_git(text, "--no-divider")
    assert ours == gits


CHECKS = {"written": check_written, "read": check_read}

if __name__ == "__main__":
    with sealed_folder():
        main(CHECKS, __doc__)
