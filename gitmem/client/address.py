"""Where a resident process listens: a socket in a private folder, named for the callers that it can serve."""

import os
import stat
import sys
from zlib import crc32

from gitmem.client.confinement import confinement, has_own_filters

# Python, the loader and some libraries read these once, as they start, so each setting needs its own process.
_READ_AT_START = ("PYTHON", "LD_", "HF_", "TYPER_", "TERMINAL_WIDTH", "FORCE_COLOR", "PY_COLORS", "GITHUB_ACTIONS")
PACKAGE = os.path.dirname(os.path.dirname(__file__))
STARTING = ".starting"
"""Ends the socket's name until the resident process listens on it."""


def why_not_used() -> str | None:
    """Why commands run in their own process here, or None if they may use a resident one."""
    if sys.platform != "linux":
        return "it is for Linux only"
    if os.environ.get("GITMEM_RESIDENT") == "0":
        return "GITMEM_RESIDENT is 0"
    if os.environ.get("CI"):
        return "CI is set"
    try:
        return "this is a sandbox" if has_own_filters() else None
    except OSError:
        return "/proc cannot be read"


def startup_variables() -> dict[str, str]:
    return {name: os.environ[name] for name in sorted(os.environ) if name.startswith(_READ_AT_START)}


def identity() -> str:
    """What a resident process and its callers must have in common, beside their confinement."""
    return ascii((sys.executable, PACKAGE, startup_variables()))


def socket_name() -> str:
    return f"{crc32(ascii((identity(), confinement(os.getpid()))).encode()):08x}"


def socket_folder() -> str:
    """The folder of this user's sockets. Raises an OSError if it is missing, or if others can enter it."""
    folder = folder_path()
    found = os.lstat(folder)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private")
    return folder


def folder_path() -> str:
    base = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("TMPDIR") or "/tmp"
    return os.path.join(os.path.abspath(base), f"gitmem-{os.geteuid()}")
