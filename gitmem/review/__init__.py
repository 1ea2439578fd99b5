"""What a run of commits did to the notes, for a person who reviews it."""
