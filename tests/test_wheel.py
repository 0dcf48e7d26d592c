"""The wheel, installed in a clean environment and run away from the checkout."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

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
    output(UV, "venv", environment, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    output(UV, "pip", "install", "--python", environment, "-c", locked, wheel, cwd=folder)
    return shutil.which("tuner", path=next(environment.glob("*/activate")).parent)


def demo_answers(tuner, scratch):
    """How many pairs the demo's patient has answered so far."""
    stores = [each.parent for each in scratch.glob("*/tuner.log")]
    listed = [output(tuner, "sessions", "--json", "--data", each, cwd=scratch) for each in stores]
    return sum(s["answers"] for each in listed for s in json.loads(each) if s["state"] == "open")


def test_a_session_a_report_and_the_demo_run_from_the_wheel(tmp_path):
    tuner = install(tmp_path)
    assert output(tuner, "--version", cwd=tmp_path).startswith("tuner 0.")

    (scratch := tmp_path / "scratch").mkdir()
    (silence := tmp_path / "alsa.conf").write_text("pcm.default { type hw; card 31 }")
    away = {
        "TMPDIR": str(scratch),
        "QT_QPA_PLATFORM": "offscreen",
        "ALSA_CONFIG_PATH": str(silence),
    }
    with subprocess.Popen([tuner, "--demo"], cwd=tmp_path, env=os.environ | away) as demo:
        try:
            # The demo turns its first pages at a reader's pace, so the report is made meanwhile.
            output(tuner, "simulate", "--report", "r.pdf", cwd=tmp_path)
            assert "simulated" in pdf_pages(tmp_path / "r.pdf")[0].lower()
            deadline = time.monotonic() + 120
            while not demo_answers(tuner, scratch):
                assert demo.poll() is None
                assert time.monotonic() < deadline
                time.sleep(3)
        finally:
            demo.kill()
