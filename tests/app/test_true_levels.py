"""Levels against the published tables of earphones, and the spectra of the sounds themselves."""

import datetime

import numpy as np
import pytest
from scipy.signal import welch

from tests.app.helpers import (
    GO,
    begin,
    calibrate,
    calibration,
    finish,
    hearing,
    until_loud,
)
from tests.measuring import loudest_125_ms_db
from tuner.app import planning
from tuner.app.history import SafeguardsReader
from tuner.app.library.catalogue import bundled_goals
from tuner.app.station.audio_output import AudioOutput
from tuner.app.stimuli import read_clip, stimuli_of
from tuner.audio.stimuli.sounds import Excerpts
from tuner.errors import AudioError
from tuner.hearing.audiology.audibility import Speech
from tuner.hearing.audiology.audiogram import Audiogram, Ear, Threshold
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ
from tuner.hearing.dsp.output_stage import Limit
from tuner.hearing.levels import at_level, ramped, tone
from tuner.hearing.safety import discomfort
from tuner.hearing.safety.calibration import Calibration
from tuner.readers.calibration_form import CalibrationForm
from tuner.reports import phrases

HZ = (500, 1000, 2000, 4000)
RETSPL_DB = {"HDA 200": (11, 5.5, 4.5, 9.5), "DD45": (13, 6, 8, 9), "ER-3A": (5.5, 0, 3, 5.5)}
PRINTED_DB = {"HDA 200": (-2.5, -3.5, -5, -13), "DD45": (-7, -3.5, -7, -8)}
FLAT = {ear: dict.fromkeys(HZ, 100) for ear in Ear}


def typed(earphone, corrections_db=(), tones_hz=HZ):
    """The earphones are flat on the coupler, where full scale is 130 dB SPL."""
    return CalibrationForm(
        {"earphone": earphone, "coupler": "its own", "system_volume": "100%"},
        {ear: dict.fromkeys(tones_hz, "100") for ear in Ear},
        dict(zip(HZ, map(str, corrections_db), strict=False)),
    ).calibration("headphones", datetime.date(2026, 1, 1))


def on_coupler_db_spl(made, hz, level_db_spl, limit_db_spl=110):
    sound = ramped(at_level(tone(hz, 24_000), level_db_spl)).repeat(2, axis=1)
    output = made.output(dict.fromkeys(Ear, Limit.at(limit_db_spl)))
    return loudest_125_ms_db(output.deliver(sound).samples[:, 0]) + 130


def reversed_corrections():
    return {
        "readings_db_spl": FLAT,
        "free_field_db": dict(zip(HZ, PRINTED_DB["HDA 200"], strict=True)),
    }


@pytest.mark.parametrize(
    ("made", "printed_db"),
    [
        (typed("HDA 200 or DD450"), PRINTED_DB["HDA 200"]),
        (typed("DD45", [9] * 4), PRINTED_DB["DD45"]),
        (typed("Another", PRINTED_DB["HDA 200"]), PRINTED_DB["HDA 200"]),
    ],
)
def test_the_coupler_gets_as_much_more_as_the_maker_prints(made, printed_db):
    levels_db_spl = [on_coupler_db_spl(made, hz, 70) for hz in HZ]
    assert levels_db_spl == pytest.approx(70 - np.array(printed_db), abs=0.3)
    assert (made.level_only, made.looks_reversed) == (False, False)


def test_inserts_are_corrected_and_one_tone_corrects_nothing():
    inserts = typed("Inserts (ER-3A)")
    assert on_coupler_db_spl(inserts, 4000, 70 - 5.4) == pytest.approx(70 + 5.5, abs=0.3)
    assert not inserts.looks_reversed
    assert on_coupler_db_spl(typed("HDA 200", tones_hz=[1000]), 1000, 70) == pytest.approx(
        70, abs=0.1
    )


@pytest.mark.parametrize("tones_hz", [[1000], HZ])
@pytest.mark.parametrize(
    ("name", "model"),
    [("Sennheiser hda200", "HDA 200"), ("DD450", "HDA 200"), ("dd 45", "DD45"), ("ER-3A", "ER-3A")]
    + [("Unnamed", model) for model in RETSPL_DB],
)
def test_no_tone_comes_near_a_discomfort_level_on_any_earphone(name, model, tones_hz):
    """The free field's thresholds and the makers' corrections disagree by up to 0.4 dB."""
    made = typed(name, tones_hz=tones_hz)
    for hz, retspl_db in zip(HZ, RETSPL_DB[model], strict=True):
        audiogram = Audiogram(discomfort=[Threshold(ear=Ear.LEFT, frequency_hz=hz, level_db_hl=80)])
        limit_db_spl = discomfort.limit_db_spl(audiogram, Ear.LEFT, made.zero_hl_db_spl)
        level_db_hl = on_coupler_db_spl(made, hz, 105, limit_db_spl) - retspl_db
        assert level_db_hl <= 75 + (0.05 if made.level_only else 0.45)
        if made.level_only and name != "Unnamed":
            assert level_db_hl == pytest.approx(75, abs=0.2)


