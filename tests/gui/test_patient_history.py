"""What the Patients page says of earlier visits."""

from datetime import UTC, datetime
from threading import Event, current_thread, main_thread

import pytest

from tests.app.helpers import calibrate, finish
from tests.app.test_visits import LOSS, start
from tests.gui.held_player import HeldPlayer
from tests.reports.visits import stored_visit
from tuner.gui.pages.patients import outcomes
from tuner.reports.concerns import Tone
from tuner.storage.summaries import SessionSummary, VisitSummary

JUDGED = {
    "confirmed": outcomes.Standing("Confirmed", Tone.CHANGE),
    "keep-start": outcomes.Standing("Keep the starting fit", Tone.NEUTRAL),
    "unconfirmed": outcomes.Standing("Unconfirmed", Tone.DOUBT),
    "too-loud": outcomes.Standing("The starting fit is too loud", Tone.HARM),
}
"""Each session below has its verdict for an id."""


def visit(*endings, goals_left=0):
    """Each ending is a verdict, or the state of a session that has none."""
    common = {"patient": "P", "started": datetime.now(UTC), "sound": "Speech"}
    common |= {"simulated": False, "answers": 9, "visit": "s", "goal": "Quiet"}
    facts = (
        {"session": each, "state": each, "verdict": None}
        if each in ("open", "abandoned")
        else {"session": each, "state": "finished", "verdict": each}
        for each in endings
    )
    return VisitSummary(
        tuple(SessionSummary(**common, **each, goals_left=goals_left) for each in facts)
    )


@pytest.mark.parametrize(
    ("visits", "text", "tone"),
    [
        ([visit("confirmed")], "Confirmed", Tone.CHANGE),
        ([visit("open")], "Unfinished", Tone.DOUBT),
        ([visit("confirmed", "keep-start")], "1 of 2 confirmed", Tone.CHANGE),
        ([visit("keep-start", "unconfirmed")], "0 of 2 confirmed", Tone.DOUBT),
        ([visit("confirmed", goals_left=2)], "Unfinished: 1 of 3 done", Tone.DOUBT),
        ([visit("confirmed", "too-loud")], "The starting fit is too loud", Tone.HARM),
        ([visit("open"), visit("confirmed")], "Earlier visit unfinished · Confirmed", Tone.DOUBT),
    ],
)
def test_the_list_gives_the_last_outcome_with_harm_and_unfinished_work_first(visits, text, tone):
    assert outcomes.of_patient(visits, JUDGED) == (text, tone)


def test_results_are_judged_off_the_windows_thread_and_are_not_green_until_then(
    launch, store, monkeypatch
):
    stored_visit(store, HeldPlayer(), {"sharp": {"bass": 0, "treble": -4}})
    may_judge, threads, report = Event(), set(), outcomes.visit_report

    def held_report(*arguments):
        threads.add(current_thread())
        assert current_thread() is main_thread() or may_judge.wait(60)
        return report(*arguments)

    monkeypatch.setattr(outcomes, "visit_report", held_report)
    app = launch()
    waiting = (app.listed_outcomes, app.window.patients.judge.busy)
    may_judge.set()
    assert waiting == (["Checking…"] * 2, True)
    app.until(lambda: app.listed_outcomes == ["Confirmed"] * 2)
    assert main_thread() not in threads


def test_a_visit_is_listed_with_its_date_beside_the_dated_audiograms(launch, store):
    calibrate(store, "test output")
    day = finish(start(store, HeldPlayer(), "sharp")).session.started.at.date()
    page = launch().window.patients
    assert page.record.audiograms.dated == [(day, LOSS.audiogram)]
    line = page.record.visits.topLevelItem(0)
    assert (line.text(0), line.text(1)) == (str(day), "Sharp or tinny")
    assert page.patients.model().index(0, 1).data() == str(day)
