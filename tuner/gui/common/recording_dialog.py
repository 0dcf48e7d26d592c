"""The dialog that records a voice or a place, or opens a recording of one."""

from collections.abc import Callable, Collection
from functools import partial
from threading import Event

from PySide6.QtWidgets import QLineEdit, QWidget

from tuner.app import voices
from tuner.app.voices import Take
from tuner.audio.playback import microphone
from tuner.audio.stimuli.sounds import SoundKind
from tuner.errors import InputError, TunerError
from tuner.gui.common import dialogs
from tuner.gui.common.fields import Choices, form
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Bar, Button, Label, Notice, row

SOUND_FILES = "Sounds (*.wav *.flac *.aif *.aiff *.mp3 *.m4a *.aac *.ogg *.opus)"
_KINDS: dict[str, str] = {
    SoundKind.SPEECH: "A voice, as the talker",
    SoundKind.NOISE: "A place, as the noise",
}
_ADVICE = {
    SoundKind.SPEECH: "Ask them to talk for a minute in their everyday voice, 30 cm from the "
    "microphone. They could describe their journey here. Everyone else stays quiet.",
    SoundKind.NOISE: "Open a phone’s recording of the place, from 6 s to 3 min long, with nobody "
    "talking close to the phone. Or record this room.",
}
_LONGEST_NAME = 30
_METER_FLOOR_DBFS = -60
_SOFT_DBFS, _CLIPPING_DBFS = -40, -0.2
_FALL_DB = 1
"""The meter falls this far in each block, slowly enough for a peak to be seen."""
_HOLD_S = 3
"""The word on the level stands for this long, so that a pause for breath does not change it."""
_Keep = Callable[[str, Take], object]


