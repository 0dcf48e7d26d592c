"""A delivery turns settings into the gains that are played, reported and recommended."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from tuner.arrays import Floats
from tuner.devices.device import Device, Setting
from tuner.devices.memo import Memo
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL, GainTable
from tuner.hearing.levels import power, power_db
from tuner.hearing.safety.ear_range import EarRange, Edge
from tuner.hearing.safety.fitting_range import FittingRange

_MATCHING_ROUNDS = 4
_NOTICEABLY_HELD_DB = 0.5
_RECENT: deque["Delivery"] = deque(maxlen=4)


@dataclass(frozen=True)
class Delivery:
    """A setting's change is held by the coupling, and by the fitting range if there is one.

    Gains and changes are (..., aided ears, levels, frequencies), and vectors (..., controls).
    """

    device: Device
    start: Fit
    row_shares: tuple[float, ...] = (1,) * len(INPUT_LEVELS_DB_SPL)
    """These say how much the sound that is played depends on each row of a gain table."""
    fitting_range: FittingRange | None = None
    loudness: Mapping[Ear, GainTable] | None = None
    """With these, every option is made as loud as the start, whose level in each cell they hold."""
    _held_db: Memo = field(default_factory=Memo, compare=False, init=False, repr=False)
    _as_heard: Memo = field(default_factory=Memo, compare=False, init=False, repr=False)
    _matched_db: Memo = field(default_factory=Memo, compare=False, init=False, repr=False)

    def shared(self) -> "Delivery":
        """Give a recent delivery that is equal to this one, and has worked much out already."""
        for recent in list(_RECENT):
            if recent == self:
                return recent
        _RECENT.appendleft(self)
        return self

    def fit(self, setting: Setting, by_ear: Mapping[Ear, Setting] | None = None) -> Fit:
        """Give the fit for a setting, unless an ear has a setting of its own."""
        own = (self.device.vector((by_ear or {}).get(ear, setting)) for ear in self.start.tables)
        gains_db = self.gains_db(np.array(list(own)))
        tables = {ear: GainTable.of(gains_db[i, i]) for i, ear in enumerate(self.start.tables)}
        features = self.start.features.with_controls({n: setting[n] for n in self.device.features})
        return self.start.model_copy(update={"tables": tables, "features": features})

    def gains_db(self, vectors: Floats) -> Floats:
        """Give the gains that are delivered."""
        if self.fitting_range is None:
            return self._coupled(self.asked_db(vectors))
        return self._held_db.of(vectors, self._held, self._start_db.shape)

    def changes_db(self, vectors: Floats) -> dict[Ear, Floats]:
        """Give each aided ear's delivered change, as (..., levels, frequencies)."""
        return self._by_ear(self.gains_db(vectors) - self._start_db)

    def asked_db(self, vectors: Floats) -> Floats:
        """Give the change that vectors ask for. With no volume control, it holds any matching."""
        change_db = np.tensordot(vectors, self._shapes_db, axes=1)
        if self.loudness and not self.device.sets_volume.any():
            matching_db = self._matched_db.of(vectors, self._matching_db)
            change_db += np.rint(matching_db)[..., None, None, None]
        return change_db

    def matched(self, vectors: Floats) -> Floats:
        """Give vectors the volume that makes them as loud as the start, if they must be."""
        if not (self.loudness and self.device.sets_volume.any()):
            return vectors
        volume = int(self.device.sets_volume.argmax())
        matched = vectors * ~self.device.sets_volume
        matching_db = self._matched_db.of(matched, self._matching_db)
        matched[..., volume] = matching_db / self._shapes_db[volume].max()
        return self.device.snapped(matched)

    def nearest(self, change_db: Floats) -> Floats:
        """Give the vectors that ask most nearly for these changes, in the rows that are heard."""
        return np.tensordot(change_db, self._to_controls, axes=3)

    def heard(self, vectors: Floats, earlier: "Delivery | None" = None) -> Floats:
        """Give the vectors that would sound most like these if nothing held them.

        The learner works with these, so it never expects a patient to hear what was not delivered.
        They need not lie on the step grid. The vectors may be of an ``earlier`` delivery.
        """
        if earlier:
            return self._heard(vectors, earlier)
        if not (self.start.couplings or self.fitting_range):
            return vectors
        return self._as_heard.of(vectors, partial(self._heard, then=self), vectors.shape[-1:])

    def as_heard(
        self, settings: Sequence[Setting], earlier: "Delivery | None" = None
    ) -> list[Setting]:
        """Give each setting as the learner is told it."""
        if not settings:
            return []
        vectors = self.heard(np.array([self.device.vector(each) for each in settings]), earlier)
        heard, unheld = map(self.device.named, vectors.round(2) + 0.0), self.device.parameters
        return [h | {n: s[n] for n in unheld} for h, s in zip(heard, settings, strict=True)]

    def with_volume(self, setting: Setting) -> Setting:
        return self.device.named(self.matched(self.device.vector(setting)))

    def hides(self, control: str) -> bool:
        """Say whether the two ends of a control's range come out less than a JND apart."""
        device = self.device
        ends = np.array([device.minimum, device.maximum]) * device.axes_of(control)
        return bool(
            device.distance_jnd(*self.heard(ends)) < min(device.distance_jnd(*ends).item(), 1)
        )

    def ruled_out(self, vectors: Floats) -> NDArray[np.bool_]:
        """Say which vectors (n, controls) make a sound for which "Too loud" was pressed."""
        ruled_out = np.zeros(len(vectors), bool)
        for refusal in self.fitting_range.refusals if self.fitting_range else ():
            ruled_out |= refusal.rules_out(self._by_ear(self.gains_db(vectors)))
        return ruled_out

    def edges(self, setting: Setting) -> list[Edge]:
        """List the bounds that hold this setting, or would hold it one step further out."""
        vector, steps = self.device.vector(setting), np.diag(self.device.steps)
        further = np.concatenate([steps[vector >= 0], -steps[vector <= 0]])
        asked_db = self._start_db + self.asked_db(self.matched(vector + further))
        coupled_db = self._coupled(asked_db - self._start_db)
        found = set()
        for index, own in enumerate(self._ranges):
            found |= {*own.passed(coupled_db[:, index])}
        own_db = self.asked_db(vector)
        if np.abs(self._coupled(own_db) - self._start_db - own_db).max() > _NOTICEABLY_HELD_DB:
            found.add(Edge.COUPLING)
        return [edge for edge in Edge if edge in found]

    def _coupled(self, change_db: Floats) -> Floats:
        by_ear = [self.start.delivered_db(ear, db) for ear, db in self._by_ear(change_db).items()]
        return np.stack(by_ear, axis=-3)

    def _held(self, vectors: Floats) -> Floats:
        gains_db = self._coupled(self.asked_db(vectors))
        for index, own in enumerate(self._ranges):
            gains_db[:, index] = own.held(gains_db[:, index], self._inside_db[index])
        return gains_db

    def _heard(self, vectors: Floats, then: "Delivery") -> Floats:
        held_db = then.gains_db(vectors) - self._start_db - then.asked_db(vectors)
        return np.asarray(vectors + self.nearest(held_db))

    def _matching_db(self, vectors: Floats) -> Floats:
        """Give the overall gain that undoes each vector's effect on loudness, past the coupling."""
        assert self.loudness
        change_db = np.tensordot(vectors, self._shapes_db, axes=1)
        cells = power([self.loudness[ear].array for ear in self.start.tables])
        matching_db = np.zeros(change_db.shape[:-3])
        for _ in range(_MATCHING_ROUNDS if self.start.couplings else 1):
            real_db = self._coupled(change_db + matching_db[..., None, None, None]) - self._start_db
            matching_db -= power_db(np.tensordot(power(real_db), cells, axes=3) / cells.sum())
        return matching_db

    def _by_ear(self, gains_db: Floats) -> dict[Ear, Floats]:
        return dict(zip(self.start.tables, np.moveaxis(gains_db, -3, 0), strict=True))

    @cached_property
    def _start_db(self) -> Floats:
        return np.array([table.array for table in self.start.tables.values()])

    @cached_property
    def _ranges(self) -> list[EarRange]:
        within = self.fitting_range
        return [within.of_ear(ear) for ear in self.start.tables] if within else []

    @cached_property
    def _inside_db(self) -> list[Floats]:
        """A finished session's start may have left the range since."""
        assert self.fitting_range
        return [table.array for table in self.fitting_range.brought_in(self.start).tables.values()]

    @cached_property
    def _shapes_db(self) -> Floats:
        units = np.eye(self.device.size)
        return np.stack([self.device.change_db(units, ear) for ear in self.start.tables], axis=1)

    @cached_property
    def _to_controls(self) -> Floats:
        weights = np.sqrt(self.row_shares)[:, None] * np.ones(len(FREQUENCIES_HZ))
        inverse = np.linalg.pinv((self._shapes_db * weights).reshape(len(self._shapes_db), -1))
        return np.asarray(inverse.reshape(*self._shapes_db.shape[1:], -1) * weights[..., None])
