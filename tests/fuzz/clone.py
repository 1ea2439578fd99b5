"""One clone of the simulation: all that a person, an agent, plain git or bad luck may do in it.

Every line that it writes holds a unique token, and every note has a unique title, which links name. The clone keeps a
journal of what it was told had happened, for `audit` to hold the end state to.
"""

import errno
import os
import posixpath
import random
import re
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from unittest.mock import patch

from gitmem import GitmemError, Vault
from tests.running import git, put
from tests.support.crashes import is_killed

TOKEN = re.compile(r"t\d+x\d+x")
TITLE = re.compile(r"# Note (n\d+x\d+x)")
FOLDERS = ("", "near/", "far/")
SHARED_RULE = "private/\n"
# What a correct gitmem may answer, since choices are blind to the other clones and to what is not checked out.
_REFUSALS = ("exists", "conflict", "invalid_path", "usage", "not_found")


def tokens(text):
    return set(TOKEN.findall(text or ""))


def note_path(number):
    return f"{FOLDERS[number % len(FOLDERS)]}n{number}.md"


def new_note(name):
    """With enough text of its own that git can follow a move."""
    return f"# Note {name}\n\n" + "".join(f"Part {part} of {name} is {name * 8}.\n\n" for part in range(3))


@dataclass
class Journal:
    written: set[str] = field(default_factory=set)
    refused: set[str] = field(default_factory=set)
    """Tokens of writes that ended in an error."""
    removed: set[str] = field(default_factory=set)
    cut: set[str] = field(default_factory=set)
    """Those of `removed` that were deleted one by one."""
    kept_twice: set[str] = field(default_factory=set)
    """Tokens that both sides of a conflict held, where someone chose to keep both."""
    private: set[str] = field(default_factory=set)
    unfollowed: set[str] = field(default_factory=set)
    """Links, and notes by title, that met a deletion, or a move which gitmem neither made nor merged."""
    done: Counter = field(default_factory=Counter)

    def add(self, other):
        for name, value in vars(other).items():
            getattr(self, name).update(value)


