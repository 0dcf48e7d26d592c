"""What an audiologist is told to programme was heard, is safe to wear, and is not out of date."""

import io
import json

import numpy as np
import pytest
import soundfile
from scipy.fft import next_fast_len

from tests.app.helpers import (
    GO,
    answer_as_expected,
    begin,
    calibrate,
    edit,
    finish,
    hearing,
    loudest_db_spl,
    shortened_goal,
    try_once,
    tryout_of,
    with_level,
)
from tests.gui.driving import pdf_pages
from tests.hearing.ranges import faults, rendered_db_spl, sii
from tests.reports.visits import finished, stored_visit
from tuner.app import review
from tuner.app.exporting import formats
from tuner.app.history import visit_now
from tuner.app.library.catalogue import bundled_goals
from tuner.app.planning import aid_setup, for_findings_only, visit_setup
from tuner.app.running.runner import Runner
from tuner.app.stimuli import stimuli_of
from tuner.errors import InputError, TunerError
from tuner.gui.paper.pdf import report_pdf
from tuner.hearing.audiology.audiogram import Audiogram, Ear, Threshold
from tuner.hearing.audiology.gain_table import GainTable
from tuner.hearing.levels import a_weighting
from tuner.hearing.safety.headroom import Precautions
from tuner.session import events as ev
from tuner.session.setup import Untuned
from tuner.simulation.patients import SimulatedPatient, apply_all
from tuner.validation import revised

HZ = (250, 500, 1000, 2000, 3000, 4000, 6000, 8000)


def typed(right, left):
    points = [
        Threshold(ear=ear, frequency_hz=hz, level_db_hl=db or 110, no_response=db is None)
        for ear, levels in ((Ear.RIGHT, right), (Ear.LEFT, left))
        for hz, db in zip(HZ, levels, strict=True)
    ]
    return revised(hearing("N3"), audiogram=Audiogram(thresholds=points))


def concluded(store, player, record, results, **options):
    return visit_now(store, stored_visit(store, player, results, record=record, **options)[0].id)


def applied(store, visit):
    """Apply the visit, and give its fit with the bounds that the fit passes."""
    before = store.patient("P-1").hearing
    apply_all(store, visit)
    programme = visit.stored.session.setup.visit.goal.name
    fit = store.patient("P-1").hearing.starting_fit(programme)
    reference = revised(before, fittings=())
    return fit, faults(
        fit, before.starting_fit(programme), reference.starting_fit(), before.audiogram
    )


def dba(pressure):
    frames = next_fast_len(len(pressure), real=True)
    powers = (np.abs(np.fft.rfft(pressure, frames, axis=0)) ** 2).sum(axis=1)
    return 10 * np.log10(a_weighting(np.fft.rfftfreq(frames, 1 / 48_000)) @ powers)


@pytest.mark.parametrize("goal", ["quiet", "sharp", "car"])
def test_without_a_calibration_every_option_is_as_loud_as_the_start(store, player, goal):
    chosen = bundled_goals()[goal]
    chosen = revised(
        chosen, material=revised(chosen.material, excerpts=chosen.material.excerpts[:2])
    )
    record = revised(hearing("N3"), chosen_couplings={})
    setup = visit_setup(record, [chosen])
    session = Runner.start(store, store.add_patient("P-1", record), setup, player).session
    stimuli, start = stimuli_of(setup, None), setup.compared.start_option

    def level_dba(setting):
        fit = session.delivery.fit(session.delivery.with_volume(start | setting))
        return dba(np.concatenate([stimuli.pressure(setting, fit, each) for each in range(2)]))

    settings = {"bass": 9, "treble": 11}, {"bass": -12}, {"treble": 12}
    assert list(map(level_dba, settings)) == pytest.approx([level_dba({})] * 3, abs=1)


