"""Nothing that was chosen for one patient carries over to the next."""

from tuner.simulation.patients import HEARING


def test_the_next_patient_is_offered_what_the_first_was(app):
    goal = app.page.goal
    for code in ("P-1", "P-2"):
        app.store.add_patient(code, HEARING)
    app.window.open_patient(app.store.patient("P-1"))
    untouched = goal.setup()

    app.choose(goal.custom.choices.noise, "Babble")
    app.choose(goal.before.needs.answers, "Three")
    app.choose(goal.before.needs.language, "German")
    goal.custom.level.setValue(75)
    goal.custom.question.setCurrentIndex(1)
    goal.custom.criterion.select("best-setting")
    goal.levels.tone_alone.setChecked(True)
    goal.levels.raise_ceiling.setChecked(True)
    app.queue("quiet", "sharp")
    app.tick(app.page.side_by_side)
    app.click(app.page.next)
    app.until(app.booth.ready.isVisible)
    app.click(app.page.listen.pause)

    app.click(app.window.tabs[app.window.patients])
    assert app.window.patients.patients.selected == "P-2"
    app.click(app.window.patients.record.open)
    assert goal.setup() == untouched
    assert not any(button.isChecked() for button in goal.toggles.buttons.values())
    assert not app.window.controller.side_by_side
    assert (app.view, app.booth.isVisible()) == (None, False)
    assert not app.page.resume_visit.isVisible()
