"""Merging whole commits in memory, and the records of what would not merge. Nothing here moves a ref or a file."""
