"""Whole appointments in the real windows."""

import csv
import json

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.app.helpers import visit_report
from tests.gui.driving import Driver, pdf_pages
from tuner import load_device
from tuner.app.running.tryout import Tried
from tuner.app.running.view import Stage
from tuner.audio.playback.player import SilentPlayer
from tuner.gui.common import dialogs
from tuner.gui.pages.appointment import Step
from tuner.gui.shell.demo import Demo
from tuner.hearing.audiology.audiogram import Ear
from tuner.reports.concerns import Tone
from tuner.session import events as ev
from tuner.simulation.demo_clinic import open_demo_clinic
from tuner.simulation.listeners import cohort_listener

DEVICE = load_device("hearing-aid")


@pytest.mark.styled
def test_from_a_new_patient_to_the_exports(app, pick_file, tmp_path):
    app.add_patient("<b>Ö")
    app.type_audiogram()
    app.click(app.page.next)
    medium = [label.text() for label in app.page.fit.ears[Ear.LEFT].cells[1]]
    assert medium[:3] == ["0.1", "9.1", "19.7"]
    app.click(app.page.next)
    app.choose(app.page.goal.custom.choices.noise, "Babble")
    app.click(app.page.goal.custom.preview)
    app.until(lambda: app.player.sounds)
    app.click(app.page.next)
    app.accept_level()

    listener, given = cohort_listener(DEVICE, seed=3), []
    listener.want({"bass": -6, "treble": 3})  # By ear, no option is louder or softer than another.
    while app.view.stage is not Stage.DONE:
        given.append(listener.choose(app.view.session.pending.options).preferred)
        app.answer(given[-1])
    app.booth.close()
    app.until(app.page.result.summary.isVisible)
    setting = app.view.session.result.estimate.setting
    assert np.abs(DEVICE.vector(setting) - DEVICE.vector(listener.ideal)).mean() < 3

    for name in ("pdf", "json", "csv"):
        app.export(name, tmp_path / f"out.{name}", pick_file)
    exported = json.loads((tmp_path / "out.json").read_text())
    assert (exported["patient"], exported["setting"]) == ("<b>Ö", setting)
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    labels = {0: "A", 1: "B", None: "no difference"}
    assert [row["answer"] for row in rows] == [labels[g] for g in given]
    first_page, _ = pdf_pages(tmp_path / "out.pdf")
    for text in ("<b>Ö", "Speech in babble", "Uncalibrated", "not a certified"):
        assert text in first_page
    programme = visit_report([app.view.stored]).programme
    assert exported["what_to_change"] == programme.what_to_change
    for line in (
        map(" ".join, programme.table.rows) if programme.needs_table else programme.what_to_change
    ):
        assert line in first_page
        assert line in app.result_text.replace("\n", " ")


@pytest.mark.usefixtures("searches_made_anew")
def test_after_a_quit_the_session_resumes_with_the_same_estimate_and_pair(launch):
    before = launch()
    before.reach_first_pair()
    for preferred in (0, None, 1):
        before.answer(preferred)
    left = before.view.session
    before.window.close()

    after = launch()
    after.click(after.window.patients.record.resume)
    after.until(lambda: after.page.step is Step.LISTEN)
    assert not after.player.sounds
    after.click(after.page.listen.go_on)
    after.accept_level()
    assert (after.view.session.estimate, after.view.session.pending) == (
        left.estimate,
        left.pending,
    )


def test_a_finished_session_opens_from_the_list(app):
    app.reach_first_pair()
    app.answer(0)
    app.finish()
    shown = app.result_text
    app.click(app.window.tabs[app.window.patients])
    app.open_listed_result()
    assert app.page.step is Step.RESULT
    assert app.result_text == shown
    app.click(app.page.result.turn)
    assert "The audiologist ended the session" in app.result_text


def test_finish_now_goes_straight_to_the_blind_check(app):
    app.reach_first_pair()
    while len(app.view.session.learned) < 4:
        softer = np.argmin([option["volume"] for option in app.view.session.pending.options])
        app.answer(softer)
    turn = app.view.turn
    app.click(app.page.listen.finish)
    app.await_answer(turn)
    assert "Blind check, pair 1" in app.page.listen.status.text()
    while app.view.stage is not Stage.DONE:
        app.answer(app.view.session.pending.expected)
    assert "preferred the result to the start in 5 of 5" in app.result_text


