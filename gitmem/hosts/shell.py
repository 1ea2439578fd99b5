"""Tells that a command runs in the shell of a known host's agent. Only the command line and git's hooks ask."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from gitmem.errors import GitmemError
from gitmem.hints import Hint
from gitmem.host_table import HOSTS

_OPT_OUT = "GITMEM_DETECT_AGENT"
_ONLY_FOR_AGENTS = ("immutable", "locked", "protected", "session")


def detected_agent() -> str | None:
    """The host whose agent runs this shell. None if GITMEM_AGENT names the agent, or the person has opted out."""
    if os.environ.get("GITMEM_AGENT", "").strip() or os.environ.get(_OPT_OUT) == "0":
        return None
    # Where one host runs another, both variables are set. Claude Code, the first in the table, is most often the outer.
    return next((host.name for host in reversed(HOSTS.values()) if os.environ.get(host.shell_variable)), None)


@contextmanager
def as_detected_agent(*, is_forced: bool) -> Iterator[str | None]:
    """Runs a command as if GITMEM_AGENT named the agent. A refusal that a person could pass says how to opt out."""
    if (agent := detected_agent()) is None:
        yield None
        return
    os.environ["GITMEM_AGENT"] = agent
    try:
        yield agent
    except GitmemError as error:
        is_rule = error.exit_code == 5 and (is_forced or error.code in _ONLY_FOR_AGENTS)
        if is_rule or Hint(error.hint).names_flag("--agent"):  # `undo` asks an agent to name its own commit.
            error.hint += opt_out_hint(agent)
        raise
    finally:
        del os.environ["GITMEM_AGENT"]


def opt_out_hint(agent: str) -> str:
    """The end of a refusal's hint, which tells a person in an agent's shell how to opt out."""
    return (
        f"\nThis shell has {HOSTS[agent].shell_variable} set, so the command counts as the agent {agent}'s. "
        f"A person who typed it, but not an agent, may set {_OPT_OUT}=0."
    )
