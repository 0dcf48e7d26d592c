"""The numbers behind the plots of a session."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tuner.arrays import Floats
from tuner.devices.delivery import Delivery
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.gain_table import row_weights
from tuner.learning.estimate import CREDIBILITY
from tuner.session.state import Session


@dataclass(frozen=True)
class GainCurves:
    """One ear's gain across the frequencies, at one input level."""

    start_db: Floats
    estimate_db: Floats
    low_db: Floats
    high_db: Floats
    options_db: list[Floats]

    @classmethod
    def of(cls, session: Session, cloud: Floats, ear: Ear, level: float) -> Self:
        delivery = session.delivery
        assert isinstance(delivery, Delivery)
        start_db = delivery.start.tables[ear].at(level)
        best = session.result.fit if session.result else delivery.fit(session.estimate.setting)
        changes_db = row_weights(level) @ delivery.changes_db(cloud)[ear]
        tail = (1 - CREDIBILITY) / 2
        low_db, high_db = start_db + np.quantile(changes_db, [tail, 1 - tail], axis=0)
        fits = [best, *map(delivery.fit, session.pending.options if session.pending else ())]
        estimate_db, *options_db = (each.tables[ear].at(level) for each in fits)
        return cls(start_db, estimate_db, low_db, high_db, options_db)


def half_widths(session: Session, control: str) -> Floats:
    """Return half the width of a control's interval before any answer, and then after each."""
    low, high = np.transpose([estimate.interval[control] for estimate in session.estimates])
    return np.asarray((high - low) / 2)


def density(points: Floats, lowest: Floats, highest: Floats, steps: Floats) -> Floats:
    """Return how densely the points (n, 2) lie at each step of a grid, from 0 to 1."""
    across, up = (
        np.exp(-0.5 * ((np.arange(low, high + step / 2, step) - values[:, None]) / step) ** 2)
        for values, low, high, step in zip(points.T, lowest, highest, steps, strict=True)
    )
    crowding = across.T @ up
    return np.asarray(crowding / crowding.max())
