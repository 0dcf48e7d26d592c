"""Deletions and withdrawals of consent leave marks, so that no restore can undo them.

A mark finds a patient in another copy of the records, whatever their code has become. It says
nothing of who they are.
"""

import hashlib
from collections.abc import Iterable
from datetime import UTC, datetime

from tuner.storage.binding import sqlite3


def marks(names: Iterable[str | None]) -> set[str]:
    """Give the marks of a patient's pseudonym, their fingerprint and the ids of their sessions."""
    return {hashlib.sha256(name.encode()).hexdigest()[:16] for name in names if name}


def marks_of(sql: sqlite3.Connection, patient_id: int) -> set[str]:
    rows = sql.execute(
        "SELECT pseudonym FROM patients WHERE id = :id "
        "UNION SELECT fingerprint FROM patients WHERE id = :id "
        "UNION SELECT id FROM sessions WHERE patient = :id",
        {"id": patient_id},
    )
    return marks(name for (name,) in rows)


def note_deletion(sql: sqlite3.Connection, patient_id: int) -> None:
    """Leave the marks of a patient who is about to be deleted."""
    rows = [(mark,) for mark in marks_of(sql, patient_id)]
    sql.executemany("INSERT OR IGNORE INTO deletions VALUES (?)", rows)
    sql.executemany("DELETE FROM withdrawals WHERE mark = ?", rows)


def note_withdrawal(sql: sqlite3.Connection, patient_id: int) -> None:
    """Note that no consent which the patient has given until now stands."""
    now = datetime.now(UTC).isoformat()
    rows = [(mark, now) for mark in marks_of(sql, patient_id)]
    sql.executemany("INSERT OR REPLACE INTO withdrawals VALUES (?, ?)", rows)
