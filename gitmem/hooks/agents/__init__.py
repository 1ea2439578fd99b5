"""Agent hosts: what their hooks do, and how gitmem gets into their configs."""
