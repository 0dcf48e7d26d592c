import warnings
from threading import Event

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLabel

from tuner.gui.common.file_preview import FilePreview, WhichOne
from tuner.gui.pages.appointment import Step
from tuner.hearing.audiology.audiogram import Ear, Measure
from tuner.hearing.audiology.fit import EarMode
from tuner.readers.audiograms.file import open_audiograms


def stored(app):
    return app.store.patient("P-1").hearing


def click_chart(app, frequency_hz, level_db_hl):
    chart = app.page.audiogram.chart
    app.qtbot.wait(20)
    at = chart.drawing().points([frequency_hz], [level_db_hl])[0].toPoint()
    app.qtbot.mouseClick(chart, Qt.MouseButton.LeftButton, pos=at)


def test_a_click_marks_the_nearest_point_and_another_removes_it(app):
    app.add_patient()
    step = app.page.audiogram
    click_chart(app, 1050, 41)
    step.marking[Ear.LEFT].click()
    step.no_response.click()
    click_chart(app, 4000, 99)
    assert step.cells[Ear.RIGHT, 1000].text() == "40"
    assert step.cells[Ear.LEFT, 4000].text() == "NR 100"
    assert stored(app).audiogram.at(Ear.LEFT, 4000).no_response
    click_chart(app, 4000, 101)
    assert stored(app).audiogram.curve(Ear.LEFT) == []


def test_a_mistyped_threshold_is_named_and_bars_the_way(app):
    app.add_patient()
    app.type_audiogram()
    cell = app.page.audiogram.cells[Ear.LEFT, 2000]
    app.type(cell, "500")
    app.type(app.page.audiogram.cells[Ear.LEFT, 3000], "55")
    app.click(app.page.next)
    assert app.page.step is Step.AUDIOGRAM
    assert "500 dB HL (left ear, 2000 Hz) is impossible" in app.window.notice.text()
    assert stored(app).audiogram.at(Ear.LEFT, 2000).level_db_hl == 50
    app.type(cell, "50")
    app.click(app.page.next)
    assert app.page.step is Step.FIT


def test_a_file_opens_and_a_bad_one_loses_nothing(app, pick_file, tmp_path):
    app.add_patient()
    path = tmp_path / "audiogram.csv"
    pick_file(path)
    path.write_text("Ear;500;1k;2k\nR;20;25;NR\n")
    app.click(app.page.audiogram.open_file)
    assert app.page.audiogram.cells[Ear.RIGHT, 1000].text() == "25"
    assert app.page.audiogram.modes[Ear.LEFT].key == EarMode.SILENT
    path.write_text("ear,500,1000\nright,20,loud\n")
    app.click(app.page.audiogram.open_file)
    dialog = app.window.findChild(FilePreview)
    assert "line 2: 'loud'" in dialog.preview.cautions[0]
    assert not dialog.use.isEnabled()
    app.click(dialog.cancel)
    assert len(stored(app).audiogram.thresholds) == 3


