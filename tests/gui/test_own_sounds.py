"""The recording dialog, and the choice of a patient's own talker and noise."""

from threading import Event, current_thread, main_thread

import pytest
import soundfile
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from tests.app.helpers import ScriptedPlayer
from tests.app.test_voices import PLACE, hiss, place
from tuner.app import voices
from tuner.app.library.catalogue import bundled_goals
from tuner.audio.playback import microphone
from tuner.gui.common import dialogs
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.own_sounds import OwnSounds
from tuner.gui.common.session_controller import SessionController


@pytest.fixture
def player():
    return ScriptedPlayer()


@pytest.fixture
def current(store):
    current = OpenPatient(store)
    current.open(store.add_patient("P-1"))
    return current


@pytest.fixture
def own(qtbot, store, current, player):
    controller = SessionController(store, player)
    qtbot.addWidget(widget := OwnSounds(store, current, controller))
    widget.show()
    yield widget
    controller.close()


@pytest.fixture
def click(qtbot):
    return lambda button: qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


@pytest.fixture
def in_dialog(own, click):
    """Opens the dialog on a place, and runs these steps in it."""

    def run(steps):
        def drive():
            dialog = QApplication.activeModalWidget()
            try:
                dialog.kind.select(PLACE)
                steps(dialog)
            finally:
                if dialog.isVisible():
                    dialog.reject()

        QTimer.singleShot(0, drive)
        click(own.add)

    return run


@pytest.fixture
def room(monkeypatch, player):
    """The microphone gives these recordings in turn, each once it has been told to stop."""
    recordings = []

    def record(_seconds, stop, progress):
        assert current_thread() is not main_thread()
        assert not player.open
        progress(microphone.Reading("USB", 1, peak_dbfs=0))
        assert stop.wait(20)
        return recordings.pop(0)

    monkeypatch.setattr(microphone, "record", record)
    return recordings


def test_a_refused_recording_is_made_again_and_becomes_the_noise(
    qtbot, own, in_dialog, click, room, player
):
    room += [hiss(-80, 7), hiss(-30, 7)]
    player.open = True

    def record(dialog):
        click(dialog.record)
        qtbot.waitUntil(lambda: "Too loud" in dialog.status.text())
        assert dialog.meter.value() == dialog.meter.maximum()
        click(dialog.stop)
        qtbot.waitUntil(dialog.record.isVisible)

    def steps(dialog):
        record(dialog)
        assert dialog.notice.text().startswith("Almost nothing was heard")
        assert not dialog.save.isEnabled()
        record(dialog)
        click(dialog.save)
        assert dialog.notice.text() == "Give it a name."
        qtbot.keyClicks(dialog.name, " <b>Fish & chips ")
        click(dialog.save)

    with qtbot.waitSignal(own.changed):
        in_dialog(steps)
    material = own.applied(bundled_goals()["sharp"]).material
    assert material.label == "Speech in noise from <b>Fish & chips"
    assert [material.noise] == list(place().clips)


def test_cancelling_ends_the_recording_and_keeps_nothing(
    qtbot, store, current, in_dialog, click, room
):
    room.append(hiss(-30, 7))
    in_dialog(lambda dialog: click(dialog.record))
    qtbot.waitUntil(lambda: not room)
    assert voices.sounds_of(store, current.patient) == {}


def test_a_job_that_would_play_ends_the_recording_first(qtbot, own, in_dialog, click, monkeypatch):
    order, begun = [], Event()

    def record(_seconds, stop, progress):
        begun.set()
        while not stop.wait(0.01):
            progress(microphone.Reading("USB", 1, -20))
        order.append("recorded")
        return hiss(-30, 1)

    def steps(dialog):
        click(dialog.record)
        qtbot.waitUntil(begun.is_set)
        own._controller.work(lambda _: order.append("played"))
        qtbot.waitUntil(lambda: order == ["recorded", "played"])

    monkeypatch.setattr(microphone, "record", record)
    in_dialog(steps)


def test_a_file_is_named_once_is_not_another_patients_and_can_be_removed(
    store, current, own, in_dialog, click, pick_file, tmp_path, monkeypatch
):
    soundfile.write(tmp_path / "Canteen.wav", hiss(-30, 7), 48_000)
    pick_file(tmp_path / "Canteen.wav")
    goal, first, said = bundled_goals()["car"], current.patient, []

    def steps(dialog):
        click(dialog.open_file)
        click(dialog.save)
        said.append(dialog.notice.text())

    in_dialog(steps)
    in_dialog(steps)
    assert said == ["", "There is already a sound called Canteen: use another name."]
    current.change(intolerant=True)
    assert own.applied(goal).material.label == "Speech in noise from Canteen"

    voices.keep(store, second := store.add_patient("P-2"), "Canteen", place())
    current.open(second)
    assert own.applied(goal) == goal
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    own.remove.menu().actions()[0].trigger()
    assert not own.noise.isVisible()
    assert [list(voices.sounds_of(store, each)) for each in (first, second)] == [["Canteen"], []]
