"""An open vault, for reading: its handles, a view of it at one moment, and finding a note by name."""
