"""Runs an export in openMHA itself, if its ``mha`` is on the path."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from tuner.hearing.levels import RATE_HZ

PROGRAM = shutil.which("mha")
FULL_SCALE_DB_SPL = 180
LAG_FRAMES = 512


def run(text, pressure):
    """This is like the model's ``run``. The program quits before it opens a port."""
    full_scale = 10 ** (FULL_SCALE_DB_SPL / 20)
    ears = np.pad(np.c_[pressure, pressure], ((0, LAG_FRAMES), (0, 0))) / full_scale
    commands = [
        "?read:export.cfg",
        *(f"mha.calib_{end}.peaklevel=[{FULL_SCALE_DB_SPL}]" for end in ("in", "out")),
        *("io.in=in.wav", "io.out=out.wav", "cmd=start", "cmd=quit"),
    ]
    with TemporaryDirectory() as folder:
        soundfile.write(Path(folder, "in.wav"), ears, RATE_HZ, subtype="FLOAT")
        Path(folder, "export.cfg").write_text(text + "\n", "utf-8")
        subprocess.run([PROGRAM, "--quiet", *commands], cwd=folder, check=True, timeout=60)
        return soundfile.read(Path(folder, "out.wav"))[0][LAG_FRAMES:].T * full_scale
