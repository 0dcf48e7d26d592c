import json

import numpy as np
import pytest
import soundfile

SLIPPED = {
    "audiogram_cfs": [500, 1000, 2000, 4000],
    "audiogram_levels_r": [30, 35.5, 45, 5],
    "tinnitus_hz": 6000,
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "slipped.json").write_text(json.dumps(SLIPPED))
    (tmp_path / "ucl.csv").write_text("UCL\near,500,1000\nleft,80,NR 110\n")
    soundfile.write("noise.wav", np.random.default_rng(0).normal(0, 0.1, 24_000), 48_000)


def test_discomfort_levels_alone_are_shown_but_not_prescribed_for(tuner):
    assert json.loads(tuner("audiogram ucl.csv --json").stdout) == {
        "air": {},
        "bone": {},
        "discomfort": {
            "left": {
                "500": {"level": 80, "masked": False, "no_response": False},
                "1000": {"level": 110, "masked": False, "no_response": True},
            }
        },
        "skipped": [],
        "cautions": [],
    }
    assert "no thresholds by air" in tuner("prescribe ucl.csv").stderr


def test_the_levels_are_printed_under_their_frequencies(tuner):
    header, levels = tuner("audiogram slipped.json").stdout.splitlines()[1:3]
    assert levels.split() == ["Air,", "right", "30", "35.5", "45", "5"]
    assert header.index("1000 Hz") == levels.index("35.5")


@pytest.mark.parametrize(
    "command", ["audiogram", "prescribe", "render noise.wav o.wav --audiogram"]
)
def test_every_command_gives_the_cautions_and_what_was_left_out(tuner, command):
    done = tuner(f"{command} slipped.json")
    assert done.returncode == 0
    assert "Left out: tinnitus_hz" in done.stdout + done.stderr
    assert "5 dB HL at 4000 Hz is far from" in done.stdout + done.stderr


@pytest.mark.parametrize(
    "command",
    ["audiogram", "prescribe", "render noise.wav out.wav --audiogram", "simulate --audiogram"],
)
def test_every_command_that_reads_an_audiogram_takes_the_flags(tuner, tmp_path, command):
    (tmp_path / "a.csv").write_text("Qux\near,500,1000,th_2k\nR,20,25,30\n")
    assert "has no column 'pid'" in tuner(f"{command} a.csv --column person=pid").stderr
    told = tuner(f"{command} a.csv --measure bone --column bone=th")
    assert "Bone, right" in told.stdout or "has no thresholds by air" in told.stderr