def test_the_volume_that_was_heard_is_part_of_the_change_at_every_visit(store, player):
    record, goals = revised(hearing("N3"), simulated=True), [bundled_goals()["quiet"]]
    first_db_spl = rendered_db_spl(record.starting_fit().tables[Ear.LEFT])[1]
    for seed in (4, 0):
        patient = SimulatedPatient.on_visit(
            "typical", seed, list(map(shortened_goal, goals)), 0.3, record
        )
        patient = patient.wanting({"volume": -11, "bass": 9, "treble": 11})
        visit = visit_now(store, patient.visit(store, player, "P-1"))
        session, programme = visit.stored.session, visit.programme
        assert session.conditions.untuned == {"volume": Untuned.TONE_ALONE}
        if seed == 4:
            checked = session.answered_trials[-1].trial
            assert checked.options[checked.expected] == session.result.estimate.setting
            volume_db = session.result.estimate.setting["volume"]
            assert volume_db <= -3
            assert visit.description.changes_db[Ear.LEFT][:, 2] == pytest.approx(volume_db, abs=1)
            assert (programme.tone, visit.report.tone) == ("doubt", "doubt")
            assert "Not heard at its real level" in " ".join(programme.terms)
        apply_all(store, visit)
        record = store.patient("P-1").hearing
    assert rendered_db_spl(record.starting_fit().tables[Ear.LEFT])[1] < first_db_spl + 3


def test_a_lowered_sound_gives_amber_advice_inside_the_range(store, player):
    record = typed((45, 50, 60, 65, 70, 75, 80, 85), (65, 75, 85, 90, 95, 100, None, None))
    record = revised(record, chosen_modes={Ear.LEFT: "aided"})
    results = {"balance": {"balance": -10}, "sharp": {"bass": 8, "treble": 0}}
    visit = concluded(store, player, record, results, precautions=Precautions(tone_alone=True))
    session = visit.reports[-1].session
    assert session.conditions.headroom.lowered_db > 5
    assert (visit.programme.tone, [each.tone for each in visit.reports]) == ("doubt", ["doubt"] * 2)
    assert "Not heard at its real level, but" in " ".join(visit.programme.terms)
    assert applied(store, visit)[1] == set()
    untuned = stimuli_of(session.setup, None).untuned(lowered_db=25, matched=True)
    assert untuned == {"treble": Untuned.LOWERED}


def test_soft_voices_do_not_take_ordinary_speech_past_the_limit(store, player):
    visit = concluded(store, player, hearing("N3", None, 90), {"too-soft": {"soft": 8}})
    assert visit.description.changes_db[Ear.LEFT][0].min() >= 4
    assert "speech would be too loud" in " ".join(visit.programme.terms)
    fit, passed = applied(store, visit)
    assert passed == set()
    assert rendered_db_spl(fit.tables[Ear.LEFT])[1] <= 89.5


STEEP = (15, 15, 25, 50, 60, 65, 70, 70)
BRIGHT = {"bass": 5, "treble": 5}


@pytest.mark.parametrize(
    ("record", "results", "edge"),
    [
        (hearing("N3"), {"too-loud": {"loud": -9}, "clatter": {"loud-treble": -6}}, "compression"),
        (
            typed(STEEP, STEEP),
            {
                "sharp": {"bass": 0, "treble": -8},
                "clatter": {"loud-treble": -7},
                "quiet": {"volume": 3, "bass": 0, "treble": 6},
            },
            "compression",
        ),
        (hearing("N1"), dict.fromkeys(["sharp", "boomy", "muffled"], BRIGHT), "rise"),
    ],
)
def test_goals_and_visits_add_up_to_a_fit_inside_the_range(store, player, record, results, edge):
    visit = concluded(store, player, record, results)
    assert edge in {each for report in visit.reports for each in report.description.edges}
    assert applied(store, visit)[1] == set()
    assert applied(store, concluded(store, player, record, results))[1] == set()


def test_a_goal_that_the_range_has_used_up_ends_at_once_and_says_so(store, player):
    record = hearing("N4")
    applied(store, concluded(store, player, record, {"too-loud": {"loud": -10}}))
    goals = [shortened_goal(bundled_goals()[name]) for name in ("clatter", "balance")]
    clatter, balance = goals
    cut_only = [revised(each, maximum=0) for each in clatter.device.controls]
    clatter = revised(clatter, device=revised(clatter.device, controls=cut_only))
    patient = store.patient("P-1")
    setup = visit_setup(patient.hearing, [clatter, balance])
    runner = with_level(Runner.start(store, patient, setup, player))
    report = visit_now(store, runner.view.stored.id).report
    assert (report.result.ending, report.change_tone) == ("no-range", "neutral")
    assert "leaves this goal no change" in report.verdict
    assert runner.next_goal()


