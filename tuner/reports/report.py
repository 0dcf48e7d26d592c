"""What the result page and the PDF say. It is read from the events, never from the learner."""

from collections.abc import Iterator
from functools import cached_property

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.reports import phrases
from tuner.reports.concerns import Concern, Tone, calibration_mark, ranked
from tuner.reports.description import Description, Table
from tuner.session import events as ev
from tuner.session.consistency import Consistency
from tuner.session.setup import AidSetup
from tuner.session.state import Session
from tuner.session.verdict import Result, Verdict
from tuner.session.visits.recommendation import standing_fit
from tuner.storage.store import StoredSession

_VERDICT_TONES = {
    Verdict.TOO_LOUD: Tone.HARM,
    Verdict.TOO_FEW: Tone.DOUBT,
    Verdict.INCONSISTENT: Tone.DOUBT,
    Verdict.UNCONFIRMED: Tone.DOUBT,
    Verdict.CONFIRMED: Tone.CHANGE,
    Verdict.KEEP_START: Tone.NEUTRAL,
}
_STRENGTHS = {"slight": ", a little", "strong": ", much"}


class Report:
    def __init__(self, stored: StoredSession, description: Description) -> None:
        self.stored = stored
        self.session: Session = stored.session
        self.result = self.require_result(stored)
        self.setup = stored.session.setup
        self.description = description
        self.consistency = Consistency.of(stored.session)
        self.verdict_title = phrases.VERDICT_TITLES[self.result.verdict]
        self.verdict = phrases.verdict(self.result)
        self.ending = phrases.ENDINGS[self.result.ending]
        self.disclaimer = f"{self.description.caveat} {phrases.DISCLAIMER}"
        if self.result.verdict is Verdict.KEEP_START and self.start_lowered:
            self.verdict_title = "Nothing beat the lowered start"
        elif self.result.verdict is Verdict.KEEP_START and self.start_moved:
            self.verdict_title = "Nothing beat the safer start"
        elif self.result.verdict is Verdict.KEEP_START and self._changed_by_other_goals:
            self.verdict_title = "No change for this goal"
        elif self.result.verdict is Verdict.CONFIRMED and self.tone is Tone.DOUBT:
            self.verdict_title += ", with a doubt"
        elif (
            self.start_moved
            and self.tone is Tone.DOUBT
            and self.stands
            and not self.session.override
        ):
            self.verdict += " The change to make is only the move to a safer start."
        if self.is_ruled_out:
            self.verdict = f"{self.verdict_title}, at the time. {self.verdict}"
            self.verdict_title = phrases.DO_NOT_FIT
        if self.start_lowered and (
            self.result.check.pairs or self.result.verdict is not Verdict.TOO_LOUD
        ):
            self.verdict += (
                " The starting fit reached this patient’s limit, so here “start” means "
                f"{self.description.option_text(self.result.start)}."
            )

    @staticmethod
    def require_result(stored: StoredSession) -> Result:
        if stored.session.result is None:
            raise InputError(
                f"Session {stored.id} is {stored.session.state}, so it has no result: "
                "finish it, or export it as JSON or CSV"
            )
        return stored.session.result

    @property
    def start_lowered(self) -> bool:
        return self.result.start != self.setup.compared.start_option

    @property
    def start_moved(self) -> bool:
        compared = self.setup.compared
        return isinstance(compared, AidSetup) and compared.moved_from is not None

    @property
    def _changed_by_other_goals(self) -> bool:
        return bool(self.description.changes) and not self.stands

    @property
    def start_too_loud(self) -> bool:
        """A start that had to be lowered counts, whatever the verdict.

        Its peaks may only have met the limiter, or the session may be of version 1, which had no
        verdict for it.
        """
        return self.start_lowered or self.result.verdict is Verdict.TOO_LOUD

    @property
    def stands(self) -> bool:
        """Say whether the session has an outcome of its own to fit."""
        confirmed = self.result.verdict is Verdict.CONFIRMED
        return bool(self.session.override or confirmed or standing_fit(self.session))

    @property
    def is_ruled_out(self) -> bool:
        advises = self.stands or self.result.verdict is Verdict.KEEP_START
        return bool(advises and self.description.objection)

    @property
    def tone(self) -> Tone:
        """Return the verdict's colour. It is green only if the change is."""
        if self.start_too_loud or self.is_ruled_out:
            return Tone.HARM
        tone = _VERDICT_TONES[self.result.verdict]
        return self.change_tone if tone is Tone.CHANGE else tone

    @property
    def change_tone(self) -> Tone:
        description = self.description
        if description.objection or (self.start_too_loud and not description.changes):
            return Tone.HARM
        if not description.changes:
            return Tone.NEUTRAL
        warned = self.start_too_loud or any(each.tone is Tone.HARM for each in self.concerns)
        return Tone.DOUBT if warned or description.reservations else Tone.CHANGE

    @property
    def check(self) -> str:
        return phrases.check_score(self.result)

    @property
    def noted(self) -> ev.Noted:
        return self.session.noted or ev.Noted(text="")

    @cached_property
    def concerns(self) -> list[Concern]:
        return ranked(self.session, self.result, self.description.concerns)

    @property
    def trials(self) -> Table:
        rows = [
            [
                str(number),
                each.trial.role.capitalize(),
                *map(self.description.option_text, each.trial.options),
                each.label + _STRENGTHS.get(each.answer.strength or "", ""),
                f"{each.response_s:.1f}",
            ]
            for number, each in enumerate(self.session.answered_trials, start=1)
        ]
        return Table("Every pair", ["Pair", "Role", "A", "B", "Answer", "Time (s)"], rows, labels=5)

    @cached_property
    def method(self) -> Table:
        session, material, started = self.session, self.setup.material, self.session.started
        sound = [
            material.label,
            session.calibrated and f"{material.input_db_spl:g} dB SPL",
            material.snr_db is not None and f"{phrases.signed(material.snr_db)} dB signal to noise",
            material.swing_db > 0 and f"from {material.swing_db:g} dB softer to as much louder",
            material.clip_s is not None and f"excerpts cut to {material.clip_s:g} s",
        ]
        dose = phrases.dose(session.dose) if session.calibrated else "Not known"
        ears = ", ".join(f"{ear} {self.setup.compared.start.modes[ear]}" for ear in Ear)
        facts = [
            ("Sound", ", ".join(part for part in sound if part)),
            ("Question", self.setup.question),
            *self.description.facts,
            ("Ears", ears.capitalize()),
            *dict.fromkeys(map(self._level_fact, session.logged(ev.LevelSet))),
            ("Limit", phrases.session_limit(session)),
            *self._loudest_fact(),
            ("Sound dose", dose),
            ("Answers", f"{len(session.learned)} learned from, {len(session.undone)} undone"),
            ("Blind check", self.check),
            ("Attention", phrases.attention(self.consistency) or "Not tested"),
            ("Sides", phrases.sides(self.consistency)),
            ("Reason for stopping", self.ending),
            ("Population", phrases.population(started.population, self.setup.simulated)),
            ("Version", f"Tuner {started.tuner_version}, model {started.model_version}"),
            ("Seed", f"{self.setup.seed}, with the criterion “{self.setup.criterion}”"),
        ]
        return Table("How the session was run", [], facts, labels=2)

    @property
    def footer(self) -> str:
        """Return the line that identifies a page or file if it is parted from the rest."""
        marks = ["simulated listener"] * self.setup.simulated + [calibration_mark(self.session)]
        return " · ".join([self.stored.patient, f"session {self.stored.id}", *marks])

    def _loudest_fact(self) -> Iterator[tuple[str, str]]:
        if self.session.calibrated and (plays := self.session.logged(ev.Played)):
            loudest_db_spl = {
                ear: max(play.readings[ear].loudest_db_spl for play in plays)
                for ear in self.session.limit_history.bounds
            }
            text = phrases.levels(loudest_db_spl)
            yield "Loudest sound played", text[0].upper() + text[1:]

    def _level_fact(self, level: ev.LevelSet) -> tuple[str, str]:
        if level.calibration:
            day = max(self.session.started.at.date(), level.calibration.date)
            how = phrases.calibration(level.calibration, day)
        else:
            how = f"None. Level set by ear to {phrases.plain(level.level_dbfs or 0, 0)} dBFS"
        return "Calibration", f"{how}. Output: {level.output_name}"
