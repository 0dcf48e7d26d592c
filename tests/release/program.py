"""A program written against release 5017c7b. It works in the folder that it is started in."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile

import tuner


def run(line, succeeds=True):
    done = subprocess.run([sys.executable, "-m", "tuner", *line.split()], capture_output=True)
    assert (done.returncode == 0) == succeeds, done.stderr
    return done.stdout.decode(errors="replace")


def python_interface():
    device, answers = tuner.load_device(name_or_path="hearing-aid"), []
    for seed in range(3):
        learner = tuner.Learner(device=device, population=None, criterion="committee", seed=seed)
        learner.tell(trial=learner.ask(), choice=None)
        while not learner.settled and len(learner.answers) < 20:
            trial = learner.ask()
            assert isinstance(trial.options, tuple)
            assert learner.ask() == trial
            misses = [
                abs(o["volume"]) + abs(o["bass"] - 8) + abs(o["treble"]) for o in trial.options
            ]
            learner.tell(trial, misses.index(min(misses)))
        low, high = learner.estimate().interval["bass"]
        assert low <= learner.estimate().setting["bass"] <= high
        assert learner.estimate().setting["bass"] > 3
        answers.append(json.loads(json.dumps(learner.answers)))
    kept = [[{"options": a["options"], "choice": a["choice"]} for a in each] for each in answers]
    population = tuner.fit_population(device=device, answers=kept, types=1)
    assert tuner.Learner(device, population).estimate().setting["bass"] > 3

    compression = tuner.load_device("hearing-aid-compression")
    for criterion in ("fixed-committee", "best-setting", "random"):
        assert len(tuner.Learner(compression, criterion=criterion).ask().options[0]) == 4
    try:
        learner.tell(learner.ask(), 2)
    except ValueError:
        return
    raise AssertionError("a bad choice was taken")


def sessions():
    assert tuner.__version__ in run("--version")
    simulate = "simulate --data d --seed 1 --listener typical --device hearing-aid"
    result = json.loads(run(f"{simulate} --report r.pdf --json"))
    assert result.keys() >= {"session", "verdict", "setting", "interval", "answers"}
    assert Path("r.pdf").read_bytes().startswith(b"%PDF")
    (listed,) = json.loads(run("sessions --data d --json"))
    assert (listed["session"], listed["state"]) == (result["session"], "finished")
    assert (listed["patient"], listed["answers"]) == ("SIMULATED-1", result["answers"])
    run(f"export {result['session']} out.txt --data d --format json")
    assert json.loads(Path("out.txt").read_bytes())["setting"] == result["setting"]
    run("export nobody out.json --data d", succeeds=False)


def hearing():
    Path("a.csv").write_text("id,ear,500,1000,2000\n1,right,20,25,35\n2,right,35,40,50\n")
    gains = json.loads(run("prescribe a.csv --which 1 --rule nal-r --json"))
    assert abs(gains["right"]["1000"]["65"] - 12.75) < 0.05
    soundfile.write("in.wav", np.random.default_rng(0).normal(0, 0.1, 24_000), 48_000)
    levels = "--input-db-spl 65 --full-scale-db-spl 120 --limit-db-spl 70"
    run(f"render in.wav out.wav --audiogram a.csv --which 2 --rule fig6 --set bass=3 {levels}")
    heard, rate_hz = soundfile.read("out.wav")
    assert rate_hz == 48_000
    assert 60 < 10 * np.log10(np.mean(heard[:, 1] ** 2)) + 120 <= 70


def research():
    rng = np.random.default_rng(0)
    choices, ratings = ["subject,trial,option,chosen,x"], ["subject,item,rating,x"]
    for subject, trial in np.ndindex(6, 8):
        x = rng.normal(size=2)
        chosen = (3 * x + rng.gumbel(size=2)).argmax()
        choices += [f"{subject},{trial},{i},{int(i == chosen)},{x[i]}" for i in range(2)]
        ratings.append(f"{subject},{trial},{50 + 10 * x[0] + rng.normal()},{x[0]}")
    for kind, lines, more in (("choices", choices, "--posterior ep"), ("ratings", ratings, "")):
        Path("data.csv").write_text("\n".join(lines))
        run(f"fit {kind} data.csv --features x --types 1 --predict data.csv --output p.csv {more}")
        table = np.genfromtxt("p.csv", delimiter=",", names=True)
        assert np.corrcoef(table["x"], table["prediction"])[0, 1] > 0.5
    run("study divergence --output s")
    assert list(Path("s").iterdir())


{each.__name__: each for each in (python_interface, sessions, hearing, research)}[sys.argv[1]]()
