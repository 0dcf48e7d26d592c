"""Device files whose processors are written for a test."""

import json
import sys

from tuner.app.station.agreements import DeviceFile

PYTHON = [sys.executable, "-S"]
GAIN = "def process(samples, rate, setting):\n    return samples * 10 ** (setting['gain'] / 20)\n"
_FILE = """format = 3
name = "own"
title = "Our own"
[processor]
{processor}
[[controls]]
name = "gain"
minimum = -12
maximum = 6
step = 1
{more}
"""


def written(folder, source=GAIN, command=None, keys="", more=""):
    """Write own.py and own.toml, and read them. With no command, own.py holds the function."""
    (folder / "own.py").write_text(source, encoding="utf-8")
    runs = f"command = {json.dumps(command)}" if command else 'python = "own.py:process"'
    text = _FILE.format(processor=f"{runs}\n{keys}", more=more)
    (folder / "own.toml").write_text(text, encoding="utf-8")
    return DeviceFile.read(folder / "own.toml")
