"""Merges whole commits in memory, and records the conflicts. Nothing here moves a ref or changes a file."""
