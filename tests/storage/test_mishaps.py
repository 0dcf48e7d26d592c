import multiprocessing
import os
import random
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from tests.storage.spoiling import (
    CAN_FORK,
    KILL,
    KILLED,
    execute,
    files_limited_to,
    started,
    write_until_killed,
)
from tuner.errors import StoreError, TunerError
from tuner.session.events import Answered
from tuner.storage.database import only_instance
from tuner.storage.store import FILE_NAME, Store

HOLDER = """
import sys
from pathlib import Path
from tuner.storage.database import only_instance
from tuner.storage.store import Store
with only_instance(Path(sys.argv[1])), Store(Path(sys.argv[1])):
    print(flush=True)
    sys.stdin.read()
"""


def test_a_second_app_is_refused_until_the_first_is_killed(
    store, enrol, tmp_path, tuner, monkeypatch
):
    record, data = enrol("P-1"), f"--data {store.folder.name}"
    monkeypatch.chdir(tmp_path)
    command = [sys.executable, "-c", HOLDER, store.folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        assert first.stdout.readline()
        second = subprocess.run(
            [sys.executable, "-m", "tuner", "--data", store.folder],
            env=os.environ | {"QT_QPA_PLATFORM": "offscreen"},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert (second.returncode, second.stderr.count("\n")) == (1, 1)
        assert "already open" in second.stderr
        assert record.id in tuner(f"sessions --json {data}").stdout
        assert tuner(f"export {record.id} out.json {data}").returncode == 0
        first.kill()
    with only_instance(store.folder):
        assert store.stored_session(record.id) == record


def test_a_full_disk_loses_nothing_and_the_session_goes_on_later(store, events):
    record = store.start(store.add_patient("P-1"), events[0])
    log_size = (store.folder / f"{FILE_NAME}-wal").stat().st_size
    with files_limited_to(log_size + 100), pytest.raises(StoreError, match="space"):
        store.append(record, events[1])
    assert store.stored_session(record.id) == record
    longer = store.append(record, events[1])
    with Store(store.folder) as again:
        assert again.stored_session(record.id) == longer


def test_a_store_that_cannot_grow_says_that_the_disk_is_full(store, enrol):
    record = enrol("P-1")
    with store._database.transaction() as sql:
        sql.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StoreError, match="disk is full"):
        enrol("P-2")
    assert store.stored_session(record.id) == record


def test_damage_anywhere_is_a_message_or_goes_unnoticed(store, enrol, tmp_path):
    record = enrol("P-1")
    store.back_up(tmp_path / "sound")
    sound, draw = (tmp_path / "sound").read_bytes(), random.Random(0)
    for _ in range(100):
        content = bytearray(sound)
        # The rows of a nearly empty page are at its end.
        end = draw.randrange(1, 12) * 4096 - int(draw.expovariate(1 / 300)) % 4000
        content[end - 3 : end] = draw.randbytes(3)
        (tmp_path / FILE_NAME).write_bytes(content)
        with suppress(TunerError), Store(tmp_path) as damaged:
            damaged.summaries(damaged.patient("P-1"))
            assert all(isinstance(code, str) for code in damaged.codes())
            damaged.stored_session(record.id)


def test_many_kills_lose_nothing_that_was_acknowledged(tmp_path, events):
    answers = [place for place, event in enumerate(events) if isinstance(event, Answered)]
    draw, events, acknowledged = random.Random(0), events[: answers[1] + 1], {}
    for kill in range(60 if CAN_FORK else 10):
        reading, writing = multiprocessing.Pipe(duplex=False)
        with writing:
            child = started(write_until_killed, tmp_path, f"P-{kill}", events, writing)
        with reading:
            # Some die while opening the store, some while closing it, and most in between.
            wanted = draw.choice([0, len(events) - 1, *draw.sample(range(1, len(events)), 4)])
            acknowledged |= dict(reading.recv() for _ in range(wanted))
            time.sleep(draw.uniform(0, 0.003 if wanted else 0.015))
            os.kill(child.pid, KILL)
            child.join()
            assert child.exitcode == KILLED
            with suppress(EOFError):
                while True:
                    acknowledged |= [reading.recv()]
        if kill % 4 == 0:  # Otherwise the next child recovers the store, and may die doing so.
            with Store(tmp_path) as store:
                assert len(store.summaries()) >= len(acknowledged)

    with Store(tmp_path) as store:
        sessions = {
            each.session: store.stored_session(each.session).session for each in store.summaries()
        }
        assert all(
            each.answers == len(sessions[each.session].learned) for each in store.summaries()
        )
    assert all(
        sessions[name].events[:count] == events[:count] for name, count in acknowledged.items()
    )
    assert any(session.answered_trials for session in sessions.values())
    assert execute(tmp_path / FILE_NAME, "PRAGMA integrity_check") == [("ok",)]
