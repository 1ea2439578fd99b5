"""Fetches, integrates and pushes. The network is used outside the vault lock, so writers never wait for it."""
