"""A refusal's or a warning's advice, worded for a page: a command that has a page of its own becomes a link to it."""

from markupsafe import Markup

from gitmem.hints import Command, Hint
from gitmem.web import urls
from gitmem.web.text import shell_word

_PAGES = {
    "list": ("Browse the notes", "/notes/"),
    "concepts": ("Browse the notes", "/notes/"),
    "log": ("See the activity", "/"),
    "proposals": ("See the proposals", "/proposals"),
    "conflicts": ("See the conflicts", "/conflicts"),
    "stale": ("See the stale notes", "/stale"),
    "review": ("See what is new", "/review"),
}


def worded(hint: str, vault_option: str) -> Markup:
    """Any other command is shown as code, aimed at this vault."""

    def part(each: str | Command) -> str:
        if not isinstance(each, Command):
            return each
        if link := _link(*each.words):
            return Markup('<a href="{1}">{0}</a>').format(*link)
        aim = [] if "-C" in each.words else [vault_option]
        return Markup("<code>{}</code>").format(" ".join(["gitmem", *map(shell_word, each.words), *aim]))

    return Markup().join(map(part, hint.parts if isinstance(hint, Hint) else [hint]))


def subject_of(hint: str, verb: str) -> str | None:
    """What the hint's command with this verb is about, if it has such a command."""
    commands = hint.commands if isinstance(hint, Hint) else []
    return next((words[-1] for (words,) in commands if words[0] == verb and len(words) > 1), None)


def _link(*words: str) -> tuple[str, str] | None:
    match words:
        case [verb]:
            return _PAGES.get(verb)
        case ["read", note]:
            return note, urls.note(note)
        case ["list", folder]:
            return f"{folder}/", urls.folder(folder)
        case ["search", query]:
            return "Search for it", urls.page("/search", q=query)
    return None
