"""Stores a finished visit with chosen results, without playing its pairs."""

from tests.app.helpers import calibrate, hearing
from tuner.app.library.catalogue import bundled_goals
from tuner.app.planning import visit_setup
from tuner.app.running.runner import Runner
from tuner.session import events as ev
from tuner.session.verdict import RULE_IN_WORDS, Ending, Result, Score, Verdict
from tuner.validation import revised

LOSS = revised(hearing("N2", "N3"), chosen_couplings={})
RESULTS = {
    "balance": {"balance": 5},
    "clatter": {"loud-treble": -5},
    "quiet": {"volume": -2, "bass": 4, "treble": -3},
    "music": None,
}


def stored_visit(store, player, results=RESULTS, later=(), code="P-1", record=LOSS, **changes):
    """A result is a confirmed setting, a verdict, or ``None`` to keep the start."""
    calibrate(store, player.connect(None))
    goals = [bundled_goals()[name] for name in (*results, *later)]
    goals = [
        revised(g, material=revised(g.material, clip_s=0.3, excerpts=g.material.excerpts[:2]))
        for g in goals
    ]
    patient = store.patient(code) or store.add_patient(code, record)
    setup, last = revised(visit_setup(patient.hearing, goals), seed=1, **changes), None
    for outcome in results.values():
        runner = (
            Runner.reopen(store, last.id, player)
            if last
            else Runner.start(store, patient, setup, player)
        )
        last = store.append(runner.view.stored, finished(runner.session, outcome))
    return store.visit(last.id)


def finished(session, outcome):
    start, confirmed = session.setup.compared.start_option, isinstance(outcome, dict)
    setting = outcome if confirmed else start
    interval = {n: (v,) if isinstance(v, str) else (v - 2, v + 2) for n, v in setting.items()}
    result = Result(
        estimate=revised(session.estimate, setting=setting, interval=interval),
        fit=session.delivery.fit(setting),
        edges=session.delivery.edges(setting),
        cloud=[session.setup.compared.device.vector(setting).tolist()] * 2,
        start=start,
        distinct=confirmed,
        bounded=False,
        ending=Ending.SETTLED,
        check=Score(wins=5 * confirmed, losses=0, ties=0),
        check_rule=RULE_IN_WORDS,
        check_cut_short=False,
        verdict=Verdict.CONFIRMED if confirmed else outcome or Verdict.KEEP_START,
    )
    return ev.Finished(result=result)
