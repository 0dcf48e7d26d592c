import json

import pytest
from typer.testing import CliRunner

from tuner.cli.main import app
from tuner.errors import InputError

TWO_PEOPLE = """patient,type,ear,input,250,4000
Amber,measured,right,65,60,70
Birch,measured,left,65,66.9,74.3
Birch,target,left,65,68.9,79.3
"""


@pytest.fixture
def gains(tmp_path):
    (tmp_path / "two.csv").write_text(TWO_PEOPLE)
    return lambda flags: CliRunner().invoke(
        app, ["gains", str(tmp_path / "two.csv"), *flags.split()]
    )


@pytest.mark.parametrize("quantity", ["rear", "REAR", "aided-response"])
def test_one_persons_gains_and_targets_are_laid_out_like_a_prescription(gains, quantity):
    read = json.loads(gains(f"--which birch --quantity {quantity} --json").stdout)
    assert read["gain_db"] == {"left": {"250": {"65": 10}, "4000": {"65": 20}}}
    assert read["target_db"] == {"left": {"250": {"65": 12}, "4000": {"65": 25}}}
    assert "female speech" in read["cautions"][0]
    assert read["skipped"] == ["line 4: it is a target"]
    assert "Left, 65 dB SPL  10      20" in gains(f"--which birch --quantity {quantity}").stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [("", "--which"), ("--which Birch", "--quantity"), ("--quantity 2cc", "reig, reag or rear")],
)
def test_what_is_not_settled_is_asked(gains, flags, cause):
    error = gains(flags).exception
    assert isinstance(error, InputError)
    assert cause in str(error)
