"""The wheel, installed in a clean environment and run away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.gui.driving import pdf_pages

ROOT = Path(__file__).parents[1]
UV = os.environ.get("UV") or shutil.which("uv")

pytestmark = pytest.mark.skipif(not UV, reason="building the wheel needs uv")


def output(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=240)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(folder):
    locked, environment = folder / "locked.txt", folder / "environment"
    locked.write_text(
        output(UV, "export", "--frozen", "--no-hashes", "--no-emit-project", cwd=ROOT)
    )
    output(UV, "build", "--wheel", "--out-dir", folder, cwd=ROOT)
    output(UV, "venv", "--python", sys.executable, environment, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    output(UV, "pip", "install", "--python", environment, "-c", locked, wheel, cwd=folder)
    return shutil.which("tuner", path=next(environment.glob("*/activate")).parent)


def test_the_wheel_holds_every_resource_and_a_session_and_its_report_run_from_it(tmp_path):
    tuner = install(tmp_path)
    assert output(tuner, "--version", cwd=tmp_path).startswith("tuner 0.")
    output(tuner, "simulate", "--goal", "too-soft", "--report", "r.pdf", cwd=tmp_path)
    assert "simulated" in pdf_pages(tmp_path / "r.pdf")[0].lower()

    with ZipFile(*tmp_path.glob("*.whl")) as wheel:
        packed = set(wheel.namelist())
    files = (each for each in (ROOT / "resources").rglob("*") if each.is_file())
    wanted = {f"tuner/{each.relative_to(ROOT).as_posix()}" for each in files}
    assert {name for name in wanted if "__pycache__" not in name} <= packed