def drop(app, path):
    """On the chart, by way of the window, as the system would."""
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(path)])
    at = app.page.audiogram.chart.mapTo(app.window, QPoint(100, 100))
    how = (
        Qt.DropAction.CopyAction,
        files,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    # Older versions of Qt take only a QPoint here, which newer ones deprecate.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        entering = QDragEnterEvent(at, *how)
    for event in (entering, QDropEvent(QPointF(at), *how)):
        QApplication.sendEvent(app.window.windowHandle(), event)


def test_a_dropped_file_opens_with_its_bone_curve(app, audiograms):
    app.add_patient()
    step = app.page.audiogram
    drop(app, audiograms / "noah.xml")
    assert step.cells[Ear.LEFT, 8000].text() == "NR 100"
    app.click(step.measures[Measure.BONE])
    assert [step.cells[Ear.LEFT, hz].text() for hz in (250, 500)] == ["", "30"]


def test_a_file_of_several_people_asks_which(app, tmp_path):
    app.add_patient()
    (tmp_path / "two.csv").write_text("id,ear,500,1000\nA1,R,20,25\n<b>Ö2,R,30,35\n", "utf-8")
    app.page.audiogram.opener.load(tmp_path / "two.csv")
    dialog = app.window.findChild(WhichOne)
    assert not dialog.use.isEnabled()
    assert not stored(app).audiogram.thresholds
    app.type(dialog.search, "<b>")
    app.until(lambda: stored(app).audiogram.thresholds)
    assert stored(app).audiogram.at(Ear.RIGHT, 500).level_db_hl == 30


def test_discomfort_levels_and_intolerance_are_kept_apart_from_thresholds(app):
    app.add_patient()
    step, cell = app.page.audiogram, app.page.audiogram.cells[Ear.RIGHT, 500]
    app.type(cell, "4o")
    app.click(step.measures[Measure.DISCOMFORT])
    assert step.measures[Measure.AIR].isChecked()
    app.type(cell, "40")
    app.click(step.measures[Measure.DISCOMFORT])
    app.type(cell, "90")
    click_chart(app, 2000, 95)
    step.intolerant.click()
    hearing = stored(app)
    assert [point.level_db_hl for point in hearing.audiogram.thresholds] == [40]
    assert [point.level_db_hl for point in hearing.audiogram.discomfort] == [90, 95]
    assert hearing.intolerant


def test_an_empty_audiogram_goes_no_further(app):
    app.add_patient()
    app.click(app.page.next)
    assert app.page.step is Step.AUDIOGRAM
    assert "audiogram is empty" in app.window.notice.text()


def test_the_chosen_rule_and_ear_mode_are_shown_and_kept(app):
    app.add_patient()
    app.type_audiogram()
    app.qtbot.keyClick(app.page.audiogram.modes[Ear.LEFT], Qt.Key.Key_Down)
    app.click(app.page.next)
    for _ in range(2):
        app.qtbot.keyClick(app.page.fit.rule, Qt.Key.Key_Down)
    medium = [label.text() for label in app.page.fit.ears[Ear.RIGHT].cells[1]]
    assert medium[:3] == ["0.0", "1.6", "12.0"]
    assert not app.page.fit.ears[Ear.LEFT].cells[1][0].isVisible()
    assert (stored(app).rule, stored(app).mode(Ear.LEFT)) == ("camfit-linear", EarMode.UNPROCESSED)


def test_a_file_is_shown_before_it_replaces_anything_and_can_be_undone(app, audiograms):
    app.add_patient()
    app.type_audiogram()
    step, typed = app.page.audiogram, stored(app)
    drop(app, audiograms / "noah.xml")
    dialog = app.window.findChild(FilePreview)
    assert "replaces the present audiogram" in dialog.preview.effect
    assert stored(app) == typed
    app.click(dialog.cancel)
    app.until(lambda: not app.window.findChild(FilePreview))
    assert stored(app) == typed
    step.opener.load(audiograms / "noah.xml")
    app.click(app.window.findChild(FilePreview).use)
    assert step.cells[Ear.LEFT, 8000].text() == "NR 100"
    app.click(step.undo)
    assert stored(app) == typed


def test_what_is_left_out_is_shown_even_when_there_is_nothing_to_replace(app, tmp_path):
    app.add_patient()
    listener = '{"audiogram_cfs": [500], "audiogram_levels_l": [20], "ucl": [80]}'
    (tmp_path / "listener.json").write_text(listener)
    app.page.audiogram.opener.load(tmp_path / "listener.json")
    preview = app.window.findChild(FilePreview).preview
    assert preview.rows == [["", "500 Hz"], ["Air, left", "20"]]
    assert preview.skipped[0].startswith("ucl:")
    assert not stored(app).audiogram.thresholds


def test_a_file_of_discomfort_levels_joins_the_audiogram(app, tmp_path):
    app.add_patient()
    app.type_audiogram()
    typed = stored(app).audiogram
    (tmp_path / "ucl.csv").write_text("UCL\near,500,1000\nright,80,75\n")
    app.page.audiogram.opener.load(tmp_path / "ucl.csv")
    app.click(app.window.findChild(FilePreview).use)
    assert stored(app).audiogram.thresholds == typed.thresholds
    assert [point.level_db_hl for point in stored(app).audiogram.discomfort] == [80, 75]


def test_ctrl_z_takes_back_a_stray_click_and_then_what_was_typed(app):
    app.add_patient()
    step = app.page.audiogram
    cell = step.cells[Ear.RIGHT, 1000]
    app.type(cell, "40")
    click_chart(app, 1000, 90)
    app.window.activateWindow()
    app.until(app.window.isActiveWindow)
    cell.setFocus()
    for before, after in (("90", "40"), ("40", "")):
        assert cell.text() == before
        app.qtbot.keyClick(cell, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
        assert cell.text() == after
    assert not stored(app).audiogram.thresholds
    assert not step.undo.isEnabled()


def test_undo_never_reaches_into_another_patient(app):
    app.add_patient()
    app.type_audiogram()
    assert app.page.audiogram.undo.isEnabled()
    app.window.open_patient(app.store.patient("P-1"))
    assert not app.page.audiogram.undo.isEnabled()


def test_a_file_is_read_on_another_thread_and_cancel_drops_it(app, monkeypatch, tmp_path):
    app.add_patient()
    (tmp_path / "a.csv").write_text("ear,500,1000\nR,20,25\n")
    cancelled, waits = Event(), []

    def slowly(path):
        waits.append(cancelled.wait(5))
        return open_audiograms(path)

    def cancel():
        QApplication.activeModalWidget().reject()
        cancelled.set()

    monkeypatch.setattr("tuner.gui.steps.audiogram.opening.open_audiograms", slowly)
    QTimer.singleShot(0, cancel)
    app.page.audiogram.opener.load(tmp_path / "a.csv")
    assert waits == [True]
    assert "Cancelled" in app.window.notice.text()
    assert not stored(app).audiogram.thresholds


def test_a_point_above_8_khz_is_on_the_chart_and_a_click_removes_it(app, tmp_path):
    app.add_patient()
    plot = app.page.audiogram.chart
    assert plot.chart.across.last < 12_000
    (tmp_path / "high.csv").write_text("Ear,500,1000,2000,4000,12500,20000\nR,20,25,35,45,60,70\n")
    app.page.audiogram.opener.load(tmp_path / "high.csv")
    assert plot.chart.across.last > 20_000
    click_chart(app, 12_400, 61)
    assert [p.frequency_hz for p in stored(app).audiogram.curve(Ear.RIGHT)][-2:] == [4000, 20_000]


def test_a_referral_is_a_caution_at_once_and_stands_apart_from_the_instructions(app):
    app.add_patient()
    app.type_audiogram({Ear.RIGHT: {500: 20, 4000: 30}, Ear.LEFT: {500: 50, 4000: 60}})
    at_once = app.page.audiogram.cautions
    assert at_once.isVisible()
    app.click(app.page.tabs[Step.GOAL])
    labels = [at_once, *app.page.goal.before.findChildren(QLabel)]
    roles = {
        words: [each.property("role") for each in labels if words in each.text()]
        for words in ("Consider a referral", "earphones on")
    }
    assert roles == {"Consider a referral": ["warning"] * 2, "earphones on": [""]}


@pytest.mark.styled
def test_a_mistyped_threshold_does_not_push_the_window_off_a_small_screen(app):
    app.window.resize(1366, 700)
    app.add_patient()
    app.type(app.page.audiogram.cells[Ear.LEFT, 2000], "500")
    app.qtbot.wait(20)
    assert app.window.notice.isVisible()
    assert app.window.size().toTuple() == (1366, 700)
