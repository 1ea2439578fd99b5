"""A read-only site on loopback, for reading notes and reviewing changes. Nothing in a note is trusted."""
