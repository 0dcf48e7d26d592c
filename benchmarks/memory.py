"""Measures memory growth over twenty simulated visits in one run of the windows (Linux).

Run: xvfb-run -a uv run python -m benchmarks.memory
Each plays three programmes, whole, to no device, joins the population, and has its PDF drawn.
"""

import resource
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.app import PROGRAMMES
from tuner.app.history import visit_now
from tuner.app.library.catalogue import bundled_goals
from tuner.app.library.wording import load_wording
from tuner.app.running.view import SessionView, Stage
from tuner.audio.playback.player import SilentPlayer
from tuner.blas import one_blas_thread
from tuner.gui.common import theme
from tuner.gui.paper.pdf import report_pdf
from tuner.gui.shell.application import share_one_heap
from tuner.gui.shell.main_window import MainWindow
from tuner.simulation.patients import SimulatedPatient, nominal_connection
from tuner.storage.store import Store

VISITS = 20
BETWEEN_PATIENTS_MS = 1500


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def sit(window: MainWindow, store: Store, seed: int) -> None:
    goals = [bundled_goals()[name] for name in PROGRAMMES]
    patient, loop = SimulatedPatient.on_visit("typical", seed, goals), QEventLoop()

    def react(view: SessionView) -> None:
        if view.stage is Stage.DONE and not view.busy:
            report_pdf(visit_now(store, view.stored.id), load_wording())
            QTimer.singleShot(BETWEEN_PATIENTS_MS, loop.quit)
        elif action := patient.reaction(view):
            window.controller.respond(action)

    window.open_patient(store.set_consent(patient.enrol(store), True))
    window.controller.changed.connect(react, Qt.ConnectionType.DirectConnection)
    window.patient.start(patient.setup)
    loop.exec()
    window.controller.changed.disconnect(react)


@one_blas_thread()
def main() -> None:
    share_one_heap()
    theme.follow_system(QApplication([]))
    with tempfile.TemporaryDirectory() as scratch, Store(Path(scratch)) as store:
        nominal_connection().station.save(store.folder)
        window = MainWindow(store, SilentPlayer())
        window.show()
        megabytes = []
        for seed in range(VISITS):
            sit(window, store, seed)
            megabytes.append(resident_mb())
        window.close()
    print("MB after each:", *(f"{each:.0f}" for each in megabytes))
    print(f"Growth from the first to the last: {megabytes[-1] / megabytes[0] - 1:.1%}")


if __name__ == "__main__":
    main()