class RecordingDialog(dialogs.Dialog):
    """It hands a checked take and its name to ``keep``, and does not know whose sound that is.

    It records on the controller's worker, so a job that would play ends the recording first.
    """

    def __init__(
        self,
        parent: QWidget,
        controller: SessionController,
        taken: Collection[str],
        keep: _Keep,
        talker_for: str = "",
    ) -> None:
        """With ``talker_for``, the title of a language, it takes only a voice."""
        super().__init__(
            parent, f"Add a talker: {talker_for}" if talker_for else "Add a voice or a place"
        )
        self._is_talker = bool(talker_for)
        self._controller, self._taken, self._keep = controller, taken, keep
        self._take: Take | None = None
        self._stop: Event | None = None
        """This ends the recording that is under way, if there is one."""
        self._recent: list[microphone.Reading] = []
        self.kind = Choices("Sound", _KINDS, lambda _: self._show(None))
        self.name = QLineEdit(maxLength=_LONGEST_NAME)
        self.name.setAccessibleName("Name")
        self.advice, self.status, self.notice = Label(wrap=True), Label(wrap=True), Notice()
        self.meter, self.time = Bar("Level", _METER_FLOOR_DBFS, 0), Bar("Time")
        self.record = Button("Record", self._record)
        self.stop = Button("Stop", self._end, "stop")
        self.open_file = Button("Open a recording…", self._open)
        self.save = Button("Keep", self._save, "primary")

    def ask(self, whose: str) -> str | None:
        """Show the dialog, saying where the sound will be kept. Give its name if one was kept."""
        self._controller.silence()
        with self.holding(
            form(self.name) if self._is_talker else form(self.kind, self.name),
            self.advice,
            row(self.record, self.stop, self.open_file, None),
            form(self.meter, self.time),
            self.status,
            self.notice,
            Label(whose, "muted", wrap=True),
            row(None, Button("Cancel", self.reject), self.save),
        ):
            self._show(None)
            return self._name if self.exec() else None

    def done(self, result: int) -> None:
        self._end()
        self._stop = None
        super().done(result)

    @property
    def _kind(self) -> SoundKind:
        return SoundKind(self.kind.key)

    @property
    def _name(self) -> str:
        return " ".join(self.name.text().split())

    def _show(self, outcome: Take | TunerError | None, stop: Event | None = None) -> None:
        self._take, self._stop = outcome if isinstance(outcome, Take) else None, stop
        is_voice = self._kind is SoundKind.SPEECH
        self.advice.setText(_ADVICE[self._kind])
        voice = "Maria" if self._is_talker else "Her husband"
        self.name.setPlaceholderText(f"Such as: {voice if is_voice else 'The canteen'}")
        self.notice.say(f"{outcome}." if isinstance(outcome, TunerError) else "")
        passed = self._take and f"{self._take.seconds:.0f} s passed the checks."
        self.status.setText("Opening the microphone…" if stop else passed or "")
        self.meter.setValue(_METER_FLOOR_DBFS)
        self.time.setValue(100 if self._take else 0)
        self.record.setText("Record again" if outcome else "Record")
        self.record.setVisible(not stop)
        self.stop.setVisible(bool(stop))
        self.kind.setEnabled(not stop)
        self.open_file.setEnabled(not stop)
        self.save.setEnabled(bool(self._take))
        self.save.setDefault(bool(self._take))
        (self.stop if stop else self.name if self._take else self.record).setFocus()

    def _record(self) -> None:
        if self._controller.running:
            self.notice.say("A patient is listening. Pause the session before recording.")
            return
        controller, kind, attempt = self._controller, self._kind, Event()
        self._recent = []
        self._show(None, attempt)

        def if_current(show: Callable[..., object], *what: object) -> None:
            if self._stop is attempt:
                show(*what)

        def heard(stop: Event, reading: microphone.Reading) -> None:
            if stop.is_set():
                attempt.set()
            controller.post(partial(if_current, self._show_reading, reading))

        def job(stop: Event) -> Take | TunerError:
            try:
                seconds = voices.RECORDED_S[kind]
                recording = microphone.record(seconds, attempt, partial(heard, stop))
                controller.post(partial(if_current, self.status.setText, "Checking…"))
                return voices.take_of(recording, kind)
            except TunerError as error:
                return error

        controller.silence()
        controller.work(job, partial(if_current, self._show))

    def _show_reading(self, reading: microphone.Reading) -> None:
        level_dbfs = max(round(reading.peak_dbfs), self.meter.value() - _FALL_DB, _METER_FLOOR_DBFS)
        self._recent = [
            *(r for r in self._recent if r.seconds > reading.seconds - _HOLD_S),
            reading,
        ]
        held_dbfs = max(each.peak_dbfs for each in self._recent)
        level = "Quiet: move closer" if held_dbfs < _SOFT_DBFS else "Good level"
        if held_dbfs >= _CLIPPING_DBFS:
            level = "Too loud: move back"
        whole_s = voices.RECORDED_S[self._kind]
        self.meter.setValue(min(level_dbfs, 0))
        self.time.setValue(round(100 * reading.seconds / whole_s))
        self.status.setText(
            f"{reading.seconds:.0f} of {whole_s} s from the microphone “{reading.microphone}”. "
            f"{level}."
        )

    def _end(self) -> None:
        if self._stop:
            self._stop.set()

    def _open(self) -> None:
        if path := dialogs.Files(self).to_open("Open a recording", SOUND_FILES):
            kind = self._kind
            self._show(None)
            with self.notice.catching():
                take = dialogs.wait_for(self, "Checking…", lambda _: voices.take_from(path, kind))
                self.name.setText(self._name or path.stem)
                self._show(take)
                self.record.setText("Record")

    def _save(self) -> None:
        name, take = self._name, self._take
        assert take
        with self.notice.catching():
            if not name:
                raise InputError("Give it a name")
            if name.casefold() in map(str.casefold, self._taken):
                raise InputError(f"There is already a sound called {name}: use another name")
            dialogs.wait_for(self, "Keeping it…", lambda _: self._keep(name, take))
            self.accept()
