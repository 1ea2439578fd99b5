"""Holds what git already has to the rules: a whole vault for `check`, a commit or a push for the git hooks."""
