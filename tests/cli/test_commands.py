import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from tests.audio.processors.devices import written
from tests.measuring import gain_error_db, loudest_125_ms_db
from tuner.hearing.levels import speech_shaped_noise

TESTED_HZ = ("250", "500", "1000", "2000", "4000", "6000")
NAL_RP_DB = {
    "right": [0, 2.20, 12.75, 13.85, 15.95, 17.50],
    "left": [0.10, 9.10, 19.65, 20.75, 22.85, 24.40],
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, audiograms):
    shutil.copytree(audiograms, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    soundfile.write("noise.wav", speech_shaped_noise(96_000, seed=1) / 100, 48_000, "FLOAT")
    soundfile.write("silence.wav", np.zeros(48_000), 48_000)


@pytest.mark.parametrize(
    "name",
    [
        "as-typed.csv",
        "by-ear.csv",
        "by-frequency.csv",
        "long.csv",
        "noah.xml",
        "equinox.xml",
        "clarity.json",
    ],
)
def test_prescribe_reads_every_format(tuner, name):
    gains = json.loads(tuner(f"prescribe {name} --json").stdout)
    for ear, expected_db in NAL_RP_DB.items():
        assert [gains[ear][hz]["65"] for hz in TESTED_HZ] == pytest.approx(expected_db, abs=0.05)


def test_prescribe_keeps_under_a_couplings_ceiling(tuner):
    gains = json.loads(tuner("prescribe as-typed.csv --coupling open --json").stdout)
    free = json.loads(tuner("prescribe as-typed.csv --json").stdout)
    assert gains["left"]["250"]["50"] == 3 < free["left"]["250"]["50"]


def test_prescribe_prints_a_table_and_says_what_it_assumed(tuner):
    done = tuner("prescribe as-typed.csv --rule camfit-linear")
    assert "right 65 dB SPL 0.0 1.6 12.0" in " ".join(done.stdout.split())
    assert "8000 Hz taken as 125" in done.stderr


def test_a_file_of_several_people_needs_to_be_told_which(tuner, tmp_path):
    (tmp_path / "two.csv").write_text("id,ear,500,2000\n7,R,40,40\n17,L,60,60\n")
    for command in ("prescribe", "render noise.wav out.wav --audiogram"):
        assert "--which, such as '7', '17'" in tuner(f"{command} two.csv").stderr
        assert tuner(f"{command} two.csv --which 17").returncode == 0
    assert list(json.loads(tuner("prescribe two.csv --which 7 --json").stdout)) == ["right"]


def test_render_writes_the_prescribed_gain_plus_the_setting(tuner):
    gains = json.loads(tuner("prescribe by-ear.csv --json").stdout)
    tuner("render noise.wav out.wav --audiogram by-ear.csv --set bass=3 --input-db-spl 50")
    source = soundfile.read("noise.wav")[0] * 100 * 10 ** ((50 - 120) / 20)
    assert soundfile.info("out.wav").subtype == "FLOAT"
    for ear, heard in zip(("left", "right"), soundfile.read("out.wav")[0].T, strict=True):
        wanted_db = [row["50"] + 3 * (int(hz) <= 500) for hz, row in gains[ear].items()]
        assert np.abs(gain_error_db(source, heard, wanted_db)).max() < 1


def test_a_devices_code_runs_only_with_trust(tuner, tmp_path):
    source = """def process(samples, rate, setting):
    open("ran", "w").close()
    return samples * 10 ** (setting["gain"] / 20) / {"Whole": 1, "Tenth": 10}[setting["part"]]"""
    part = '[[controls]]\nname = "part"\nchoices = ["Whole", "Tenth"]'
    written(tmp_path, source, keys="amplifies = true", more=part)
    render = "render noise.wav out.wav --audiogram by-ear.csv --device own.toml"
    for line in (render, "simulate --device own.toml"):
        assert "--trust" in tuner(line).stderr
    assert "Whole or Tenth" in tuner("simulate --device own.toml --trust --ideal part=3").stderr
    assert not (tmp_path / "ran").exists()
    assert tuner(f"{render} --trust --set gain=6 --set PART=tenth").returncode == 0
    level_db_spl = 10 * np.log10(np.mean(soundfile.read("out.wav")[0] ** 2)) + 120
    assert level_db_spl == pytest.approx(65 + 6 - 20, abs=0.3)


def test_render_limits_and_says_so(tuner):
    done = tuner("render noise.wav out.wav --audiogram by-ear.csv --limit-db-spl 60")
    for heard in soundfile.read("out.wav")[0].T:
        assert 59 < loudest_125_ms_db(heard) + 120 <= 60
    assert "limiter" in done.stderr


def test_a_simulated_session_is_listed_and_exported(tuner, tmp_path):
    outcome = json.loads(tuner("simulate --data d --seed 3 --json").stdout)
    (listed,) = json.loads(tuner("sessions --data d --json").stdout)
    assert (listed["session"], listed["answers"]) == (outcome["session"], outcome["answers"])
    assert (listed["state"], listed["simulated"]) == ("finished", True)
    assert outcome["session"] in tuner("--data d sessions").stdout
    tuner("sessions --data d --table answers.csv")
    assert (tmp_path / "answers.csv").read_text("utf-8").count("\n") == 1 + 2 * outcome["pairs"]
    assert outcome["session"] not in (tmp_path / "answers.csv").read_text("utf-8")
    tuner("sessions --data d --table answers.csv --results results.csv --identified")
    assert outcome["session"] in (tmp_path / "results.csv").read_text("utf-8").splitlines()[1]
    assert outcome["session"] in (tmp_path / "answers.csv").read_text("utf-8")

    tuner(f"export {outcome['session']} all.JSON --data d")
    tuner(f"export {outcome['session']} trials.txt --data d --format csv")
    exported = json.loads((tmp_path / "all.JSON").read_bytes())
    assert (exported["setting"], exported["verdict"]) == (outcome["setting"], outcome["verdict"])
    trials = (tmp_path / "trials.txt").read_bytes()
    assert trials.count(b",learning,") + trials.count(b",attention,") == outcome["answers"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("prescribe missing.csv", "missing.csv: cannot be read"),
        ("prescribe noise.wav", "noise.wav: is not a table"),
        ("prescribe long.csv --rule nl2", "no rule 'nl2'"),
        ("prescribe", "Missing argument"),
        ("render long.csv o.wav --audiogram long.csv", "long.csv: is not readable sound"),
        ("render silence.wav o.wav --audiogram long.csv", "silence.wav: is silent"),
        ("render noise.wav no/o.wav --audiogram long.csv", "o.wav: cannot be written"),
        ("render noise.wav o.wav --audiogram long.csv --set bass=13", "from -12 to 12"),
        ("render noise.wav o.wav --audiogram long.csv --set mid=1", "volume, bass, treble"),
        ("render noise.wav o.wav --audiogram long.csv --limit-db-spl nan", "--limit-db-spl"),
        ("simulate --listener deaf", "--listener"),
        ("simulate --data long.csv/d", "cannot be written"),
        ("export nothing o.json --data d", "no session 'nothing'"),
        ("tune", "No such command"),
    ],
)
def test_bad_input_is_one_line_that_names_the_cause(tuner, line, cause):
    done = tuner(line)
    (message,) = done.stderr.splitlines()
    assert cause in message
    assert done.returncode != 0
    assert not done.stdout


