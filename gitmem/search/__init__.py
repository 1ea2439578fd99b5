"""Finding notes: by words, by meaning and by links, and fitting what is found into a budget."""
