"""PyInstaller's recipe for the self-contained app. It injects the names that are not imported."""

import re
import runpy
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files

here = Path(SPECPATH)
root = here.parent
icon = None if sys.platform == "linux" else str(root / "resources" / "icon.png")
# Without this table SciPy only prints a warning, and then draws wrong quasi-random numbers.
sobol_table = collect_data_files("scipy", includes=["stats/_sobol_direction_numbers.npz"])
assert sobol_table

found = Analysis(
    [here / "frozen.py"],
    pathex=[root],
    datas=[(root / "resources", "tuner/resources"), *sobol_table],
    # Nothing needs readline, which is under the GPL.
    excludes=["readline", "tkinter", "mypy", "pandas", "pytest", "hypothesis", "setuptools"],
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
)
# ALSA must be the system's own, or it cannot load that system's PulseAudio and PipeWire plugins.
# Qt's virtual keyboard comes with Qt Multimedia's package, but is under the GPL.
unwanted = re.compile(r"^libasound\.|virtualkeyboard", re.IGNORECASE)
binaries, datas = (
    [each for each in files if not unwanted.search(each[0])]
    for files in (found.binaries, found.datas)
)
licences = Path(workpath) / "licences"
shutil.rmtree(licences, ignore_errors=True)
sources = [source for _, source, _ in (*found.scripts, *found.pure, *binaries, *datas)]
runpy.run_path(here / "licences.py")["gather"](sources, licences)

program = EXE(
    PYZ(found.pure),
    found.scripts,
    name="tuner",
    icon=icon,
    exclude_binaries=True,
    hide_console="hide-early" if sys.platform == "win32" else None,
)
folder = COLLECT(program, binaries, datas, name="tuner")

shutil.copytree(licences, Path(folder.name) / "licences")
if sys.platform == "linux":
    for name in ("tuner.desktop", "tuner.svg"):
        shutil.copy(here / name, folder.name)
if sys.platform == "darwin":
    about = {
        "LSBackgroundOnly": False,
        # macOS ends a program that opens the microphone without giving a reason.
        "NSMicrophoneUsageDescription": "Tuner records a voice or a place when you press Record.",
    }
    BUNDLE(folder, Tree(licences, prefix="licences"), name="Tuner.app", icon=icon, info_plist=about)
