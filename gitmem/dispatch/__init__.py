"""Runs a verb: checks its arguments, picks the vault, and builds the result. The verbs themselves are in `ops`."""
