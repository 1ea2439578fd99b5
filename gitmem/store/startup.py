"""Loads pygit2 sooner, for gitmem's own commands. A program that uses the Python API keeps pygit2 as it comes."""

import os
import sys
from importlib import import_module

# pygit2 fails to load unless one of the two exists, so the folder is one that holds no certificate.
_NO_CERTIFICATES = {"SSL_CERT_FILE": os.devnull, "SSL_CERT_DIR": os.path.dirname(__file__)}


def load_pygit2_for_local_use() -> None:
    """Import pygit2 with no certificates, which saves 50 ms. It needs none, since only git itself uses the network."""
    if "pygit2" in sys.modules:
        return
    before = {name: os.environ[name] for name in _NO_CERTIFICATES if name in os.environ}
    os.environ.update(_NO_CERTIFICATES)
    try:
        import_module("pygit2")
    finally:
        for name in _NO_CERTIFICATES:
            del os.environ[name]
        os.environ.update(before)
