"""A session keeps to the gain that each ear's coupling can deliver."""

from itertools import product

import numpy as np
import pytest

from tests.measuring import gain_error_db
from tuner.app.planning import aid_setup
from tuner.app.stimuli import stimuli_of
from tuner.devices.delivery import Delivery
from tuner.devices.device import load_device
from tuner.hearing.audiology.audiogram import Ear, Measure, Threshold
from tuner.hearing.audiology.coupling import Coupling, suggested_coupling
from tuner.hearing.audiology.fit import EarMode
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, GainTable
from tuner.hearing.audiology.prescriptions import RULES, Prescription
from tuner.hearing.audiology.standard_audiograms import STANDARD_DB_HL, standard_audiogram
from tuner.hearing.dsp.aid import process
from tuner.hearing.levels import at_level, speech_shaped_noise
from tuner.hearing.safety.headroom import Precautions
from tuner.session.setup import Untuned
from tuner.session.trial import Role
from tuner.simulation.listeners import cohort_listener
from tuner.simulation.patients import silent_start
from tuner.simulation.silent_sessions import sit_silently
from tuner.storage.patient import Hearing
from tuner.validation import revised

DEVICE = load_device("hearing-aid")
OCTAVES = [FREQUENCIES_HZ.index(hz) for hz in (250, 500, 1000, 2000, 4000)]
RANGES_DB = {
    Coupling.OPEN: ([0, 0, 0, -2, -2], [3, 10, 20, 30, 30]),
    Coupling.DOME: ([0, 0, -2, -6, -8], [10, 22, 32, 38, 35]),
    Coupling.VENTED: ([0, 0, -6, -12, -15], [20, 35, 45, 45, 40]),
    Coupling.CLOSED: ([-3, -10, -20, -25, -25], [60, 65, 65, 60, 55]),
}

DEEP_BASS = """
format = 1
name = "deep-bass"
title = "Deep bass and treble"
[[controls]]
name = "deep"
label = "Deep bass"
unit = "dB"
minimum = -12
maximum = 12
step = 1
jnd = 3.7
ideal_sd = 6
shape = { frequencies_hz = [250, 500], gain_db = [1, 0] }
[[controls]]
name = "treble"
label = "Treble"
unit = "dB"
minimum = -12
maximum = 12
step = 1
jnd = 6.8
ideal_sd = 6
shape = { frequencies_hz = [2000, 4000], gain_db = [0, 1] }
"""


def setup_for(name, coupling):
    hearing = Hearing(
        audiogram=standard_audiogram(name, name),
        chosen_modes=dict.fromkeys(Ear, EarMode.AIDED),
        chosen_couplings=dict.fromkeys(Ear, coupling),
    )
    setup = aid_setup(hearing)
    material = revised(setup.material, excerpts=setup.material.excerpts[:6], clip_s=0.3)
    return revised(setup, material=material, seed=1, precautions=Precautions(tone_alone=True))


def assert_deliverable(fit, coupling):
    floor_db, ceiling_db = RANGES_DB[coupling]
    for table in fit.tables.values():
        assert (floor_db <= table.array[:, OCTAVES]).all()
        assert (table.array[:, OCTAVES] <= ceiling_db).all()


@pytest.mark.parametrize(("name", "coupling"), list(product(STANDARD_DB_HL, Coupling)))
def test_no_setting_of_a_standard_audiogram_leaves_the_couplings_range(name, coupling):
    compared = setup_for(name, coupling).compared
    for corner in product((-12, 0, 12), repeat=3):
        assert_deliverable(Delivery(DEVICE, compared.start).fit(DEVICE.setting(corner)), coupling)


@pytest.mark.parametrize("coupling", Coupling)
def test_a_session_asks_only_about_differences_that_are_delivered(coupling):
    setup = setup_for("S2", coupling)
    session = sit_silently(*silent_start(setup), cohort_listener(DEVICE, 3))

    assert_deliverable(session.result.fit, coupling)
    for asked in session.asked(Role.LEARNING):
        a, b = (session.delivery.fit(each).tables[Ear.LEFT].array for each in asked.trial.options)
        assert np.abs(a - b).max() >= 3


@pytest.mark.parametrize("coupling", Coupling)
@pytest.mark.parametrize("vector", [(0, 0, 0), (12, -12, 12), (-12, 12, -12)])
def test_the_rendered_gain_is_the_reported_table(coupling, vector):
    fit = Delivery(DEVICE, setup_for("N3", coupling).compared.start).fit(DEVICE.setting(vector))
    for input_db_spl in (50, 65, 80):
        source = at_level(speech_shaped_noise(96_000, seed=1), input_db_spl)
        table_db = fit.tables[Ear.LEFT].at(input_db_spl)
        assert np.abs(gain_error_db(source[:, 0], process(source, fit)[:, 0], table_db)).max() < 1.5


def test_a_control_that_an_open_dome_hides_is_held(tmp_path):
    (tmp_path / "aid.toml").write_text(DEEP_BASS)
    held = {}
    for coupling in (Coupling.OPEN, Coupling.CLOSED):
        setup = setup_for("N2", coupling)
        compared = revised(setup.compared, device=load_device(tmp_path / "aid.toml"))
        held[coupling] = stimuli_of(revised(setup, compared=compared), None).untuned(
            0, matched=False
        )
    assert held == {Coupling.OPEN: {"deep": Untuned.COUPLING}, Coupling.CLOSED: {}}


@pytest.mark.parametrize(
    ("name", "coupling"),
    [("N1", "open"), ("S1", "open"), ("N3", "vented"), ("N5", "closed"), ("N7", "closed")],
)
def test_the_suggestion_closes_as_the_loss_grows(name, coupling):
    assert suggested_coupling(standard_audiogram(name, name), Ear.LEFT, None) == coupling


def test_present_gains_that_an_open_dome_could_not_give_rule_it_out():
    worn = GainTable.of(np.full((3, 9), 15.0))
    assert suggested_coupling(standard_audiogram("N1", "N1"), Ear.LEFT, worn) is Coupling.VENTED


@pytest.mark.parametrize("rule", RULES)
def test_a_prescription_does_not_put_its_highest_gain_where_there_was_no_response(rule):
    audiogram = standard_audiogram("S3", "S3")
    for hz in (4000, 6000, 8000):
        point = Threshold(ear=Ear.LEFT, frequency_hz=hz, level_db_hl=110, no_response=True)
        audiogram = audiogram.including(point, Measure.AIR)
    gain_db = Prescription.named(rule).table(audiogram, Ear.LEFT).at(65)
    assert FREQUENCIES_HZ[np.argmax(gain_db)] < 4000
