"""A backup is sealed with a digest of its contents, which shows damage that leaves valid values.

The seal is a table that only a backup has. The backups of earlier releases, and the copies that are
kept beside a store, have none.
"""

import hashlib

from tuner.storage.binding import sqlite3


def add(sql: sqlite3.Connection) -> None:
    with sql:
        sql.execute("CREATE TABLE seal (digest TEXT NOT NULL)")
        sql.execute("INSERT INTO seal VALUES (?)", [_digest(sql)])


def is_broken(sql: sqlite3.Connection) -> bool:
    if not sql.execute("SELECT 1 FROM sqlite_master WHERE name = 'seal'").fetchall():
        return False
    return sql.execute("SELECT digest FROM seal").fetchall() != [(_digest(sql),)]


def remove(sql: sqlite3.Connection) -> None:
    """Remove any seal from a backup that has become a store, and so is going to change."""
    sql.execute("DROP TABLE IF EXISTS seal")


def _digest(sql: sqlite3.Connection) -> str:
    """Digest the schema and every row, but not the pages, which each copy lays out anew."""
    parts = sql.execute(
        "SELECT type, name, sql FROM sqlite_master WHERE name != 'seal' ORDER BY name"
    ).fetchall()
    digest = hashlib.sha256(ascii(parts).encode())
    for kind, name, _ in parts:
        if kind == "table":
            quoted = name.replace('"', '""')
            for row in sql.execute(f'SELECT * FROM "{quoted}" NOT INDEXED'):
                digest.update(ascii(row).encode())
    return digest.hexdigest()
