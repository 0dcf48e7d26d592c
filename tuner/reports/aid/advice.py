"""What a session on the simulated aid advises, once today's record has judged it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tuner.arrays import Floats
from tuner.devices.control import Control
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.coupling import Coupling
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.safety.ear_range import Edge
from tuner.hearing.safety.fitting_range import FittingRange
from tuner.reports import phrases, starting_fit
from tuner.reports.aid.features import MAKERS_DIFFER, feature_instructions
from tuner.reports.aid.what_to_change import instructions
from tuner.session.setup import AidSetup, Untuned
from tuner.session.state import Session
from tuner.session.verdict import Verdict
from tuner.session.visits.next_goal import apart_db
from tuner.session.visits.recommendation import (
    Recommendation,
    has_own_fit,
    is_checked_later,
    is_complaint,
    recommendation,
    standing_fit,
)

_FINDINGS_ONLY = "The fitting range did not judge this session, so it gives findings and no advice."
_NOISE_GOAL = "The goal “Hard to follow in noise” tunes noise reduction and the microphone."


@dataclass(frozen=True)
class Advice:
    """The changes are those of the programme that the session bears on, from the worn fit."""

    session: Session
    compared: AidSetup
    visit: Sequence[Session]
    today: FittingRange

    @cached_property
    def recommendation(self) -> Recommendation:
        return recommendation(self.session, self.visit)

    @property
    def recommended(self) -> Fit:
        """Return the fit that the patient should leave with, which may be the one they wore."""
        return self.recommendation.fit or self.compared.worn

    @cached_property
    def objection(self) -> str:
        verdicts = {each.result.verdict for each in self.recommendation.sessions if each.result}
        kept = Verdict.KEEP_START in verdicts and not self.compared.findings_only
        fit = self.recommendation.fit or (self.compared.worn if kept else None)
        if fit is None:
            return ""
        if passed := self.today.passed(fit):
            return f"{phrases.DO_NOT_FIT}: by today’s record, {phrases.edges(passed)}."
        finished = [(each, each.result) for each in self.visit if each.result]
        too_loud = (each for each, result in finished if result.verdict is Verdict.TOO_LOUD)
        if any(AidSetup.of(each.setup).with_both_ears().start == fit for each in too_loud):
            return f"{phrases.DO_NOT_FIT}: a later goal began from it, and found it too loud."
        if any(
            each.result and each.result.heard_as and not each.override for each in self._sources
        ):
            return f"{phrases.DO_NOT_FIT}: it was heard at another volume, which was left out."
        return ""

    @property
    def reservations(self) -> list[str]:
        if not self.changes:
            return []
        unheard = "The patient has not heard this fit as it stands. Check it in the ear."
        return [*phrases.unreal_level(self._sources), *[unheard] * (not self.recommendation.heard)]

    @cached_property
    def changes_db(self) -> dict[Ear, Floats]:
        """Give the change in whole decibels, whether or not it may be fitted."""
        return self.today.whole_changes_db(self.compared.worn, self.recommended)

    @property
    def changes(self) -> list[str]:
        return [*self.gain_changes, *self.feature_changes]

    @property
    def gain_changes(self) -> list[str]:
        return [] if self.objection else instructions(self.changes_db)

    @property
    def feature_changes(self) -> list[str]:
        worn = self.compared.worn.features
        return [] if self.objection else feature_instructions(worn, self.recommended.features)

    @property
    def controls(self) -> list[Control]:
        """List the controls that are worth a mention. Only an open fit has a dome to close."""
        device = self.compared.device
        has_no_dome = "dome" in device.features and not self._is_open
        return [each for each in device.controls if not (each.name == "dome" and has_no_dome)]

    @property
    def noise_advice(self) -> list[str]:
        """If Restaurant has ended with no change, point to the goal that tunes more than gain."""
        result, visit = self.session.result, self.session.setup.visit
        if not (
            result and visit and visit.goal.name == "restaurant" and not visit.goal.most_pairs
        ) or standing_fit(self.session):
            return []
        if result.verdict is Verdict.KEEP_START and not result.is_optional:
            return [f"A change of gain will not help here. {_NOISE_GOAL}"]
        unproven = result.verdict in (Verdict.KEEP_START, Verdict.UNCONFIRMED)
        return [f"No change of gain was shown to help here. {_NOISE_GOAL}"] * unproven

    @property
    def optional(self) -> list[str]:
        result, start = self.session.result, self.compared.start
        if not (result and result.is_optional) or self.session.override or self.objection:
            return []
        checked = is_checked_later(self.session, self.visit)
        if checked or self.compared.findings_only or self.today.passed(result.fit):
            return []
        lines = instructions(self.today.whole_changes_db(start, result.fit))
        lines += feature_instructions(start.features, result.fit.features)
        return ["Optional, and not checked blind:", *lines] if lines else []

    @property
    def terms(self) -> list[str]:
        untuned = self.session.conditions.untuned
        held = [] if self.objection else self.edges
        bounds = [edge for edge in held if edge is not Edge.COUPLING]
        matched = self.gain_changes and any(each.conditions.loudness for each in self._sources)
        closes_dome = self.recommended.features.dome != self.compared.worn.features.dome
        return [
            *[_FINDINGS_ONLY] * self.compared.findings_only,
            *self.reservations,
            *self.noise_advice,
            *[MAKERS_DIFFER] * bool(self.feature_changes),
            *self._dome(),
            *["Changes are in dB."] * bool(self.gain_changes and len(self.visit) == 1),
            *["The change includes the volume that kept it as loud as the start."] * bool(matched),
            *self._moves(),
            *self._left_alone(),
            *[f"It stops at the edge of the fitting range: beyond it, {phrases.edges(bounds)}."]
            * bool(bounds),
            *["It includes the complaints’ change."]
            * bool(self.changes and self._includes_complaints),
            f"Coupling{' until now' * closes_dome}: {self._couplings}.",
            *["The coupling limits the change in places."] * (Edge.COUPLING in held),
            *(
                f"{control.label} is {phrases.UNTUNED[untuned[control.name]]}."
                for control in self.controls
                if untuned.get(control.name, Untuned.TONE_ALONE) is not Untuned.TONE_ALONE
            ),
        ]

    @property
    def _includes_complaints(self) -> bool:
        own = standing_fit(self.session) and not is_complaint(self.session)
        return bool(own and self._starts_from_complaints and self.recommendation.follows_complaints)

    @property
    def _starts_from_complaints(self) -> bool:
        compared = self.compared
        return compared.whole(compared.moved_from or compared.start) != compared.worn

    @property
    def _sources(self) -> list[Session]:
        """List the sessions whose outcomes make up the recommended fit."""
        if has_own_fit(self.session):
            return [self.session]
        if standing_fit(self.session) and not is_complaint(self.session):
            upto = next(place for place, each in enumerate(self.visit) if each is self.session)
            return [*filter(_changes_the_start, self.visit[:upto]), self.session]
        return list(filter(_changes_the_start, self.visit))

    @property
    def edges(self) -> list[Edge]:
        """List the bounds that stopped a result which is fitted, or the start which was kept."""
        results = [each.result for each in self.recommendation.sessions if not each.override]
        verdicts = (Verdict.CONFIRMED, Verdict.KEEP_START)
        found = {e for each in results if each and each.verdict in verdicts for e in each.edges}
        return [edge for edge in Edge if edge in found]

    def _left_alone(self) -> Iterator[str]:
        estimate, untuned = self.session.estimate, self.session.conditions.untuned
        labels = [
            phrases.in_sentence(each.label)
            for each in self.controls
            if not estimate.matters.get(each.name, True)
            and estimate.setting[each.name] == each.start
            and each.name not in (*untuned, "dome")
        ]
        if labels and standing_fit(self.session) and not self.session.override:
            yield f"Left at the start, since no answers show that it helps: {', '.join(labels)}."

    @property
    def _is_open(self) -> bool:
        return Coupling.OPEN in self.compared.start.couplings.values()

    def _dome(self) -> Iterator[str]:
        result, options = (
            self.session.result,
            (e.trial.options for e in self.session.answered_trials),
        )
        compared = "dome" in self.compared.device.features and self._is_open
        if result and compared and any(a["dome"] != b["dome"] for a, b in options):
            if result.verdict is not Verdict.CONFIRMED or result.fit.features.dome != "closed":
                yield "The closed dome was not shown to be preferred."
                return
            yield "The patient preferred the closed dome."
            yield "A closed dome affects every programme, and their own voice may sound blocked."

    def _moves(self) -> Iterator[str]:
        for session in self._sources if self.changes else ():
            compared = AidSetup.of(session.setup)
            if before := compared.moved_from:
                moved_db = apart_db(compared.start, before)
                way = f"up to {-moved_db.min():.0f} dB lower" if moved_db.sum() < 0 else "higher"
                yield f"The start was too loud or outside the fitting range, and was set {way}."

    @property
    def _couplings(self) -> str:
        return ", ".join(starting_fit.couplings(self.compared.start)).lower() or "not allowed for"


def _changes_the_start(session: Session) -> bool:
    return is_complaint(session) and standing_fit(session) is not None
