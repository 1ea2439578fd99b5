"""Scripted conversations with the real agent hosts and a mock model: python -m tests.hosts [PYTEST OPTIONS]

Put the hosts on PATH first: npm install @anthropic-ai/claude-code @google/gemini-cli @openai/codex
They run in a network namespace of their own, so they reach nothing but the mock. That needs Linux, `unshare` and `ip`.
"""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    tests = [sys.executable, "-m", "pytest", str(Path(__file__).with_name("conversations.py")), *sys.argv[1:]]
    as_root = ["--map-root-user"] if os.geteuid() else []
    os.execvp("unshare", ["unshare", "--net", *as_root, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *tests])
