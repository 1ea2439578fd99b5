"""Finding, naming, creating and equipping vaults."""
