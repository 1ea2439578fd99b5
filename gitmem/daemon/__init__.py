"""The resident process: it keeps imports, vaults and file watchers warm, and runs commands for `gitmem.client`.

It is only a cache. It starts and leaves by itself, and every command gives the same answer without it.
"""
