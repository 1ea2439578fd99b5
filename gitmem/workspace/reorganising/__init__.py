"""Moving, removing and bringing back notes in a draft, with their links and supersession."""
