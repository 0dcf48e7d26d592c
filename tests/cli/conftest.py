import subprocess
import sys
from functools import partial

import pytest

from tuner.cli.main import main
from tuner.simulation.patients import SimulatedPatient


@pytest.fixture(autouse=True)
def _short_sounds(monkeypatch):
    for name in ("of", "on_visit"):
        short = partial(getattr(SimulatedPatient, name), clip_s=0.3)
        monkeypatch.setattr(SimulatedPatient, name, short)


@pytest.fixture
def tuner(monkeypatch, capsys):
    """Runs a command line, and gives its exit status, output and errors."""

    def run(line):
        monkeypatch.setattr(sys, "argv", ["tuner", *line.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        return subprocess.CompletedProcess(line, ended.value.code or 0, printed.out, printed.err)

    return run
