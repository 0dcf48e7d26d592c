from operator import attrgetter

import numpy as np
import pytest
import soundfile

from tests.app.helpers import FULL_SCALE_DB_SPL, calibrate, edit, hearing, loudest_db_spl
from tuner.app.library.catalogue import EntryKind
from tuner.audio.stimuli.sounds import SoundKind
from tuner.gui.common import dialogs
from tuner.gui.common.dialogs import Files
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import EarMode
from tuner.hearing.levels import RATE_HZ, rms_db, speech_shaped_noise


@pytest.fixture
def page(app):
    app.click(app.window.tabs[app.window.library])
    return app.window.library


def select(card, beginning):
    lines = [card.entries.item(place).text() for place in range(card.entries.count())]
    card.entries.setCurrentRow([line.startswith(beginning) for line in lines].index(True))


def played(app, page):
    app.click(page.play)
    app.until(lambda: app.player.sounds)
    return app.player.sounds.pop().samples


@pytest.mark.styled
def test_the_page_fits_a_small_screen(app, page):
    assert app.window.minimumSizeHint().width() <= 1366


def test_a_file_that_was_left_out_is_named_until_the_next_addition(page, tmp_path, monkeypatch):
    paths = [tmp_path / "long.wav", tmp_path / "short.wav"]
    for path, frames in zip(paths, (3 * RATE_HZ, RATE_HZ), strict=True):
        soundfile.write(path, speech_shaped_noise(frames) * 0.05, RATE_HZ)
    monkeypatch.setattr(Files, "several_to_open", lambda *_: paths)

    page.add_sound[SoundKind.SPEECH].click()
    assert page.remarks.isVisible()
    assert page.remarks.toPlainText().startswith("short.wav was left out because it is too short")
    assert page.cards[EntryKind.SOUND].entries.currentItem().text().endswith("speech, 1 excerpt")

    paths.pop()
    page.add_sound[SoundKind.SPEECH].click()
    assert not page.remarks.isVisible()


def test_the_selected_sound_plays_softly_with_or_without_a_calibration(app, page):
    select(page.cards[EntryKind.SOUND], "Speech")
    mono = played(app, page)
    assert np.array_equal(*mono.T)
    assert rms_db(mono) == pytest.approx(-45, abs=0.2)

    calibrate(app.store, "test output")
    select(page.cards[EntryKind.SOUND], "Kitchen")
    stereo = played(app, page)
    assert np.corrcoef(stereo.T)[0, 1] < 0.5
    assert max(map(rms_db, stereo.T)) + FULL_SCALE_DB_SPL == pytest.approx(60, abs=0.3)


def test_a_bang_in_an_own_noise_is_limited(app, page, tmp_path, pick_file):
    noise = speech_shaped_noise(10 * RATE_HZ) * 0.01
    noise[RATE_HZ : RATE_HZ * 9 // 8] *= 5
    soundfile.write(tmp_path / "car.wav", noise, RATE_HZ)
    pick_file(tmp_path / "car.wav")
    app.click(page.add_sound[SoundKind.NOISE])
    assert page.cards[EntryKind.SOUND].selected == "car (own)"
    calibrate(app.store, "test output")
    assert 68 < loudest_db_spl([played(app, page)]).max() < 70.01


@pytest.mark.parametrize("button", ["playing.stop", "add_goal"])
def test_stop_ends_the_sound_and_so_does_a_dialog(app, page, button, pick_file):
    pick_file("")
    app.player.held = True
    app.click(page.play)
    app.until(app.player.playing.is_set)
    app.click(attrgetter(button)(page))
    app.until(lambda: not app.player.playing.is_set())


def test_nothing_plays_while_the_open_patient_needs_limits_of_their_own(app, page):
    usual = hearing("N2")
    app.window.open_patient(app.store.add_patient("P-1", usual))
    app.click(app.window.tabs[app.window.library])
    assert played(app, page).any()
    for need in (
        {"intolerant": True},
        {"chosen_modes": {Ear.LEFT: EarMode.SILENT}},
        {"audiogram": hearing("N2", discomfort_db_hl=60).audiogram},
    ):
        edit(app.store, **dict(usual) | need)
        app.click(page.play)
        app.until(lambda: app.player.sounds or "may be wearing" in app.window.notice.text())
        assert not app.player.sounds


def test_nothing_plays_during_a_session_even_if_it_is_paused(app):
    page = app.window.library
    app.reach_first_pair()
    assert not app.window.tabs[app.window.library].isVisible()
    app.window.interrupt()
    app.click(app.window.tabs[app.window.library])
    app.drain()
    app.player.sounds.clear()
    app.click(page.play)
    app.until(lambda: app.player.sounds or "is in a session" in app.window.notice.text())
    assert not app.player.sounds

    app.window.open_patient(app.store.add_patient("P-2", hearing("N2")))
    app.click(app.window.tabs[app.window.library])
    assert played(app, page).any()


def test_a_bundled_goal_is_copied_edited_added_and_removed(
    app, page, tmp_path, pick_file, monkeypatch
):
    card, path = page.cards[EntryKind.GOAL], tmp_path / "goal.toml"
    bundled = card.entries.count()
    card.entries.setCurrentRow(bundled - 1)
    name = card.selected
    assert not card.remove.isEnabled()
    pick_file(path)
    app.click(page.save_goal)
    path.write_bytes(path.read_bytes().replace(f'name = "{name}"'.encode(), b'name = "van"'))
    app.click(page.add_goal)
    assert (card.selected, page.save_goal.isEnabled()) == ("van", False)

    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    app.click(card.remove)
    assert card.entries.count() == bundled
