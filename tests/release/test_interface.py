"""A program written against the release still runs, and every documented flag is still there."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from tuner.cli.main import app

CHOICE_STUDY = "--output --seed --features --types --posterior --folds --criteria"
FLAGS = {
    "": "--data --demo --version",
    "simulate": "--data --seed --listener --device --play --report --json",
    "sessions": "--data --json",
    "export": "--data --format",
    "prescribe": "--which --rule --json",
    "render": "--audiogram --which --rule --set --input-db-spl --full-scale-db-spl --limit-db-spl",
    "fit choices": "--features --types --predict --output --posterior",
    "fit ratings": "--features --types --predict --output",
    "study prior": CHOICE_STUDY,
    "study speedup": CHOICE_STUDY,
    "study criteria": CHOICE_STUDY,
    "study multitask": "--output --seed --features",
    "study variational": "--output --seed",
    "study divergence": "--output",
    "study tuning": "--output --seed --criteria --listeners --answers",
}


@pytest.mark.parametrize("part", ["python_interface", "sessions", "hearing", "research"])
@pytest.mark.usefixtures("short_simulated_sounds", "styled_app")
def test_the_program_runs(part, tuner, tmp_path, monkeypatch):
    def in_this_process(command, **_):
        """Starting Python for each of its commands would take most of the time."""
        done = tuner(" ".join(command[command.index("tuner") + 1 :]))
        return subprocess.CompletedProcess(
            command, done.returncode, done.stdout.encode(), done.stderr
        )

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(subprocess, "run", in_this_process)
    monkeypatch.setattr(sys, "argv", ["program.py", part])
    runpy.run_path(str(Path(__file__).with_name("program.py")))


@pytest.mark.parametrize(("words", "flags"), FLAGS.items())
def test_the_flags_are_there(words, flags):
    command = get_command(app)
    for word in words.split():
        command = command.commands[word]
    assert set(flags.split()) <= {flag for each in command.params for flag in each.opts}
