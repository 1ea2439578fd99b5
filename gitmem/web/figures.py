"""Code, maths and diagrams, each drawn by a library. Each function gives None for what must stay as its source."""

import re
import subprocess
import sys
from base64 import b64encode
from functools import cache, lru_cache

from math_core import LatexError, LatexToMathML

_LONGEST_FORMULA = 2_000  # characters; the converter recurses, and a far longer formula could overflow its stack
_LONGEST_DIAGRAM = 20_000
DIAGRAM_SECONDS = 5
_DRAW = "import sys, mmdr; sys.stdout.buffer.write(mmdr.render(sys.stdin.buffer.read().decode()).svg().encode())"
_SIZE = re.compile(rb'<svg[^>]* viewBox="\S+ \S+ ([0-9]+)')


def coloured(code: str, language: str) -> str | None:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers import get_lexer_by_name

    if language not in _languages():
        return None
    return highlight(code, get_lexer_by_name(language, stripnl=False), HtmlFormatter(nowrap=True))


def formula(tex: str, *, is_display: bool) -> str | None:
    """TeX as MathML, which browsers lay out themselves."""
    if len(tex) > _LONGEST_FORMULA:
        return None
    converter = LatexToMathML(allow_unreliable_rendering=True, id_prefix="_formula-")
    try:
        mathml = converter.convert_with_local_state(tex, displaystyle=is_display)
    except (LatexError, UnicodeError):
        return None
    # The site's policy forbids `style` attributes, so `site.js` applies these.
    return re.sub(r'(<[^<>]*?) style="', r'\1 data-style="', mathml)


@lru_cache(maxsize=200)
def diagram(source: str) -> str | None:
    """A Mermaid diagram as an image, in which nothing can run or load.

    It is drawn in a process of its own, since a layout cannot be interrupted and some take very long.
    """
    if len(source) > _LONGEST_DIAGRAM:
        return None
    try:
        svg = subprocess.check_output(
            [sys.executable, "-P", "-c", _DRAW],
            input=source.encode("utf-8", "replace"),
            stderr=subprocess.DEVNULL,
            timeout=DIAGRAM_SECONDS,
        )
    except (subprocess.SubprocessError, OSError):
        return None
    width = f' width="{int(size[1])}"' if (size := _SIZE.match(svg)) else ""
    return f'<img src="data:image/svg+xml;base64,{b64encode(svg).decode()}" alt="A diagram"{width}>'


@cache
def _languages() -> frozenset[str]:
    """Asking Pygments for a name that it lacks makes it search every installed package."""
    from pygments.lexers import get_all_lexers

    return frozenset(alias for _, aliases, *_ in get_all_lexers(plugins=False) for alias in aliases) - {"raw"}
