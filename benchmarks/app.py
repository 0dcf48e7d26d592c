"""Measures the launch time, and a visit's length and peak memory in the windows (Linux).

Run: xvfb-run -a scripts/with-virtual-audio uv run python benchmarks/app.py
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time

LAUNCHES = 7
WHOLE_EXCERPTS = "whole-excerpts"
PROGRAMMES = ("quiet", "restaurant", "music")


def watched(until: str, arguments: list[str]) -> None:
    """Run the ``tuner`` command, and print the peak memory once the window reaches a state."""
    from PySide6.QtCore import QTimer

    from tuner.app.history import visit_now
    from tuner.app.library.wording import load_wording
    from tuner.audio.playback.player import SilentPlayer
    from tuner.cli.main import main
    from tuner.gui.pages.appointment import Step
    from tuner.gui.paper.pdf import report_pdf
    from tuner.gui.shell import application, demo

    class Watched(application.MainWindow):
        def showEvent(self, event):
            self.timer = QTimer(self, interval=5, timeout=self.check)
            self.timer.start()

        def check(self):
            if self.windowHandle().isExposed() and (
                until == "usable" or self.patient.step is Step.RESULT
            ):
                if until == WHOLE_EXCERPTS:
                    visit = visit_now(self._store, self.controller.view.stored.id)
                    report_pdf(visit, load_wording())
                print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, flush=True)
                self.timer.stop()
                self.close()

    if until == WHOLE_EXCERPTS:
        demo.CLIP_S, demo.GOALS, application.AnyPlayer = None, PROGRAMMES, SilentPlayer
    application.MainWindow = Watched
    sys.argv = ["tuner", *arguments]
    main()


def measure(until: str, *arguments: str) -> tuple[float, float]:
    """Return the seconds from launch to that state, and the peak resident megabytes."""
    began = time.perf_counter()
    command = [sys.executable, __file__, until, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        megabytes = float(child.stdout.readline())
        return time.perf_counter() - began, megabytes


def report() -> None:
    with tempfile.TemporaryDirectory() as folder:
        seconds = [measure("usable", "--data", folder)[0] for _ in range(LAUNCHES)]
    print(f"Launch: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")
    print(f"Demo, launch to result: {measure('result', '--demo')[0]:.0f} s")
    megabytes = measure(WHOLE_EXCERPTS, "--demo")[1]
    print(f"Peak through three programmes on whole excerpts, and the PDF: {megabytes:.0f} MB")


if __name__ == "__main__":
    if sys.argv[1:]:
        watched(sys.argv[1], sys.argv[2:])
    else:
        report()
