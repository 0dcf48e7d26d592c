"""What the report says, and what its PDF holds on which page."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.app.helpers import adjusted, report_of, visit_report, warnings_of
from tests.gui.driving import pdf_pages
from tests.reports.typing_in import typed_in
from tuner.app.library.wording import bundled_translations, left_in_english, load_wording
from tuner.gui.paper.pdf import report_pdf
from tuner.reports.printed.document import take_home
from tuner.session import events as ev
from tuner.session.verdict import Verdict

TONE_AND_VOLUME = {"volume": 4, "bass": 0, "treble": -5}


@pytest.fixture
def ended(finished_record):
    """Gives the uncalibrated session with another verdict."""

    def end(verdict, **changes):
        session, setting = finished_record.session, TONE_AND_VOLUME
        estimate = session.estimate.model_copy(update={"setting": setting})
        changes |= {"verdict": verdict, "estimate": estimate, "fit": session.delivery.fit(setting)}
        result = session.result.model_copy(update=changes)
        session = replace(session, result=result, estimate=estimate)
        return replace(finished_record, session=session)

    return end


def answer_of(record):
    return visit_report([record]).programme


def pages(records, translation=""):
    """It is drawn away from the GUI thread, as in the app."""
    with ThreadPoolExecutor() as pool:
        content = pool.submit(report_pdf, visit_report(records), load_wording(translation)).result()
    return pdf_pages(io.BytesIO(content))


@pytest.mark.parametrize(
    ("verdict", "tones", "answer"),
    [
        (Verdict.CONFIRMED, ("doubt", "doubt"), "Both aids, all levels"),
        (Verdict.KEEP_START, ("neutral", "neutral"), "Optional, and not checked blind:"),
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


def test_an_uncalibrated_change_keeps_its_volume_and_says_how_it_was_heard(ended):
    record = ended(Verdict.CONFIRMED)
    answer = answer_of(record)
    assert typed_in(answer.what_to_change)["left"][1, [3, 7]].tolist() == [4, -1]
    assert "Not heard at its real level" in " ".join(answer.terms)
    for verdict, is_warned in ((Verdict.CONFIRMED, False), (Verdict.UNCONFIRMED, True)):
        warnings = [each.text for each in visit_report([ended(verdict)]).concerns]
        assert any(each.startswith("Uncalibrated") for each in warnings) == is_warned
    words = load_wording("")
    ((_, changes),) = take_home(visit_report([record]), words).changes
    assert changes[-1] == words.home_to_check


@pytest.mark.parametrize("verdict", [Verdict.KEEP_START, Verdict.TOO_FEW])
def test_a_start_that_had_to_be_lowered_is_never_to_be_kept(ended, verdict):
    record = ended(verdict, start={"volume": -2, "bass": 0, "treble": 0})
    report = report_of(record)
    assert answer_of(record).what_to_change[0].startswith("Lower the starting fit")
    assert not re.search("Keep|change nothing", report.verdict_title + report.verdict)


def test_an_override_of_one_ear_lowers_the_audibility_of_that_ear_alone(ended):
    flat = dict.fromkeys(TONE_AND_VOLUME, 0)
    record = ended(Verdict.KEEP_START)
    report = report_of(
        replace(record, session=adjusted(record.session, flat, left=flat | {"volume": -10}))
    )
    index = report.description.content["audibility"]
    assert index["override"]["right"] == index["start"]["right"]
    assert index["start"]["left"] - index["override"]["left"] == pytest.approx(0.1, abs=0.011)
    assert any(each.endswith("is lower by 0.10 in the left ear.") for each in warnings_of(report))


def test_the_calibration_is_listed_once_after_a_resume(finished_record):
    session = finished_record.session
    again = replace(session, events=(*session.events, *session.logged(ev.LevelSet)))
    rows = report_of(replace(finished_record, session=again)).method.rows
    assert [name for name, _ in rows].count("Calibration") == 1


@pytest.mark.parametrize("language", ["English", "French", "German", "Spanish"])
def test_the_second_page_is_the_patients_in_their_language(ended, language, styled_app):
    translation = bundled_translations()[language]
    record, words = ended(Verdict.CONFIRMED), load_wording(translation)
    page = pages([record], translation)[1]
    assert not left_in_english(translation)
    assert page.startswith(words.home_title)
    for text in (words.asking(record.session.setup.question), words.home_new, words.home_both):
        assert " ".join(text.split()) in page
    assert " ".join(words.home_low_louder.split()) in page
    assert "dB" not in page
