"""The messages between a command and the resident process. One call goes like this:

    command:  HELLO, with the file descriptor of its end of the connection
    resident: READY, with its identity, its process and file descriptor, and its proof of confinement
    command:  CALL, with its arguments, environment and umask, and its proof, folder, streams and signal pipes
    resident: STARTED; from here on the command must not run the call itself
    resident: RUN, with work that needs the caller's own process     } any number of times
    command:  RAN, with its result                                   }
    resident: EXIT, with the exit code

The resident process declines a call by hanging up before STARTED.
"""

import _socket
import marshal
import os
import sys

TYPE_CHECKING = False  # Importing `typing` would take a tenth of a command's time.
if TYPE_CHECKING:
    from typing import Any

HELLO, READY, CALL, STARTED, RUN, RAN, EXIT = range(7)
_INT = 4
_MOST_FILES = 8


def send(connection: _socket.socket, kind: int, value: "Any" = None, files: tuple[int, ...] = ()) -> None:
    """Send plain values, and copies of open files."""
    body = marshal.dumps((kind, value))
    numbers = b"".join(file.to_bytes(_INT, sys.byteorder) for file in files)
    rights = [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, numbers)] if files else []
    connection.sendmsg([len(body).to_bytes(_INT)], rights, _socket.MSG_NOSIGNAL)
    connection.sendall(body, _socket.MSG_NOSIGNAL)


def receive(connection: _socket.socket) -> "tuple[int, Any, list[int]]":
    """The next message's kind, value and files, which the receiver must close. Raises an OSError after a hang-up."""
    head, rights, _, _ = connection.recvmsg(_INT, _socket.CMSG_SPACE(_INT * _MOST_FILES), _socket.MSG_CMSG_CLOEXEC)
    files = [file for _, _, numbers in rights for file in memoryview(numbers).cast("i")]
    size, body = int.from_bytes(head), bytearray()
    while len(body) < size and (piece := connection.recv(size - len(body))):
        body += piece
    if not head or len(body) < size:
        close_all(files)
        raise ConnectionResetError("The other side hung up.")
    kind, value = marshal.loads(body)
    return kind, value, files


def close_all(files: "list[int] | tuple[int, ...]") -> None:
    for file in files:
        os.close(file)
