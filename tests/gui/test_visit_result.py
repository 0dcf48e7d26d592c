"""The result step shows a whole visit."""

import json
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QPushButton

from tests.app.helpers import visit_report
from tests.gui.held_player import HeldPlayer
from tests.reports import visits
from tests.reports.visits import LOSS, RESULTS, stored_visit
from tuner.app.running.tryout import Tried
from tuner.gui.common import dialogs
from tuner.gui.pages.appointment import Step
from tuner.reports.aid import description
from tuner.reports.concerns import harm
from tuner.session import events as ev
from tuner.session.verdict import Score, Verdict
from tuner.storage.summaries import by_visit
from tuner.validation import revised


def opened(launch, store, *goals, **later):
    records = stored_visit(store, HeldPlayer(), *goals, **later)
    app = launch()
    app.window.resize(1366, 700)
    app.open_listed_result()
    return app, records


def summary(app):
    return [label.text() for label in app.page.result.summary.widget().findChildren(QLabel)]


@pytest.mark.styled
def test_the_changes_come_first_and_follow_each_goals_override(launch, store, pick_file, tmp_path):
    app, records = opened(launch, store)
    step = app.page.result
    for programme in visit_report(records).programmes:
        assert {programme.name, *programme.remarks} <= set(summary(app))
    assert "Left aid Loud, 80 dB 0 −2 −3 −5 −7 −7 −7 −7 −7" in " ".join(summary(app))
    assert not step.unfinished.isVisible()

    app.choose_goal_to_try("Music")
    step.review.editor.controls["left"]["volume"].setValue(-4)
    app.click(step.review.keep)
    app.until(lambda: "The same as" not in " ".join(summary(app)))
    assert step.saving.exports["apo"].text().endswith("“Music” only…")
    app.export("json", tmp_path / "visit.json", pick_file)
    exported = json.loads((tmp_path / "visit.json").read_text())
    assert [each["override"] is None for each in exported["sessions"]] == [True] * 3 + [False]
    assert exported["programmes"][1]["change_db"]["left"]["8000"]["80"] == -10
    assert "−10" in summary(app)

    app.player.held = True
    app.click(step.review.listening.play[Tried.RESULT])
    app.until(app.player.playing.is_set)
    aborts = app.player.aborts
    app.qtbot.keyClick(step.goals, Qt.Key.Key_Up)
    assert app.player.aborts > aborts


def drawn_change_db(plot):
    lines = {curve.name: curve.y for curve in plot.chart.key}
    return lines["Changed"] - lines["Start"]


def test_the_evidence_maps_each_programmes_grid_and_one_press_programmes_them_all(launch, store):
    app, records = opened(launch, store, {name: RESULTS[name] for name in ("balance", "quiet")})
    step, before = app.page.result, app.page.current.hearing.starting_fit()
    app.click(step.turn)
    app.click(step.programmed)
    app.until(lambda: step.programmed.text() == "Programmed")
    assert (step.programmed.isEnabled(), app.window.notice.text()) == (False, "")
    hearing = store.patient_of(records[0].id).hearing
    assert app.page.current.hearing == hearing
    for programme, name in zip(visit_report(records).programmes, ("quiet", None), strict=True):
        app.choose_goal_to_try(programme.reports[0].setup.title)
        medium = [cells for cells in programme.table.rows if cells[1] == "Medium, 65 dB"]
        for (ear, plot), cells in zip(step.evidence.maps.items(), medium, strict=True):
            assert cells[0] == f"{ear.title()} aid"
            typed_db = [int(cell.replace("−", "-")) for cell in cells[2:]]
            worn_db = hearing.starting_fit(name).tables[ear].at(65) - before.tables[ear].at(65)
            np.testing.assert_allclose([drawn_change_db(plot), worn_db], [typed_db] * 2, atol=0.501)


