import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tuner.gui.common.file_preview import FilePreview
from tuner.gui.steps.fit.present_gains import PresentGainsDialog
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.gain_table import GainTable


@pytest.fixture
def dialog(app, audiograms):
    app.add_patient()
    app.page.audiogram.opener.load(audiograms / "by-ear.csv")
    app.click(app.page.next)
    app.click(app.page.fit.present)
    return app.window.findChild(PresentGainsDialog)


def start(app):
    return app.store.patient("P-1").hearing.starting_fit()


def test_typed_gains_start_their_own_ear_only_until_removed(app, dialog):
    app.type(dialog.cells[Ear.RIGHT, 65, 500], "10")
    app.type(dialog.cells[Ear.RIGHT, 65, 2000], "300")
    app.click(dialog.use)
    assert "300 dB (right ear, 65 dB input, 2000 Hz) is impossible" in dialog.notice.text()
    app.type(dialog.cells[Ear.RIGHT, 65, 2000], "30")
    assert dialog.cells[Ear.RIGHT, 65, 1000].placeholderText() == "20.0"
    app.click(dialog.use)
    assert [start(app).tables[ear].at(65)[2] for ear in Ear] == [20, 19.65]
    assert "present gains (right ear); NAL-RP" in start(app).source
    app.click(app.page.fit.forget)
    assert start(app).tables[Ear.RIGHT].at(65)[2] == 12.75


def test_gains_are_opened_and_pasted(app, dialog, pick_file, tmp_path):
    (tmp_path / "gains.csv").write_text("ear,input,500,2000\nright,65,10,30\n")
    pick_file(tmp_path / "gains.csv")
    app.click(dialog.open_file)
    QApplication.clipboard().setText("4\t8\n")
    cell = dialog.cells[Ear.LEFT, 65, 500]
    cell.setFocus()
    app.qtbot.keyClick(cell, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    app.click(dialog.use)
    assert [app.page.fit.ears[ear].cells[1][2].text() for ear in Ear] == ["20.0", "8.0"]
    assert start(app).source == "The patient’s present gains"
    assert not app.page.fit.rule.isEnabled()


def test_a_file_of_gains_is_shown_before_it_replaces_typed_ones(app, dialog, pick_file, tmp_path):
    cell = dialog.cells[Ear.RIGHT, 65, 500]
    app.type(cell, "7")
    (tmp_path / "gains.csv").write_text("ear,input,500,2000,PTA\nright,65,10,30,20\n")
    pick_file(tmp_path / "gains.csv")
    app.click(dialog.open_file)
    shown = dialog.findChild(FilePreview)
    assert ("'PTA'" in shown.preview.skipped[0], cell.text()) == (True, "7")
    app.click(shown.use)
    assert cell.text() == "10"


def test_a_files_targets_follow_the_quantity_that_is_chosen_later(app, dialog, pick_file, tmp_path):
    rows = "type,ear,input,250,4000\nmeasured,R,65,66.9,74.3\ntarget,R,65,68.9,79.3\n"
    (tmp_path / "gains.csv").write_text(rows)
    pick_file(tmp_path / "gains.csv")
    app.click(dialog.open_file)
    app.click(dialog.findChild(FilePreview).use)
    assert not dialog.use.isEnabled()
    app.choose(dialog.quantity, "Aided response (REAR), in dB SPL")
    app.click(dialog.use)
    assert list(app.page.current.hearing.targets.by_cell.values()) == [12, 25]


def test_an_aided_response_for_65_db_alone_takes_the_chosen_compression(app, dialog):
    app.type(dialog.cells[Ear.RIGHT, 65, 1000], "62.3")
    assert "choose aided response" in dialog.doubt.text()
    assert not dialog.use.isEnabled()
    for is_ticked in (True, False):
        dialog.are_gains.click()
        assert dialog.use.isEnabled() == is_ticked
    app.type(dialog.cells[Ear.RIGHT, 65, 2000], "15")
    app.choose(dialog.quantity, "Aided response (REAR), in dB SPL")
    assert "female speech" in dialog.assumption.text()
    app.click(dialog.use)
    assert "15 dB SPL (right ear, 65 dB input, 2000 Hz) is impossible" in dialog.notice.text()
    app.type(dialog.cells[Ear.RIGHT, 65, 2000], "75.8")
    app.click(dialog.use)
    assert start(app).tables[Ear.RIGHT].array[:, 4].tolist() == [27.5, 20, 12.5]
    app.choose(app.page.fit.ratio, "3:1")
    assert start(app).tables[Ear.RIGHT].array[:, 4].tolist() == [30, 20, 10]

    hearing = app.store.patient("P-1").hearing
    again = PresentGainsDialog(app.window, app.page.current, app.page.current.hearing, print)
    again.open()
    app.qtbot.keyClick(again.quantity, Qt.Key.Key_End)  # The last choice is aided gain.
    assert [again.cells[Ear.RIGHT, level, 2000].text() for level in (50, 65)] == ["", "32"]
    own = GainTable(gain_db=[[3] * 9, [2] * 9, [1] * 9])
    assert hearing.measured({Ear.RIGHT: own}).starting_fit().tables[Ear.RIGHT] == own


def test_a_chosen_coupling_holds_the_fit_and_says_where(app, dialog):
    app.type(dialog.cells[Ear.RIGHT, 65, 250], "10")
    app.type(dialog.cells[Ear.RIGHT, 65, 500], "10")
    app.click(dialog.use)
    app.choose(app.page.fit.ratio, "None (linear)")
    card = app.page.fit.ears[Ear.RIGHT]
    assert card.coupling.currentText() == "Vented mould (suggested)"
    assert card.held.text() == "It can deliver this fit."
    app.choose(card.coupling, "Open dome")
    assert card.held.text() == "It holds the gain down by up to 7 dB at 250 Hz."
    assert (card.cells[1][0].text(), start(app).tables[Ear.RIGHT].at(65)[0]) == ("3.0", 3)
    assert card.audibility.text().endswith("for speech at 65 dB SPL in quiet.")
    named = [curve.name for curve in card.speech_map.chart.key]
    assert named == ["Aided speech", "Threshold", "Est. discomfort", "Limit"]


def test_the_allowed_loss_of_audibility_is_stored_for_this_patient_alone(app):
    choices = app.page.fit.sii_loss
    for code, key in (("P-1", Qt.Key.Key_Down), ("P-2", Qt.Key.Key_Up)):
        app.click(app.window.tabs[app.window.patients])
        app.add_patient(code)
        app.type_audiogram()
        app.click(app.page.next)
        assert choices.currentText() == "0.10"
        app.qtbot.keyClick(choices, key)
    assert [app.store.patient(c).hearing.most_sii_loss for c in ("P-1", "P-2")] == [0.15, 0.05]


def test_the_transducer_outlasts_opening_a_file(app, audiograms):
    app.add_patient()
    app.choose(app.page.audiogram.transducer, "DD45")
    app.page.audiogram.opener.load(audiograms / "by-ear.csv")
    audiogram = app.store.patient("P-1").hearing.audiogram
    assert (audiogram.transducer, bool(audiogram.thresholds)) == ("dd45", True)


def test_both_speech_maps_have_one_scale_however_much_the_ears_differ(app):
    app.add_patient()
    app.type_audiogram({Ear.RIGHT: {500: 70, 2000: 80, 8000: 120}, Ear.LEFT: {500: 0, 4000: 40}})
    app.click(app.page.next)
    right, left = (card.speech_map.chart.upwards for card in app.page.fit.ears.values())
    assert right == left
