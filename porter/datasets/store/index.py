"""A database that is made anew from the shards on each run, so it can be neither stale nor damaged."""

from __future__ import annotations

import sqlite3


def temporary_index(tables: str) -> sqlite3.Connection:
    """SQLite keeps 2 MB of it in memory, and the rest in a file that goes when the process does."""
    index = sqlite3.connect("", isolation_level=None, check_same_thread=False)
    index.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;" + tables)
    return index
