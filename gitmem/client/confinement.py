"""Tells whether another process is confined as this one is, so that neither is the other's way out of a sandbox.

Linux shows most kinds of confinement under /proc. It does not show Landlock rules, but a process under such rules
cannot reach the open files of one outside them. So each side opens the other's end of their connection through
/proc, and sends that as its proof.
"""

import _socket
import os
import sys

_NAMESPACES = ("cgroup", "ipc", "mnt", "net", "pid", "time", "user", "uts")
_PRIVILEGES = (b"Uid", b"Gid", b"Groups", b"Cap")
_FILTERS = (b"NoNewPrivs", b"Seccomp")


def confinement(process: int) -> list[object]:
    """Everything that /proc says about what a process may reach or use."""
    folder = f"/proc/{process}"
    root = os.stat(f"{folder}/root")
    namespaces = sorted(set(_NAMESPACES).intersection(os.listdir(f"{folder}/ns")))
    return [
        (root.st_dev, root.st_ino),
        *(os.readlink(f"{folder}/ns/{name}") for name in namespaces),
        *_status(process, _PRIVILEGES + _FILTERS),
        *(_read(f"{folder}/{name}") for name in ("cgroup", "limits")),
        _security_label(process),
        os.getpriority(os.PRIO_PROCESS, process),
    ]


def has_own_filters() -> bool:
    """Whether this process has system call filters that the whole system lacks. Nobody can compare those."""
    return _status(os.getpid(), _FILTERS) != _status(1, _FILTERS)


def peer_of(connection: _socket.socket) -> int:
    """The process at the other end, as the kernel names it."""
    return int.from_bytes(connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)[:4], sys.byteorder)


def open_proof(process: int, its_connection: int) -> int:
    return os.open(f"/proc/{process:d}/fd/{its_connection:d}", os.O_PATH)


def is_alike(connection: _socket.socket, proof: int) -> bool:
    """Whether the process at the other end, which sent this proof, is confined as this one is."""
    is_proved = os.path.samestat(os.fstat(proof), os.fstat(connection.fileno()))
    return is_proved and confinement(peer_of(connection)) == confinement(os.getpid())


def _status(process: int, names: tuple[bytes, ...]) -> list[bytes]:
    return [line for line in _read(f"/proc/{process}/status").splitlines() if line.startswith(names)]


def _security_label(process: int) -> bytes:
    try:
        return _read(f"/proc/{process}/attr/current")
    except OSError:  # The system has neither SELinux nor AppArmor.
        return b""


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()
