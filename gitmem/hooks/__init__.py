"""What git and agent hosts call. These entry points start without typer, and never end in a traceback."""
