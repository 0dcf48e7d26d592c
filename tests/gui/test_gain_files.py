import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox

from tests.gui.test_file_preview import pick, shown
from tests.readers.test_verifit import MEDIUM, SESSION
from tuner.gui.common.file_preview import FilePreview, WhichOne
from tuner.gui.steps.fit.gain_files import SessionPreview
from tuner.gui.steps.fit.present_gains import PresentGainsDialog
from tuner.hearing.audiology.audiogram import Ear

TWO_SETS = "who,ear,input,500,1000\nAmber,R,65,6,14\nBirch,L,65,12,27\n"


@pytest.fixture
def opened(app, audiograms, pick_file, tmp_path):
    """Opens a file on the Fit step, and returns the dialog of present gains."""
    app.add_patient()
    app.page.audiogram.opener.load(audiograms / "by-ear.csv")
    app.click(app.page.next)
    app.click(app.page.fit.present)
    dialog = app.window.findChild(PresentGainsDialog)

    def with_file(text):
        (tmp_path / "gains.txt").write_text(text)
        pick_file(tmp_path / "gains.txt")
        app.click(dialog.open_file)
        return dialog

    return with_file


def filled(dialog):
    return [field.text() for field in dialog.cells.values() if field.text()]


def previews(dialog):
    return [each for each in dialog.findChildren(FilePreview) if each.isVisible()]


def stored(app):
    return app.store.patient("P-1").hearing


def test_one_of_two_peoples_gains_is_chosen_with_a_double_click(app, opened):
    dialog = opened(TWO_SETS)
    app.click(shown(app).use)
    assert not filled(dialog)
    choices = dialog.findChild(WhichOne).choices
    birch = choices.visualRect(choices.model().index(1)).center()
    for press in (QTest.mouseClick, QTest.mouseDClick):
        press(choices.viewport(), Qt.MouseButton.LeftButton, pos=birch)
    app.until(lambda: previews(dialog))
    app.click(previews(dialog)[0].use)
    assert filled(dialog) == ["12", "27"]


def test_an_ignored_column_merges_the_rows_and_is_remembered(app, opened):
    dialog = opened(TWO_SETS)
    pick(app, shown(app), 0, 1, "Ignored")
    app.click(shown(app).use)
    assert filled(dialog) == ["6", "14", "12", "27"]
    opened(TWO_SETS.replace("27", "28"))
    app.click(shown(app).use)
    assert filled(dialog) == ["6", "14", "12", "28"]


@pytest.mark.parametrize("line", [1, 2])
def test_a_missing_input_level_and_quantity_are_supplied(app, opened, line):
    dialog = opened("ear,250,4000\nR,66.9,74.3\n")
    assert not shown(app).use.isEnabled()
    pick(app, shown(app), line, 0, "At which input", "65 dB SPL")
    pick(app, shown(app), line, 0, "What was measured", "Aided response")
    app.click(shown(app).use)
    assert filled(dialog) == ["10", "20"]


def test_a_session_on_the_audiogram_step_gives_both_with_one_press(app, tmp_path):
    app.add_patient()
    (tmp_path / "session.xml").write_text(SESSION.format(MEDIUM))
    app.page.audiogram.opener.load(tmp_path / "session.xml")
    app.click(app.window.findChild(SessionPreview).use)
    assert stored(app).audiogram.at(Ear.RIGHT, 500).level_db_hl == 30
    assert stored(app).present_gains[Ear.RIGHT].at(65)[[0, 6]].tolist() == [10, 20]


@pytest.mark.parametrize(("ticked", "level_db_hl"), [(False, 20), (True, 30)])
def test_a_session_on_the_fit_step_replaces_the_audiogram_only_if_asked(
    app, opened, ticked, level_db_hl
):
    dialog = opened(SESSION.format(MEDIUM))
    preview = dialog.findChild(SessionPreview)
    if ticked:
        preview.findChild(QCheckBox).click()
    app.click(preview.use)
    assert filled(dialog) == ["10", "20"]
    assert stored(app).audiogram.at(Ear.RIGHT, 500).level_db_hl == level_db_hl
