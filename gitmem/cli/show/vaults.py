"""Shows the known vaults, with a star at the one that a command here would use."""

from collections.abc import Iterator

from gitmem.cli.text import Line, dim, table
from gitmem.ops.vaults import Vaults


def vaults(result: Vaults) -> Iterator[Line]:
    yield from table(
        ("*" if each.is_current else "", each.name or dim("(no name)"), each.root, dim("" if each.exists else "absent"))
        for each in result.vaults
    )