def test_a_change_of_many_sentences_is_a_grid_even_after_one_goal(launch, store):
    (record,) = stored_visit(store, HeldPlayer(), {"quiet": RESULTS["quiet"] | {"volume": -8}})
    programme, app = visit_report([record]).programme, launch()
    app.open_listed_result()
    answer = app.page.result.summary
    app.until(answer.isVisible)
    shown = " ".join(label.text() for label in answer.findChildren(QLabel))
    assert len(programme.what_to_change) > 2
    assert all(" ".join(row) in shown for row in programme.table.rows)
    assert programme.what_to_change[0] not in shown


def test_bands_are_fitted_on_another_thread_with_no_older_advice_in_sight(
    launch, store, monkeypatch
):
    may_fit, threads, fit = threading.Event(), set(), description.fitted_handles

    def held(*arguments):
        threads.add(threading.current_thread())
        may_fit.wait(5)
        return fit(*arguments)

    quiet, record = {"quiet": RESULTS["quiet"]}, revised(LOSS, layout="4 bands, 2 levels")
    app, _ = opened(launch, store, quiet)
    (other,) = stored_visit(store, HeldPlayer(), quiet, code="P-2", record=record)
    monkeypatch.setattr(description, "fitted_handles", held)
    app.window.patients.record.result_opened.emit(store.patient("P-2"), other.id)
    app.until(lambda: threads)
    step = app.page.result
    assert not any(each.isVisible() for each in (step.summary, step.review, step.programmed))
    may_fit.set()
    assert "The bands are those of “4 bands, 2 levels”." in app.result_text
    assert threading.main_thread() not in threads


def test_an_unfinished_visit_is_resumed_and_then_ended(launch, store, monkeypatch):
    app, (first,) = opened(launch, store, {"balance": RESULTS["balance"]}, later=["quiet", "car"])
    bar = app.page.result.unfinished
    assert "Still to do: Quiet; Car." in bar.text.text()
    app.click(bar.resume)
    app.until(lambda: app.page.step is Step.LISTEN)
    assert app.view.session.setup.title == "Quiet"
    assert not app.player.sounds

    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    assert not app.page.tabs[Step.RESULT].isEnabled()
    app.click(app.window.tabs[app.window.patients])
    app.open_listed_result()
    app.click(bar.end)
    app.until(lambda: not bar.resume.isVisible())
    assert "no result for: Quiet; Car." in bar.text.text()
    assert not by_visit(store.summaries())[0].unfinished
    assert not app.page.tabs[Step.LISTEN].isEnabled()
    assert app.page.result.report.stored == first


def test_nothing_is_green_beside_the_one_red_banner(launch, store):
    app, records = opened(launch, store, {name: RESULTS[name] for name in ("balance", "quiet")})
    assert app.answer_tones == ["doubt", "change", "change"]
    visit, harms = visit_report(records), [harm(f"Harm {number}.") for number in range(4)]
    visit.concerns[:0] = harms
    app.page.result.summary.show_visit(visit)
    assert app.answer_tones == ["harm", "doubt", "doubt", "doubt"]
    assert summary(app)[:4] == [each.text for each in harms]


def test_the_optional_change_of_any_goal_is_checked_blind_from_the_summary(
    launch, store, monkeypatch
):
    confirmed = visits.finished

    def optional(session, setting):
        result = confirmed(session, setting).result
        unchecked = {"verdict": Verdict.KEEP_START, "check": Score(wins=0, losses=0, ties=0)}
        estimate = revised(result.estimate, supported=True)
        return ev.Finished(result=revised(result, estimate=estimate, distinct=False, **unchecked))

    monkeypatch.setattr(visits, "finished", optional)
    app, _ = opened(launch, store, {name: RESULTS[name] for name in ("balance", "quiet")})
    assert not app.page.result.programmed.isVisible()
    _, for_quiet = app.page.result.summary.findChildren(QPushButton)
    app.click(for_quiet)
    app.until(lambda: app.page.step is Step.LISTEN)
    assert app.view.session.setup.to_check.setting == RESULTS["quiet"]
