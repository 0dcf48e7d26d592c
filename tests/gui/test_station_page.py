import re
from types import SimpleNamespace

import pytest
from PySide6.QtWidgets import QLabel

from tests.app.helpers import calibrate
from tests.app.test_connection import LOUDER, ROUTE
from tests.measuring import loudest_125_ms_db
from tuner.app.station.settings import Station
from tuner.gui.common import dialogs
from tuner.gui.pages.appointment import Step
from tuner.hearing.audiology.audiogram import Ear

SEVERE = {ear: {500: 70, 1000: 75, 2000: 80, 4000: 80} for ear in Ear}


@pytest.fixture
def station(app):
    app.click(app.window.tabs[app.window.station])
    app.until(lambda: "test output" in app.window.station.in_use.text())
    return app.window.station


@pytest.fixture
def questions(monkeypatch):
    """Keeps the text of each question. It is refused, unless ``replies`` holds another answer."""

    def confirm(parent, heading, text, *_, **__):
        asked.texts.append(text)
        return asked.replies.pop(0) if asked.replies else False

    asked = SimpleNamespace(texts=[], replies=[])
    monkeypatch.setattr(dialogs, "confirm", confirm)
    return asked


def played(app, button):
    """The level of the left and the right channel, in dBFS."""
    app.player.sounds.clear()
    app.click(button)
    app.until(lambda: app.player.sounds)
    return [round(loudest_125_ms_db(channel)) for channel in app.player.sounds[0].samples.T]


def test_each_side_is_checked_alone_and_softly(app, station):
    left, right = played(app, station.sides[Ear.RIGHT])
    assert left < -200 < right < -40


def test_a_calibration_sets_each_ears_level_and_belongs_to_its_output(app, station):
    assert played(app, station.calibration.tones[Ear.LEFT][1000])[0] == -30
    app.calibrate(right="97,0 dB", left="92")
    assert "made today" in station.saved.state.text()
    assert played(app, station.saved.verify[Ear.LEFT])[0] == 70 - 122
    assert played(app, station.saved.verify[Ear.RIGHT])[1] == 70 - 127

    station.output.select("other output")
    station.output.activated.emit(0)
    app.until(lambda: "Not calibrated" in station.saved.state.text())
    assert Station.load(app.store.folder).calibration("test output")


def test_a_mistyped_reading_saves_nothing(app, station):
    app.fill_calibration(right="95", left="9.5")
    app.click(station.calibration.save)
    assert "outside 40 to 115" in app.window.notice.text()
    assert not Station.load(app.store.folder).calibrations


def test_too_little_room_is_shown_with_its_remedies_before_anyone_listens(app, station):
    app.calibrate()
    app.click(app.window.tabs[app.window.patients])
    app.add_patient()
    app.type_audiogram(SEVERE)
    app.click(app.page.next)
    app.click(app.page.next)
    levels = app.page.goal.levels
    app.until(levels.tone_alone.isVisible)
    assert "100 dB SPL (the station’s ceiling)" in levels.facts.text()

    levels.tone_alone.click()
    app.until(lambda: "dB lower" in levels.facts.text())
    app.click(app.page.next)
    app.until(lambda: app.view)
    assert app.view.session.conditions.headroom.lowered_db > 0


def test_remove_asks_first(app, station, questions):
    app.calibrate()
    app.click(station.saved.remove)
    app.drain()
    assert Station.load(app.store.folder).calibrations
    questions.replies.append(True)
    app.click(station.saved.remove)
    app.until(lambda: "Not calibrated" in station.saved.state.text())
    assert Station.load(app.store.folder) == Station()


def test_readings_taken_at_another_volume_are_not_saved(app, station):
    app.player.server_route = ROUTE
    played(app, station.calibration.tones[Ear.LEFT][1000])
    app.player.server_route = LOUDER
    app.fill_calibration(right="95", left="95")
    app.click(station.calibration.save)
    app.until(lambda: "from 60% to 90% since a tone was measured" in app.window.notice.text())
    assert not Station.load(app.store.folder).calibrations

    app.player.server_route = ROUTE
    app.click(station.calibration.save)
    app.until(station.saved.remove.isVisible)
    assert Station.load(app.store.folder).calibrated_routes == {"test output": ROUTE}


