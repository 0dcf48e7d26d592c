"""Recording sets: their table, and whole sessions on them."""

import csv
import json

import numpy as np
import pytest
import soundfile

from tests.app.helpers import (
    GO,
    answer,
    calibrate,
    report_of,
    shortened,
    try_once,
    tryout_of,
    visit_report,
    warnings_of,
    with_level,
)
from tests.measuring import loudest_125_ms_db
from tuner.app.exporting import formats
from tuner.app.library.catalogue import Library
from tuner.app.planning import equally_loud, recordings_setup
from tuner.app.running.runner import Runner
from tuner.app.running.tryout import Tried
from tuner.app.stimuli import stimuli_of
from tuner.devices.recording_set import index_of, option_of
from tuner.errors import InputError
from tuner.session.trial import Role
from tuner.simulation.patients import HEARING

PITCHES_HZ = {"low": 400, "mid": 800, "high": 1600, "loud": 3200}
"""A candidate is known by its pitch, and an excerpt by its offset from it."""
ROWS = [f"{name}_s{excerpt}.wav,s{excerpt}" for name in PITCHES_HZ for excerpt in range(3)]


@pytest.fixture
def added(tmp_path, store):
    (folder := tmp_path / "Three aids").mkdir()
    for name, hz in PITCHES_HZ.items():
        for excerpt in range(3):
            wave = np.sin(2 * np.pi * (hz + 50 * excerpt) * np.arange(16_000) / 16_000)
            peak = 0.2 if name == "loud" else 0.05
            soundfile.write(folder / f"{name}_s{excerpt}.wav", peak * wave, 16_000)

    def add(lines=("file,excerpt", *ROWS)):
        (folder / "table.csv").write_text("\n".join(lines))
        Library(store.library_store).add_recordings(folder / "table.csv", GO)
        return Library(store.library_store).recording_sets()["Three aids"]

    return add


@pytest.fixture
def begin(store, player, added):
    calibrate(store)

    def start(code="P-1", recordings=None):
        setup = shortened(
            recordings_setup(HEARING, recordings or added(), present=0, amplified=False)
        )
        patient = store.set_consent(store.add_patient(code, HEARING), True)
        return with_level(Runner.start(store, patient, setup, player))

    return start


def pitch_hz(sound):
    return round(np.abs(np.fft.rfft(sound[:, 0])).argmax() / len(sound) * 48_000, -1)


def prefer_by_ear(runner, player, liked_hz=1600):
    while runner.session.pending:
        heard = [pitch_hz(sound) for sound in player.sounds[-2:]]
        assert heard[0] % 400 == heard[1] % 400, "both are of one excerpt"
        answer(runner, int(np.argmin(np.abs(np.log(heard) - np.log(liked_hz)))))
    return runner.view.stored


def test_the_favourite_is_found_checked_against_the_present_one_and_ranked(begin, player, store):
    record = prefer_by_ear(begin(), player)
    session, exports = record.session, formats(None, store.library_store)
    assert (index_of(session.estimate.setting), session.result.verdict) == (2, "confirmed")
    assert session.result.ending == "settled"
    for each in session.asked(Role.CHECK):
        assert sorted(map(index_of, each.trial.options)) == [0, 2]
    assert (
        json.loads(exports["json"].content(visit_report([record])))["ranking"][0]["candidate"]
        == "high"
    )
    rows = list(
        csv.DictReader(
            exports["csv"].content(visit_report([record])).decode("utf-8-sig").splitlines()
        )
    )
    assert {"low", "high"} <= set(rows[-1].values())
    assert not exports["openmha"].serves(record)
    assert not any("directly" in each for each in warnings_of(report_of(record)))


def test_a_feature_may_help_one_candidate_and_harm_another(begin, added, player):
    features = {"low": "0,0", "mid": "0,1", "high": "1,0", "loud": "1,1"}
    rows = [f"{row},{features[row.split('_')[0]]}" for row in ROWS]
    runner = begin(recordings=added(["file,excerpt,x,y", *rows]))
    liking = [0, 1, 3, 2]  # y helps without x, and harms with it
    while runner.session.pending:
        liked = [liking[index_of(each)] for each in runner.session.pending.options]
        answer(runner, int(np.argmax(liked)))
    assert index_of(runner.session.estimate.setting) == 2


