"""Code for notes to cite."""

POOL = '''\
import time

LIMIT = 5


class Pool:
    def connect(self, host):
        """Open one connection."""
        if self.busy:
            time.sleep(1)
        return dial(host, retries=3)

    def close(self):
        self.open = False
        return None


def dial(host, retries):
    log("dialling", host)
    return None
'''
CONNECT = "src/db.py#Pool.connect"
RETRIES = POOL.replace("retries=3", "retries=9")


def states(vault):
    """The state of each stale source."""
    return {each.source: each.state for each in vault.stale().results}
