"""Exchanging history with a remote. The network is used outside the vault lock, so writers never wait for it."""
