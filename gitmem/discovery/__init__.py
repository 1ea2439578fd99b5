"""Finds the folder of the vault that a command means. It loads no git library, so a hook can stop early."""
