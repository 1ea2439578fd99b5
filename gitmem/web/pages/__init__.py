"""One function for each kind of page: it takes a `Visit`, and gives a template's name with its values."""