def test_an_override_and_notes_reach_the_first_page(app, pick_file, tmp_path):
    app.reach_first_pair()
    app.finish()
    step, result = app.page.result, app.view.session.result
    assert "No change to make." in app.result_text
    for name, value in {"volume": 0, "bass": 0, "treble": -7}.items():
        step.review.editor.controls[Ear.LEFT][name].setValue(value)
    app.click(step.review.keep)
    app.until(lambda: "4–8 kHz down 7" in app.result_text)

    # The notes are saved while the sound plays, which is adding to the same session.
    app.player.held = True
    app.click(step.review.listening.play[Tried.RESULT])
    app.until(app.player.playing.is_set)
    app.type(step.notes.programme, "Cafe")
    step.notes.text.setPlainText("<i>Own voice</i> booms.\nReview soon.")
    app.export("pdf", tmp_path / "out.pdf", pick_file)

    first_page = pdf_pages(tmp_path / "out.pdf")[0]
    for text in ("override", "4–8 kHz down 7", "Cafe", "certified"):
        assert text in first_page
    assert "<i>Own voice</i> booms. Review soon." in first_page
    assert "Cafe" in app.result_text
    assert not app.window.notice.isVisible()

    step.notes.text.setPlainText("Typed just\nbefore a quit")
    app.window.close()
    stored = app.store.stored_session(app.view.stored.id).session
    assert (stored.result, stored.notes) == (result, "Typed just\nbefore a quit")


def test_the_clinician_is_remembered_after_a_quit(launch):
    app = launch()
    app.reach_goal_step()
    app.type(app.page.goal.before.clinician, "AB")
    app.window.close()
    app = launch()
    app.reach_goal_step("P-2")
    assert app.page.goal.setup().clinician == "AB"


def test_deleting_the_open_patient_closes_their_page(app, monkeypatch):
    app.reach_first_pair()
    app.booth.close()
    app.click(app.window.tabs[app.window.patients])
    monkeypatch.setattr(dialogs, "confirm", lambda *_, **__: True)
    app.click(app.window.patients.record.delete)
    assert (app.view, app.window.tabs[app.window.patient].isVisible()) == (None, False)


def test_the_advanced_setting_reaches_the_session(app):
    app.reach_goal_step()
    app.page.goal.custom.criterion.select("best-setting")
    app.click(app.page.next)
    app.accept_level()
    assert app.view.session.setup.criterion == "best-setting"


def test_no_output_is_a_message_and_stores_nothing(app):
    app.reach_goal_step()
    app.player.fault = "Connect earphones"
    app.click(app.page.next)
    app.until(app.window.notice.isVisible)
    assert "Connect earphones" in app.window.notice.text()
    assert app.page.next.isEnabled()
    assert app.store.summaries() == []


def test_a_lost_output_pauses_until_it_is_back(app):
    app.reach_first_pair()
    app.player.fault = "It was unplugged"
    app.qtbot.mouseClick(app.booth.answers.prefer[0], Qt.MouseButton.LeftButton)
    app.until(lambda: "unplugged" in app.window.notice.text())
    assert app.view.stage is Stage.PAUSED
    assert not app.booth.answers.prefer[0].isVisible()
    app.player.fault = ""
    turn = app.view.turn
    app.click(app.page.listen.go_on)
    app.await_answer(turn)
    assert len(app.view.session.answered_trials) == 1


def test_the_demo_runs_by_itself_to_a_simulated_result(qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr("tuner.gui.shell.demo._THINKING_MS", 0)
    with open_demo_clinic(tmp_path) as store:
        app = Driver(qtbot, store, SilentPlayer())
        Demo(app.window, store, step_ms=0)
        app.until(lambda: app.view)
        app.until(lambda: app.view.later_goal)
        app.until(lambda: app.page.step is Step.RESULT)
        shown = app.result_text
        visit = [each.session for each in store.visit(app.view.stored.id)]
        assert [each.setup.title for each in visit] == ["Sharp or tinny", "Restaurant"]
        assert all(each.logged(ev.Unblinded) and each.result.check.pairs for each in visit)
        report = visit_report(store.visit(app.view.stored.id))
        app.window.close()
    assert report.reports[0].stands
    assert visit[0].estimate.setting["treble"] < 0 < visit[0].estimate.setting["bass"]
    assert all(
        abs(db).max() <= 10 for r in report.reports for db in r.description.changes_db.values()
    )
    assert Tone.HARM not in {each.tone for each in report.concerns}
    assert "s each" not in dict(report.report.method.rows)["Sides"]
    assert "Simulated listener" in shown
    assert "Possibly unblinded" in shown