@pytest.mark.parametrize(
    ("changes", "limit_db_spl"),
    [
        ({"earphone": "HDA 200"}, 99.5),
        ({"earphone": "ER-3A"}, 95),
        ({"earphone": "Unnamed"}, 95),
        ({"readings_db_spl": FLAT, "free_field_db": dict.fromkeys(HZ, 3)}, 89.6),
    ],
)
def test_a_session_takes_the_table_of_the_earphone_that_plays(store, player, changes, limit_db_spl):
    calibrate(store, **changes)
    runner = begin(store, player, hearing("N1", discomfort_db_hl=100))
    assert runner.session.limits[Ear.LEFT].loudest_db_spl == pytest.approx(limit_db_spl)


@pytest.mark.parametrize(("turned", "correction_db"), [(True, 13), (False, -13)])
def test_reversed_corrections_are_not_used_until_settled(store, player, turned, correction_db):
    calibrate(store, **reversed_corrections())
    with pytest.raises(AudioError, match="look reversed"):
        begin(store, player, hearing("N1"))
    assert not player.sounds
    audio_output = AudioOutput(player, store.folder)
    audio_output.change_station(lambda station: station.with_sign_settled("headphones", turned))
    made = begin(store, player, hearing("N1")).session.calibration
    assert on_coupler_db_spl(made, 4000, 70) == pytest.approx(70 + correction_db, abs=0.3)


def test_a_result_heard_on_reversed_corrections_says_so(store, player, monkeypatch):
    calibrate(store, **reversed_corrections())
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(Calibration, "looks_reversed", False)
        record = finish(begin(store, player, hearing("N1")))
    assert "look reversed" in phrases.unreal_level([record.session])[0]


@pytest.mark.parametrize("resumed", [False, True])
def test_too_loud_is_no_louder_on_other_earphones(store, player, resumed):
    """At 500 Hz, a level on the inserts' coupler sounds 5.5 dB louder than on the HDA 200's."""
    calibrate(store)
    runner = begin(store, player, hearing("N1"))
    runner.listen(until_loud(runner), GO)
    runner.too_loud(GO)
    runner.pause()
    pressed_db_spl = runner.session.limits[Ear.LEFT].loudest_db_spl
    safeguards = SafeguardsReader(store).of_patient(
        store.patient("P-1"), runner.view.stored.id * resumed
    )
    limits_db_spl = safeguards.too_loud_db_spl(calibration(earphone="ER-3A"))
    assert limits_db_spl[Ear.LEFT] == pytest.approx(pressed_db_spl - 5.5)
    assert safeguards.too_loud_db_spl(calibration(earphone="DD45")).get(Ear.LEFT) <= pressed_db_spl


def test_the_sii_in_the_car_comes_from_the_sounds_own_spectra():
    record = hearing("N3")
    setup = planning.visit_setup(record, [bundled_goals()["car"]])
    spectra = stimuli_of(setup, None).spectra
    scenes = Excerpts(setup.material, lambda clip: read_clip(None, clip))
    hz, density = welch(scenes.scene(0).noise[:, 0], 48_000, nperseg=4096)
    octaves = [
        (hz > centre / 2**0.5) & (hz < centre * 2**0.5) for centre in 250 * 2 ** np.arange(6)
    ]
    measured_db = [10 * np.log10(density[each].mean()) for each in octaves]
    assert spectra.noise_db == pytest.approx(measured_db, abs=1.5)

    speech = Speech(record.audiogram, setup.material.input_db_spl, spectra)
    start_db = record.starting_fit().tables[Ear.LEFT].array
    treble_db = np.array(FREQUENCIES_HZ) >= 2000
    indices = [speech.index(Ear.LEFT, start_db - cut * treble_db) for cut in (0, 6, 12)]
    assert indices == pytest.approx([0.54, 0.46, 0.38], abs=0.02)
