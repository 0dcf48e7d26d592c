"""Exports a result as an openMHA configuration: a nine-band compressor, and then limiters."""

from collections.abc import Iterable

import numpy as np

from tuner.arrays import Floats
from tuner.hearing.audiology.audiogram import CHANNELS, Ear
from tuner.hearing.audiology.fit import EarMode, Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL, row_weights
from tuner.hearing.dsp.bands import (
    BAND_WEIGHTS,
    FAST_MS,
    FRAME,
    HOP,
    Bands,
    mean_square,
)
from tuner.hearing.dsp.output_stage import PEAK_ALLOWANCE_DB
from tuner.hearing.levels import (
    LOUDNESS_FRAMES,
    RATE_HZ,
    power,
    power_db,
    speech_shaped_noise,
)
from tuner.hearing.safety.speech_output import BAND_SHARES_DB
from tuner.reports.aid.description import AidDescription
from tuner.reports.aid.features import not_exported
from tuner.reports.exports.marking import commented_file
from tuner.reports.visit import VisitReport
from tuner.session.state import Session

_LEVELS_DB_SPL = np.arange(141)
"""The input level of each column of a gain table. Past the last, a falling gain falls faster."""
_MUTED_DB = -150
_LIMITER_RELEASE_S = 0.05
_LEVEL_AVERAGING_S = 0.004
_ROUNDING_DB = 0.01
"""A limit is lowered by this much, so that neither the file nor openMHA can round it upwards."""
_SAMPLES = "mha.mhachain"
"""The plugins of this chain work on samples."""
_SPECTRA = f"{_SAMPLES}.overlapadd.mhachain"
"""The plugins of this chain work on short-time spectra."""


def openmha(visit: VisitReport) -> bytes:
    description = AidDescription.of(visit.report.description)
    name, fit = description.final
    limits_db_spl = {
        ear: min(
            description.today.limit_db_spl(ear),
            *(_limit_db_spl(each.stored.session, ear) for each in visit.sessions),
        )
        for ear in CHANNELS
    }
    notes = [
        "Before anyone listens, calibrate: set mha.calib_in.peaklevel and mha.calib_out.peaklevel.",
        "openMHA does not start without both. To process a file, set io.in and io.out too.",
        "Limits: " + ", ".join(f"{ear} {db:.0f} dB SPL" for ear, db in limits_db_spl.items()) + ".",
        f"They hold for any 125 ms, and no peak is more than {PEAK_ALLOWANCE_DB} dB above them.",
        "The plugins limit, peak and level hold them. Keep them last, in order, and fit only dc.",
        *not_exported(fit.features),
    ]
    return commented_file(visit, name, notes, configuration(fit, limits_db_spl))


def configuration(fit: Fit, limits_db_spl: dict[Ear, float]) -> list[str]:
    """Return the lines that openMHA reads.

    Each limiter is a plugin of its own, with no attack time. A limit in the compressor's table
    would wait for the attack, and the onsets of speech would pass it by 7 to 14 dB.

    ``limit`` turns whole frames down, which is smooth, but it cannot see a peak within a frame and
    reads a pulse between two frames too low. So ``peak`` and ``level`` follow it on the samples,
    and these two hold the bounds whatever the sound.
    """
    compressor_db = np.vstack([_band_gains_db(fit, ear) for ear in CHANNELS])
    loudest_db_spl = np.array([limits_db_spl[ear] for ear in CHANNELS])
    settings = {
        "nchannels_in": len(CHANNELS),
        "fragsize": HOP,
        "srate": RATE_HZ,
        "mhalib": "transducers",
        "iolib": "MHAIOFile",
        "mha.plugin_name": "mhachain",
        f"{_SAMPLES}.algos": "[overlapadd dc:peak dc:level]",
        f"{_SAMPLES}.overlapadd.fftlen": FRAME,
        f"{_SAMPLES}.overlapadd.wnd.len": 2 * HOP,
        f"{_SAMPLES}.overlapadd.plugin_name": "mhachain",
        f"{_SPECTRA}.algos": "[fftfilterbank dc combinechannels dc:limit]",
        f"{_SPECTRA}.fftfilterbank.fscale": "log",
        f"{_SPECTRA}.fftfilterbank.ovltype": "linear",
        f"{_SPECTRA}.fftfilterbank.f": _vector(FREQUENCIES_HZ),
        f"{_SPECTRA}.dc.fb": "fftfilterbank",
        f"{_SPECTRA}.dc.chname": "fftfilterbank_nchannels",
        f"{_SPECTRA}.dc.level_offset": _vector(np.tile(_unread_db().round(2), len(CHANNELS))),
        **_dc(f"{_SPECTRA}.dc", _LEVELS_DB_SPL[:1], compressor_db, *np.divide(FAST_MS, 1000)),
        f"{_SPECTRA}.combinechannels.outchannels": len(CHANNELS),
        **_limiter(f"{_SPECTRA}.limit", loudest_db_spl),
        **_limiter(f"{_SAMPLES}.peak", loudest_db_spl + PEAK_ALLOWANCE_DB),
        f"{_SAMPLES}.peak.tau_rmslev": _vector([0]),
        **_limiter(f"{_SAMPLES}.level", loudest_db_spl - _onset_db()),
        f"{_SAMPLES}.level.tau_rmslev": _vector([_LEVEL_AVERAGING_S]),
    }
    return [f"{key} = {value}" for key, value in settings.items()]


