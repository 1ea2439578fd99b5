"""One agent has one name. A host's MCP client declares another, and commits by earlier releases carry that one."""

from gitmem.host_table import HOSTS

_CLIENT_NAMES = {name: host.client_names for name, host in HOSTS.items()}


def one_name(agent: str) -> str:
    """The host's name, if `agent` is any name of a known host; otherwise `agent` itself."""
    return next((host for host, others in _CLIENT_NAMES.items() if agent in others), agent)


def other_names(agent: str) -> list[str]:
    """The other names that this agent's commits may carry."""
    host = one_name(agent)
    return [name for name in (host, *_CLIENT_NAMES.get(host, ())) if name != agent]


def is_host(agent: str) -> bool:
    return agent in _CLIENT_NAMES


def is_same_agent(one: str | None, other: str) -> bool:
    return one is not None and one_name(one) == one_name(other)
