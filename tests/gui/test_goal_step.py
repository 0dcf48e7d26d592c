"""The Goal step opens on goals, and research is behind one switch."""

from tests.app.helpers import calibrate
from tests.app.test_voices import place
from tuner.app import voices
from tuner.app.library.catalogue import EntryKind, bundled_goals
from tuner.hearing.audiology.audiogram import Ear
from tuner.simulation.patients import HEARING
from tuner.validation import revised


def test_research_is_out_of_sight_until_it_is_switched_on_and_then_stays_on(launch, store):
    patient = store.add_patient("P-1", HEARING)

    def offered(app):
        app.click(app.window.tabs[app.window.library])
        cards = app.window.library.cards
        shown = [cards[kind].isVisible() for kind in (EntryKind.DEVICE, EntryKind.RECORDINGS)]
        app.open_goals(patient)
        return [*shown, app.page.goal.custom.isVisible()]

    app = launch(research=False)
    assert offered(app) == [False] * 3
    app.click(app.page.next)
    assert (app.window.notice.text(), store.summaries()) == ("Choose what the visit is for.", [])
    app.tick(app.window.research)
    app.queue("sharp")
    assert not app.page.goal.custom.isVisible()
    app.click(app.page.goal.to_custom)
    assert app.page.goal.custom.isVisible()
    app.window.close()
    assert offered(launch(research=False)) == [True] * 3


def test_goals_take_their_ears_and_the_patients_noise_and_are_then_forgotten(launch, store):
    calibrate(store, "test output")
    app = launch(research=False)
    goal = app.page.goal
    voices.keep(store, patient := store.add_patient("P-1", HEARING), "Club", place())
    app.open_goals(patient)
    goal.choose([revised(bundled_goals()["music"], title="In its place")])
    app.queue("music")
    app.until(lambda: goal.toggles.buttons["music"].text() == "Music")
    goal.choose([revised(bundled_goals()["boomy"], name="own", title="Our own")])
    app.queue("sharp", "balance")
    assert not goal.queue.rows["balance"].ears.isVisible()
    app.choose(goal.queue.rows["sharp"].ears, "L")
    app.choose(goal.sounds.noise, "Club")
    app.click(app.page.next)
    app.until(lambda: app.view)
    assert app.view.session.setup.material.label == "Speech in noise from Club"
    visit = app.view.session.setup.visit
    queued = [(each.name, each.ear) for each in (visit.goal, *visit.later_goals)]
    assert queued == [("own", None), ("sharp", Ear.LEFT), ("balance", None)]

    app.window.controller.pause()
    app.drain()
    app.open_goals(store.add_patient("P-2", HEARING))
    assert (goal.toggles.queue, "own" in goal.toggles.buttons) == ([], False)
