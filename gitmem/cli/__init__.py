"""The command line: commands derived from the operations, and how their results look."""
