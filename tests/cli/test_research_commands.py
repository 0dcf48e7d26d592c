import csv
import json
from pathlib import Path

import joblib
import numpy as np
import pytest

TASTES = {f"s{index}": 2.0 if index % 4 else -2.0 for index in range(12)}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """Three people in four like a feature whose unit is a thousand, and the rest dislike it."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    choices, ratings = ["subject,trial,option,chosen,x,flat"], ["subject,item,rating,x,flat"]
    for subject, taste in TASTES.items():
        for trial in range(20):
            xs = rng.normal(size=2 + trial % 2)
            best = np.argmax(taste * xs + rng.gumbel(size=len(xs)))
            choices += [
                f"{subject},{trial},{i},{int(i == best)},{1000 * x},7" for i, x in enumerate(xs)
            ]
            ratings.append(
                f"{subject},{trial},{50 + 10 * taste * xs[0] + rng.normal()},{1000 * xs[0]},7"
            )
    Path("choices.csv").write_text("\n".join(choices))
    Path("ratings.csv").write_text("\n".join(ratings))
    new = [f"{who},1,{x},7" for who in ("s0", "s1", "stranger") for x in (1000, -1000)]
    Path("new.csv").write_text("\n".join(["subject,trial,x,flat", *new]))
    with joblib.parallel_config("sequential"):
        yield


def predictions():
    return [float(row["prediction"]) for row in csv.DictReader(Path("out.csv").read_text().split())]


def test_choices_are_predicted_for_known_people_and_strangers(tuner):
    ran = tuner("fit choices choices.csv --types 2 --predict new.csv --output out.csv")
    assert "never varies" in ran.stdout
    dislikes, likes, stranger = np.reshape(predictions(), (3, 2))
    assert dislikes[0] < 0.15 < 0.55 < stranger[0] < 0.85 < likes[0]
    assert stranger.sum() == pytest.approx(1)


def test_the_json_the_summary_and_the_files_agree(tuner):
    line = "fit choices choices.csv --types 2 --predict choices.csv"
    found = json.loads(tuner(f"{line} --json --output out.csv --people people.csv").stdout)
    assert (found["people"], found["trials"], found["converged"]) == (12, 240, True)
    assert found["weights"]["flat"]["mean"] is None
    assert found["weights"]["x"]["mean"] == pytest.approx(0.001, abs=0.0004)
    rows = list(csv.DictReader(Path("out.csv").read_text().split()))
    loss = -np.mean([np.log(float(row["prediction"])) for row in rows if row["chosen"] == "1"])
    assert found["held_out"]["log_loss"] == pytest.approx(loss)
    people = list(csv.DictReader(Path("people.csv").read_text("utf-8-sig").split()))
    assert {row["subject"]: 6 - 4 * int(row["type"]) for row in people} == TASTES
    assert all(float(row["x"]) * TASTES[row["subject"]] > 0 for row in people)
    text = tuner(f"{line} --figure weights.svg").stdout
    assert f"Log-likelihood: {found['log_likelihood']:.2f}. The fit converged." in text
    assert f"log-loss {loss:.4f}" in text
    assert "flat (cannot be known)" in Path("weights.svg").read_text("utf-8")


def test_a_long_fit_reports_progress_apart_from_its_json(tuner, monkeypatch):
    monkeypatch.setattr("tuner.cli.printing._SECONDS_BETWEEN_REPORTS", 0)
    ran = tuner("fit ratings ratings.csv --json")
    assert json.loads(ran.stdout)["trials"] == 240
    assert ran.stderr.startswith("Fitting: round 1,")


def test_ratings_are_predicted_for_known_people_and_strangers(tuner):
    tuner("fit ratings ratings.csv --types auto --predict new.csv --output out.csv")
    assert predictions() == pytest.approx([30, 70, 70, 30, 60, 40], abs=3)


@pytest.mark.parametrize(
    ("study", "source"),
    [
        ("prior choices.csv --folds 2", "choices.csv"),
        ("criteria choices.csv --folds 2", "choices.csv"),
        ("variational", "imulated"),
        ("tuning --listeners 2 --answers 2 --criteria committee,kl", "imulated"),
    ],
)
def test_a_study_writes_a_figure_and_a_table_that_names_its_data(tuner, study, source):
    assert tuner(f"study {study} --output out").returncode == 0
    assert next(Path("out").glob("*.png")).read_bytes().startswith(b"\x89PNG")
    assert source in next(Path("out").glob("*.csv")).read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit choices choices.csv --features y", "no column 'y'"),
        ("fit choices choices.csv --types 0", "from 1 to 12"),
        ("fit choices choices.csv --posterior ep", "pairs only"),
        ("fit choices choices.csv --predict new.csv", "no answers to score"),
        ("fit choices choices.csv --output out.csv", "needs --predict"),
        ("fit choices choices.csv --figure out.doc", ".png"),
        ("fit choices choices.csv --people nowhere/out.csv", "does not exist"),
        ("fit choices choices.csv --column observer", "ROLE=HEADING"),
        ("fit ratings choices.csv", "--column rating="),
        ("study speedup --criteria best", "no 'best'"),
        ("study prior --output new.csv", "cannot be made"),
    ],
)
def test_bad_input_is_one_line(tuner, line, cause):
    ran = tuner(line)
    assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)
    assert cause in ran.stderr
