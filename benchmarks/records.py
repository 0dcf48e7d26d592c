"""Measures the records at a clinic's size and at ten times that, and gives the ratios (Linux).

Run: xvfb-run -a uv run python benchmarks/records.py [PATIENTS]
Each patient has three copies of one whole simulated session. The usual 1,000 and 10,000 patients
need about 9 GB of temporary space. A plain copy of the file shows what the disk alone does.
"""

import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from app import measure

from tuner.storage.binding import sqlite3
from tuner.storage.drafts import replacing
from tuner.storage.store import FILE_NAME, Store

PATIENTS, SESSIONS_EACH, TIMES, ROUNDS = 1000, 3, 10, 7
RECENT = 0.02
"""This share of the sessions is from the last week, as in a clinic's first year."""
SEARCHES = ("öst-00007", "17", "nobody")
OPENED = 7


def code(number: int) -> str:
    return f"ÖST-{number:05}"


def fill(folder: Path, patients: int) -> None:
    from tuner.app.running.runner import Runner
    from tuner.audio.playback.player import SilentPlayer
    from tuner.simulation.patients import HEARING, SimulatedPatient

    simulated = SimulatedPatient.of("typical", 0, clip_s=0.3)
    with Store(folder) as store:
        simulated.sit(Runner.start(store, simulated.enrol(store), simulated.setup, SilentPlayer()))
        for number in range(1, patients):
            store.add_patient(code(number), HEARING)
    copy_sessions(folder, patients, range(1, patients * SESSIONS_EACH - later(patients)))


def later(patients: int) -> int:
    """Count the sessions that follow the backup, which are half of the last week's."""
    return max(round(patients * SESSIONS_EACH * RECENT / 2), 1)


def copy_sessions(folder: Path, patients: int, numbers: range) -> None:
    with closing(sqlite3.connect(folder / FILE_NAME)) as sql:
        sql.execute("PRAGMA journal_mode = OFF")
        sql.row_factory = sqlite3.Row
        original = dict(sql.execute("SELECT * FROM sessions ORDER BY rowid").fetchone())
        today = original["started"][: len("2000-01-01")]
        for number in numbers:
            is_recent = number >= patients * SESSIONS_EACH - 2 * later(patients)
            own = dict.fromkeys(("id", "visit"), f"{number:010x}")
            row = list((original | own | {"patient": number % patients + 1}).values())
            sql.execute(f"INSERT INTO sessions VALUES ({', '.join('?' * len(row))})", row)
            sql.execute(
                "INSERT INTO events SELECT ?, number, replace(body, ?, ?) FROM events "
                "WHERE session = ?",
                (own["id"], today, today if is_recent else "2020-01-01", original["id"]),
            )
        sql.commit()


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def peak_mb() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def in_the_window(folder: Path) -> dict[str, float]:
    """Time each change of the search text, and opening patients, until the window is repainted."""
    from tuner.audio.playback.player import SilentPlayer
    from tuner.gui.shell.application import _application
    from tuner.gui.shell.main_window import MainWindow

    app = _application()
    with Store(folder) as store:
        window = MainWindow(store, SilentPlayer())
        window.show()
        app.processEvents()

        def shown_ms(action: Callable[..., object], argument: object) -> float:
            return 1000 * seconds(lambda: (action(argument), app.processEvents(), window.repaint()))

        searches = [
            shown_ms(window.patients.search.setText, text[:length])
            for text in SEARCHES
            for length in (*range(1, len(text)), *range(len(text), -1, -1))
        ]
        openings = [
            shown_ms(lambda each: window.open_patient(store.patient(each)), code(number + 1))
            for number in range(OPENED)
        ]
        window.close()
    return {
        "Search, median (ms)": statistics.median(searches),
        "Search, worst (ms)": max(searches),
        "Opening a patient, median (ms)": statistics.median(openings),
        "Searching and opening, peak (MB)": peak_mb(),
    }


def moved_mb() -> float:
    """Give the megabytes that this process has read and written, which no other load changes."""
    return sum(map(int, re.findall(r"[rw]char: (\d+)", Path("/proc/self/io").read_text()))) / 1e6


def cost(name: str, action: Callable[[], object]) -> dict[str, float]:
    before_mb, before_s = moved_mb(), os.times().user
    return {
        f"{name} (s)": seconds(action),
        f"{name}, computing (s)": os.times().user - before_s,
        f"{name}, read and written (MB)": moved_mb() - before_mb,
        f"{name}, peak (MB)": peak_mb(),
    }


def on_the_store(name: str, folder: Path, backup: Path) -> dict[str, float]:
    with Store(folder) as store:
        action = {
            "Backup": partial(store.back_up, backup),
            "Deletion": partial(store.delete_patient, store.listed(code(1))),
            "Restore": partial(store.restore, backup),
        }[name]
        return cost(name, action)


def copy_store(source: Path, folder: Path) -> None:
    folder.mkdir()
    with replacing(folder / FILE_NAME) as draft:
        shutil.copyfile(source / FILE_NAME, draft)


def figures(filled: Path, patients: int) -> dict[str, float]:
    """Each part has a process, and so a peak, of its own. The restore has a deletion to carry."""
    sessions = patients * SESSIONS_EACH
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1, max_tasks_per_child=1) as on:
        folder, backup = Path(name, "data"), Path(name, "backup.sqlite")
        found = {"Store (MB)": (filled / FILE_NAME).stat().st_size / 1e6}
        found["A plain copy (s)"] = seconds(partial(copy_store, filled, folder))
        found["Launch (s)"], found["Launch, peak (MB)"] = measure("usable", "--data", str(folder))
        found |= on.submit(in_the_window, folder).result()
        found |= on.submit(on_the_store, "Backup", folder, backup).result()
        copy_sessions(folder, patients, range(sessions - later(patients), sessions))
        for part in ("Deletion", "Restore"):
            found |= on.submit(on_the_store, part, folder, backup).result()
    return found


def report(patients: int) -> None:
    """The sizes take turns, so that a change in the machine's speed falls on both."""
    sizes = (patients, TIMES * patients)
    with tempfile.TemporaryDirectory() as name:
        for size in sizes:
            fill(Path(name, str(size)), size)
        rounds = [[figures(Path(name, str(size)), size) for size in sizes] for _ in range(ROUNDS)]
    print(f"{'Medians':36}{sizes[0]:11,}{sizes[1]:11,}{'Ratio':>7}{'Least':>7}{'Most':>7}")
    for figure in rounds[0][0]:
        pairs = [(clinic[figure], larger[figure]) for clinic, larger in rounds]
        clinic, larger = map(statistics.median, zip(*pairs, strict=True))
        ratios = [larger / clinic for clinic, larger in pairs]
        spread = f"{statistics.median(ratios):7.1f}{min(ratios):7.1f}{max(ratios):7.1f}"
        print(f"{figure:36}{clinic:11,.2f}{larger:11,.2f}{spread}")


if __name__ == "__main__":
    report(int(sys.argv[1]) if sys.argv[1:] else PATIENTS)
