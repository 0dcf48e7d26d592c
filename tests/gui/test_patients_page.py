import threading

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit, QProgressBar

from tests.reports.test_sessions_table import copy_session
from tests.storage.spoiling import execute, overwrite_table
from tuner.gui.common import dialogs
from tuner.gui.common.widgets import Notice, column, panel
from tuner.gui.pages.patients.page import PatientsPage
from tuner.gui.shell import application as start_up
from tuner.readers.observations.choices import ChoiceTable
from tuner.storage.faults import DamagedError
from tuner.storage.patient import POPULATION_ONLY
from tuner.storage.store import FILE_NAME, Store

Key = Qt.Key


class Desk:
    """The page in a window, with someone who answers its dialogs in turn."""

    def __init__(self, qtbot, store):
        self.qtbot, self.notice = qtbot, Notice()
        self.page = PatientsPage(store, self.notice)
        self.window = panel(column(self.notice, self.page))
        self.replies, self.read, self.changes = [], [], []
        self.page.records_changed.connect(lambda: self.changes.append(True))
        timer = QTimer(self.window, interval=5, timeout=self._reply)
        timer.start()

        def stop(_):
            timer.stop()
            self.page.judge.close()

        qtbot.addWidget(self.window, before_close_func=stop)
        self.window.show()

    @property
    def codes(self):
        return self.page.patients.codes

    def press(self, button, *replies):
        """A reply is a button's text, a key, or a list of texts to type and enter."""
        self.replies = list(replies)
        assert button.isVisible()
        self.qtbot.keyClick(button, Key.Key_Space)
        assert not self.replies

    def _reply(self):
        dialog = QApplication.activeModalWidget()
        if dialog is None or dialog.findChild(QProgressBar):
            return
        labels = dialog.findChildren(QLabel)
        self.read.append(" ".join(label.text() for label in labels))
        match self.replies.pop(0) if self.replies else Key.Key_Escape:
            case [*typed]:
                for line, text in zip(dialog.findChildren(QLineEdit), typed, strict=True):
                    line.setText(text)
                self.qtbot.keyClick(dialog.findChild(QLineEdit), Key.Key_Return)
            case str(text):
                buttons = {each.text(): each for each in dialog.findChildren(QAbstractButton)}
                self.qtbot.keyClick(buttons[text], Key.Key_Space)
            case key:
                self.qtbot.keyClick(dialog.focusWidget(), key)
        assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


@pytest.fixture
def desk(qtbot, store, finished_record):
    for code in ("=1+1", "A/12", "<b>Ö"):
        store.start(store.add_patient(code), finished_record.session.started)
    return Desk(qtbot, store)


def test_the_list_narrows_as_you_type_and_enter_opens_the_match(desk, qtbot):
    qtbot.keyClicks(desk.page.search, "1")
    assert desk.codes == ["A/12", "=1+1"]
    qtbot.keyClicks(desk.page.search, "+")
    with qtbot.waitSignal(desk.page.opened) as opened:
        qtbot.keyClick(desk.page.search, Key.Key_Return)
    assert opened.args[0].code == "=1+1"
    qtbot.keyClicks(desk.page.search, "%")
    assert (desk.codes, desk.page.record.title.text()) == ([], "No patient matches")
    assert not desk.page.record.delete.isVisible()
    assert not desk.page.record.resume.isVisible()


def test_a_code_is_asked_for_until_it_is_free(desk):
    desk.page.search.setText("ö")
    desk.press(desk.page.record.rename, ["a/12"], ["<i>New"])
    assert "already a patient a/12" in desk.read[1]
    assert (desk.page.record.title.text(), desk.codes[0]) == ("<i>New", "<i>New")
    assert (len(desk.page.record.visits.visits), len(desk.changes)) == (1, 1)


def test_deletion_needs_a_deliberate_yes(desk, store):
    desk.press(desk.page.record.delete, Key.Key_Return)
    desk.press(desk.page.record.delete, Key.Key_Escape)
    assert (len(store.codes()), desk.changes) == (3, [])
    desk.press(desk.page.record.delete, "Delete")
    assert "Delete <b>Ö?" in desk.read[-1]
    assert "Old backups" in desk.read[-1]
    assert (desk.codes, len(store.summaries()), len(desk.changes)) == (["A/12", "=1+1"], 2, 1)


def test_abandoning_is_announced(desk):
    desk.press(desk.page.record.end_visit, "End visit")
    assert (desk.page.record.visits.selected.sessions[-1].state, len(desk.changes)) == (
        "abandoned",
        1,
    )


def test_a_restore_says_where_the_replaced_records_are(desk, pick_file, tmp_path):
    pick_file(tmp_path / "backup.sqlite")
    desk.press(desk.page.backups.back_up, "Do not lock it")
    assert "backup.sqlite" in desk.page.status.text()
    desk.press(desk.page.record.delete, "Delete")
    desk.press(desk.page.backups.restore, "Restore", "OK")
    assert (len(desk.codes), len(desk.changes)) == (2, 2)
    assert "Patients who stay deleted: 1." in desk.read[-1]
    assert "tuner-replaced-" in desk.page.status.text()
    desk.press(desk.page.record.delete, "Cancel")
    assert "tuner-replaced-" in desk.read[-1]


