"""The tool list as the last server made it. Making it imports every operation, which takes longer than hosts wait."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from gitmem.discovery.names import user_cache_folder
from gitmem.store.disk import stamp
from gitmem.store.outside import rewrite

_PACKAGE = Path(__file__).parents[1]


class SavedTools:
    """A cache file for one installation and one kind of server. It counts only while gitmem's code is unchanged."""

    def __init__(self, kind: object) -> None:
        self._file = user_cache_folder() / f"tools-{_checksum([_PACKAGE, kind]):08x}.json"
        self._code = _checksum(sorted(map(stamp, _PACKAGE.glob("*/*.py"))))

    def load(self) -> list[Any] | None:
        with suppress(OSError, ValueError):
            match json.loads(self._file.read_bytes()):
                case {"code": self._code, "tools": list(tools)}:
                    return tools
        return None

    def save(self, tools: list[Any]) -> None:
        with suppress(OSError):
            rewrite(self._file, json.dumps({"code": self._code, "tools": tools}).encode())


def _checksum(value: object) -> int:
    return crc32(ascii(value).encode())
