import os
import subprocess
import sys

PROGRAM = """
import os, sys
from gitmem.store.startup import load_pygit2_for_local_use
before = dict(os.environ)
load_pygit2_for_local_use()
print("pygit2" in sys.modules, dict(os.environ) == before)
"""


def test_pygit2_loads_without_certificates_and_git_still_gets_the_users(home):
    environment = {name: value for name, value in os.environ.items() if name != "SSL_CERT_DIR"}
    environment["SSL_CERT_FILE"] = str(home / "company.pem")
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment).split() == [b"True", b"True"]
