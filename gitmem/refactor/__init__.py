"""Changes to many notes in one draft: move, relink, restore and revert, with links and supersession kept right."""
