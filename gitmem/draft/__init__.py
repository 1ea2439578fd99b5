"""A commit being prepared in memory. A verb changes a draft, and nothing reaches the disk until it is published."""
