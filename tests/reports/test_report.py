"""What the report says, and what its PDF holds on which page."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.app.helpers import report_of, visit_report
from tests.gui.driving import pdf_pages
from tests.reports.typing_in import typed_in
from tuner.app.library.wording import bundled_translations, left_in_english, load_wording
from tuner.gui.paper.pdf import report_pdf
from tuner.reports.printed.take_home import take_home
from tuner.session import events as ev
from tuner.session.verdict import Verdict

TONE_AND_VOLUME = {"volume": 4, "bass": 0, "treble": -5}


@pytest.fixture
def ended(finished_record):
    """Gives the uncalibrated session with another verdict, and any later events."""

    def end(verdict, *events, setting=TONE_AND_VOLUME, **changes):
        session = finished_record.session
        estimate = session.estimate.model_copy(update={"setting": setting})
        changes |= {"verdict": verdict, "estimate": estimate}
        result = session.result.model_copy(update=changes)
        session = replace(session, result=result, estimate=estimate)
        for event in events:
            session = session.after(event)
        return replace(finished_record, session=session)

    return end


def answer_of(record):
    return visit_report([record]).programme


def pages(records, translation=""):
    """It is drawn away from the GUI thread, as in the app."""
    with ThreadPoolExecutor() as pool:
        content = pool.submit(report_pdf, records, load_wording(translation)).result()
    return pdf_pages(io.BytesIO(content))


@pytest.mark.parametrize(
    ("verdict", "tones", "answer"),
    [
        (Verdict.CONFIRMED, ("change", "change"), "Both aids, all levels"),
        (Verdict.KEEP_START, ("neutral", "neutral"), "No change to make."),
        (Verdict.UNCONFIRMED, ("doubt", "neutral"), "No change to make."),
        (Verdict.INCONSISTENT, ("doubt", "neutral"), "No change to make."),
        (Verdict.TOO_FEW, ("doubt", "neutral"), "No change to make."),
        (Verdict.TOO_LOUD, ("harm", "harm"), "Lower the starting fit."),
    ],
)
def test_only_a_confirmed_result_is_a_change_to_make(ended, verdict, tones, answer):
    visit = visit_report([ended(verdict)])
    assert (visit.report.tone, visit.programme.tone) == tones
    assert visit.programme.what_to_change[0].startswith(answer)


def test_uncalibrated_volume_is_left_out_of_a_result_and_kept_in_an_override(ended):
    result = answer_of(ended(Verdict.CONFIRMED))
    override = answer_of(ended(Verdict.UNCONFIRMED, ev.Adjusted(option=TONE_AND_VOLUME)))
    for report, at_1500_and_6000_hz in ((result, [0, -5]), (override, [4, -1])):
        assert typed_in(report.what_to_change)["left"][1, [3, 7]].tolist() == at_1500_and_6000_hz
    assert "Volume is left out" in " ".join(result.terms)
    assert "Volume is left out" not in " ".join(override.terms)


def test_a_confirmed_change_of_uncalibrated_volume_alone_says_why_nothing_changes(ended):
    report = answer_of(ended(Verdict.CONFIRMED, setting=TONE_AND_VOLUME | {"treble": 0}))
    assert report.what_to_change == ["No change to make."]
    assert "Volume is left out" in " ".join(report.terms)


@pytest.mark.parametrize("verdict", [Verdict.KEEP_START, Verdict.TOO_FEW])
def test_a_start_that_had_to_be_lowered_is_never_to_be_kept(ended, verdict):
    record = ended(verdict, start={"volume": -2, "bass": 0, "treble": 0})
    report = report_of(record)
    assert answer_of(record).what_to_change[0].startswith("Lower the starting fit")
    assert not re.search("Keep|change nothing", report.verdict_title + report.verdict)


def test_an_override_of_one_ear_lowers_the_audibility_of_that_ear_alone(ended):
    flat = dict.fromkeys(TONE_AND_VOLUME, 0)
    softer = ev.Adjusted(option=flat, by_ear={"left": flat | {"volume": -10}})
    report = report_of(ended(Verdict.KEEP_START, softer))
    index = report.description.audibility
    assert index["override"]["right"] == index["start"]["right"]
    drop = index["start"]["left"] - index["override"]["left"]
    assert report.warnings[0].endswith(f"the SII falls by {drop:.2f} in the left ear.")


def test_harm_is_the_first_warning_and_turns_the_change_red(ended):
    loud = ev.Adjusted(option=dict.fromkeys(TONE_AND_VOLUME, 10), over_limit=True)
    report = report_of(ended(Verdict.CONFIRMED, loud))
    assert report.warnings[0] == "The override is louder than this patient’s limit."
    assert [each.tone for each in report.concerns[:3]] == ["harm", "doubt", "doubt"]
    assert report.change_tone == "harm"
    words = load_wording("")
    ((_, changes),) = take_home(visit_report([report.record]), words).changes
    assert changes[-1] == words.home_to_check


def test_the_calibration_is_listed_once_after_a_resume(finished_record):
    session = finished_record.session
    again = replace(session, events=(*session.events, *session.logged(ev.LevelSet)))
    rows = report_of(replace(finished_record, session=again)).method.rows
    assert [name for name, _ in rows].count("Calibration") == 1


@pytest.mark.parametrize("language", ["English", "French", "German", "Spanish"])
def test_the_last_page_is_the_patients_in_their_language(ended, language, styled_app):
    translation = bundled_translations()[language]
    record, words = ended(Verdict.CONFIRMED), load_wording(translation)
    page = pages([record], translation)[-1]
    assert not left_in_english(translation)
    assert page.startswith(words.home_title)
    for text in (words.asking(record.session.setup.question), words.home_new, words.home_both):
        assert " ".join(text.split()) in page
    assert " ".join(words.home_high_softer.split()) in page
    assert "dB" not in page
