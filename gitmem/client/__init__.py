"""The caller's side of the resident process. Every command loads it, so it imports only the standard library."""
