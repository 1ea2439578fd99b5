"""`python -m gitmem.daemon SOCKET VAULT...`, as `client/control.py` starts it. SOCKET is a bound file descriptor."""

import socket
import sys

from gitmem.daemon.server import serve

serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
