"""The buttons that count outcomes, and export, back up, restore and lock the records."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tuner.app.exporting import export_table
from tuner.errors import CancelledError
from tuner.gui.common import dialogs, passphrase_dialogs
from tuner.gui.common.dialogs import Files
from tuner.gui.common.widgets import Button, Notice, row
from tuner.gui.pages.patients.clinic_outcomes import show_outcomes
from tuner.storage.backups import suggested_name
from tuner.storage.own_files import kept_copies_warning
from tuner.storage.store import Store


class BackupBar(QWidget):
    reported = Signal(str)
    replaced = Signal()
    locked = Signal(bool)

    def __init__(self, store: Store, notice: Notice) -> None:
        super().__init__()
        self._store = store
        self._notice = notice
        self._files = Files(self)
        self.outcomes = Button("Outcomes…", self._show_outcomes)
        self.export = Button("Export answers…", self._export)
        self.export.setToolTip("Save the answers of consenting patients, under pseudonyms")
        self.back_up = Button("Back up…", self._back_up)
        self.restore = Button("Restore…", self._restore)
        self.passphrase = Button("", self._change_passphrase)
        self.setLayout(row(self.outcomes, self.export, self.back_up, self.restore, self.passphrase))
        self.announce_lock()

    def announce_lock(self) -> None:
        locked = bool(self._store.passphrase)
        self.passphrase.setText("Change passphrase…" if locked else "Set a passphrase…")
        self.locked.emit(locked)

    def _show_outcomes(self) -> None:
        with self._notice.catching(), suppress(CancelledError):
            show_outcomes(self, self._store)

    def _export(self) -> None:
        if target := self._files.to_save("Export the answers", "tuner_answers.csv"):
            self.reported.emit("")
            with self._notice.catching():
                job = partial(export_table, self._store, target)
                self.reported.emit(dialogs.wait_for(self, "Exporting the answers…", job))

    def _back_up(self) -> None:
        if target := self._files.to_save("Back up the records", suggested_name()):
            self.reported.emit("")
            with self._notice.catching(), suppress(CancelledError):
                passphrase = self._store.passphrase or self._choose_for_backup()
                job = partial(self._store.back_up, target, passphrase=passphrase)
                dialogs.wait_for(self, "Backing up…", job)
                lock = "It is locked." if passphrase else "It is not locked."
                self.reported.emit(f"Backed up every patient and session to {target}. {lock}")

    def _choose_for_backup(self) -> str | None:
        text = "Without a passphrase, anyone who finds the file can read every patient’s record."
        return passphrase_dialogs.choose(
            self, "Lock this backup", text, "Back up", "Do not lock it"
        ).passphrase

    def _change_passphrase(self) -> None:
        self.reported.emit("")
        with self._notice.catching(), suppress(CancelledError):
            typed = self._choose_for_store()
            job = partial(self._store.change_passphrase, typed.passphrase)
            try:
                dialogs.wait_for(self, "Writing the records anew…", job)
            finally:
                self.announce_lock()
            passphrase_dialogs.update_keyring(self, self._store.folder, typed)
            self.reported.emit(
                "The records are locked with the new passphrase."
                if typed.passphrase
                else "The records are no longer locked."
            )

    def _choose_for_store(self) -> passphrase_dialogs.Typed:
        choose = partial(passphrase_dialogs.choose, self, may_remember=True)
        copies = kept_copies_warning(self._store.folder)
        if self._store.passphrase:
            text = f"Backups that you have made keep the passphrase that they had.{copies}"
            return choose("Change the passphrase", text, "Change", "Remove the passphrase")
        text = (
            "Tuner will ask for the passphrase when it starts, and will lock new backups with it. "
            f"Backups and exports that you have made stay as they are.{copies}"
        )
        return choose("Lock the records", text, "Lock")

    def _restore(self) -> None:
        backup = choose_backup(self._files)
        if backup and dialogs.confirm(
            self,
            "Replace all records with this backup?",
            f"Every patient and session will be as in {backup.name}. Work done since that "
            "backup will be missing, but “Too loud”, lower discomfort levels, withdrawn consent "
            "and deletions are carried over.\n\n"
            "The present records are kept as a file in the data folder, so you can go back "
            "until you next delete a patient or their sound, or change the passphrase.",
            "Restore",
        ):
            self.reported.emit("")
            with self._notice.catching(), suppress(CancelledError):
                passphrase = passphrase_of(self, backup, self._store.passphrase)
                job = partial(self._store.restore, backup, passphrase=passphrase)
                done = dialogs.wait_for(self, "Restoring the backup…", job)
                self.replaced.emit()
                self.reported.emit(restored(backup, done.kept))
                if carried := str(done.carried):
                    dialogs.tell(self, "The backup is restored", carried)


def choose_backup(files: Files) -> Path | None:
    return files.to_open("Restore a backup", "Tuner backups (*.sqlite)")


def passphrase_of(parent: QWidget | None, backup: Path, known: str | None) -> str | None:
    return passphrase_dialogs.ask(parent, backup, f"{backup.name} is locked", known).passphrase


def restored(backup: Path, kept: Path) -> str:
    return f"Restored {backup.name}. The records that it replaced are kept as {kept}."