class Clone:
    """Each step takes a random note's path and a new token. `program` is another release's command, to sync with."""

    def __init__(self, root, number, seed, program=None):
        self.root, self.number, self.program = root, number, program
        self.vault, self.journal = Vault.open(root), Journal()
        self.random = random.Random(f"{seed} {number}")
        self._made, self._clock_error = count(1), 0
        self._proposed, self.doing = [], None
        self.longest_delay = 0.01  # Of a kill, so that it can fall inside libgit2 or git.

    def step(self, mix):
        notes = self._notes()
        step = self.random.choices(list(mix), list(mix.values()))[0] if notes else Clone.create
        self.doing = step
        note, token = self.random.choice(notes or [""]), f"t{self.number}x{next(self._made)}x"
        now = f"@{int(time.time()) + self._clock_error} +0000"
        with patch.dict(os.environ, {"GIT_AUTHOR_DATE": now, "GIT_COMMITTER_DATE": now} if self._clock_error else {}):
            try:
                step(self, note, token)
                self.journal.done[step.__name__] += 1
            except GitmemError as error:
                if "sync" in step.__name__ or error.code not in _REFUSALS:
                    raise RuntimeError(f"{step.__name__} in {self.root.name}: {error}") from error
                self.journal.refused.add(token)

    # Through gitmem.

    def sync(self, note=None, token=None):
        if self.program:
            done = subprocess.run([self.program, "sync"], cwd=self.root, capture_output=True, text=True)
            assert done.returncode in (0, 4), done.stderr
        else:
            self.journal.done["conflicts"] += len(self.vault.sync().recorded)

    def append(self, note, token):
        self.vault.edit(note, "append", content=f"- {token}", agent=self.random.choice([None, f"bot{self.number}"]))
        self.journal.written.add(token)

    def create(self, note, token):
        self.vault.write(self._name(), content=new_note("n" + token[1:]) + f"- {token}\n")
        self.journal.written.add(token)

    def replace(self, note, token):
        for old in self._plain_lines(note)[:1]:
            self.vault.edit(note, "find_replace", find=old, content=token, count="all")
            self.journal.written.add(token)
            self.journal.removed.add(old)

    def remove(self, note, token):
        if found := self._plain_lines(note):
            old = self.random.choice(found)
            self.vault.edit(note, "find_replace", find=f"- {old}\n", content="", count="all")
            self.journal.removed.add(old)
            self.journal.cut.add(old)

    def link(self, note, token):
        target = self.random.choice(self._notes())
        name, relative = target.removesuffix(".md"), posixpath.relpath(target, posixpath.dirname(note) or ".")
        link = self.random.choice(
            [f"[[/{name}]]", f"[[{posixpath.basename(name)}]]", f"[it](/{target})", f"[it]({relative})"]
        )
        for title in TITLE.findall(self._text(target))[:1]:
            self.vault.edit(note, "append", content=f"- {token} {link} is {title}")
            self.journal.written.add(token)

    def move(self, note, token):
        self.vault.move(note, self._name())

    def delete(self, note, token):
        text = self._text(note)
        self.vault.delete(note)
        self.journal.removed |= tokens(text)
        self.journal.unfollowed.update(TITLE.findall(text))

    def resolve(self, note, token):
        for conflict in self.vault.conflicts().conflicts[:1]:
            keep = self.random.choice(["current", "other", "both"])
            had = self._text(conflict.path)
            self.vault.resolve(conflict.path, keep=keep, id=conflict.id)
            has, other = self._text(conflict.path), tokens(conflict.other)
            self.journal.removed |= {"current": other, "other": tokens(conflict.current)}.get(keep, set())
            self.journal.kept_twice |= other & tokens(conflict.current) if keep == "both" else set()
            self.journal.unfollowed |= {*TITLE.findall(had + (conflict.other or ""))} - {*TITLE.findall(has)}
            self.journal.unfollowed |= other  # A move rewrites no link in a conflict's record.

    def propose(self, note, token):
        self.vault.edit(note, "append", content=f"- {token}", propose=token, agent="proposer")
        self._proposed.append(token)

    def accept(self, note, token):
        """Only its own, since two clones that accept one proposal at once have both accepted it."""
        for name in self._proposed[:1]:
            self._proposed.remove(name)
            try:
                self.vault.accept(name)
                self.journal.written.add(name)
            except GitmemError as error:
                if error.code != "conflict":
                    raise
                self.vault.reject(name)

    # By hand.

    def append_by_hand(self, note, token):
        put(self.root, note, self._text(note) + f"- {token}\n")
        self.journal.written.add(token)

    def move_by_hand(self, note, token):
        if (
            not (target := self.root / self._name()).exists()
            and target.parent.is_dir()
            and self._is_checked_out(target)
        ):
            # This rewrites no link, but those that others write meanwhile must follow it.
            self.journal.unfollowed |= tokens(self._text(note)) | self._links_to(note)
            (self.root / note).rename(target)

    def write_private(self, note, token):
        """In a folder that the team's rules may be ignoring, or under a name that this clone alone ignores."""
        path = self.random.choice([f"own{self.number}.md", f"private/{token}.md"][: 2 if self.number else 1])
        if git(self.root, "check-ignore", path, check=False):  # Not once a teammate's note has taken the name.
            put(self.root, path, self._text(path) + f"- {token}\n")
            self.journal.private.add(token)

    def take_private_name(self, note, token):
        if (name := f"own{self.random.randrange(5)}.md") != f"own{self.number}.md":
            self.vault.write(name, content=f"- {token}\n")
            self.journal.written.add(token)

    def change_ignore_rules(self, note, token):
        """Only the first clone, which has nothing in that folder to give away."""
        if self.number == 0:
            put(self.root, ".gitignore", "" if self._text(".gitignore") else SHARED_RULE)

    def set_clock(self, note, token):
        self._clock_error = self.random.choice([0, 0, -3600, 3600, -2 * 10**8, 2 * 10**8])

    # With plain git.

    def git_commit(self, note, token):
        git(self.root, "commit", "-qm", "By hand", "--no-verify", "--", note, check=False)

    def git_push(self, note, token):
        git(self.root, "push", "-q", check=False)

    def git_pull(self, note, token):
        self._pull("--no-rebase", "merge")

    def git_rebase(self, note, token):
        self._pull("--rebase", "rebase")

    def git_gc(self, note, token):
        git(self.root, "reflog", "expire", "--expire-unreachable=now", "--all")
        git(self.root, "gc", "-q", "--prune=now")

    def _pull(self, option, command):
        """Git's conflicts are a person's to settle, and this one backs out."""
        git(self.root, "fetch", "-q")
        had = self._private_on_disk()
        sides = [git(self.root, "log", "-p", "-M", span) for span in ("@{u}..", "..@{u}")]
        git(self.root, "pull", "-q", "--no-edit", option, ".", "refs/remotes/origin/main", check=False)
        git(self.root, command, "--abort", check=False)
        if all(sides) and any("\nrename from" in side or "\nGitmem-Moved" in side.replace(" ", "") for side in sides):
            self.journal.unfollowed |= tokens("".join(re.findall(r"(?m)^\+.*", "\n".join(sides))))
        self.journal.removed |= had - self._private_on_disk()  # Git overwrites ignored files.

    # Bad luck.

    def killed_sync(self, note, token):
        delay = self.random.choice([0, self.random.uniform(0, self.longest_delay)])
        self.journal.done["kills"] += is_killed(partial(_sync, self.root), self.random.randrange(60), delay)
        self.vault.status()  # Removes the locks that were the dead process's own.
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and any(self.root.glob(".git/refs/remotes/**/*.lock")):
            time.sleep(0.02)  # A fetch or push that it started runs on.

    def failed_write(self, note, token):
        with self._disk_filling(10):
            self.journal.refused.add(token)
            self.append(note, token)
            self.journal.refused.remove(token)
        self.vault.status()

    def failed_sync(self, note, token):
        with self._disk_filling(25):
            self.vault.sync()
        self.vault.status()

    def _disk_filling(self, steps):
        left, real = count(self.random.randrange(steps), -1), os.fsync

        def fsync(descriptor):
            if next(left) <= 0:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            real(descriptor)

        return _only_io_errors(patch("os.fsync", fsync))

    def _notes(self):
        """The shared notes that are checked out."""
        return sorted(file.relative_to(self.root).as_posix() for at in FOLDERS for file in self.root.glob(at + "n*.md"))

    def _name(self):
        return note_path(self.random.randrange(15))

    def _is_checked_out(self, file):
        return "/far/" not in file.as_posix() or not (self.root / ".git/info/sparse-checkout").exists()

    def _text(self, note):
        with suppress(FileNotFoundError):
            return (self.root / note).read_text()
        return ""

    def _plain_lines(self, note):
        return re.findall(rf"(?m)^- ({TOKEN.pattern})$", self._text(note))

    def _links_to(self, note):
        """In the files on disk, and in those that are not checked out."""
        text = git(self.root, "grep", "-h", " is n", "HEAD", check=False) + "\n".join(map(self._text, self._notes()))
        titles = TITLE.findall(self._text(note))
        return tokens("\n".join(line for line in text.splitlines() if any(title in line for title in titles)))

    def _private_on_disk(self):
        return self.journal.private & tokens("".join(file.read_text() for file in self.root.glob("own*.md")))


@contextmanager
def _only_io_errors(failing):
    try:
        with failing:
            yield
    except GitmemError as error:
        if error.code != "io":
            raise


def _sync(root):
    with Vault.open(root) as vault:
        vault.sync()
