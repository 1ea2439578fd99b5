"""What `check` looks for. Nothing here takes a lock or needs to write, so it runs in any checkout."""
