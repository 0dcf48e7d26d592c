import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel, QPushButton

from tuner.app.running.view import Stage
from tuner.gui.common import theme
from tuner.session.events import Unblinded


def hold_next_pair(app):
    app.player.held = True
    app.click(app.booth.answers.prefer[0])
    app.until(lambda: app.player.playing.is_set() and app.view.sounding)


@pytest.mark.parametrize(
    "how", ["patient's button", "audiologist's button", "Escape", "own Escape"]
)
def test_stop_silences_and_the_pair_must_be_heard_again(app, how):
    app.reach_first_pair()
    hold_next_pair(app)
    assert app.booth.listen[0].text() == "Playing A"
    heard = len(app.player.sounds)
    {
        "patient's button": lambda: app.click(app.booth.stop),
        "audiologist's button": lambda: app.click(app.page.listen.stop),
        "Escape": lambda: app.press(app.booth, Qt.Key.Key_Escape),
        "own Escape": lambda: app.press(app.window, Qt.Key.Key_Escape),
    }[how]()
    app.until(lambda: not app.view.busy)
    assert len(app.player.sounds) == heard
    assert app.booth.isVisible()
    assert not any(
        button.isEnabled() for button in (*app.booth.answers.prefer, app.booth.answers.tie)
    )

    app.player.held = False
    app.click(app.booth.listen[0])
    app.until(app.booth.answers.tie.isEnabled)
    assert len(app.player.sounds) == heard + 2


def test_too_loud_cuts_off_a_pair_and_lowers_the_limit_and_the_session_goes_on(app):
    app.reach_first_pair()
    hold_next_pair(app)
    limits = app.view.session.limits
    app.click(app.booth.too_loud)
    app.until(lambda: app.view.session.limit_history.presses)
    assert all(app.view.session.limits[e].loudest_db_spl < limits[e].loudest_db_spl for e in limits)
    app.player.held = False
    app.drain()
    assert app.booth.hint.text().startswith("It will be softer now.")
    assert not app.player.playing.is_set()
    app.click(app.booth.listen[0])
    app.await_answer()
    assert len(app.view.session.answered_trials) == 1


def test_a_second_press_counts_once_and_undo_brings_the_pair_back(app):
    app.reach_first_pair()
    app.answer(1)
    second, turn = app.view.session.pending, app.view.turn
    for _ in range(2):
        app.qtbot.mouseClick(app.booth.answers.prefer[0], Qt.MouseButton.LeftButton)
    app.await_answer(turn)
    assert [each.choice for each in app.view.session.answered_trials] == [1, 0]

    app.click(app.booth.undo)
    app.await_answer(turn + 1)
    app.qtbot.mouseDClick(app.booth.undo, Qt.MouseButton.LeftButton)
    app.answer(None)
    assert [each.choice for each in app.view.session.answered_trials] == [1, None]
    assert app.view.session.answered_trials[1].trial == second


def test_the_keyboard_answers_but_not_while_a_sound_is_unheard(app):
    app.reach_first_pair()
    for key in (Qt.Key.Key_3, Qt.Key.Key_2, Qt.Key.Key_1):
        turn = app.view.turn
        app.press(app.booth, key)
        app.await_answer(turn)
    hold_next_pair(app)
    app.press(app.booth, Qt.Key.Key_7)
    app.click(app.booth.stop)
    app.until(lambda: not app.view.busy)
    assert [each.choice for each in app.view.session.answered_trials] == [1, None, 0, 0]


@pytest.mark.parametrize("modifier", ["NoModifier", "ShiftModifier"])
def test_the_letters_that_the_introduction_names_play_the_sounds_and_never_answer(app, modifier):
    app.reach_first_pair()
    app.booth.activateWindow()
    app.until(app.booth.isActiveWindow)
    for option, key in enumerate((Qt.Key.Key_A, Qt.Key.Key_B)):
        before = len(app.view.session.events)
        app.qtbot.keyClick(app.booth, key, Qt.KeyboardModifier[modifier])
        app.until(lambda n=before: len(app.view.session.events) > n and not app.view.busy)
        assert not app.view.session.answered_trials
        assert app.view.session.events[before].option == option


def test_undo_in_a_pause_takes_answers_back_in_silence(app):
    app.reach_first_pair()
    for preferred in (0, 1, 0):
        app.answer(preferred)
    second = app.view.session.answered_trials[1].trial
    app.click(app.page.listen.pause)
    app.until(lambda: app.view.stage is Stage.PAUSED)
    heard = len(app.player.sounds)
    for left in (2, 1):
        assert app.page.listen.now.undo.isEnabled()
        app.click(app.page.listen.now.undo)
        app.until(lambda n=left: len(app.view.session.answered_trials) == n and not app.view.busy)
    app.drain()
    assert (app.view.stage, len(app.player.sounds)) == (Stage.PAUSED, heard)
    app.click(app.page.listen.go_on)
    app.await_answer()
    assert app.view.session.pending == second


def test_a_held_key_whose_repeats_are_not_marked_undoes_once(app):
    app.reach_first_pair()
    for preferred in (0, 1):
        app.answer(preferred)
    turn = app.view.turn
    app.press(app.booth, Qt.Key.Key_Backspace)
    app.until(lambda: app.view.turn > turn)
    app.qtbot.keyClick(app.booth, Qt.Key.Key_Backspace)
    app.await_answer(turn)
    assert len(app.view.session.answered_trials) == 1


def test_on_one_screen_only_the_held_chord_uncovers_the_plots(app):
    app.reach_first_pair()
    assert app.booth.isFullScreen()
    assert not app.view.session.logged(Unblinded)
    chord = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
    app.qtbot.keyClick(app.booth, Qt.Key.Key_P, chord)
    app.qtbot.wait(900)
    assert app.booth.isVisible()
    app.qtbot.keyPress(app.booth, Qt.Key.Key_P, chord)
    app.until(lambda: app.view.stage is Stage.PAUSED)
    assert not app.booth.isVisible()
    app.qtbot.keyRelease(app.booth, Qt.Key.Key_P, chord)


@pytest.mark.styled
def test_side_by_side_fits_a_small_screen_and_is_logged(app):
    app.reach_goal_step()
    app.page.side_by_side.click()
    app.click(app.page.next)
    app.accept_level()
    assert app.booth.window() is app.window
    assert app.window.minimumSizeHint().width() <= 1366
    assert app.view.session.logged(Unblinded)


def test_the_window_gives_no_setting_away(app):
    app.reach_first_pair()
    for widget in (*app.booth.findChildren(QLabel), *app.booth.findChildren(QPushButton)):
        assert not any(character.isdigit() for character in widget.text())


def luminance(colour):
    """As WCAG 2 defines it."""
    linear = [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4
        for c in QColor(colour).getRgbF()[:3]
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("c", [theme.LIGHT, theme.DARK])
def test_contrast_is_at_least_seven_to_one(c):
    pairs = [(c.text, c.card), (c.text, c.tint), (c.muted, c.card), (c.muted, c.window)]
    for pair in [
        *pairs,
        (c.on_accent, c.accent),
        (c.on_danger, c.danger),
        (c.on_caution, c.caution),
    ]:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 7, pair