def test_consenting_patients_teach_the_next(begin, player):
    sessions = [prefer_by_ear(begin(f"P-{number}"), player).session for number in range(6)]
    chances = [each.started.estimate.chances for each in sessions]
    assert chances[0] == pytest.approx([0.25] * 4, abs=0.04)
    favourite = [each[2] for each in chances]
    assert min(np.diff(favourite)) > 0, "even one who settles after a few answers"
    assert favourite[-1] > 0.4


def test_levels_keep_their_difference_and_too_loud_bars_that_recording(begin, player):
    runner = begin()
    while sorted(map(index_of, runner.session.pending.options))[-1] != 3:
        answer(runner, None)
    softer_db, louder_db = sorted(loudest_125_ms_db(each[:, 0]) for each in player.sounds[-2:])
    assert louder_db - softer_db == pytest.approx(12, abs=0.2)
    runner.too_loud(GO)
    player.sounds.clear()
    runner.listen(0, GO)
    session = prefer_by_ear(runner, player, liked_hz=3200).session
    assert max(map(pitch_hz, player.sounds)) < 3200
    assert index_of(session.estimate.setting) == 2


def test_the_present_candidate_the_result_and_another_can_be_tried(begin, player, store):
    runner = begin()
    prefer_by_ear(runner, player)
    tryout, pitches_hz = tryout_of(store, player, runner), list(PITCHES_HZ.values())
    heard = [pitch_hz(try_once(tryout, player, option_of(1), tried)) for tried in Tried]
    assert heard == [pitches_hz[0], 1600, pitches_hz[1]]


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_set(added):
    typed = [row.replace(",", ";").replace(".wav", ".WAV") for row in ROWS]
    assert added(["Our recordings", "", "File;Excerpt", *typed, ";"]) == added()


def test_a_column_of_text_is_a_choice_unless_it_is_a_remark(added):
    rules = {"low": "Wiener", "mid": "wiener ", "high": "subtraction", "loud": "Subtraction"}
    rows = [f"{row},{rules[row.split('_')[0]]},by {row[-1]},{row[:3]}" for row in ROWS]
    recordings = added(["file,excerpt,rule,talker,note", *rows])
    assert recordings.feature_names == ("rule: wiener", "rule: subtraction")
    assert [each.features for each in recordings.candidates] == [(1, 0), (1, 0), (0, 1), (0, 1)]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["file,excerpt", *ROWS[:-1]], "'loud' has no file for the excerpt 's2'"),
        (["file,excerpt", *ROWS, ROWS[0]], "line 14: 'low' has a second file"),
        (["file,excerpt", *ROWS[:3]], "needs 2 to 40 candidates"),
        (["file,excerpt", "low_s0.wav,s0", "gone_s0.wav,s0"], r"gone_s0\.wav"),
        (["file,take", *ROWS], "excerpt"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(added, lines, message):
    with pytest.raises(InputError, match=message):
        added(lines)


def test_recordings_are_brought_into_step_and_may_be_made_equally_loud(store, tmp_path):
    sound = np.diff(np.random.default_rng(0).normal(0, 0.05, 24_001))  # It has no infrasound.
    late = np.pad(sound, (4800, 0))  # This is 300 ms.
    for name, samples in {"a": late, "b": sound / 2, "c": late[:24_000]}.items():
        soundfile.write(tmp_path / f"{name}.wav", samples, 16_000, "FLOAT")
    (tmp_path / "table.csv").write_text("file,excerpt\na.wav,1\nb.wav,1\nc.wav,1")
    (library := Library(store.library_store)).add_recordings(tmp_path / "table.csv", GO)
    plain = recordings_setup(HEARING, *library.recording_sets().values(), 0, amplified=False)
    for setup, share in ((plain, 0.5), (equally_loud(plain), 1)):
        stimuli = stimuli_of(setup, store.library_store)
        a, b, c = (stimuli.pressure(option_of(i), setup.compared.start, 0) for i in range(3))
        assert len(a) == len(b) == len(c) == 1.2 * 48_000
        for same in (b / share, c):
            assert np.std(same - a) < 0.02 * np.std(a)
    assert equally_loud(plain).topic.key != plain.topic.key
