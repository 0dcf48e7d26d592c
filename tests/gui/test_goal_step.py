"""The Goal step opens on goals, and research is behind one switch."""

from tests.app.helpers import calibrate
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
    assert app.page.goal.custom.isVisible()
    app.window.close()
    assert offered(launch(research=False)) == [True] * 3


def test_each_goal_has_its_own_ears_and_one_from_outside_the_library_is_not_kept(launch, store):
    calibrate(store, "test output")
    app = launch(research=False)
    goal = app.page.goal
    app.open_goals(store.add_patient("P-1", HEARING))
    goal.choose([revised(bundled_goals()["boomy"], name="own", title="Our own")])
    app.queue("sharp", "balance")
    assert not goal.queue.rows["balance"].ears.isVisible()
    app.choose(goal.queue.rows["sharp"].ears, "L")
    app.click(app.page.next)
    app.until(lambda: app.view)
    visit = app.view.session.setup.visit
    queued = [(each.name, each.ear) for each in (visit.goal, *visit.later_goals)]
    assert queued == [("own", None), ("sharp", Ear.LEFT), ("balance", None)]

    app.window.controller.pause()
    app.drain()
    app.open_goals(store.add_patient("P-2", HEARING))
    assert (goal.toggles.queue, "own" in goal.toggles.buttons) == ([], False)
