"""The introduction, the five answers, and what is chosen for each patient."""

import pytest
from PySide6.QtCore import Qt

from tuner.app.running.view import Stage
from tuner.gui.patient.window import TEXT_PT
from tuner.storage.patient import ScreenNeeds, TextSize

FIVE = [(0, "strong"), (0, "slight"), (None, None), (1, "slight"), (1, "strong")]


def last_answer(app):
    answer = app.view.session.answered_trials[-1].answer
    return answer.preferred, answer.strength


def test_nothing_sounds_until_the_patient_is_ready(app):
    app.reach_goal_step()
    app.click(app.page.next)
    app.until(app.booth.introduction.isVisible)
    for key in (Qt.Key.Key_4, Qt.Key.Key_Plus, Qt.Key.Key_1):
        app.press(app.booth, key)
    app.drain()
    assert (app.view.stage, app.player.sounds) == (Stage.INTRODUCTION, [])
    app.click(app.booth.ready)
    app.until(lambda: app.player.sounds)


@pytest.mark.styled
def test_each_of_five_answers_is_stored_with_its_strength_by_click_and_by_key(app):
    app.reach_first_pair()
    buttons = sorted(app.booth.answers.buttons, key=lambda button: button.x())
    assert len({button.y() for button in buttons}) == 1
    for button, key, expected in zip(buttons, "71239", FIVE, strict=True):
        for give, how in ((app.click, (button,)), (app.press, (app.booth, key))):
            turn = app.view.turn
            give(*how)
            app.await_answer(turn)
            assert last_answer(app) == expected
        for _ in range(2):
            turn = app.view.turn
            app.click(app.booth.undo)
            app.await_answer(turn)


def test_a_patients_needs_are_remembered_and_never_carried_to_the_next(app):
    app.reach_goal_step("P-1")
    needs = app.page.goal.before.needs
    for choices, text in (
        (needs.language, "German"),
        (needs.answers, "Three"),
        (needs.text_size, "Largest"),
    ):
        app.choose(choices, text)
    assert "not reviewed" in needs.caution.text()
    app.click(app.page.next)
    app.accept_level()
    shown = [button.text() for button in app.booth.answers.buttons if button.isVisible()]
    assert shown == ["Ich wähle A", "Keine Präferenz", "Ich wähle B"]
    assert app.booth.question.text() == "Was hören Sie lieber?"
    assert app.booth.hint.caption.wanted_pt == TEXT_PT[TextSize.LARGEST]
    app.press(app.booth, Qt.Key.Key_7)
    app.answer(1)
    assert (len(app.view.session.answered_trials), last_answer(app)) == (1, (1, None))
    topic = app.view.session.setup.topic
    app.finish()
    app.click(app.page.result.turn)
    assert "Which one would you rather listen to?" in app.result_text

    app.click(app.window.tabs[app.window.patients])
    app.reach_goal_step("P-2")
    setup = app.page.goal.setup()
    assert (setup.language, setup.graded, setup.topic.key) == ("English", True, topic.key)
    assert app.booth.hint.caption.wanted_pt == TEXT_PT[TextSize.NORMAL]
    stored = app.store.patient("P-1")
    assert stored.screen == ScreenNeeds(language="German", graded=False, text_size="largest")


def test_more_pairs_can_be_asked_for_until_the_check_has_an_answer(app):
    app.reach_first_pair()
    step = app.page.listen
    app.prefer_lower(times=6)
    app.click(step.more)
    app.until(lambda: "5 extra pairs to come" in step.limit.text())
    app.await_answer()
    turn = app.view.turn
    app.click(step.finish)
    app.await_answer(turn)
    app.answer(0)
    assert not step.more.isEnabled()
    assert "extra" not in step.limit.text()
