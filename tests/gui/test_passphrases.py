"""Locking the records and their backups in the app, and starting on locked records."""

import threading

import keyring
import pytest
from PySide6.QtCore import Qt

from tests.gui.held_player import HeldPlayer
from tests.gui.test_patients_page import Desk
from tuner.errors import CancelledError
from tuner.gui.shell import application as start_up
from tuner.storage import connection
from tuner.storage.faults import PassphraseError
from tuner.storage.store import FILE_NAME, Store

OLD, NEW = "three blind mice", "see how they run"
REMEMBER = "Remember it in this computer’s keyring"


@pytest.fixture
def desk(qtbot, quick_keys, store, monkeypatch):
    monkeypatch.setattr(start_up, "_can_ask", lambda: True)
    store.add_patient("Secret-Code")
    return Desk(qtbot, store)


@pytest.fixture
def remembered(monkeypatch):
    kept = {}
    monkeypatch.setattr(keyring, "set_password", lambda *entry: kept.update({entry[:2]: entry[2]}))
    monkeypatch.setattr(keyring, "get_password", lambda *name: kept.get(name))
    monkeypatch.setattr(keyring, "delete_password", lambda *name: kept.pop(name))
    return kept


def start(desk, folder, *replies):
    desk.replies, desk.read = list(replies), []
    with start_up._open_store(folder) as opened:
        assert not desk.replies
        return opened.codes(), opened.passphrase


def test_the_welcome_offers_a_passphrase(qtbot, quick_keys, store):
    desk, window = Desk(qtbot, store), start_up._clinic_window(store, HeldPlayer())
    qtbot.addWidget(window)
    window.show()
    welcome = window.patients.welcome
    desk.press(welcome.lock, [OLD, OLD])
    assert "cannot be recovered" in desk.read[0]
    assert (store.passphrase, welcome.privacy.text()[:4]) == (OLD, "Done")
    assert not welcome.lock.isVisible()


def test_a_passphrase_is_long_enough_and_is_typed_twice(desk, store):
    replies = ["", ""], ["short", "short"], [OLD, ""], [OLD, NEW], "Cancel"
    desk.press(desk.page.backups.passphrase, *replies)
    assert ["Use at least" in text for text in desk.read] == [False, True, True, False, False]
    assert "differ" in desk.read[-1]
    assert (store.passphrase, desk.notice.text()) == (None, "")


def test_the_keyring_follows_the_passphrase(desk, store, remembered):
    button = desk.page.backups.passphrase
    desk.press(button, REMEMBER, [OLD, OLD])
    assert start(desk, store.folder) == (["Secret-Code"], OLD)
    desk.press(button, [NEW, NEW])
    assert (store.passphrase, remembered) == (NEW, {})
    start(desk, store.folder, REMEMBER, [OLD], [NEW])
    assert ["is wrong" in text for text in desk.read] == [False, False, True]
    assert [*remembered.values()] == [NEW]
    desk.press(button, "Remove the passphrase")
    assert (start(desk, store.folder), remembered) == ((["Secret-Code"], None), {})


def test_without_a_keyring_the_passphrase_is_asked_for_or_the_app_does_not_start(
    desk, store, monkeypatch
):
    desk.press(desk.page.backups.passphrase, REMEMBER, [OLD, OLD], "OK")
    assert "not remembered" in desk.read[-1]
    assert start(desk, store.folder, [OLD]) == (["Secret-Code"], OLD)
    with pytest.raises(CancelledError):
        start(desk, store.folder, Qt.Key.Key_Escape)
    monkeypatch.setattr(start_up, "_can_ask", lambda: False)
    with pytest.raises(PassphraseError, match="TUNER_PASSPHRASE"):
        start(desk, store.folder)


def test_a_backup_is_locked_unless_that_is_declined(desk, store, pick_file, tmp_path):
    bar = desk.page.backups
    pick_file(backup := tmp_path / "backup")
    desk.press(bar.back_up, Qt.Key.Key_Return, "Cancel")
    assert not backup.exists()
    desk.press(bar.back_up, "Do not lock it")
    assert b"Secret-Code" in backup.read_bytes()
    desk.press(bar.back_up, [OLD, OLD])
    assert b"Secret-Code" not in backup.read_bytes()
    store.add_patient("LATER")
    desk.press(bar.restore, "Restore", [NEW], [OLD])
    assert "is wrong" in desk.read[-1]
    assert (desk.codes, store.passphrase) == (["Secret-Code"], None)


def test_locked_records_need_no_typing_and_no_key_is_derived_on_the_windows_thread(
    desk, store, pick_file, tmp_path, monkeypatch
):
    bar, threads, key = desk.page.backups, set(), connection._key
    monkeypatch.setattr(
        connection, "_key", lambda text: threads.add(threading.current_thread()) or key(text)
    )
    desk.press(bar.passphrase, [OLD, OLD])
    pick_file(backup := tmp_path / "backup")
    desk.press(bar.back_up)
    assert b"Secret-Code" not in backup.read_bytes()
    desk.press(bar.restore, "Restore")
    assert (desk.codes, desk.notice.text()) == (["Secret-Code"], "")
    assert threads
    assert threading.main_thread() not in threads
    desk.press(bar.passphrase, "Cancel")
    assert "tuner-replaced-" in desk.read[-1]


def test_records_damaged_past_knowing_take_the_lock_of_their_backup(desk, pick_file, tmp_path):
    with Store(folder := tmp_path / "damaged", OLD) as store:
        store.add_patient("P-1")
        store.back_up(tmp_path / "backup")
    (folder / FILE_NAME).write_text("noise" * 1000)
    pick_file(tmp_path / "backup")
    assert start(desk, folder, "Restore a backup…", [OLD], "OK") == (["P-1"], OLD)
