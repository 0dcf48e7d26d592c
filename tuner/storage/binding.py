"""Tuner's one binding to SQLite. Two in one process would drop each other's locks on a file."""

from typing import TYPE_CHECKING

# SQLCipher's binding is a fork of Python's own, and has no type annotations.
if TYPE_CHECKING:
    import sqlite3
else:
    import sqlcipher3 as sqlite3

__all__ = ["sqlite3"]
