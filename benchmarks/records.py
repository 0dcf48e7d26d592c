"""Times launch, search, backup, restore and deletion in a large clinic's store (Linux).

Run: xvfb-run -a uv run python benchmarks/records.py
Every session is a copy of one whole simulated session, so it needs about 8 GB of temporary space.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from app import LAUNCHES, measure
from PySide6.QtWidgets import QApplication

from tuner.app.running.runner import Runner
from tuner.audio.playback.player import SilentPlayer
from tuner.gui.common import theme
from tuner.gui.common.widgets import Notice
from tuner.gui.pages.patients.page import PatientsPage
from tuner.simulation.patients import HEARING, SimulatedPatient
from tuner.storage.binding import sqlite3
from tuner.storage.store import FILE_NAME, Store

PATIENTS, SESSIONS = 10_000, 30_000
SEARCHES = ("öst-04217", "17", "nobody")


def fill(folder: Path) -> None:
    simulated = SimulatedPatient.of("typical", 0, clip_s=0.3)
    with Store(folder) as store:
        simulated.sit(Runner.start(store, simulated.enrol(store), simulated.setup, SilentPlayer()))
        for number in range(1, PATIENTS):
            store.add_patient(f"ÖST-{number:05}", HEARING)
    with closing(sqlite3.connect(folder / FILE_NAME)) as sql:
        sql.execute("PRAGMA journal_mode = OFF")
        sql.row_factory = sqlite3.Row
        original = dict(sql.execute("SELECT * FROM sessions").fetchone())
        # A restore replays the last week's sessions for their dose, and a clinic has few of those.
        today = original["started"][: len("2000-01-01")]
        sql.execute("UPDATE events SET body = replace(body, ?, '2020-01-01')", (today,))
        for number in range(1, SESSIONS):
            own = dict.fromkeys(("id", "visit"), f"{number:010x}")
            row = list((original | own | {"patient": number % PATIENTS + 1}).values())
            sql.execute(f"INSERT INTO sessions VALUES ({', '.join('?' * len(row))})", row)
            sql.execute(
                "INSERT INTO events SELECT ?, number, body FROM events WHERE session = ?",
                (own["id"], original["id"]),
            )
        sql.commit()


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def keystrokes_ms(store: Store) -> list[float]:
    """Time each change of the search text, typed and then erased, until the page is repainted."""
    app = QApplication(["tuner"])
    theme.follow_system(app)
    page = PatientsPage(store, Notice())
    page.resize(1200, 740)
    page.show()
    app.processEvents()

    def search(text: str) -> None:
        page.search.setText(text)
        app.processEvents()
        page.repaint()

    return [
        1000 * seconds(partial(search, text[:length]))
        for text in SEARCHES
        for length in (*range(1, len(text)), *range(len(text), -1, -1))
    ]


def report(scratch: Path) -> None:
    folder, backup = scratch / "data", scratch / "backup.sqlite"
    fill(folder)
    megabytes = (folder / FILE_NAME).stat().st_size / 1e6
    print(f"{PATIENTS:,} patients and {SESSIONS:,} sessions: {megabytes:,.0f} MB")
    for name, data in (("empty", scratch / "empty"), ("full", folder)):
        times = [measure("usable", "--data", str(data))[0] for _ in range(LAUNCHES)]
        print(f"Launch, {name}: median {statistics.median(times):.2f} s, worst {max(times):.2f} s")
    with Store(folder) as store:
        times = keystrokes_ms(store)
        print(f"Search: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")
        print(
            f"Deletion: {seconds(partial(store.delete_patient, store.patient('ÖST-04217'))):.0f} s"
        )
        print(f"Backup: {seconds(partial(store.back_up, backup)):.0f} s")
        print(f"Restore: {seconds(partial(store.restore, backup)):.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        report(Path(name))
