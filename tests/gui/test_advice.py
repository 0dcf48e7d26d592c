"""The windows give a result as advice only as far as it was heard, and as the record allows."""

from PySide6.QtWidgets import QLabel

from tests.app.helpers import calibrate
from tests.gui.driving import pdf_pages
from tests.gui.held_player import HeldPlayer
from tests.reports.visits import stored_visit
from tuner.app.history import visit_now
from tuner.gui.pages.appointment import Step
from tuner.hearing.audiology.audiogram import Ear, Measure

LOUDER = {"muffled": {"bass": 0, "treble": 6}, "quiet": {"volume": 4, "bass": 0, "treble": 0}}
OBJECTION = "Do not fit this: by today’s record, speech would be too loud."


def texts(widget):
    return [label.text() for label in widget.findChildren(QLabel) if label.isVisible()]


def test_discomfort_entered_after_a_result_rules_it_out_wherever_it_is_shown(
    launch, store, pick_file, tmp_path
):
    stored_visit(store, HeldPlayer(), LOUDER)
    app = launch()
    step = app.page.result
    app.until(lambda: app.listed_outcomes == ["2 of 2 confirmed"] * 2 + ["Confirmed"] * 2)
    app.open_listed_result()
    assert (app.answer_tones[-1], step.programmed.isEnabled()) == ("change", True)

    app.click(app.page.tabs[Step.AUDIOGRAM])
    app.click(app.page.audiogram.measures[Measure.DISCOMFORT])
    for ear in Ear:
        app.type(app.page.audiogram.cells[ear, 2000], "80")
    app.click(app.page.tabs[Step.RESULT])
    app.until(lambda: " ".join(texts(step.summary)).count(OBJECTION) == 2)
    assert (app.answer_tones[0], step.programmed.isVisible()) == ("harm", False)
    assert not {"harm", "change"} & set(app.answer_tones[1:])
    concerns = visit_now(store, step.report.stored.id).concerns
    assert concerns
    assert all(each.text in " ".join(texts(step.summary)) for each in concerns)
    app.click(step.turn)
    for plot in step.evidence.maps.values():
        assert "Discomfort" in [curve.name for curve in plot.chart.key]

    app.export("pdf", tmp_path / "out.pdf", pick_file)
    *audiologists_pages, _ = pdf_pages(tmp_path / "out.pdf")
    assert all(OBJECTION in page for page in audiologists_pages)

    app.click(app.window.tabs[app.window.patients])
    assert "Confirmed" not in app.listed_outcomes
    app.until(lambda: app.listed_outcomes == ["Do not fit this"] * 4)


def test_an_uncalibrated_result_is_amber_and_says_why(app):
    app.reach_first_pair()
    app.confirm_result()
    assert set(app.answer_tones) == {"doubt"}
    app.until(lambda: "Confirmed, with a doubt" in texts(app.page.result.summary))
    assert any(t.startswith("Not heard at its real level") for t in texts(app.page.result.summary))


def test_a_session_that_ignores_the_range_gives_findings_and_nothing_to_apply(app):
    calibrate(app.store, "test output")
    app.reach_goal_step()
    app.tick(app.page.goal.custom.choices.findings_only)
    app.click(app.page.next)
    app.accept_level()
    app.confirm_result()
    step = app.page.result
    assert step.report.verdict_title == "Confirmed"
    assert "gives findings and no advice" in app.result_text
    assert (app.answer_tones[0], step.report.description.changes) == ("neutral", [])
    assert (step.review.isVisible(), step.programmed.isVisible()) == (True, False)
