"""The only code that knows SQL: caches that are rebuilt, never migrated."""
