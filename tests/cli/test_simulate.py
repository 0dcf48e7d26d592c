"""`tuner simulate` takes a patient of the user's choosing through one visit after another."""

import json
from pathlib import Path

import numpy as np
import pytest

from tuner.cli.main import app
from tuner.errors import InputError
from tuner.storage.store import Store

AUDIOGRAM = "ear,250,500,1000,2000,4000,8000\nright,20,20,25,35,45,50\nleft,20,20,25,35,45,50\n"
GAINS = "ear,input,500,1000,2000,4000\nright,65,5,10,15,20\nleft,65,5,10,15,20\n"


@pytest.fixture
def simulate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("loss.csv").write_text(AUDIOGRAM)
    Path("gains.csv").write_text(GAINS)

    def run(flags):
        app(["simulate", "--json", *flags.split()], standalone_mode=False)
        (programme,) = json.loads(capsys.readouterr().out)["programmes"]
        return programme

    return run


def left_db(programme, fit):
    return np.array([[*levels.values()] for levels in programme["gain_db"][fit]["left"].values()]).T


def test_a_patient_comes_back_to_what_was_applied_and_stops_at_the_range(simulate):
    same = "--data d --patient S1 --apply --calibrated --goal too-soft --ideal soft=10 --seed 1"
    first = simulate(f"{same} --audiogram loss.csv --gains gains.csv")
    second = simulate(f"{same} --gains gains.csv")

    assert left_db(first, "reference")[1, [1, 2, 4, 6]].tolist() == [5, 10, 15, 20]
    assert (
        first["gain_db"]["worn"] == first["gain_db"]["reference"] == second["gain_db"]["reference"]
    )
    assert (left_db(first, "recommended") - left_db(first, "worn"))[0].min() >= 6
    assert second["gain_db"]["worn"] == first["gain_db"]["recommended"]
    assert (left_db(second, "recommended") - left_db(second, "reference")).max() <= 12
    assert "compression" in second["stopped_by"]
    assert not Path("d", "station.json").exists()


def test_a_real_patients_code_is_refused(simulate):
    with Store(Path("d")) as store:
        before = store.add_patient("P-1")
    with pytest.raises(InputError, match="P-1 is a real patient"):
        simulate("--data d --patient p-1 --audiogram loss.csv")
    with Store(Path("d")) as store:
        assert (store.patient("P-1"), store.summaries()) == (before, [])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--apply", "give --data too"),
        ("--which 3", "give --audiogram too"),
        ("--ideal bass", "from -12 to 12"),
        ("--ideal bass=nan", "from -12 to 12"),
        ("--goal sharp --ideal volume=3", "no control 'volume': the controls are bass, treble"),
    ],
)
def test_a_flag_that_cannot_be_followed_is_refused(simulate, flags, message):
    with pytest.raises(InputError, match=message):
        simulate(flags)