def test_every_answer_is_exported_as_one_table(desk, store, finished_record, pick_file, tmp_path):
    copy_session(store, "A/12", finished_record)
    pick_file(tmp_path / "answers.csv")
    desk.press(desk.page.backups.export)
    assert "answers.csv" in desk.page.status.text()
    (person,) = ChoiceTable.read(tmp_path / "answers.csv").people
    assert person.startswith("S-")


def test_a_bad_backup_is_a_notice(desk, pick_file):
    pick_file(__file__)
    desk.press(desk.page.backups.restore, "Restore")
    assert "not a Tuner backup" in desk.notice.text()
    assert (len(desk.codes), desk.changes) == (3, [])


def test_the_window_runs_behind_a_busy_indicator_whose_cancel_waits_for_the_job(desk, qtbot):
    release, seen = threading.Event(), []

    def interrupt():
        busy = QApplication.activeModalWidget()
        qtbot.keyClick(busy, Key.Key_Escape)
        seen.append(busy.findChild(QProgressBar).isVisible())
        release.set()

    QTimer.singleShot(0, interrupt)
    assert dialogs.wait_for(desk.page, "Working…", lambda stop: release.wait(60) and stop.is_set())
    assert seen == [True]


@pytest.mark.parametrize("table", ["patients", "sessions", "events"])
def test_damage_found_later_is_a_notice_and_a_restore_mends_it(
    qtbot, tmp_path, pick_file, table, finished_record
):
    with Store(tmp_path / "data") as store:
        store.start(store.add_patient("P-1"), finished_record.session.started)
        store.back_up(tmp_path / "backup")
    overwrite_table(store.folder / FILE_NAME, table)
    with Store(store.folder) as store:
        desk = Desk(qtbot, store)
        if table == "events":
            desk.press(desk.page.record.end_visit, "End visit")
        assert "damaged" in desk.notice.text()
        pick_file(tmp_path / "backup")
        desk.press(desk.page.backups.restore, "Restore", "OK")
        assert (desk.notice.text(), len(desk.page.record.visits.visits)) == ("", 1)
        desk.window.close()


@pytest.mark.parametrize(
    "spoil",
    [
        "UPDATE sessions SET started = '?' WHERE patient = 2",
        "UPDATE patients SET hearing = '{' WHERE id = 2",
    ],
)
def test_a_patient_with_damaged_data_can_still_be_deleted(desk, store, spoil):
    execute(store.folder / FILE_NAME, spoil)
    desk.page.search.setText("A/")
    assert "damaged" in desk.notice.text()
    desk.press(desk.page.record.delete, "Delete")
    assert (store.codes(), len(store.summaries())) == (["<b>Ö", "=1+1"], 2)


def test_deletion_names_and_deletes_the_copy_that_an_upgrade_kept(desk, store):
    (copy := store.folder / "tuner-before-version-2.sqlite").touch()
    desk.press(desk.page.record.delete, "Cancel")
    assert (copy.name in desk.read[-1], copy.exists()) == (True, True)
    desk.press(desk.page.record.delete, "Delete")
    assert not copy.exists()


def test_start_up_offers_to_restore_a_damaged_store(desk, store, tmp_path, pick_file, monkeypatch):
    monkeypatch.setattr(start_up, "_can_ask", lambda: True)
    (damaged := tmp_path / "damaged").mkdir()
    (damaged / FILE_NAME).write_text("noise" * 100)
    pick_file(__file__)
    desk.replies = ["Restore a backup…", "OK", "Quit"]
    with pytest.raises(DamagedError):
        start_up.run_app(damaged)
    assert ["not a Tuner backup" in text for text in desk.read] == [False, True, False]

    store.back_up(tmp_path / "backup")
    pick_file(tmp_path / "backup")
    desk.replies = ["Restore a backup…", "OK"]
    with start_up._open_store(damaged) as restored:
        assert restored.codes() == store.codes()
    assert "tuner-replaced-" in desk.read[-1]


@pytest.mark.parametrize(("box", "consents"), [("consent", True), ("older_consent", False)])
def test_an_earlier_releases_consent_is_given_in_full_or_withdrawn(desk, store, box, consents):
    execute(store.folder / FILE_NAME, f"UPDATE patients SET consented = '2020{POPULATION_ONLY}'")
    record = desk.page.record
    record.show_code(code := record.patient.code)
    assert (record.older_consent.isChecked(), record.consent.isChecked()) == (True, False)
    desk.press(getattr(record, box))
    assert (record.older_consent.isVisible(), record.consent.isChecked()) == (False, consents)
    assert (store.patient(code).population_only, store.patient(code).consents) == (False, consents)


def test_tab_reaches_every_control_and_each_has_a_name(desk, qtbot):
    page = desk.page
    order = [
        page.search,
        page.patients,
        page.new_patient.code,
        page.new_patient.add,
        page.record.open,
        page.record.tabs.tabBar(),
    ]
    order += [
        page.record.visits,
        page.record.end_visit,
        page.record.resume,
        page.record.consent,
        page.record.rename,
        page.record.delete,
    ]
    bar = page.backups
    for control in [*order, bar.outcomes, bar.export, bar.back_up, bar.restore, bar.passphrase]:
        assert desk.window.focusWidget() is control
        assert QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
        qtbot.keyClick(control, Key.Key_Tab)