def test_a_sound_waits_for_the_days_confirmation_and_then_plays(app, questions):
    calibrate(app.store, "test output")
    app.player.worn = True
    app.click(app.window.tabs[app.window.station])
    verify = app.window.station.saved.verify[Ear.LEFT]
    app.click(verify)
    app.until(lambda: "until you confirm" in app.window.notice.text())
    assert "Earphones: HDA 200\nSystem volume: 100%" in questions.texts[0]
    assert not app.player.sounds

    questions.replies.append(True)
    assert played(app, verify)[0] == played(app, verify)[0] == 70 - 130
    assert len(questions.texts) == 2


@pytest.mark.parametrize("button", ["preview", "start"])
def test_a_preview_and_a_session_wait_for_the_confirmation_too(app, questions, button):
    calibrate(app.store, "test output")
    app.player.worn = True
    app.reach_goal_step()
    app.click(app.page.goal.custom.preview if button == "preview" else app.page.next)
    app.until(lambda: "until you confirm" in app.window.notice.text())
    assert not app.player.sounds

    questions.replies.append(True)
    if button == "preview":
        app.click(app.page.goal.custom.preview)
    else:
        app.window.controller.go_on()
        app.click(app.booth.ready)
    app.until(lambda: app.player.sounds)
    assert len(questions.texts) == 2


def test_a_tone_is_named_for_as_long_as_it_plays(app, station):
    app.player.held = True
    app.click(station.calibration.tones[Ear.LEFT][1000])
    app.until(app.player.playing.is_set)
    app.click(station.calibration.tones[Ear.RIGHT][1000])
    app.until(lambda: station.playing.sign.text() == "Playing 1000 Hz in the right earphone")
    assert station.playing.sign.isVisible()
    app.click(station.playing.stop)
    app.until(station.playing.sign.isHidden)


def test_saved_readings_stay_in_view_but_not_in_the_form(app, station):
    app.calibrate(right="97,5", left="92")
    shown = [label.text() for label in station.saved.readings.findChildren(QLabel)]
    assert shown == ["Tone", "Right (dB SPL)", "Left (dB SPL)", "1000 Hz", "97.5", "92.0"]
    assert station.calibration.readings[Ear.RIGHT][1000].text() == ""


def test_the_levels_and_the_refusal_give_the_same_headroom(app):
    calibrate(app.store, "test output")
    app.add_patient()
    app.type_audiogram(SEVERE)
    app.click(app.page.tabs[Step.GOAL])
    app.queue("restaurant")
    goal = app.page.goal
    app.until(goal.levels.tone_alone.isVisible)
    figure = re.search(r"Headroom: (.* dB over the limit)", goal.levels.facts.text())[1]
    assert f"Too little headroom: {figure}" in goal.queue.rows["restaurant"].refusal.text()


def test_an_uncalibrated_output_is_marked_on_the_goal_step(app):
    app.reach_goal_step()
    app.until(app.page.goal.levels.uncalibrated.isVisible)
    calibrate(app.store, "test output")
    app.queue("quiet")
    app.until(lambda: "Headroom" in app.page.goal.levels.facts.text())
    assert not app.page.goal.levels.uncalibrated.isVisible()


def test_a_known_earphone_needs_no_corrections_and_another_takes_the_printed_sign(app, station):
    card = station.calibration
    app.fill_calibration(right="100", left="100")
    app.tick(card.per_frequency)
    assert not card.free_field[1000].isVisible()
    card.model.select("")
    card.model.activated.emit(0)
    for field, text in (
        (card.equipment["earphone"], "TDH 39"),
        (card.equipment["coupler"], "6 cc"),
    ):
        app.type(field, text)
    app.type(card.free_field[1000], "-3")
    app.click(card.save)
    app.until(station.saved.remove.isVisible)
    assert played(app, station.saved.verify[Ear.LEFT])[0] == 73 - 130
    assert card.free_field[1000].text() == "-3"


def test_reversed_corrections_are_turned_with_one_press(app):
    calibrate(app.store, "test output", free_field_db={1000: -4})
    app.click(app.window.tabs[app.window.station])
    saved = app.window.station.saved
    app.until(saved.turn.isVisible)
    assert "look reversed" in saved.fault.text()
    app.click(saved.turn)
    app.until(lambda: not saved.turn.isVisible())
    assert played(app, saved.verify[Ear.LEFT])[0] == 74 - 130
