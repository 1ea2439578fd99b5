"""Kills a real process at a chosen step."""

import multiprocessing
import os
import signal
import sys
import threading
from itertools import count

# Forking spares each child the imports.
_CHILDREN = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
_STEPS = ("os.rename", "os.link", "os.remove", "subprocess.Popen")


def is_killed(work, step, delay=0):
    """Run `work` in a child that dies just before its nth change to a file or start of a program, or `delay` after.

    False if it finished first. The delay reaches into libgit2, and into the time while git runs.
    """
    child = _CHILDREN.Process(target=_work_and_die, args=(work, step, delay))
    child.start()
    child.join()
    assert child.exitcode != 1, "The child failed before it was killed."
    return child.exitcode != 0


def _work_and_die(work, step, delay):
    steps = count()

    def die():
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    def watch(event, details):
        is_write = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if (is_write or event in _STEPS) and next(steps) == step:
            threading.Timer(delay, die).start() if delay else die()

    sys.addaudithook(watch)
    work()
