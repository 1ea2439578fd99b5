"""Chooses notes: the filters of `list` and `search`, and what `recall` takes from each vault."""
