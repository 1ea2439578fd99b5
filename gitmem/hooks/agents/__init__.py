"""What gitmem does when an agent's host runs one of its hooks."""
