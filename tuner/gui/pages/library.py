"""The clinic's own goals, devices, recording sets, sounds and wording."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from threading import Event

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QMenu, QPlainTextEdit, QPushButton, QWidget

from tuner.app import voices
from tuner.app.library.catalogue import EntryKind, Library, example_devices, example_recordings
from tuner.app.library.goals import bundled_goal_files
from tuner.app.preview import preview_sound
from tuner.app.running.view import Stage
from tuner.audio.stimuli.sounds import SoundKind
from tuner.errors import InputError
from tuner.gui.common import agreement, dialogs
from tuner.gui.common.dialogs import Files
from tuner.gui.common.now_playing import NowPlaying
from tuner.gui.common.recording_dialog import SOUND_FILES, RecordingDialog
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Card, Label, Notice, column, row
from tuner.readers.files import read_bytes, write_bytes
from tuner.storage.patient import Patient
from tuner.storage.store import Store

_TOML = "TOML files (*.toml)"
_WHOSE = "Ask before you record anyone. Every patient of this language will hear it."
_IN_SESSION = (
    "The open patient is in a session, and may be wearing the earphones. "
    "The Library plays again when that session is finished."
)
_REMARKS_HEIGHT = 120
_ROWS = (
    (EntryKind.GOAL, EntryKind.SOUND),
    (EntryKind.DEVICE, EntryKind.RECORDINGS, EntryKind.WORDING),
)
_ABOUT = {
    EntryKind.GOAL: (
        "Goals",
        "A goal is a sound, a question and the controls to tune. To write your own, save a copy "
        "of a bundled one, edit it, and add it.",
    ),
    EntryKind.SOUND: (
        "Sounds",
        "Speech and music are cut into excerpts of about 4 s. Play is for your own ears: it uses "
        "no aid, and plays in both earphones.",
    ),
    EntryKind.DEVICE: (
        "Devices",
        "One to six controls, of the simulated aid or of your own processor.",
    ),
    EntryKind.RECORDINGS: (
        "Recording sets",
        "For a device that Tuner cannot simulate: add a table that lists its sound files.",
    ),
    EntryKind.WORDING: (
        "The patient’s languages",
        "Select a language to give it a talker, or to save a copy that you translate and add.",
    ),
}


class LibraryPage(QWidget):
    def __init__(
        self,
        store: Store,
        controller: SessionController,
        open_patient: Callable[[], Patient | None],
        notice: Notice,
    ) -> None:
        super().__init__()
        self._store, self._library = store, Library(store.library_store)
        self._controller = controller
        self._open_patient = open_patient
        self._notice = notice
        self._files = Files(self)
        library = self._library
        self.add_goal = Button("Add a goal…", partial(self._add_toml, "goal", library.add_goal))
        self.save_goal = Button("Save a copy…", self._copy_goal)
        self.play = Button("Play, softly", self._play)
        self.playing = NowPlaying(controller)
        self.add_device = Button("Add…", self._add_device)
        self.save_example = QPushButton("Save an example")
        self.save_example.setMenu(examples := QMenu(self))
        for shown, files in example_devices().items():
            examples.addAction(shown, partial(self._copy_example, *files))
        self.add_recordings = Button("Add…", self._ask_for_recordings)
        self.add_example = Button("Add the example", partial(self._add_set, example_recordings()))
        self.add_sound = {
            kind: Button(f"Add {kind}…", partial(self._add_sound, kind)) for kind in SoundKind
        }
        self.add_wording = Button(
            "Add…", partial(self._add_toml, "language", library.languages.add)
        )
        self.save_wording = Button("Save a copy…", self._copy_language)
        self.talker = QPushButton("Talker")
        self._talkers = QMenu(self)
        self.talker.setMenu(self._talkers)
        self._talkers.aboutToShow.connect(self._offer_talkers)
        self.add_device.setAccessibleName("Add a device")
        self.add_recordings.setAccessibleName("Add a recording set")
        self.add_wording.setAccessibleName("Add a language")
        buttons: dict[EntryKind, list[QPushButton]] = {
            EntryKind.GOAL: [self.add_goal, self.save_goal],
            EntryKind.DEVICE: [self.add_device, self.save_example],
            EntryKind.RECORDINGS: [self.add_recordings, self.add_example],
            EntryKind.SOUND: list(self.add_sound.values()),
            EntryKind.WORDING: [self.add_wording, self.save_wording],
        }
        self.cards = {kind: LibraryCard(kind, self._remove, *buttons[kind]) for kind in EntryKind}
        # Every other button opens a dialog, which would keep Stop out of reach.
        for button in chain(*buttons.values(), (card.remove for card in self.cards.values())):
            button.pressed.connect(controller.silence)
        for part in (self.play, self.playing):
            self.cards[EntryKind.SOUND].heading.addWidget(part)
        self.cards[EntryKind.WORDING].heading.addWidget(self.talker)
        goals = self.cards[EntryKind.GOAL]
        goals.entries.currentRowChanged.connect(
            lambda _: self.save_goal.setEnabled(goals.selected in bundled_goal_files())
        )
        upper, lower = (row(*((self.cards[kind], 1) for kind in kinds)) for kinds in _ROWS)
        self.remarks = QPlainTextEdit(readOnly=True)
        self.remarks.setAccessibleName("Remarks on the files just added")
        self.remarks.setFixedHeight(_REMARKS_HEIGHT)
        self.remarks.hide()
        note = Label("Tuner keeps its own copy of what you add, but not of code.", "muted")
        title = row(Label("Library", "title"), None, note)
        self.setLayout(column(title, self.remarks, (upper, 3), (lower, 2)))
        self.show_research(False)

    def show_research(self, shown: bool) -> None:
        for kind in (EntryKind.DEVICE, EntryKind.RECORDINGS):
            self.cards[kind].setVisible(shown)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.remarks.hide()
            with self._notice.catching():
                self._list()

    def _list(self) -> None:
        for card in self.cards.values():
            card.show_library(self._library)

    def _change(self, doing: str, job: Callable[[Event], list[str] | None]) -> None:
        """Run a job, and show any remarks that it returns."""
        self.remarks.hide()
        with self._notice.catching():
            if remarks := dialogs.wait_for(self, doing, job):
                self._notice.say("It was added, but read the remarks on its files below.")
                self.remarks.setPlainText("\n".join(remarks))
                self.remarks.show()
            self._list()

    def _play(self) -> None:
        name, patient = self.cards[EntryKind.SOUND].selected, self._open_patient()
        audio_output, view = self._controller.audio_output, self._controller.view
        if patient and view and view.stored.patient == patient.code and view.stage != Stage.DONE:
            self._notice.say(_IN_SESSION)
            return

        def play(stop: Event) -> None:
            preview_sound(self._library.sounds()[name], self._store, audio_output, patient, stop)

        self._notice.say("")
        self.playing.play(play)

    def _add_toml(self, what: str, add: Callable[[Path], None]) -> None:
        if path := self._files.to_open(f"Add a {what}", _TOML):
            self._change(f"Reading the {what}…", lambda _: add(path))

    def _add_device(self) -> None:
        if path := self._files.to_open("Add a device", _TOML):
            self.remarks.hide()
            with self._notice.catching():
                agreement.add_device(self, self._library, path)
                self._list()

    def _copy_example(self, device_file: Path, *code: Path) -> None:
        """Save a device file, and its code beside it. Code that the user has edited is kept."""
        if path := self._files.to_save("Save a copy to edit", device_file.name):
            with self._notice.catching():
                copies = {path.with_name(each.name): each.read_bytes() for each in code}
                for copy, contents in copies.items():
                    if copy.is_file() and read_bytes(copy, most_mb=1) != contents:
                        raise InputError(f"{copy} is there already: choose another folder")
                for copy, contents in (copies | {path: device_file.read_bytes()}).items():
                    write_bytes(copy, contents)

    def _copy_goal(self) -> None:
        name = self.cards[EntryKind.GOAL].selected
        self._copy(f"{name}.toml", bundled_goal_files()[name].read_bytes())

    def _ask_for_recordings(self) -> None:
        if path := self._files.to_open("Open the set’s table", "Tables (*.csv *.tsv *.txt *.xlsx)"):
            self._add_set(path)

    def _add_set(self, table: Path) -> None:
        self._change("Copying the recordings…", partial(self._library.add_recordings, table))

    def _add_sound(self, kind: SoundKind) -> None:
        if paths := self._files.several_to_open(f"Add {kind}", SOUND_FILES):
            self._change(f"Copying the {kind}…", partial(self._library.add_sound, kind, paths))

    def _copy_language(self) -> None:
        with self._notice.catching():
            selected = self._library.languages.by_name()[self.cards[EntryKind.WORDING].selected]
            self._copy("wording.toml", selected.translation.encode())

    def _offer_talkers(self) -> None:
        self._controller.silence()
        language, menu = self.cards[EntryKind.WORDING].selected, self._talkers
        menu.clear()
        menu.addAction("Record a talker…", partial(self._record_talker, language))
        menu.addSeparator()
        with self._notice.catching():
            talkers = self._library.talkers
            chosen = talkers.of(language)
            for name in (None, *talkers.speech()):
                text = name.replace("&", "&&") if name else "Each goal’s own"
                action = menu.addAction(text, partial(self._choose_talker, language, name))
                action.setCheckable(True)
                action.setChecked(name == (chosen.label if chosen else None))

    def _choose_talker(self, language: str, name: str | None) -> None:
        self._change("Keeping it…", lambda _: self._library.talkers.choose(language, name))
        self.cards[EntryKind.WORDING].select(language)

    def _record_talker(self, language: str) -> None:
        library = self._library
        with self._notice.catching():
            title = library.languages.by_name()[language].title
            keep = partial(voices.keep_as_talker, library, language)
            RecordingDialog(self, self._controller, library.sounds(), keep, title).ask(_WHOSE)
            self._list()
            self.cards[EntryKind.WORDING].select(language)

    def _copy(self, name: str, contents: bytes) -> None:
        if path := self._files.to_save("Save a copy to edit", name):
            with self._notice.catching():
                write_bytes(path, contents)

    def _remove(self, kind: EntryKind, name: str) -> None:
        text = "Sessions that used it are not affected."
        if dialogs.confirm(self, f"Remove {name}?", text, "Remove"):
            self._change("Removing…", lambda _: self._library.remove(kind, name))


class LibraryCard(Card):
    """Lists one kind of entry."""

    def __init__(
        self, kind: EntryKind, remove: Callable[[EntryKind, str], None], *buttons: QPushButton
    ) -> None:
        super().__init__()
        title, hint = _ABOUT[kind]
        self._kind = kind
        self._names: list[str] = []
        self._own: list[str] = []
        self.entries = QListWidget()
        self.entries.setAccessibleName(title)
        self.entries.setProperty("role", "list")
        self.entries.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.entries.setWordWrap(True)
        self.empty = Label("None yet", "muted")
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.remove = Button("Remove…", lambda: remove(kind, self.selected))
        self.remove.setAccessibleName(f"Remove from: {title}")
        self.heading = row(Label(title, "heading"), None, spacing=4)
        self.add(
            self.heading,
            Label(hint, "muted", wrap=True),
            (self.entries, 1),
            (self.empty, 1),
            row(*buttons, None, self.remove, spacing=4),
        )
        self.entries.currentRowChanged.connect(
            lambda _: self.remove.setEnabled(self.selected in self._own)
        )
        self.remove.setEnabled(False)

    @property
    def selected(self) -> str:
        """Give the selected entry's name, which is empty only if the list is."""
        place = self.entries.currentRow()
        return self._names[place] if place >= 0 else ""

    def select(self, name: str) -> None:
        self.entries.setCurrentRow(self._names.index(name))

    def show_library(self, library: Library) -> None:
        """List the entries, and select the last of the clinic's own, or else the first."""
        listing = library.listing(self._kind)
        self.entries.clear()
        self.entries.setVisible(bool(listing))
        self.empty.setVisible(not listing)
        self._names = list(listing)
        self._own = [name for name in listing if library.is_own(self._kind, name)]
        for name, line in listing.items():
            self.entries.addItem(line if name in self._own else f"{line} (bundled)")
        self.entries.setCurrentRow(self._names.index(self._own[-1]) if self._own else 0)
