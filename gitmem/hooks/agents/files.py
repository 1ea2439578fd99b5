"""The files that a tool call read or edited, or that a prompt names."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from gitmem.hooks.agents.event import Event, native_path

_PATH_FIELDS = ("file_path", "filePath", "path", "target_file", "notebook_path", "paths", "include")
_FOLDER_FIELDS = ("workdir", "dir_path", "cwd")
_PATCH_START = "*** Begin Patch"
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.MULTILINE)
_SHELL_WORD = re.compile(r"""'([^'\n]*)'|"([^"\n]*)"|((?:\\ |[^\s'"`;|&<>()=])+)""")
_PATH_IN_PROSE = re.compile(r"[\w./\\~-]*[./\\][\w-]+")
_MOST_WORDS, _MOST_FILES = 200, 10


def files_of_tool(event: Event) -> list[str]:
    """The full paths of the files in a tool's input. Hosts name tools differently, so only the input's shape counts."""
    given = event.fields.get("tool_input")
    if not isinstance(given, dict):
        return []
    folder = event.working_folder / next(_texts(given, _FOLDER_FIELDS), "")
    named = [folder / native_path(path) for path in _texts(given, _PATH_FIELDS)]
    command = " ".join(_texts(given, ("command", "cmd")))
    if _PATCH_START in command:  # A file that it deletes counts too.
        return _distinct([folder / path for path in _PATCHED_FILE.findall(command)])
    return _distinct([file for file in (*named, *_in_command(command, folder)) if os.path.isfile(file)])


def files_of_prompt(event: Event) -> list[str]:
    """A file that the person attaches reaches the model with no tool call."""
    attachments = event.fields.get("attachments")
    attached = (each for each in (attachments if isinstance(attachments, list) else ()) if isinstance(each, dict))
    named = [*(path for each in attached for path in _texts(each, _PATH_FIELDS)), *_PATH_IN_PROSE.findall(event.prompt)]
    folder = event.working_folder
    return _distinct([file for path in named[:_MOST_WORDS] if os.path.isfile(file := folder / native_path(path))])


def _in_command(command: str, folder: Path) -> Iterator[Path]:
    """Each word of a shell command as a path, following `cd`. Codex has no other way to read a file."""
    previous = ""
    for _, match in zip(range(_MOST_WORDS), _SHELL_WORD.finditer(command), strict=False):
        word = match[match.lastindex or 0].replace("\\ ", " ")
        if previous == "cd":
            folder /= word
        else:
            yield folder / word
        previous = word


def _texts(fields: dict[str, object], names: tuple[str, ...]) -> Iterator[str]:
    for value in map(fields.get, names):
        yield from (text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str))


def _distinct(files: list[Path]) -> list[str]:
    return list(dict.fromkeys(map(os.path.normpath, files)))[:_MOST_FILES]
