"""A forecast of how loud a fit would be after a change in gain, made without rendering it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tuner.arrays import Floats
from tuner.hearing.audiology.audiogram import CHANNELS, Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import INPUT_LEVELS_DB_SPL, GainTable, row_weights
from tuner.hearing.dsp.aid import analyse, bin_gain, process
from tuner.hearing.dsp.bands import BAND_WEIGHTS, BINS_HZ, HOP, Bands, mean_square
from tuner.hearing.levels import (
    LOUDNESS_FRAMES,
    Samples,
    a_weighting,
    loudest_db,
    peak_db,
    power,
    power_db,
    rms_db,
)

_WINDOW_HOPS = LOUDNESS_FRAMES // HOP
_KEPT_PER_CELL = 4
_BAND_WEIGHTINGS = np.array([BAND_WEIGHTS.T, (BAND_WEIGHTS * a_weighting(BINS_HZ)).T], np.float32)
_LEAST_POWER = 1e-30
"""The least power that a cell is given, so that a silent ear causes no division by zero."""


@dataclass(frozen=True)
class LevelForecast:
    """A fit's measured levels on some excerpts, and where in the table their power comes from.

    A change in gain is interpolated between the table's cells in decibels. Sharing the power out
    between the cells by the same weights can only overestimate the result (Jensen's inequality),
    so the forecast errs on the safe side. The limiter does not rely on it.
    """

    rms_db_spl: float
    """The RMS level in the louder ear, over all the excerpts."""
    loudest_db_spl: dict[Ear, float]
    loudest_excerpt: dict[Ear, int]
    """The index of the excerpt that holds each ear's loudest 125 ms."""
    peak_db_spl: dict[Ear, float]
    cell_power: dict[Ear, Floats]
    """Each aided ear's power in its loud 125 ms windows, shaped (windows, cells of the table)."""
    loudness: dict[Ear, GainTable]
    """Each aided ear's long-term level in dBA, from each cell of the table."""

    @classmethod
    def of(cls, excerpts: Iterable[Samples], fit: Fit) -> Self:
        """Render the excerpts through the fit, and measure them."""
        mean_squares, loudest, peaks = [], [], []
        windows: dict[Ear, list[Floats]] = {ear: [] for ear in fit.tables}
        weighted: dict[Ear, list[Floats]] = {ear: [] for ear in fit.tables}
        for pressure in excerpts:
            analysed = analyse(pressure, fit.features.speed)
            heard = process(pressure, fit, analysed)
            mean_squares.append(power([rms_db(channel) for channel in heard.T]))
            loudest.append(loudest_db(heard))
            peaks.append(peak_db(heard))
            for ear, bands in zip(CHANNELS, analysed, strict=True):
                if ear in windows:
                    plain, a_weighted = _cell_power(bands, fit.tables[ear])
                    window = min(_WINDOW_HOPS, len(plain))
                    windows[ear].append(sliding_window_view(plain, window, axis=0)[::2].mean(-1))
                    weighted[ear].append(a_weighted.mean(axis=0))
        return cls(
            rms_db_spl=float(power_db(np.mean(mean_squares, axis=0)).max()),
            loudest_db_spl=dict(zip(CHANNELS, np.max(loudest, axis=0).tolist(), strict=True)),
            loudest_excerpt=dict(zip(CHANNELS, np.argmax(loudest, axis=0).tolist(), strict=True)),
            peak_db_spl=dict(zip(CHANNELS, np.max(peaks, axis=0).tolist(), strict=True)),
            cell_power={ear: _loudest_windows(np.vstack(found)) for ear, found in windows.items()},
            loudness={
                ear: GainTable.of(power_db(np.mean(found, axis=0)).reshape(-1, len(BAND_WEIGHTS)))
                for ear, found in weighted.items()
            },
        )

    def loudest_after(self, changes_db: Mapping[Ear, Floats]) -> dict[Ear, Floats]:
        """Return each aided ear's loudest 125 ms, in dB SPL, after each of its n changes in gain.

        The changes are shaped (n, levels, frequencies).
        """
        levels_db_spl = {}
        for ear, cells in self.cell_power.items():
            factors = power(changes_db[ear]).reshape(len(changes_db[ear]), -1)
            rise_db = power_db((factors @ cells.T).max(axis=1) / cells.sum(axis=1).max())
            levels_db_spl[ear] = self.loudest_db_spl[ear] + rise_db
        return levels_db_spl


def _cell_power(bands: Bands, table: GainTable) -> Floats:
    """Return the output power that each cell governs, plain and A-weighted: (2, hops, cells)."""
    band_power = mean_square(bands.spectrum * bin_gain(bands, table)) @ _BAND_WEIGHTINGS
    in_table = np.clip(bands.input_db_spl, min(INPUT_LEVELS_DB_SPL), max(INPUT_LEVELS_DB_SPL))
    cells = np.einsum("wtb,tbr->wtrb", band_power, row_weights(in_table))
    return np.asarray(np.maximum(cells.reshape(2, len(in_table), -1), _LEAST_POWER))


def _loudest_windows(windows: Floats) -> Floats:
    """Keep the windows that are among the loudest in a cell, or in a run of low or high bands."""
    by_band = windows.reshape(len(windows), len(INPUT_LEVELS_DB_SPL), -1).sum(axis=1)
    low_bands, high_bands = np.cumsum(by_band, axis=1), np.cumsum(by_band[:, ::-1], axis=1)
    ranked = np.argsort(np.hstack([windows, low_bands, high_bands]), axis=0)
    return np.asarray(windows[np.unique(ranked[-_KEPT_PER_CELL:])])
