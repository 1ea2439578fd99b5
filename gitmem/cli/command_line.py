"""What can be told from a command line before it is parsed."""

# Servers and watchers run for long; the others look at the process that they run in, or leave it large.
_OWN_PROCESS_COMMANDS = ("mcp", "web", "doctor", "setup", "semantic")
_OWN_PROCESS_FLAGS = ("--watch", "--install-completion", "--show-completion")
# The options that may come before the command's name, and how many words each takes.
_LEADING = {"--json": 1, "--vault": 2, "-C": 2, "--scope": 2, "--agent": 2}


def needs_own_process(arguments: list[str]) -> bool:
    """Whether the resident process must leave a call to the process that was started for it."""
    name = "".join(arguments[name_at(arguments) :][:1])
    return name in _OWN_PROCESS_COMMANDS or any(flag in arguments for flag in _OWN_PROCESS_FLAGS)


def name_at(arguments: list[str]) -> int:
    """Where the command's name stands, after the options that may come before it."""
    at = 0
    while at < len(arguments) and (size := _leading_words(arguments[at])):
        at += size
    return at


def _leading_words(word: str) -> int:
    is_joined = word.partition("=")[0] in _LEADING or word.startswith("-C")
    return _LEADING.get(word, int(is_joined))
