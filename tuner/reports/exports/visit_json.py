"""Exports a whole visit as JSON."""

import json

from tuner.reports.concerns import calibration_mark
from tuner.reports.description import Description
from tuner.reports.exports.marking import FORMAT_VERSION, goal_name
from tuner.reports.programme import ProgrammeAnswer
from tuner.reports.visit import VisitReport
from tuner.session import events as ev
from tuner.storage.store import StoredSession

_FITS = ("reference", "worn", "recommended")


def visit_json(visit: VisitReport) -> bytes:
    """Export the chosen session, then what to change in each programme, then every session."""
    sessions = {each.stored.id: _session(visit, *each) for each in visit.sessions}
    content = sessions[visit.stored.id] | {
        "visit": next(iter(sessions)),
        "programmes": programmes_json(visit),
        "goals_without_result": visit.goals_without_result,
        "sessions": list(sessions.values()),
    }
    return json.dumps(content, indent=1).encode()


def programmes_json(visit: VisitReport) -> list[dict[str, object]]:
    has_result = visit.sessions[0].stored.session.result
    return list(map(_programme, visit.programmes)) if has_result else []


def _programme(programme: ProgrammeAnswer) -> dict[str, object]:
    description = programme.reports[0].description
    content = description.content
    return {
        "name": programme.name,
        "sessions": [each.stored.id for each in programme.reports],
        "what_to_change": programme.what_to_change,
        "do_not_fit": bool(description.objection),
        "change_db": content.get("change_db"),
        "handles": content.get("handles"),
        "gain_db": _of_fits(content.get("gain_db")),
        "features": _of_fits(content.get("features")),
        "stopped_by": content.get("stopped_by", []),
    }


def _of_fits(by_fit: object) -> dict[str, object] | None:
    return {name: by_fit[name] for name in _FITS} if isinstance(by_fit, dict) else None


def _session(
    visit: VisitReport, stored: StoredSession, description: Description
) -> dict[str, object]:
    """Give a summary of the session, followed by every event as it is stored."""
    session = stored.session
    return {
        "format": FORMAT_VERSION,
        "session": stored.id,
        "goal": goal_name(stored),
        "patient": stored.patient,
        "state": session.state,
        "simulated": session.setup.simulated,
        "calibration": calibration_mark(session),
        "possibly_unblinded": bool(session.logged(ev.Unblinded)),
        "verdict": session.result and session.result.verdict,
        "check": session.result and session.result.check.model_dump(),
        "answers": len(session.learned),
        **session.estimate.model_dump(include={"setting", "interval"}),
        "override": session.override and session.override.option,
        "override_by_ear": session.override and session.override.by_ear,
        "what_to_change": session.result and visit.programme_of(stored).what_to_change,
        "notes": session.notes,
        **{name: getattr(session.noted, name, "") for name in ("aid", "programme", "reason")},
        **description.content,
        "events": [event.model_dump(mode="json") for event in session.events],
    }
