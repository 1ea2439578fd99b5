"""The only code that knows git: objects and refs through pygit2, everything else through the git program."""
