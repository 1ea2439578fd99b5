"""Every verb that a user has: a typed function, its help in `Annotated`, and a frozen dataclass as its result."""
