"""Tells that a command runs in the shell of a known host's agent. Only the command line and git's hooks ask."""

import os

from gitmem.hooks.hosts.table import HOSTS

_OPT_OUT = "GITMEM_DETECT_AGENT"


def detected_agent() -> str | None:
    """None if GITMEM_AGENT names the agent, or the person has opted out."""
    if os.environ.get("GITMEM_AGENT", "").strip() or os.environ.get(_OPT_OUT) == "0":
        return None
    # Where one host runs another, both variables are set. Claude Code, the first in the table, is most often the outer.
    return next((host.name for host in reversed(HOSTS.values()) if os.environ.get(host.shell_variable)), None)


def opt_out_hint(agent: str) -> str:
    """To end the hint of a refusal."""
    return (
        f"\nThis shell has {HOSTS[agent].shell_variable} set, so the command counts as the agent {agent}'s. "
        f"A person who typed it, but not an agent, may set {_OPT_OUT}=0."
    )
