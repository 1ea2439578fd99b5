"""Opens, creates, clones and examines vaults, and installs their git hooks."""
