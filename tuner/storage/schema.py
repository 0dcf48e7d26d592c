"""The store's tables, and the checks that a file is a store and is undamaged."""

from tuner.storage.binding import sqlite3

APPLICATION_ID = int.from_bytes(b"TUNR")

# These are the tables of version 1. A later change to them is a step in ``upgrades``.
FIRST_TABLES = """
    CREATE TABLE patients (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        code TEXT NOT NULL,
        folded TEXT NOT NULL UNIQUE, -- The code without letter case, to find it by.
        hearing TEXT NOT NULL,
        consented TEXT -- When they agreed to join the population.
    );
    -- A row is the summary that lists show. It is rewritten whenever an event is appended.
    CREATE TABLE sessions (
        id TEXT PRIMARY KEY,
        patient INTEGER NOT NULL REFERENCES patients ON DELETE CASCADE,
        started TEXT NOT NULL,
        sound TEXT NOT NULL,
        simulated INTEGER NOT NULL,
        state TEXT NOT NULL,
        answers INTEGER NOT NULL,
        verdict TEXT,
        population TEXT REFERENCES populations -- Held for as long as the session is open.
    );
    CREATE INDEX sessions_by_population ON sessions (population) WHERE population IS NOT NULL;
    CREATE INDEX sessions_by_patient ON sessions (patient);
    CREATE TABLE events (
        session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
        number INTEGER NOT NULL,
        body TEXT NOT NULL,
        PRIMARY KEY (session, number)
    );

    CREATE TABLE topics (key TEXT PRIMARY KEY, body TEXT NOT NULL, imported TEXT);
    -- The answers of each session that may teach, copied from its events as it finishes.
    CREATE TABLE lessons (
        session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
        topic TEXT NOT NULL REFERENCES topics,
        answers TEXT NOT NULL
    );
    CREATE INDEX lessons_by_topic ON lessons (topic);
    -- A cache of fits, each under a digest of all that it was fitted from.
    CREATE TABLE populations (digest TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE members (
        population TEXT NOT NULL REFERENCES populations ON DELETE CASCADE,
        patient INTEGER NOT NULL REFERENCES patients ON DELETE CASCADE,
        weights TEXT NOT NULL,
        PRIMARY KEY (population, patient)
    );

    -- The clinic's own devices, recording sets, sounds and wording.
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        body TEXT NOT NULL,
        UNIQUE (kind, name)
    );
    CREATE TABLE clips (hash TEXT PRIMARY KEY, flac BLOB NOT NULL);
    -- A clip is kept for as long as an entry or a session uses it.
    CREATE TABLE uses (
        clip TEXT NOT NULL REFERENCES clips,
        entry INTEGER REFERENCES entries ON DELETE CASCADE,
        session TEXT REFERENCES sessions ON DELETE CASCADE
    );
    CREATE INDEX uses_by_clip ON uses (clip);
    CREATE INDEX uses_by_session ON uses (session);
"""

_INTEGRITY_QUERIES = (
    "PRAGMA foreign_key_check",
    "SELECT 1 FROM patients WHERE NOT (json_valid(hearing) AND json_valid(screen))",
    "SELECT 1 FROM fittings WHERE NOT json_valid(body)",
    "SELECT 1 FROM audiograms WHERE NOT json_valid(body)",
    "SELECT 1 FROM follow_ups WHERE NOT json_valid(body)",
    "SELECT 1 FROM events WHERE NOT json_valid(body)",
    "SELECT 1 FROM topics WHERE NOT (json_valid(body) AND json_valid(ifnull(imported, 'null')))",
    "SELECT 1 FROM lessons WHERE NOT json_valid(answers)",
    "SELECT 1 FROM populations WHERE NOT json_valid(body)",
    "SELECT 1 FROM members WHERE NOT json_valid(weights)",
    # A wording is kept as the TOML that the clinic wrote.
    "SELECT 1 FROM entries WHERE kind != 'wording' AND NOT json_valid(body)",
)


def is_ours(connection: sqlite3.Connection) -> bool:
    """Return whether the database carries Tuner's application ID."""
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    return bool(application == APPLICATION_ID)


def has_intact_pages(connection: sqlite3.Connection) -> bool:
    search = "SELECT 1 FROM pragma_integrity_check WHERE integrity_check != 'ok'"
    return not connection.execute(search).fetchall()


def is_intact(connection: sqlite3.Connection) -> bool:
    """Return whether an up-to-date store has intact pages, references and JSON syntax."""
    return has_intact_pages(connection) and not any(
        connection.execute(search).fetchone() for search in _INTEGRITY_QUERIES
    )
