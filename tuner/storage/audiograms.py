"""A patient has one audiogram for each day on which it changed. An earlier day's never changes."""

from datetime import date, datetime

from tuner.hearing.audiology.audiogram import Audiogram
from tuner.storage import strict
from tuner.storage.binding import sqlite3


def read(sql: sqlite3.Connection, patient_id: int) -> dict[date, Audiogram]:
    """Give the audiograms by day, the oldest first."""
    rows = sql.execute(
        "SELECT day, body FROM audiograms WHERE patient = ? ORDER BY day", (patient_id,)
    )
    return {date.fromisoformat(day): strict.read_model(Audiogram, body) for day, body in rows}


def note(
    sql: sqlite3.Connection, patient_id: int, audiogram: Audiogram, day: date | None = None
) -> None:
    """Make this the day's audiogram. A day whose edits were all undone has none."""
    day = day or datetime.now().astimezone().date()
    earlier = [each for dated, each in read(sql, patient_id).items() if dated < day]
    key = (patient_id, day.isoformat())
    sql.execute("DELETE FROM audiograms WHERE patient = ? AND day = ?", key)
    if audiogram != (earlier[-1] if earlier else Audiogram()):
        sql.execute("INSERT INTO audiograms VALUES (?, ?, ?)", (*key, audiogram.model_dump_json()))
