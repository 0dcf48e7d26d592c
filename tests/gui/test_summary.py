"""The return visit, and how few presses it takes to be listening."""

import pytest
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QPushButton

from tests.app.helpers import calibrate
from tests.gui.held_player import HeldPlayer
from tests.readers.test_verifit import MEDIUM, SESSION, data
from tests.reports.visits import LOSS, stored_visit
from tuner.gui.pages.appointment import Step
from tuner.gui.steps.fit.gain_files import SessionPreview
from tuner.gui.steps.fit.present_gains import PresentGainsDialog, TargetsDialog
from tuner.hearing.audiology.audiogram import Ear, Measure, Threshold
from tuner.validation import revised

SHARP = {"sharp": {"bass": 0, "treble": -6}}
BY_THE_PATIENT = 1
TARGETS = data("rear_targetspl2", "68.9 79.3 _", scale="audio")


class Presses(QObject):
    """Counts each click and key that reaches the application, once however far it is passed up."""

    def __init__(self):
        super().__init__()
        self.clicks, self.keys = set(), 0

    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.MouseButtonPress:
            self.clicks.add(event.timestamp())
        self.keys += event.type() == QEvent.Type.KeyPress
        return False


def confirm_calibration(app):
    """This is asked before each patient, and counts as a press."""
    if dialog := QApplication.activeModalWidget():
        for button in dialog.findChildren(QPushButton):
            if button.text().startswith("Yes, both"):
                app.click(button)


@pytest.fixture
def clinic(launch):
    presses = Presses()

    def opened():
        app = launch(research=False)
        app.window.resize(1366, 768)
        app.player.worn = True
        QTimer(app.window, interval=20, timeout=lambda: confirm_calibration(app)).start()
        QApplication.instance().installEventFilter(presses)
        return app, presses

    yield opened
    QApplication.instance().removeEventFilter(presses)


def is_listening(app):
    app.click(app.booth.ready)
    app.until(lambda: app.view.may_accept_level)
    return app.page.step is Step.LISTEN and app.window.size().toTuple() == (1366, 768)


def test_a_returning_patient_is_listening_within_five_presses_and_no_typing(clinic, store):
    (last,) = stored_visit(store, HeldPlayer(), SHARP)
    app, presses = clinic()
    summary = app.page.summary
    app.open_listed("P-1")
    app.until(summary.programmed.isVisible)
    assert summary.changes.text().startswith("Sharp or tinny:\nBoth aids")
    assert (app.page.next.isEnabled(), app.page.between.isVisible()) == (False, False)
    app.click(summary.programmed.buttons["yes"])
    app.click(summary.outcome.buttons["better"])
    app.click(app.page.between)
    assert is_listening(app)
    assert (len(presses.clicks) - BY_THE_PATIENT, presses.keys) == (5, 0)
    assert app.view.session.setup.title == "Between the old fit and the new"
    assert app.view.session.setup.compared.start.tables == last.session.result.fit.tables
    assert store.followed(last.id).outcome == "better"


def test_a_new_patient_with_a_verifit_file_is_listening_within_eight(
    clinic, store, pick_file, tmp_path
):
    calibrate(store, "test output")
    session = (
        SESSION.format(MEDIUM + TARGETS).replace("110.0", "50").replace("NoResponse", "Normal")
    )
    (tmp_path / "session.xml").write_text(session)
    pick_file(tmp_path / "session.xml")
    app, presses = clinic()
    app.add_patient()
    app.click(app.page.audiogram.open_file)
    app.click(app.window.findChild(SessionPreview).use)
    assert app.page.step is Step.FIT
    app.click(app.page.next)
    app.queue("sharp")
    app.click(app.page.next)
    assert is_listening(app)
    in_the_file_dialog = 1
    assert (len(presses.clicks) - BY_THE_PATIENT + in_the_file_dialog, presses.keys) == (8, 0)
    assert app.view.session.setup.compared.start.tables[Ear.RIGHT].at(65)[6] == 20
    assert store.patient("P-1").hearing.present_targets.gain_db == {
        "right": {65: {250: 12, 4000: 25}}
    }


def test_otherwise_opens_that_programmes_fit_and_counts_once_it_is_entered(launch, store):
    (last,) = stored_visit(store, HeldPlayer(), {"music": {"volume": 0, "bass": 4, "treble": 0}})
    app = launch()
    page, otherwise = app.page, app.page.summary.programmed.buttons["otherwise"]
    app.open_listed("P-1")
    app.click(otherwise)
    app.click(page.tabs[Step.GOAL])
    assert (page.step, store.followed(last.id).programmed) == (Step.SUMMARY, None)

    app.click(otherwise)
    app.click(page.fit.present)
    dialog = app.window.findChild(PresentGainsDialog)
    for frequency_hz, text in ((500, "5"), (2000, "15")):
        app.type(dialog.cells[Ear.RIGHT, 65, frequency_hz], text)
    app.click(dialog.same[Ear.LEFT])
    app.click(dialog.use)
    app.choose(page.fit.features["microphone"], "directional")
    app.click(page.fit.targets)
    dialog = app.window.findChild(TargetsDialog)
    app.type(dialog.cells[Ear.LEFT, 65, 1000], "18")
    app.click(dialog.use)
    app.click(page.next)
    app.until(otherwise.isChecked)
    hearing = store.patient("P-1").hearing
    assert [each.at(65)[4] for each in hearing.starting_fit("music").tables.values()] == [15, 15]
    assert hearing.starting_fit().tables == LOSS.starting_fit().tables
    assert "directional" in page.summary.wearing.features.text()
    assert (hearing.targets.rule, hearing.targets.by_cell) == ("NAL-NL2", {("left", 65, 1000): 18})
    for ear, still_hold in ((Ear.RIGHT, True), (Ear.LEFT, False)):
        worse = Threshold(ear=ear, frequency_hz=1000, level_db_hl=85)
        retested = revised(hearing, audiogram=hearing.audiogram.including(worse, Measure.AIR))
        assert retested.present_targets == (hearing.targets if still_hold else None)

    app.choose(page.summary.wearing.first, "1")
    app.choose(page.summary.wearing.second, "2")
    app.click(page.summary.wearing.compare)
    app.until(app.booth.ready.isVisible)
    assert app.view.session.setup.to_check
