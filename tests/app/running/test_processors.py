"""A session on a lab's own code: it runs only if agreed to, and its failures lose nothing."""

import pytest

from tests.app.helpers import GO, answer, calibrate, finish, hearing, shortened, with_level
from tests.audio.processors.devices import GAIN, PYTHON, written
from tuner import Learner, load_device
from tuner.app.history import visit_now
from tuner.app.library.catalogue import Library
from tuner.app.planning import aid_setup
from tuner.app.running.runner import Runner
from tuner.app.running.view import Stage
from tuner.app.station.agreements import DeviceFile
from tuner.app.station.settings import Station
from tuner.audio.processors.pool import POOL
from tuner.errors import InputError, ProcessorError
from tuner.validation import revised

FAULTY = """import os, time, numpy as np
open("ran", "w").close()
def process(samples, rate, setting):
    sound = samples * 10 ** (setting["gain"] / 20)
    return eval(open("fault").read()) if os.path.exists("fault") else sound
"""


def started(store, player, device):
    patient = store.patient("P-1") or store.add_patient("P-1", hearing("N2"))
    setup = shortened(aid_setup(hearing("N2"), device))
    material = revised(setup.material, excerpts=setup.material.excerpts[:8])
    return Runner.start(store, patient, revised(setup, material=material), player)


@pytest.fixture
def lab(store, tmp_path_factory):
    calibrate(store)
    return tmp_path_factory.mktemp("lab")


def test_every_fault_pauses_the_session_which_then_goes_on_with_every_answer(store, player, lab):
    Library(store.library_store).add_device(file := written(lab, FAULTY))
    runner = with_level(started(store, player, file.device))
    faults = {
        "1 / 0": "failed at line 5 of own.py with ZeroDivisionError",
        "os._exit(3)": "crashed",
        "sound * np.nan": "not numbers",
        "sound.T": r"returned the shape \(2, ",
        "sound * 1e7": r"far too loud, with peaks of 2\d\d dB SPL",
        "time.sleep(100)": "did not finish within its time limit",
    }
    for count, (fault, said) in enumerate(faults.items(), 1):
        (lab / "fault").write_text(fault)
        code = revised(file.code, time_limit_s=0.2 if "sleep" in fault else 30)
        DeviceFile(file.device, code).agree(store.folder)
        sounds = len(player.sounds)
        with pytest.raises(ProcessorError, match=f"^The processor own.py:process .*{said}") as got:
            answer(runner, 0)
        assert (runner.view.stage, runner.view.problem) == (Stage.PAUSED, str(got.value))
        assert len(player.sounds) == sounds
        assert len(store.stored_session(runner.view.stored.id).session.answered_trials) == count
        (lab / "fault").unlink()
        file.agree(store.folder)
        runner.go_on(GO)
        assert runner.view.may_answer


def test_code_runs_only_as_it_was_agreed_to_and_only_on_that_station(store, player, lab):
    file = written(lab, FAULTY)
    Learner(load_device(lab / "own.toml")).ask()
    with pytest.raises(ProcessorError, match="Nobody on this station has agreed"):
        started(store, player, file.device)
    Library(store.library_store).add_device(file)
    assert not (lab / "ran").exists()

    runner = with_level(started(store, player, file.device))
    session_id, recorded = runner.view.stored.id, runner.session.setup.compared.device.processor
    assert (recorded.name, len(recorded.digest)) == ("own.py:process", 64)
    changed = written(lab, FAULTY + "# Changed")
    changed.agree(store.folder)
    with pytest.raises(ProcessorError, match="has changed"):
        answer(runner, 0)
    with pytest.raises(ProcessorError, match="has changed"):
        started(store, player, file.device)
    assert changed.device.identity != file.device.identity

    written(lab, FAULTY)
    finish(runner)
    POOL.close()
    (lab / "ran").unlink()
    Station.load(store.folder).changed(agreed_code={}).save(store.folder)
    assert visit_now(store, session_id).report.verdict
    with pytest.raises(ProcessorError, match="Nobody on this station has agreed"):
        started(store, player, Library(store.library_store).devices()["own"])
    assert not (lab / "ran").exists()
    for stored in store.folder.glob("tuner.sqlite*"):
        assert str(lab).encode() not in stored.read_bytes()


def test_the_hash_covers_local_imports_and_named_files_and_no_path_is_stored(lab):
    (lab / "parts").mkdir()
    files = {"parts/__init__.py": "from . import a", "parts/a.py": "import b", "b.py": ""}
    for name, text in (files | {"x.cfg": "", "unused.py": ""}).items():
        (lab / name).write_text(text)
    source = f"def lazily():\n    import parts\n{GAIN}"
    command = [*PYTHON, str(lab / "own.py"), "{in}", "{out}", "--config=x.cfg"]
    for runs, counted in ((None, [*files]), (command, [*files, "x.cfg"])):
        for name in (*files, "x.cfg", "unused.py"):
            before = written(lab, source, runs)
            (lab / name).write_text((lab / name).read_text() + "\n# edited")
            after = DeviceFile.read(lab / "own.toml")
            assert (after.device.identity != before.device.identity) == (name in counted)
        assert str(lab / "b.py") in after.text
        for device in (after.device, load_device(lab / "own.toml")):
            assert lab.name not in device.model_dump_json()


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (["no-such-aid", "{in}", "{out}"], "no program 'no-such-aid'"),
        ([*PYTHON, "{in}", "{out}", "{gian}"], "no control for {gian}"),
        (["aid {in} {out}"], "a list of the program and then each argument"),
        ([*PYTHON, "{in}"], "needs {in} and {out}"),
    ],
)
def test_a_mistaken_command_is_refused_when_it_is_read(lab, command, said):
    with pytest.raises(InputError, match=said):
        written(lab, command=command)