def _limit_db_spl(session: Session, ear: Ear) -> float:
    """Return the limit. An uncalibrated session has none in dB SPL, so it gets the ceiling."""
    ceiling_db_spl = session.limit_history.ceiling_db_spl
    return session.limits[ear].loudest_db_spl if session.calibrated else ceiling_db_spl


def _band_gains_db(fit: Fit, ear: Ear) -> Floats:
    """Return the gain table, with a row for each band and a column for each of its input levels."""
    gain_db: Floats = np.zeros((len(INPUT_LEVELS_DB_SPL), len(FREQUENCIES_HZ)))
    if ear in fit.tables:
        gain_db = fit.tables[ear].array
    elif fit.modes[ear] is EarMode.SILENT:
        gain_db += _MUTED_DB
    speech_db_spl = _LEVELS_DB_SPL - BAND_SHARES_DB[:, None]
    return np.asarray(np.einsum("blr,rb->bl", row_weights(speech_db_spl), gain_db))


def _unread_db() -> Floats:
    """Return how far each band's filter reads below the level of speech between its edges.

    The filters are the simulated aid's triangles, but they weigh amplitude and not power.
    """
    spectrum = Bands.of(speech_shaped_noise(4 * RATE_HZ)[:, 0]).spectrum
    return BAND_SHARES_DB - power_db(mean_square(spectrum).mean(axis=0) @ BAND_WEIGHTS.T**2)


def _onset_db() -> float:
    """Return the most by which 125 ms of sound can pass the threshold of ``level``.

    While its average rises from silence to r times the threshold's power, it lets through an extra
    1 + ln r time constants of that power. ``peak`` comes first, so r is at most the allowance for
    peaks plus this margin, which is under 1 dB.
    """
    extra_s = _LEVEL_AVERAGING_S * (1 + np.log(power(PEAK_ALLOWANCE_DB + 1)))
    return float(power_db(1 + extra_s * RATE_HZ / LOUDNESS_FRAMES))


def _limiter(plugin: str, thresholds_db_spl: Floats) -> dict[str, str]:
    """Return the settings of a ``dc`` plugin that holds each channel to its threshold.

    openMHA continues a table's first and last slopes without end. In decibels, three columns
    therefore leave all that is under the threshold alone, and take off all that is over it.
    """
    gains_db = np.tile([0.0, 0.0, -1.0], (len(thresholds_db_spl), 1))
    first_db_spl = (thresholds_db_spl - _ROUNDING_DB - 1).round(2)
    return {
        **_dc(plugin, first_db_spl, gains_db, 0, _LIMITER_RELEASE_S),
        f"{plugin}.log_interp": "yes",
    }


def _dc(
    plugin: str, first_db_spl: Iterable[float], gains_db: Floats, attack_s: float, release_s: float
) -> dict[str, str]:
    """Return the settings of one ``dc`` plugin.

    Its table has a row for each channel, and a column for each decibel of input from the first.
    """
    return {
        f"{plugin}.gtmin": _vector(first_db_spl),
        f"{plugin}.gtstep": "[1]",
        f"{plugin}.tau_attack": _vector([attack_s]),
        f"{plugin}.tau_decay": _vector([release_s]),
        f"{plugin}.gtdata": f"[{';'.join(_vector(row.round(2)) for row in gains_db)}]",
    }


def _vector(values: Iterable[float]) -> str:
    return f"[{' '.join(f'{value:zg}' for value in values)}]"
