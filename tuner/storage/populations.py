"""This module stores the answers that populations are fitted from, and caches those fits."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from pydantic import FiniteFloat, TypeAdapter

from tuner.learning.answers import AnsweredPair
from tuner.learning.population.topic import Topic
from tuner.learning.population.trends import Person
from tuner.session.setup import Compared
from tuner.session.state import Session
from tuner.storage import strict
from tuner.storage.binding import sqlite3
from tuner.storage.database import Database
from tuner.storage.faults import explained
from tuner.storage.patient import POPULATION_ONLY

MOST_MEMBERS = 500
"""A fit uses at most this many of the latest patients. More would slow it, and add little."""

_ANSWERS = TypeAdapter(list[AnsweredPair])
_COMPARED: TypeAdapter[Compared] = TypeAdapter(Compared)
_WEIGHTS = TypeAdapter(list[FiniteFloat])
# The table of training sessions is named "lessons" in the stored schema.
_CONSENTING = (
    "lessons JOIN sessions ON sessions.id = session JOIN patients ON patients.id = patient "
    "AND consented IS NOT NULL"
)
_NOT_HELD = "digest NOT IN (SELECT population FROM sessions WHERE population IS NOT NULL)"


@dataclass(frozen=True)
class TrainingSession:
    patient: int
    session: str
    consented: str
    answers_json: str
    compared_json: str | None
    """This is missing if the session is damaged. Its answers still teach."""
    store: Path

    @property
    def person(self) -> Person:
        with explained(self.store):
            traits = strict.read(_COMPARED, self.compared_json).traits if self.compared_json else {}
            return Person(strict.read(_ANSWERS, self.answers_json), traits)


@dataclass(frozen=True)
class FittedPopulation:
    digest: str
    body: str
    """This is the population as JSON. It holds no patient's own weights."""
    members: dict[int, list[float]]
    """These are the members' weights, keyed by patient id."""


class Populations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def topics(self) -> list[Topic]:
        """List the topics that have a consenting patient or an imported population."""
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT body FROM topics WHERE imported IS NOT NULL "
                f"OR key IN (SELECT topic FROM {_CONSENTING}) ORDER BY rowid"
            )
            return [strict.read_model(Topic, body) for (body,) in rows]

    def training_sessions(self, topic: Topic) -> list[TrainingSession]:
        """List each consenting patient's latest training session on this topic."""
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT patient, session, consented, lessons.answers, "
                "(SELECT body -> '$.setup.compared' FROM events "
                "WHERE events.session = lessons.session AND number = 1 AND json_valid(body)), "
                "max(lessons.rowid) AS latest "
                f"FROM {_CONSENTING} WHERE topic = ? GROUP BY patient ORDER BY latest DESC LIMIT ?",
                (topic.key, MOST_MEMBERS),
            )
            return [
                TrainingSession(patient, session, consented, answers, compared, self._database.path)
                for patient, session, consented, answers, compared, _ in rows
            ]

    def pseudonyms(self) -> dict[str, str]:
        """Give the listener's pseudonym for each session that may be shared, keyed by its id."""
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT sessions.id, pseudonym FROM sessions JOIN patients "
                "ON patients.id = patient WHERE NOT instr(consented, ?) OR simulated",
                [POPULATION_ONLY],
            )
            return dict(rows.fetchall())

    def imported(self, topic: Topic) -> str | None:
        with self._database.transaction() as sql:
            row = sql.execute("SELECT imported FROM topics WHERE key = ?", (topic.key,)).fetchone()
            return row[0] if row else None

    def set_imported(self, topic: Topic, body: str | None) -> None:
        with self._database.transaction() as sql:
            _name_topic(sql, topic)
            sql.execute("UPDATE topics SET imported = ? WHERE key = ?", (body, topic.key))

    def cached(self, digest: str) -> FittedPopulation | None:
        with self._database.transaction() as sql:
            row = sql.execute("SELECT body FROM populations WHERE digest = ?", (digest,)).fetchone()
            members = sql.execute(
                "SELECT patient, weights FROM members WHERE population = ? ORDER BY rowid",
                (digest,),
            )
            weights = {patient: strict.read(_WEIGHTS, text) for patient, text in members}
            return FittedPopulation(digest, row[0], weights) if row else None

    def cache(self, fitted: FittedPopulation) -> None:
        with self._database.transaction() as sql:
            put_population(sql, fitted)

    def keep_only(self, digests: Collection[str]) -> None:
        """Delete every cached fit, except these and the ones that open sessions are using."""
        with self._database.transaction() as sql:
            sql.execute(
                f"DELETE FROM populations WHERE {_NOT_HELD} "
                "AND digest NOT IN (SELECT value FROM json_each(?))",
                (json.dumps(list(digests)),),
            )


def put_population(sql: sqlite3.Connection, fitted: FittedPopulation) -> None:
    """Keep a fit in place of any broken copy, without the weights of anyone who has since left."""
    sql.execute(
        "INSERT INTO populations VALUES (?, ?) ON CONFLICT (digest) DO UPDATE "
        "SET body = excluded.body WHERE body != excluded.body",
        (fitted.digest, fitted.body),
    )
    sql.executemany(
        "INSERT INTO members SELECT ?, id, ? FROM patients WHERE id = ? AND consented IS NOT NULL "
        "ON CONFLICT (population, patient) DO UPDATE "
        "SET weights = excluded.weights WHERE weights != excluded.weights",
        [(fitted.digest, json.dumps(w), patient) for patient, w in fitted.members.items()],
    )


def drop_broken(sql: sqlite3.Connection) -> None:
    """Drop each fit whose JSON is broken, unless a session holds it. It can be fitted again."""
    broken = sql.execute(
        f"SELECT digest FROM populations WHERE {_NOT_HELD} AND (NOT json_valid(body) "
        "OR digest IN (SELECT population FROM members WHERE NOT json_valid(weights)))"
    ).fetchall()
    sql.executemany("DELETE FROM members WHERE population = ?", broken)
    sql.executemany("DELETE FROM populations WHERE digest = ?", broken)


def note_training_session(sql: sqlite3.Connection, session_id: str, session: Session) -> None:
    topic = session.setup.topic
    _name_topic(sql, topic)
    answers = _ANSWERS.dump_json(session.answers).decode()
    sql.execute("INSERT INTO lessons VALUES (?, ?, ?)", (session_id, topic.key, answers))


def forget_member(sql: sqlite3.Connection, patient_id: int) -> None:
    """Drop a patient's weights, and every fit that they shaped unless a session is using it."""
    sql.execute(
        f"DELETE FROM populations WHERE {_NOT_HELD} "
        "AND digest IN (SELECT population FROM members WHERE patient = ?)",
        (patient_id,),
    )
    sql.execute("DELETE FROM members WHERE patient = ?", (patient_id,))


def _name_topic(sql: sqlite3.Connection, topic: Topic) -> None:
    sql.execute(
        "INSERT OR IGNORE INTO topics VALUES (?, ?, NULL)", (topic.key, topic.model_dump_json())
    )
