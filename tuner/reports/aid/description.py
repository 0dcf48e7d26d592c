"""Describes a session on the simulated aid, in words and in tables of gain."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from tuner.arrays import Floats
from tuner.devices.options import Option
from tuner.hearing.audiology.audibility import Speech
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.safety.fitting_range import Edge, FittingRange
from tuner.reports import phrases
from tuner.reports.aid import concerns
from tuner.reports.aid.gain_tables import by_frequency, change_table, gain_table
from tuner.reports.aid.what_to_change import instructions
from tuner.reports.concerns import Concern, remark
from tuner.reports.description import Description, Line, MappedEar, Table
from tuner.reports.printed.plain_words import HomeWords, plain_changes
from tuner.session.setup import AidSetup, Untuned
from tuner.session.state import Session
from tuner.session.verdict import Verdict
from tuner.session.visits.next_goal import apart_db
from tuner.session.visits.recommendation import (
    Recommendation,
    is_complaint,
    outcome_fit,
    recommendation,
)

_FINDINGS_ONLY = "This session ignored the fitting range, so it gives findings and no advice."


@dataclass(frozen=True)
class AidDescription:
    """The ``Description`` of a session on the simulated aid.

    Its changes are those of the programme that the session bears on, from the fit that was worn.
    """

    session: Session
    compared: AidSetup
    visit: Sequence[Session]
    today: FittingRange
    caveat = "The hearing aid was simulated: verify any change on the real device."

    @classmethod
    def of(cls, description: Description) -> Self:
        """Give a description to an export that serves only this kind."""
        assert isinstance(description, cls)
        return description

    @cached_property
    def fits(self) -> dict[str, Fit]:
        """Return the start, the model's result or its estimate so far, and any override."""
        session = self.session
        result = session.result.fit if session.result else self._estimate
        fits = {"start": self.compared.start, "result": result}
        return fits | (
            {"override": fit} if (fit := session.override and session.override.fit) else {}
        )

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
        if any(each.setup.compared.start == fit for each in too_loud):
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

    @property
    def final(self) -> tuple[str, Fit]:
        """Return the fit that a configuration holds, with its name."""
        name, fit = list(self.fits.items())[-1]
        if self.recommendation.fit and fit != self.recommended:
            name, fit = "recommended fit", self.recommended
        if self.objection or fit != self.recommended:
            name = f"{name.removeprefix('recommended ')}, NOT RECOMMENDED,"
        return name, fit

    @cached_property
    def changes_db(self) -> dict[Ear, Floats]:
        """Give the change in whole decibels, whether or not it may be fitted."""
        return self.today.whole_changes_db(self.compared.worn, self.recommended)

    @property
    def changes(self) -> list[str]:
        return [] if self.objection else instructions(self.changes_db)

    @property
    def change_table(self) -> Table | None:
        return change_table(self.changes_db) if self.changes else None

    def plain_changes(self, words: HomeWords) -> list[str]:
        return plain_changes(self.changes_db, words) if self.changes else []

    @property
    def terms(self) -> list[str]:
        untuned, device = self.session.conditions.untuned, self.compared.device
        held = [] if self.objection else self.edges
        bounds = [edge for edge in held if edge is not Edge.COUPLING]
        matched = self.changes and any(each.conditions.loudness for each in self._sources)
        return [
            *[_FINDINGS_ONLY] * self.compared.findings_only,
            *self.reservations,
            *["The figures are in dB."] * bool(self.changes and len(self.visit) == 1),
            *["The change includes the volume that kept it as loud as the start."] * bool(matched),
            *self._moves(),
            *[f"It stops at the edge of the fitting range: beyond it, {phrases.edges(bounds)}."]
            * bool(bounds),
            *["It includes the complaints’ change."]
            * bool(self.changes and self._includes_complaints),
            f"Coupling: {self._couplings}{', which holds it in places' * (Edge.COUPLING in held)}.",
            *(
                f"{control.label} is {phrases.UNTUNED[untuned[control.name]]}."
                for control in device.controls
                if untuned.get(control.name, Untuned.TONE_ALONE) is not Untuned.TONE_ALONE
            ),
        ]

    @property
    def summary(self) -> list[Table]:
        material = self.session.setup.material
        condition = phrases.audibility_condition(material.input_db_spl, material.snr_db)
        return [
            Table(
                "The best estimate",
                ["Control", "As heard", "Range (dB)"],
                [[line.label, line.value, line.detail] for line in self.lines],
                "Each range is 90% sure for today; another day may differ.",
            ),
            Table(
                "Audibility (SII, 0 to 1)",
                ["Ear", *map(str.title, self.audibility)],
                [
                    [ear.title(), *(f"{each[ear]:.2f}" for each in self.audibility.values())]
                    for ear in self.compared.start.tables
                ],
                f"The index is {condition}{'' if self.session.calibrated else ', nominally'}.",
            ),
        ]

    @property
    def details(self) -> list[Table]:
        return [self._gain_table(ear) for ear in self.compared.start.tables]

    @property
    def mapped_ears(self) -> list[MappedEar]:
        session, start = self.session, self.compared.worn
        calibration = session.conditions.headroom.calibration
        return [
            MappedEar(
                ear,
                start,
                self.recommended if self.changes else None,
                min(session.limits[ear].loudest_db_spl, self.today.limit_db_spl(ear))
                if calibration
                else None,
                calibration.free_field_db if calibration else None,
            )
            for ear in start.tables
        ]

    @property
    def lines(self) -> list[Line]:
        estimate, untuned = self.session.estimate, self.session.conditions.untuned
        lines = []
        for control in self.compared.device.controls:
            value = f"{phrases.signed(estimate.setting[control.name])} {control.unit}"
            detail = "likely {} to {}".format(*map(phrases.signed, estimate.interval[control.name]))
            if untuned.get(control.name) is Untuned.TONE_ALONE and self.session.conditions.loudness:
                detail = "as loud as the start"
            elif control.name in untuned:
                value, detail = "–", "not tunable"
            lines.append(Line(control.label, value, detail))
        return lines

    @property
    def start_text(self) -> str:
        moved = ", moved for safety" * bool(self.compared.moved_from)
        changed = ", with the complaints’ change" * self._starts_from_complaints
        return self.compared.start.source + changed + moved

    @property
    def facts(self) -> list[tuple[str, str]]:
        return [
            ("Starting fit", self.start_text),
            *self._range_fact(),
            ("Device", f"{self.compared.device.title} (simulated)"),
            ("Coupling", self._couplings.capitalize()),
            *(("Override", text) for text in self._override_texts()),
        ]

    @property
    def concerns(self) -> list[Concern]:
        found = [*concerns.of_controls(self.compared.device, self.session.estimate.setting)]
        if self.changes:  # A fit that is not recommended can do the patient no harm.
            found += concerns.of_audibility(
                self.today.audiogram, self.today.reference, self.recommended
            )
            found += concerns.of_gains(self.recommended, self.compared.start)
        assumed = map(remark, self.compared.audiogram.assumptions())
        return [*found, *concerns.of_visit(self.recommendation), *assumed]

    @property
    def content(self) -> dict[str, object]:
        result = self.session.result
        fits = self.fits | {"worn": self.compared.worn, "recommended": self.recommended}
        if result and result.heard_as:
            fits["result"] = result.heard_as
        return {
            "gain_db": {
                name: {ear: by_frequency(table.array) for ear, table in fit.tables.items()}
                for name, fit in (fits | {"reference": self.today.reference}).items()
            },
            "stopped_by": self.edges,
            "change_db": {ear: by_frequency(db) for ear, db in self.changes_db.items()},
            "coupling": self.compared.start.couplings,
            "audibility": self._audibility_of(fits),
        }

    def option_text(self, option: Option) -> str:
        return ", ".join(
            f"{phrases.in_sentence(control.label)} {phrases.signed(option[control.name])}"
            for control in self.compared.device.controls
        )

    def option_cells(self, option: Option) -> dict[str, str]:
        return {name: f"{option[name]:g}" for name in self.compared.device.names}

    @cached_property
    def audibility(self) -> dict[str, dict[Ear, float]]:
        return self._audibility_of(self.fits)

    @property
    def _includes_complaints(self) -> bool:
        own = outcome_fit(self.session) and not is_complaint(self.session)
        return bool(own and self._starts_from_complaints and self.recommendation.follows_complaints)

    @property
    def _starts_from_complaints(self) -> bool:
        return (self.compared.moved_from or self.compared.start) != self.compared.worn

    @property
    def _estimate(self) -> Fit:
        return self.session.delivery.fit(self.session.estimate.setting)

    @property
    def _sources(self) -> list[Session]:
        """List the sessions whose outcomes make up the recommended fit."""
        if outcome_fit(self.session) and not is_complaint(self.session):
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

    def _moves(self) -> Iterator[str]:
        for session in self._sources if self.changes else ():
            compared = AidSetup.of(session.setup)
            if before := compared.moved_from:
                moved_db = apart_db(compared.start, before)
                way = f"up to {-moved_db.min():.0f} dB lower" if moved_db.sum() < 0 else "higher"
                yield f"The start was too loud or outside the fitting range, and was set {way}."

    def _range_fact(self) -> Iterator[tuple[str, str]]:
        if within := self.session.conditions.fitting_range:
            limits = phrases.levels({ear: within.limit_db_spl(ear) for ear in within.worn})
            yield (
                "Fitting range, at the time",
                f"The reference was {phrases.in_sentence(within.reference.source)}. Output up to "
                f"{limits}, and a loss of SII up to {within.most_sii_loss:.2f}",
            )

    def _audibility_of(self, fits: Mapping[str, Fit]) -> dict[str, dict[Ear, float]]:
        """Return each fit's Speech Intelligibility Index in each aided ear."""
        material = self.session.setup.material
        speech = Speech(self.compared.audiogram, material.input_db_spl, material.snr_db)
        return {
            name: {
                ear: round(float(speech.index(ear, t.array)), 2) for ear, t in fit.tables.items()
            }
            for name, fit in fits.items()
        }

    @property
    def _couplings(self) -> str:
        couplings = self.compared.start.couplings
        if len(couplings) == len(Ear) and len(set(couplings.values())) == 1:
            return f"{couplings[Ear.RIGHT]} in both ears"
        return ", ".join(f"{ear} {each}" for ear, each in couplings.items()) or "not allowed for"

    def _override_texts(self) -> Iterator[str]:
        if variant := self.session.override and self.session.override.variant:
            for ear in self.compared.start.tables:
                yield f"{ear.title()} ear: {self.option_text(variant.in_ear(ear))}"

    def _gain_table(self, ear: Ear) -> Table:
        fits = {"Start": self.compared.worn}
        if self.changes:
            fits["Recommended"] = self.recommended
        else:
            unfitted = self.recommended if self.objection else self.fits["result"]
            fits["Result, not to be fitted"] = unfitted
        gains_db = {name: fit.tables[ear].array for name, fit in fits.items()}
        change_db = self.changes_db[ear] if self.changes else None
        return gain_table(ear, gains_db, change_db, self.recommendation.sessions)


def _changes_the_start(session: Session) -> bool:
    return is_complaint(session) and outcome_fit(session) is not None
