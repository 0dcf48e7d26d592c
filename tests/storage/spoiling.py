"""Real ways in which a store comes to harm."""

import itertools
import multiprocessing
import os
import signal
import sys
import warnings
from contextlib import closing, contextmanager

import pytest

from tuner.storage import backups, connection, upgrades
from tuner.storage.binding import sqlite3
from tuner.storage.store import Store

CAN_FORK = hasattr(os, "fork")
KILL = getattr(signal, "SIGKILL", signal.SIGTERM)
"""On Windows, SIGTERM ends a process at once, and becomes its exit code."""
KILLED = -KILL if CAN_FORK else KILL
FOLDER_CHANGES = ("os.mkdir", "os.remove", "os.rename", "os.rmdir")
STEPS_THAT_WRITE = ("PRAGMA journal_mode", "PRAGMA copy", "SELECT sqlcipher", "COMMIT", "DETACH")


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def derive_keys_in(rounds):
    """Set this for the whole process, and return what it was."""
    [(before,)] = execute(":memory:", "PRAGMA cipher_default_kdf_iter")
    execute(":memory:", f"PRAGMA cipher_default_kdf_iter = {rounds}")
    return before


def overwrite_table(path, table):
    """Fill the table's first page with noise, which opening the store does not notice."""
    execute(path, "PRAGMA wal_checkpoint(TRUNCATE)")
    [(size,)] = execute(path, "PRAGMA page_size")
    [(page,)] = execute(path, f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xa5" * size)


@contextmanager
def files_limited_to(size):
    resource = pytest.importorskip("resource", reason="Windows has no limit on a file's size")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def die(*_):
    os.kill(os.getpid(), KILL)


def started(action, *arguments):
    """Run a function of this module in a child process. Forking is far quicker, where it exists."""
    context = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    child = context.Process(target=action, args=arguments, daemon=True)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
        child.start()
    return child


def killed(action, *arguments):
    """Run the action in a child process, which must come to ``die`` on the way."""
    child = started(action, *arguments)
    child.join()
    assert child.exitcode == KILLED


def die_making_a_store(folder):
    upgrades.STEPS = (die,)
    Store(folder)


def die_copying_for_an_upgrade(folder):
    os.fsync = die
    Store(folder)


def die_in_an_upgrade(folder):
    def spill_and_die(sql):
        sql.execute("UPDATE patients SET code = code || '!'")
        sql.execute("CREATE TABLE large AS SELECT zeroblob(5000000)")
        die()

    upgrades.STEPS = (*upgrades.STEPS, spill_and_die)
    Store(folder)


def die_backing_up(folder, backup):
    backups._check = die
    Store(folder).back_up(backup)


def die_rewriting(folder, old, new, moment, backup=None):
    """Die at this moment, among the statements that write and the changes to a folder.

    With a backup, restore that instead. If the work has fewer moments, the child ends as usual.
    """
    derive_keys_in(2)
    store, moments, opened = Store(folder, old), itertools.count(), connection._opened

    def tick(*_):
        if next(moments) == moment:
            die()

    def watched(*arguments, **options):
        sql = opened(*arguments, **options)
        sql.set_trace_callback(lambda text: text.startswith(STEPS_THAT_WRITE) and tick())
        return sql

    connection._opened = watched
    sys.addaudithook(lambda event, _: event in FOLDER_CHANGES and tick())
    if backup:
        store.restore(backup)
    else:
        store.change_passphrase(new)


def write_until_killed(folder, code, events, pipe):
    """Open, record a session and close, over and over. Each stored event is acknowledged."""
    while True:
        with Store(folder) as store:
            patient = store.patient(code) or store.add_patient(code)
            record = store.start(patient, events[0])
            for count, event in enumerate(events[1:], start=2):
                record = store.append(record, event)
                pipe.send((record.id, count))
