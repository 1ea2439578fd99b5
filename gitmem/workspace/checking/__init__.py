"""Holding what is already there to the rules: a vault for `check` and `doctor`, commits and pushes for the hooks."""
