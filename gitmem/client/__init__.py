"""The caller's side of the resident process. Every command loads it, so it imports only the standard library."""

opened_vaults: set[str] = set()
"""The vaults that this process has opened. A resident process is worth starting only if there are some."""
