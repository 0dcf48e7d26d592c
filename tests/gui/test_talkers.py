"""The Library gives a language its talker, and the Goal step uses it or suggests one."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from tests.app.library.test_talkers import take
from tuner.app import voices
from tuner.app.library.catalogue import EntryKind, Library, bundled_goals
from tuner.simulation.patients import HEARING
from tuner.validation import revised


def test_a_suggested_talker_is_added_and_heard_unless_the_patient_has_their_own(
    launch, store, pick_file, tmp_path, monkeypatch
):
    monkeypatch.setattr(voices, "take_from", lambda *_: take())
    pick_file(tmp_path / "Claire.wav")
    app = launch(research=False)
    goal, library = app.page.goal, app.window.library
    monkeypatch.setattr(goal, "_plan", lambda *_: None)
    voices.keep(store, patient := store.add_patient("P-1", HEARING), "Paul", take(13))
    app.open_goals(patient)
    app.queue("sharp")
    assert not goal.sounds.suggestion.isVisible()
    app.choose(goal.before.needs.language, "French")
    assert "Record one for French" in goal.sounds.suggestion.text()

    def record():
        dialog = QApplication.activeModalWidget()
        app.click(dialog.open_file)
        app.click(dialog.save)

    app.click(app.window.tabs[library])
    library.cards[EntryKind.WORDING].select("French")
    (menu := library.talker.menu()).aboutToShow.emit()
    QTimer.singleShot(0, record)
    menu.actions()[0].trigger()
    menu.aboutToShow.emit()
    assert [each.text() for each in menu.actions() if each.isChecked()] == ["Claire"]

    app.click(app.window.tabs[app.page])
    heard = goal.setup().material
    assert (heard.label, heard.excerpts) == ("Speech in quiet, spoken by Claire", (*take().clips,))
    assert not goal.sounds.suggestion.isVisible()
    music = bundled_goals()["music"]
    for each in (music, revised(music, material=revised(music.material, sound_type="Piano"))):
        assert goal.sounds.applied(each) == each
    app.choose(goal.sounds.talker, "Paul")
    assert goal.setup().material.label == "Speech in quiet, spoken by Paul"


def test_two_fits_are_compared_on_the_languages_talker(launch, store, monkeypatch):
    voices.keep_as_talker(Library(store.library_store), "French", "Claire", take())
    app, started = launch(research=False), []
    monkeypatch.setattr(app.page, "start", started.append)
    app.open_goals(store.add_patient("P-1", HEARING))
    app.choose(app.page.goal.before.needs.language, "French")
    fit = HEARING.starting_fit()
    other = revised(fit, features=revised(fit.features, microphone="directional"))
    app.page.summary.wearing.comparison_asked.emit(fit, other)
    assert [each.material.excerpts for each in started] == [(*take().clips,)]
