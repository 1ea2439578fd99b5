"""Advice as data, so that each surface can word it: aim its commands at another vault, or leave out a shell's flags.

Join the pieces with `+`, as in `"Read it again: " + command("read", path)`. An f-string keeps only the text.
"""

import shlex
from typing import NamedTuple


class Command(NamedTuple):
    """A gitmem command, as the words after `gitmem`."""

    words: tuple[str, ...]

    def __str__(self) -> str:
        return shlex.join(["gitmem", *self.words])


class Flag(str):
    """A flag that advice names outside a whole command."""


class Hint(str):
    """Text that remembers which of its parts are commands and flags. As a string, it is worded for a shell."""

    parts: tuple[str | Command, ...]

    def __new__(cls, *parts: str | Command) -> "Hint":
        hint = super().__new__(cls, "".join(map(str, parts)))
        hint.parts = tuple(each for part in parts for each in (part.parts if isinstance(part, Hint) else [part]))
        return hint

    def __add__(self, other: str) -> str:
        return Hint(self, other)

    def __radd__(self, other: str) -> str:
        return Hint(other, self)

    @property
    def commands(self) -> list[Command]:
        return [part for part in self.parts if isinstance(part, Command)]

    @property
    def needs_shell(self) -> bool:
        """Whether it names any command or flag."""
        return any(isinstance(part, Command | Flag) for part in self.parts)

    def names_flag(self, *flags: str) -> bool:
        """Whether it names one of these flags, by itself or in a command."""
        named = {part for part in self.parts if isinstance(part, Flag)}
        return not named.union(*(command.words for command in self.commands)).isdisjoint(flags)

    def in_vault(self, name: str) -> str:
        """The same advice, with each command that names no vault aimed at this one."""

        def aimed(part: str | Command) -> str | Command:
            if isinstance(part, Command) and part.words[:1] != ("-C",):
                return Command(("-C", name, *part.words))
            return part

        return Hint(*map(aimed, self.parts))


def command(*words: str) -> str:
    """A gitmem command, quoted so that it can be pasted into a shell."""
    return Hint(Command(words))


def flag(name: str) -> str:
    return Hint(Flag(name))
