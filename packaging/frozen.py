"""Where the self-contained app starts."""

import ctypes.util
import os
import sys
from pathlib import Path

_on_the_system = ctypes.util.find_library


def find_library(name: str) -> str | None:
    """On Linux, ctypes asks the system's linker, which knows nothing of the app's own PortAudio."""
    own = next(Path(sys._MEIPASS).glob(f"lib{name}.so*"), None)
    return str(own) if own else _on_the_system(name)


ctypes.util.find_library = find_library
# joblib starts its workers with `python -m`, and this app has no python, so studies use one core.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"

# Tuner runs its decoder and its workers as `python -P FILE`, and this app stands in for python.
if sys.argv[1:2] == ["-P"] and Path(sys.argv[2]).name == "worker.py":
    from tuner.audio.processors.worker import main
elif sys.argv[1:2] == ["-P"]:
    from tuner.readers.qt_decoder import main
else:
    from tuner.cli.main import main

main()
