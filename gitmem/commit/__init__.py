"""The write path: a draft or hand edits go in, and a commit with its checked-out files comes out."""