def test_a_closed_pipe_is_no_error_to_report():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "tuner", "prescribe", "long.csv"]
    with os.fdopen(writing) as closed:
        assert subprocess.run(command, stdout=closed, stderr=subprocess.PIPE).stderr == b""


def test_ctrl_c_ends_a_command_quietly(tuner, monkeypatch):
    def interrupt(path, which, corrections):
        raise KeyboardInterrupt

    monkeypatch.setattr("tuner.cli.hearing.read_audiogram", interrupt)
    done = tuner("prescribe long.csv")
    assert (done.returncode, done.stderr.strip()) == (130, "")


def test_no_command_writes_over_the_store(tuner, tmp_path):
    session = json.loads(tuner("simulate --data d --json").stdout)["session"]
    before = (tmp_path / "d" / "tuner.sqlite").read_bytes()
    for line in (
        f"export {session} d/tuner.sqlite --format json --data d",
        "render noise.wav d/tuner.sqlite --audiogram long.csv",
    ):
        done = tuner(line)
        assert (done.returncode, "Tuner’s own files" in done.stderr) == (1, True)
    assert (tmp_path / "d" / "tuner.sqlite").read_bytes() == before


def test_reading_a_mistyped_data_folder_creates_nothing(tuner, tmp_path):
    listed, exported = tuner("sessions --data typo --json"), tuner("export 1 o.json --data typo")
    assert (listed.returncode, json.loads(listed.stdout), exported.returncode) == (0, [], 1)
    assert all("typo holds no records" in done.stderr for done in (listed, exported))
    assert not (tmp_path / "typo").exists()


def test_output_keeps_every_character_where_the_code_page_is_cp1252(store, finished_record):
    store.start(store.add_patient("Ω−1"), finished_record.session.started)
    command = [sys.executable, "-m", "tuner", "sessions", "--data", store.folder]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "Ω−1" in printed.decode("utf-8")


def test_a_simulated_visit_is_exported_whole_or_says_which_goal_it_holds(tuner, tmp_path):
    line = "simulate --data data --seed 2 --goal too-loud --goal balance --json"
    printed = json.loads(tuner(line).stdout)
    first, second = (each["session"] for each in printed["sessions"])
    assert not tuner(f"export {second} visit.json --data data").stderr
    exported = json.loads((tmp_path / "visit.json").read_text())
    assert exported["programmes"] == printed["programmes"]
    assert [each["sessions"] for each in exported["programmes"]] == [[first, second]]
    said = tuner(f"export {second} trials.csv --data data").stderr
    assert "holds one goal, here “One side is louder”" in said
    assert first in said
