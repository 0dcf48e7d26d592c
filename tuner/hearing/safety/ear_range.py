"""One ear's share of the fitting range, as numbers, and how a change is held at its edge."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from itertools import product

import numpy as np
from numpy.typing import NDArray

from tuner.arrays import Floats
from tuner.hearing.safety.speech_output import long_term_gain_db, loudest_speech_db_spl

_MOST_GIVE_DB = 2
"""Onsets of loud speech get the softer rows' gain, so the loud row gives way for them to rise."""
_SLACK_DB, _SLACK_SII = 0.03, 0.0005
"""A table is rounded to 0.01 dB, which must not take it out of the range."""
_DB_PER_SII = 100
"""This puts a loss of audibility on the scale of the other bounds."""
_MISS_WEIGHT = 0.001
_HALVINGS = 7
_Test = Callable[[Floats], NDArray[np.bool_]]


class Edge(StrEnum):
    """These are the bounds of the fitting range."""

    UNAIDED = "unaided"
    OUTPUT = "output"
    RISE = "rise"
    COMPRESSION = "compression"
    AUDIBILITY = "audibility"
    COUPLING = "coupling"


@dataclass(frozen=True)
class EarRange:
    """These are one ear's bounds, for tables of gain shaped (..., levels, frequencies)."""

    most_db_spl: Floats
    """This is the most that the loudest 125 ms of speech may reach, at each input level."""
    ungained_db_spl: Floats
    """Adding a row's long-term gain to this gives a second reckoning of that loudest moment."""
    refused_db: Floats
    risen_db: Floats
    least_fall_db: Floats
    most_fall_db: Floats
    """These two bound the fall in gain from each row to the next, and so the compression."""
    sii_to_spare: Callable[[Floats], Floats]
    coupled: Callable[[Floats], Floats]

    def passed(self, gain_db: Floats) -> list[Edge]:
        """List the bounds that any of these tables passes."""
        excesses_db = self._excesses_db(gain_db)
        return [edge for edge, each_db in excesses_db.items() if (each_db > _SLACK_DB).any()]

    def held(self, gain_db: Floats, start_db: Floats) -> Floats:
        """Hold tables (n, levels, frequencies) at the edge. They are changes to a start inside it.

        If the output is too high, the rise of the loud row stops first, then the medium's, and
        then the soft's. If too little is audible, the whole change is scaled back.
        """
        gain_db = self._within_cells(gain_db)
        if (loud := ~self._soft_enough(gain_db)).any():
            asked_db = gain_db[loud]
            rise_db = np.maximum((asked_db - start_db).max(axis=(1, 2), keepdims=True), 0)
            give_db = np.minimum(rise_db / 2, _MOST_GIVE_DB)

            def risen(share: Floats) -> Floats:
                soft, medium, loud = (np.clip(3 * share - turn, 0, 1) for turn in range(3))
                given_db = (soft + medium) / 2 * (1 - loud) * give_db
                most_db = soft * rise_db, medium * rise_db, loud * rise_db - given_db
                return self._within_cells(np.minimum(asked_db, start_db + np.hstack(most_db)))

            gain_db[loud] = self.lowered(_furthest(risen, self._soft_enough, loud.sum()))
            gain_db[loud] = _scaled_back(gain_db[loud], start_db, self._soft_enough)
        return _scaled_back(gain_db, start_db, lambda db: self.sii_to_spare(db) >= _SLACK_SII)

    def lowered(self, gain_db: Floats) -> Floats:
        """Lower whole tables (n, levels, frequencies) by as much as their output is too high."""
        gain_db = self._within_cells(gain_db)
        excess_db = np.where(self._soft_enough(gain_db), 0, self._output_excess_db(gain_db))
        return self.coupled(gain_db - excess_db[:, None, None])

    def mended(self, worn_db: Floats, exact_db: Floats, whole_db: Floats) -> Floats:
        """Move a rounded change by single decibels until it is inside.

        Frequencies that change alike move together if that serves, which keeps the change plain.
        A move above the gain that was heard counts double.
        """
        alike = np.abs(exact_db[:, :, None] - exact_db[:, None]).max(axis=0) < _SLACK_DB
        columns = np.vstack([alike, np.eye(len(alike))])
        moves_db = np.array(list(product((0, -1, 1), repeat=len(whole_db))))
        moves_db = np.einsum("mr,cf->mcrf", moves_db, columns).reshape(-1, *whole_db.shape)
        for _ in range(whole_db.size):
            if not self.passed(self.coupled(worn_db + whole_db)):
                break
            tried_db = whole_db + moves_db
            fits_db = self.coupled(worn_db + tried_db)
            outside_db = np.abs(self._within_cells(fits_db) - fits_db).sum(axis=(1, 2)) + np.sum(
                [np.maximum(db - _SLACK_DB, 0) for db in self._excesses_db(fits_db).values()], 0
            )
            missed_db = tried_db - exact_db
            misses = np.square(missed_db + np.maximum(missed_db, 0)).sum(axis=(1, 2))
            whole_db = tried_db[(outside_db + _MISS_WEIGHT * misses).argmin()]
        return whole_db

    def _within_cells(self, gain_db: Floats) -> Floats:
        """Hold each gain within its own bounds, and mend the compression by lowering alone."""
        held_db = self.coupled(np.minimum(gain_db, np.minimum(self.risen_db, self.refused_db)))
        soft, medium, loud = np.moveaxis(held_db, -2, 0)
        least, most = self.least_fall_db, self.most_fall_db
        medium = np.minimum(medium, np.minimum(soft - least[0], loud + most[1]))
        rows = np.minimum(soft, medium + most[0]), medium, np.minimum(loud, medium - least[1])
        return np.stack(rows, axis=-2)

    def _output_excess_db(self, gain_db: Floats) -> Floats:
        """More compression softens the peaks, and the second reckoning gives no credit for that."""
        steady_db_spl = self.ungained_db_spl + long_term_gain_db(gain_db)
        loudest_db_spl = np.maximum(loudest_speech_db_spl(gain_db), steady_db_spl)
        return np.asarray((loudest_db_spl - self.most_db_spl).max(axis=-1))

    def _soft_enough(self, gain_db: Floats) -> NDArray[np.bool_]:
        return np.asarray(self._output_excess_db(gain_db) <= _SLACK_DB / 3)

    def _excesses_db(self, gain_db: Floats) -> dict[Edge, Floats]:
        def most(each_db: Floats) -> Floats:
            return np.asarray(each_db.max(axis=(-2, -1)))

        falls_db = -np.diff(gain_db, axis=-2)
        off_ratio_db = np.maximum(self.least_fall_db - falls_db, falls_db - self.most_fall_db)
        return {
            Edge.OUTPUT: np.maximum(
                self._output_excess_db(gain_db), most(gain_db - self.refused_db)
            ),
            Edge.RISE: most(gain_db - self.risen_db),
            Edge.COMPRESSION: most(off_ratio_db),
            Edge.AUDIBILITY: _SLACK_DB - _DB_PER_SII * self.sii_to_spare(gain_db),
            Edge.COUPLING: most(np.abs(self.coupled(gain_db) - gain_db)),
        }


def _scaled_back(gain_db: Floats, start_db: Floats, suits: _Test) -> Floats:
    """Scale back the changes that do not suit. Every bound but audibility is convex, so holds."""
    if (outside := ~suits(gain_db)).any():
        change_db = gain_db[outside] - start_db
        gain_db[outside] = _furthest(
            lambda share: start_db + share * change_db, suits, len(change_db)
        )
    return gain_db


def _furthest(path: Callable[[Floats], Floats], suits: _Test, count: int) -> Floats:
    """Follow paths of tables from share 0 towards 1, by bisection, for as long as they suit."""
    reached = np.zeros((count, 1, 1))
    for step in 0.5 ** np.arange(1, _HALVINGS + 1):
        reached += step * suits(path(reached + step))[:, None, None]
    return path(reached)
