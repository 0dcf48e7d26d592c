"""Describes a session on the simulated aid, in words and in tables of gain."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tuner.arrays import Floats
from tuner.devices.options import Option
from tuner.hearing.audiology.audibility import Speech
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import MEDIUM_DB_SPL
from tuner.hearing.audiology.layout import Layout
from tuner.hearing.audiology.targets import Targets
from tuner.hearing.safety.fitting_range import ZERO_HL_DB_SPL
from tuner.hearing.safety.handles import Handles, fitted_handles
from tuner.reports import phrases
from tuner.reports.aid import concerns
from tuner.reports.aid.advice import Advice
from tuner.reports.aid.features import in_use, value_text
from tuner.reports.aid.gain_tables import (
    by_frequency,
    change_table,
    gain_table,
    handles_table,
    targets_table,
)
from tuner.reports.aid.what_to_change import instructions
from tuner.reports.concerns import Concern, doubt, remark
from tuner.reports.description import Description, Line, MappedEar, Table
from tuner.reports.printed.plain_words import HomeWords, plain_changes, plain_costs, plain_features
from tuner.session.setup import Untuned
from tuner.session.verdict import Verdict

_BEFORE_COMPLAINTS = (
    "This programme is given as it was heard, which was before the complaints’ change was settled."
)


@dataclass(frozen=True)
class AidDescription(Advice):
    """The ``Description`` of a session on the simulated aid."""

    layout: Layout | None = None
    targets: Targets | None = None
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
        fits = {"start": self.compared.start, "result": session.best_fit}
        return fits | (
            {"override": fit} if (fit := session.override and session.override.fit) else {}
        )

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
    def handles(self) -> Handles | None:
        """Give the change in the aid's own bands, if its fitting program can make any of it."""
        if not (self.layout and super().gain_changes):
            return None
        found = fitted_handles(self.layout, self.today, self.compared.worn, self.recommended)
        return found if found and any(db.any() for db in found.changes_db.values()) else None

    @property
    def programmed(self) -> Fit:
        """Give the recommended fit as nearly as the aid's fitting program can make it."""
        return self.handles.fit if self.handles else self.recommended

    @property
    def gain_changes(self) -> list[str]:
        if handles := self.handles:
            return instructions(handles.changes_db, handles.layout)
        return super().gain_changes

    @property
    def reservations(self) -> list[str]:
        found = super().reservations
        if self.handles:
            found += concerns.of_handles(self.handles, self.compared.worn, self.recommended)
        elif self.layout and self.gain_changes:
            found.append(
                f"“{self.layout.name}” is too coarse to make this change within the fitting "
                "range, so these are Tuner’s own bands."
            )
        return found

    @property
    def terms(self) -> list[str]:
        if not self.handles:
            return super().terms
        layout = self.handles.layout
        soft, loud = layout.span_db_spl
        return [
            f"The bands are those of “{layout.name}”.",
            f"Ratios are of insertion gain, from {soft} to {loud} dB SPL.",
            *super().terms,
        ]

    @property
    def change_table(self) -> Table | None:
        besides = " ".join(self.feature_changes)
        if self.handles:
            return handles_table(self.handles, besides)
        return change_table(self.changes_db, besides) if self.gain_changes else None

    def plain_changes(self, words: HomeWords) -> list[str]:
        if not self.changes:
            return [words.home_no_change, words.home_ask_about_noise] * bool(self.noise_advice)
        worn, fit = self.compared.worn, self.programmed
        typed_db = self.changes_db
        if handles := self.handles:
            typed_db = {e: handles.layout.spread_db(db) for e, db in handles.changes_db.items()}
        return [
            *plain_features(worn.features, fit.features, words),
            *plain_changes(typed_db, words),
            *plain_costs(self.today.audiogram, worn, fit, words),
        ]

    @property
    def from_targets(self) -> list[Table]:
        if not self.targets or self._is_processed:
            return []
        changed = {"After the change": self.programmed} if self.gain_changes else {}
        table = targets_table(self.targets, {"Starting fit": self.compared.worn} | changed)
        return [table] if table.rows else []

    @property
    def _is_processed(self) -> bool:
        """What a lab's processor does is not in the gains, so nothing is reckoned from them."""
        return self.compared.device.processor is not None

    @property
    def summary(self) -> list[Table]:
        return [
            Table(
                "The best estimate",
                ["Control", "As heard", "Range"],
                [[line.label, line.value, line.detail] for line in self.lines],
                "Each range is 90% sure for today; another day may differ.",
            ),
            *([] if self._is_processed else [self._audibility_table]),
            *self.from_targets,
        ]

    @property
    def details(self) -> list[Table]:
        ears = self.compared.worn.tables if self.changes else self.compared.start.tables
        return [] if self._is_processed else [self._gain_table(ear) for ear in ears]

    @property
    def mapped_ears(self) -> list[MappedEar]:
        worn, changed = self.compared.worn, self.programmed if self.gain_changes else None

        def mapped(ear: Ear) -> MappedEar:
            differs = changed and changed.tables[ear] != worn.tables[ear]
            limit_db_hl = self._limit_db_hl(ear)
            return MappedEar(ear, worn, changed if differs else None, limit_db_hl, self.targets)

        return [] if self._is_processed else list(map(mapped, worn.tables))

    @property
    def lines(self) -> list[Line]:
        estimate, untuned = self.session.estimate, self.session.conditions.untuned
        lines = []
        for control in self.controls:
            value = control.text(estimate.setting[control.name])
            likely = (
                control.text(each, with_unit=False) for each in estimate.interval[control.name]
            )
            detail = "likely " + (" or " if control.choices else " to ").join(likely)
            if control.name in self.compared.device.features and not control.choices:
                value = value_text(estimate.setting[control.name])
            if untuned.get(control.name) is Untuned.TONE_ALONE and self.session.conditions.loudness:
                detail = "as loud as the start"
            elif control.name in untuned:
                value, detail = "–", "not tunable"
            lines.append(Line(control.label, value, detail))
        return lines

    @property
    def findings(self) -> list[str]:
        result = self.session.result
        if not (self.compared.findings_only and result and result.verdict is Verdict.CONFIRMED):
            return []
        setting = self.option_text(result.estimate.setting)
        return [f"{self.compared.device.title}. Preferred to the start: {setting}."]

    @property
    def start_text(self) -> str:
        moved = ", moved for safety" * bool(self.compared.moved_from)
        changed = ", with the complaints’ change" * self._starts_from_complaints
        features = in_use(self.compared.start.features)
        return self.compared.start.source + changed + moved + f" ({features})" * bool(features)

    @property
    def facts(self) -> list[tuple[str, str]]:
        spec = self.compared.device.processor
        return [
            ("Starting fit", self.start_text),
            *self._range_fact(),
            ("Device", f"{self.compared.device.title} (simulated)"),
            *([("Processor", f"{spec.name}, version {spec.digest[:12]}")] if spec else []),
            ("Coupling", self._couplings.capitalize()),
            *(("Override", text) for text in self._override_texts()),
        ]

    @property
    def concerns(self) -> list[Concern]:
        found = [*concerns.of_controls(self.compared.device, self.session.estimate.setting)]
        if self.changes:  # A fit that is not recommended can do the patient no harm.
            found += concerns.of_audibility(
                self.today.audiogram, self.today.reference, self.programmed
            )
            found += concerns.of_gains(self.recommended, self.compared.start)
        if not self.recommendation.follows_complaints:
            found.append(doubt(_BEFORE_COMPLAINTS))
        return [*found, *map(remark, self.compared.audiogram.assumptions())]

    @property
    def content(self) -> dict[str, object]:
        result = self.session.result
        fits = self.fits | {"worn": self.compared.worn, "recommended": self.recommended}
        if result and result.heard_as:
            fits["result"] = result.heard_as
        every_fit = fits | {"reference": self.today.reference}
        return {
            "gain_db": {
                name: {ear: by_frequency(table.array) for ear, table in fit.tables.items()}
                for name, fit in every_fit.items()
            },
            "features": {name: fit.features.by_control for name, fit in every_fit.items()},
            "stopped_by": self.edges,
            "change_db": {ear: by_frequency(db) for ear, db in self.changes_db.items()},
            "handles": self.handles and _handles_content(self.handles),
            "coupling": self.compared.start.couplings,
            "audibility": None if self._is_processed else _audibility(self._speech, fits),
        }

    def option_text(self, option: Option) -> str:
        return ", ".join(
            f"{phrases.in_sentence(each.label)} {each.text(option[each.name])}"
            for each in self.controls
        )

    def option_cells(self, option: Option) -> dict[str, str]:
        return {name: f"{v}" if isinstance(v, str) else f"{v:g}" for name, v in option.items()}

    def _limit_db_hl(self, ear: Ear) -> Floats | None:
        if not (calibration := self.session.calibration):
            return None
        worn_db_hl = self.today.limit_db_spl(ear) - ZERO_HL_DB_SPL
        if ear not in self.compared.start.tables:
            return worn_db_hl
        played_db_hl = self.session.limits[ear].loudest_db_spl - calibration.zero_hl_db_spl
        return np.asarray(np.minimum(played_db_hl, worn_db_hl))

    def _range_fact(self) -> Iterator[tuple[str, str]]:
        if within := self.session.conditions.fitting_range:
            limits = phrases.levels({ear: within.limit_db_spl(ear) for ear in within.worn})
            yield (
                "Fitting range, at the time",
                f"The reference was {phrases.in_sentence(within.reference.source)}. Output up to "
                f"{limits}, and a loss of SII up to {within.most_sii_loss:.2f}",
            )

    @property
    def _speech(self) -> Speech:
        input_db_spl = self.session.setup.material.input_db_spl
        return Speech(self.compared.audiogram, input_db_spl, self.session.conditions.spectra)

    @property
    def _audibility_table(self) -> Table:
        """Give the index for the goal's sound, and the one that the fitting range holds."""
        own, usual = self._speech, Speech(self.today.audiogram, MEDIUM_DB_SPL)
        snr_db = self.session.setup.material.snr_db if own.scene else None
        note = f"The index is {phrases.audibility_condition(own.input_db_spl, snr_db)}"
        note += "." if self.session.calibrated else ", nominally."
        if any(in_use(fit.features) for fit in self.fits.values()):
            note += " It counts gain alone."
        by_sound = {"": own}
        if own != usual:
            by_sound[", in quiet"] = usual
            note += (
                f" “In quiet” is for {MEDIUM_DB_SPL} dB SPL, as in the fitting range and warnings."
            )
        fits, reference, start = self.fits, self.today.reference, self.compared.start
        if reference.tables.keys() == start.tables.keys() and reference.tables != start.tables:
            fits = {"reference": reference} | fits
        indices = {suffix: _audibility(speech, fits) for suffix, speech in by_sound.items()}
        rows = [
            [ear.title() + suffix, *(f"{each[ear]:.2f}" for each in by_fit.values())]
            for suffix, by_fit in indices.items()
            for ear in self.compared.start.tables
        ]
        return Table("Audibility (SII, 0 to 1)", ["Ear", *map(str.title, fits)], rows, note)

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
        change_db = self.changes_db[ear] if self.gain_changes and not self.handles else None
        return gain_table(ear, gains_db, change_db, self.recommendation.sessions)


def _handles_content(handles: Handles) -> dict[str, object]:
    layout, bands = handles.layout, list(map(str, handles.layout.frequencies_hz))
    return {
        "layout": layout.model_dump(),
        "change_db": {ear: by_frequency(db, layout) for ear, db in handles.changes_db.items()},
        "ratio": {
            ear: dict(zip(bands, ratios.round(2).tolist(), strict=True))
            for ear, ratios in handles.ratios.items()
        },
    }


def _audibility(speech: Speech, fits: Mapping[str, Fit]) -> dict[str, dict[Ear, float]]:
    """Return each fit's Speech Intelligibility Index in each aided ear."""
    return {
        name: {ear: round(float(speech.index(ear, t.array)), 2) for ear, t in fit.tables.items()}
        for name, fit in fits.items()
    }
