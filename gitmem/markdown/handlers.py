"""python-frontmatter's handlers for YAML, TOML and JSON. They tell the format of a head, split it and load it."""

import re
from typing import Any

import frontmatter
from frontmatter.default_handlers import BaseHandler, JSONHandler, YAMLHandler

from gitmem.errors import GitmemError
from gitmem.markdown.lines import count_line_ends
from gitmem.markdown.yaml_reader import compose, salvage_yaml, too_large
from gitmem.markdown.yaml_writer import as_json
from gitmem.values import MAX_FRONTMATTER_BYTES


class _Yaml(YAMLHandler):
    """The stock handler reads `NO` as false, `0123456` as 42798 and `[[Ana]]` as a list, and does not end at `...`."""

    FM_BOUNDARY = re.compile(r"(?<![^\r\n])(?:\A--- ?(?:ya?ml|json)|---|\.\.\.)[ \t]*(?:\r\n?|\n|\Z)")

    def load(self, fm: str, **kwargs: object) -> Any:
        return compose(fm).value


class _Toml(BaseHandler):
    """The stock handler needs the `toml` package, which predates TOML 1.0."""

    FM_BOUNDARY = re.compile(r"(?<![^\r\n])(?:\+\+\+|\A--- ?toml|(?:---|\.\.\.)(?=\s*+\Z))[ \t]*(?:\r\n?|\n|\Z)")

    def load(self, fm: str) -> dict[str, Any]:
        from gitmem.markdown.toml_head import read_toml

        return read_toml(fm)


class _Json(JSONHandler):
    """Reads JSON frontmatter with any line ending. The stock handler's braces must be followed by LF."""

    FM_BOUNDARY = re.compile(r"(?<![^\r\n])[{}][ \t]*(?:\r\n?|\n|\Z)")

    def load(self, fm: str, **kwargs: object) -> Any:
        return as_json(super().load(fm))


_HANDLERS = (_Yaml(), _Toml(), _Json())


def read_head(head: str) -> tuple[dict[str, Any], GitmemError | None]:
    """The values in a head. If it is broken, those that can be read on their own, and the error."""
    fenced = head.lstrip()
    handler = frontmatter.detect_format(fenced, _HANDLERS) or _HANDLERS[0]
    try:
        source, _ = handler.split(fenced)
        if len(source.encode(errors="replace")) > MAX_FRONTMATTER_BYTES:
            raise too_large()
        # Blank lines above the fence go below it, so that errors name the file's own lines.
        return handler.load("\n" * count_line_ends(head, 0, len(head) - len(fenced)) + source), None
    except GitmemError as error:
        from gitmem.markdown.toml_head import salvage_toml

        return salvage_toml(head) if isinstance(handler, _Toml) else salvage_yaml(head), error
