"""Counts and lists as messages word them, on every surface."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in `1 note` and `1,200 notes`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_few(items: Sequence[str], most: int = 5) -> str:
    """A shortened list, as in `a, b and 7 more`."""
    rest = len(items) - most
    return ", ".join(items[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def one_of(choices: Sequence[str]) -> str:
    """Alternatives, as in `a, b or c`."""
    return " or ".join(filter(None, (", ".join(choices[:-1]), *choices[-1:])))
