import subprocess
import sys

import pytest

from tuner.cli.main import main


@pytest.fixture(autouse=True)
def _short_sounds(short_simulated_sounds):
    pass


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
