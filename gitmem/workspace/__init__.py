"""An open vault: what it holds, how notes are named, and the one path by which anything is written."""
