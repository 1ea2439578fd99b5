"""Agent hosts: what differs between them, and how gitmem gets into their configs."""