def test_audibility_stops_falling_at_the_allowance(store, player):
    record, indices = hearing("N4"), []
    for _ in range(3):
        softer = {"quiet": {"volume": -3, "bass": 0, "treble": -3}}
        visit = concluded(store, player, record, softer, precautions=Precautions(tone_alone=False))
        fit, _ = applied(store, visit)
        indices.append(sii(fit.tables[Ear.LEFT].array, record.audiogram, Ear.LEFT))
    reference = sii(record.starting_fit().tables[Ear.LEFT].array, record.audiogram, Ear.LEFT)
    assert 0.09 < reference - indices[1] == reference - indices[2] <= 0.1
    assert "too little of speech would be audible" in " ".join(visit.programme.terms)
    assert visit.programme.what_to_change == ["No change to make."]


def test_gains_for_a_corrected_audiogram_are_neither_played_nor_applied(store, player):
    calibrate(store)
    runner = begin(store, player, hearing("N3"))
    answer_as_expected(runner, 3)
    runner.pause()
    edit(store, audiogram=hearing("N1").audiogram)
    player.sounds.clear()
    with pytest.raises(InputError, match="starting fit has changed"):
        runner.go_on(GO)
    going = Runner.reopen(store, runner.view.stored.id, player)
    with pytest.raises(InputError, match="starting fit has changed"):
        going.go_on(GO)
    session_id = store.append(going.view.stored, finished(going.session, None)).id
    review.adjust(store, session_id, ev.Variant(option={"volume": 1, "bass": 0, "treble": 0}))
    assert len(store.stored_session(session_id).session.answered_trials) == 3
    with pytest.raises(InputError, match="far above"):
        try_once(tryout_of(store, player, runner), player, {"volume": 0, "bass": 0, "treble": 0})
    assert player.sounds == []
    fit = review.apply(store, session_id).hearing.starting_fit()
    reference = hearing("N1").starting_fit()
    assert faults(fit, reference, reference, hearing("N1").audiogram) == set()


@pytest.mark.parametrize("result", [{"bass": 0, "treble": -5}, None])
def test_a_result_on_a_wrong_audiogram_cannot_be_applied(store, player, result):
    visit = concluded(store, player, hearing("N3"), {"sharp": result})
    edit(store, audiogram=hearing("N1").audiogram)
    with pytest.raises(InputError, match="Do not fit this"):
        review.apply(store, visit.stored.id)


def test_too_loud_in_a_later_goal_withdraws_the_fit_that_it_began_from(store, player):
    (first,) = stored_visit(store, player, {"muffled": {"bass": 0, "treble": 8}}, later=["quiet"])
    assert visit_now(store, first.id).programme.tone == "change"
    runner = Runner.reopen(store, first.id, player)
    for _ in range(2):
        runner.go_on(GO)
    with pytest.raises(TunerError, match="starting fit is too loud"):
        runner.too_loud(GO)
    finish(runner)
    for programme in visit_now(store, first.id).programmes:
        (said,) = programme.what_to_change
        assert (said[:15], programme.tone, programme.table) == ("Do not fit this", "harm", None)


