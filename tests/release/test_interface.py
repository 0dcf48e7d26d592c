"""A program written against the release still runs, and every documented flag is still there."""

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


def test_the_program_runs(tmp_path):
    program = Path(__file__).with_name("program.py")
    done = subprocess.run([sys.executable, program], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize(("words", "flags"), FLAGS.items())
def test_the_flags_are_there(words, flags):
    command = get_command(app)
    for word in words.split():
        command = command.commands[word]
    assert set(flags.split()) <= {flag for each in command.params for flag in each.opts}
