import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel

from tuner.app.running.tryout import Tried
from tuner.gui.pages.appointment import Step
from tuner.hearing.audiology.audiogram import Ear
from tuner.session import events as ev


@pytest.fixture
def card(app):
    app.reach_first_pair()
    app.finish()
    app.drain()
    return app.page.result.review


def stored(app):
    return app.store.stored_session(app.view.stored.id).session


def test_the_sound_switches_follows_the_adjustment_and_stays_stopped(app, card):
    bar, player, treble = card.listening, app.player, card.editor.controls[Ear.LEFT]["treble"]
    player.held, player.sounds = True, []
    app.click(bar.play[Tried.START])
    app.until(lambda: "Playing at the session’s level" in bar.status.text())
    app.click(bar.play[Tried.ADJUSTMENT])
    app.until(lambda: player.sounds)
    assert stored(app).logged(ev.Offered)
    assert len(player.sounds) == 1
    assert [each.isChecked() for each in bar.play.values()] == [False, False, True]

    treble.setValue(-6)
    app.until(lambda: len(player.sounds) == 2)
    assert stored(app).offered.variants[Tried.ADJUSTMENT].option["treble"] == -6
    assert len(player.sounds[1].samples) < len(player.sounds[0].samples)

    aborts = player.aborts
    app.press(app.window, Qt.Key.Key_Escape)
    assert player.aborts > aborts
    treble.setValue(-7)
    assert not any(each.isChecked() for each in bar.play.values())
    app.until(lambda: not player.playing.is_set())
    app.until(lambda: app.page.result.report.session.events == stored(app).events)

    app.click(bar.too_loud)
    app.until(bar.reverse.isVisible)
    assert "ruled that sound out" in bar.status.text()
    assert "pressed while trying the result" in app.result_text
    (refusal,) = stored(app).presses_after_result[0].refusals
    assert refusal.tables == stored(app).offered.fits[Tried.ADJUSTMENT].tables
    assert (len(player.sounds), treble.value()) == (2, -7)

    app.window.controller.forget()
    app.drain()
    app.click(bar.play[Tried.START])
    app.until(lambda: "Playing" in bar.status.text())
    assert "Playing softly" in bar.status.text()
    app.window.controller.silence()


def fit_step(app):
    """All that the Starting fit step says and offers."""
    app.click(app.page.tabs[Step.FIT])
    step = app.page.fit
    texts = [*step.findChildren(QLabel), *step.findChildren(QAbstractButton)]
    shown = [each.text() for each in texts if each.isVisible()]
    shown += [(each.currentText(), each.isEnabled()) for each in step.findChildren(QComboBox)]
    app.click(app.page.tabs[Step.RESULT])
    return shown


def test_one_ear_is_adjusted_drawn_made_the_present_fit_and_withdrawn(app, card):
    plot, programmed = app.page.result.evidence.chart.plot, app.page.result.programmed
    before, hearing = fit_step(app), app.page.current.hearing
    assert not programmed.isVisible()
    app.tick(card.editor.linked)
    card.editor.controls[Ear.LEFT]["treble"].setValue(-8)
    start = hearing.starting_fit().tables
    drawn_db = {e.ink: start[e.ink].at(65) + e.y for e in plot.chart.curves if e.dashes}
    app.click(card.keep)
    app.click(programmed)
    app.until(lambda: programmed.text() == "Programmed")

    assert stored(app).override.by_ear.keys() == {Ear.LEFT}
    present = app.page.current.hearing.present_gains
    assert present == app.store.patient("P-1").hearing.present_gains
    for ear in Ear:
        assert present[ear].at(65) == pytest.approx(drawn_db[ear])
    assert drawn_db[Ear.LEFT][-3] < hearing.starting_fit().tables[Ear.LEFT].at(65)[-3] - 3
    assert fit_step(app) != before

    app.click(card.withdraw)
    app.until(lambda: not card.withdraw.isEnabled())
    assert not programmed.isVisible()
    assert not app.store.patient("P-1").hearing.present_gains
    assert fit_step(app) == before