def test_every_export_is_judged_by_todays_record(store, player, styled_app):
    before = concluded(
        store, player, hearing("N3"), {"quiet": {"volume": 4, "bass": 0, "treble": 0}}
    )
    edit(store, audiogram=hearing("N3", None, 85).audiogram)
    visit, known = visit_now(store, before.stored.id), formats(report_pdf, store.library_store)
    exported = {name: each.content(visit) for name, each in known.items()}

    assert (before.report.tone, visit.report.tone) == ("change", "harm")
    for name in ("gains", "openmha", "apo", "after", "json"):
        assert b"Do not fit this" in exported[name], name
    first_page = pdf_pages(io.BytesIO(exported["pdf"]))[0]
    assert "Do not fit this" in first_page
    assert "up 4" not in first_page
    assert b"left 84 dB SPL, right 84" in exported["openmha"]
    after = soundfile.read(io.BytesIO(exported["after"]))[0]
    assert (loudest_db_spl([after]) - 10 <= 84.5).all()
    now, then = (json.loads(known["json"].content(each)) for each in (visit, before))
    assert [now[key] for key in ("setting", "change_db")] == [then["setting"], then["change_db"]]
    with pytest.raises(InputError, match="Do not fit this"):
        review.apply(store, visit.stored.id)


@pytest.mark.parametrize("typed_gains", [False, True])
def test_withdrawing_an_override_takes_its_gains_away(store, player, typed_gains):
    record = hearing("N3")
    if typed_gains:
        record = record.measured({Ear.LEFT: GainTable.of(np.full((3, 9), 15.0))})
    session_id = concluded(store, player, record, {"sharp": None}).stored.id
    review.adjust(store, session_id, ev.Variant(option={"bass": 3, "treble": -3}))
    stale = review.apply(store, session_id)
    assert stale.hearing.starting_fit().tables != record.starting_fit().tables
    assert stale.hearing.reference() == record.starting_fit()

    review.adjust(store, session_id, None)
    store.save_patient(stale)
    now = store.patient("P-1").hearing
    assert now.starting_fit() == record.starting_fit()
    assert [each.origin for each in now.fittings][-2:] == ["override", "withdrawal"]


def test_confirming_the_present_gains_unchanged_does_not_move_the_reference(store, player):
    record = hearing("N3")
    applied(store, concluded(store, player, record, {"sharp": {"bass": 0, "treble": -5}}))
    now = store.patient("P-1").hearing
    assert now.measured(now.present_gains) == now
    assert now.measured({}).starting_fit() == record.starting_fit()


def test_a_prescription_is_not_called_worn(store, player, styled_app):
    visit = concluded(store, player, hearing("N3"), {"sharp": BRIGHT, "quiet": None})
    content = formats(report_pdf, store.library_store)["pdf"].content(visit)
    text = " ".join(pdf_pages(io.BytesIO(content)))
    assert "NAL-RP" in text
    assert "worn" not in text
    assert "came with" not in text


def test_a_worn_fit_that_has_left_the_range_is_brought_back_in(store, player):
    applied(store, concluded(store, player, hearing("N3"), {"too-soft": {"soft": 10}}))
    edit(store, audiogram=hearing("N3", None, 90).audiogram)
    worn = store.patient("P-1").hearing
    setup = revised(visit_setup(worn, [shortened_goal(bundled_goals()["too-soft"])]), seed=1)
    runner = with_level(Runner.start(store, store.patient("P-1"), setup, player))
    visit = visit_now(store, finish(runner).id)
    assert "The start was too loud or outside the fitting range" in " ".join(visit.programme.terms)
    fit, passed = applied(store, visit)
    assert passed == set()
    levels_db_spl = [
        rendered_db_spl(each.tables[Ear.LEFT])[1] for each in (worn.starting_fit(), fit)
    ]
    assert levels_db_spl[0] > 89.5 > levels_db_spl[1]


def test_a_session_outside_the_range_gives_findings_and_no_advice(store, player):
    calibrate(store)
    record = hearing("N4")
    runner = begin(store, player, record, compared=for_findings_only(aid_setup(record)).compared)
    soft = {"volume": -12, "bass": 0, "treble": 0}
    assert runner.session.delivery.fit(soft).apart_db(record.starting_fit()) == pytest.approx(12)
    session_id = finish(runner).id
    review.adjust(store, session_id, ev.Variant(option=soft))
    programme = visit_now(store, session_id).programme
    assert (programme.what_to_change, programme.tone) == (["No change to make."], "neutral")
    assert "findings and no advice" in " ".join(programme.terms)
    with pytest.raises(InputError, match="recommends no change"):
        review.apply(store, session_id)
