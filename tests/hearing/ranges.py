"""The bounds of the fitting range, worked out apart from the product's own reckoning of them.

Output is measured on the bundled speech as the aid renders it, and the SII follows ANSI S3.5.
"""

from functools import cache, lru_cache

import numpy as np

from tests.measuring import loudest_125_ms_db
from tuner.app.stimuli import read_clip
from tuner.audio.stimuli.sounds import Excerpts, bundled_sounds
from tuner.hearing.audiology.gain_table import GainTable, compression_db
from tuner.hearing.dsp import aid
from tuner.hearing.dsp.bands import Bands
from tuner.validation import revised

HZ = (250, 500, 1000, 1500, 2000, 3000, 4000, 6000, 8000)
LEVELS = (50, 65, 80)
OCTAVES_HZ = (250, 500, 1000, 2000, 4000, 8000)
HDA_200_DB = {500: 11, 1000: 5.5, 2000: 4.5, 4000: 9.5}
COUPLINGS_DB = {
    "open": ([0, 0, 0, -2, -2], [3, 10, 20, 30, 30]),
    "dome": ([0, 0, -2, -6, -8], [10, 22, 32, 38, 35]),
    "vented": ([0, 0, -6, -12, -15], [20, 35, 45, 45, 40]),
    "closed": ([-3, -10, -20, -25, -25], [60, 65, 65, 60, 55]),
}
RENDERED_DB = 0.75
"""Where speech is past the limit already, its rendered level may rise by less than this."""


def thresholds_db_hl(audiogram, ear, frequencies_hz):
    curve = audiogram.curve(ear)
    tested, levels = [p.frequency_hz for p in curve], [p.assumed_db_hl for p in curve]
    return np.interp(np.log(frequencies_hz), np.log(tested), levels)


def discomfort_limit_db_spl(audiogram, ear):
    loss_db_hl = thresholds_db_hl(audiogram, ear, list(HDA_200_DB))
    levels = dict(zip(HDA_200_DB, 100 + np.maximum(loss_db_hl - 40, 0) / 2, strict=True))
    levels |= {p.frequency_hz: p.level_db_hl for p in audiogram.discomfort if p.ear == ear}
    return min(levels[hz] + db for hz, db in HDA_200_DB.items()) - 5


def sii(gain_db, audiogram, ear):
    normal_db = np.array([34.75, 34.27, 25.01, 17.32, 9.33, 1.13])
    speech_db = normal_db + 65 - 62.35 + gain_db[1, [HZ.index(hz) for hz in OCTAVES_HZ]]
    noise_db = thresholds_db_hl(audiogram, ear, OCTAVES_HZ) - [3.9, 9.7, 12.5, 17.7, 25.9, 7.1]
    distortion = np.minimum(1, 1 - (speech_db - normal_db - 10) / 160)
    audible = np.clip((speech_db - noise_db + 15) / 30, 0, 1)
    return (distortion * audible) @ [0.0617, 0.1671, 0.2373, 0.2648, 0.2142, 0.0549]


@cache
def analysed(input_db_spl):
    material = revised(bundled_sounds()["Speech"].material(), input_db_spl=input_db_spl)
    excerpts = Excerpts(material, lambda clip: read_clip(None, clip))
    return [Bands.of(excerpts[index][:, 0]) for index in range(len(material.excerpts))]


def loudest_db_spl(speech, table):
    return max(loudest_125_ms_db(bands.signal(aid.bin_gain(bands, table))) for bands in speech)


@cache
def _loudest_stretches(input_db_spl):
    """Rendering these takes a tenth of the time."""
    whole, hops, stretches = analysed(input_db_spl), 56, {}
    for ratio in (1, 3):
        table = GainTable.of(compression_db(ratio) * np.ones(len(HZ)))
        outputs = [abs(each.spectrum * aid.bin_gain(each, table)) ** 2 for each in whole]
        for bins in (slice(0, 12), slice(12, 30), slice(30, 64), slice(64, 170)):
            powers = [np.convolve(each[:, bins].sum(axis=1), [1] * 23) for each in outputs]
            for index in np.argsort([each.max() for each in powers])[-4:]:
                first = max(powers[index].argmax() - 12 - hops // 2, 0)
                bands, part = whole[index], slice(first, first + hops)
                stretches[index, first // 8] = (bands.spectrum[part], bands.input_db_spl[part])
    spectrum, levels_db = map(np.concatenate, zip(*stretches.values(), strict=True))
    return [Bands(spectrum, levels_db, len(spectrum) * 256)]


@lru_cache(maxsize=256)
def rendered_db_spl(table):
    """The loudest 125 ms of speech at 50, 65 and 80 dB SPL."""
    return np.array([loudest_db_spl(_loudest_stretches(level), table) for level in LEVELS])


def _too_loud(table, worn, limit_db_spl):
    """What the stretches suggest is settled on the whole of the speech."""

    def passes(now_db_spl, worn_db_spl):
        return now_db_spl > np.maximum(limit_db_spl, worn_db_spl + RENDERED_DB)

    suspect = np.compress(passes(rendered_db_spl(table), rendered_db_spl(worn)), LEVELS)
    return any(
        passes(loudest_db_spl(speech, table), loudest_db_spl(speech, worn))
        for speech in map(analysed, suspect.tolist())
    )


def faults(fit, worn, reference, audiogram, too_loud_db_spl=None, most_sii_loss=0.1):
    """Name each bound that a fit passes. The three fits are ``Fit``s."""
    found = set()
    for ear, table in fit.tables.items():
        gain_db, reference_db = table.array, reference.tables[ear].array
        limit_db_spl = min(
            discomfort_limit_db_spl(audiogram, ear), (too_loud_db_spl or {}).get(ear, np.inf)
        )
        slopes, usual = (1 + np.diff(db, axis=0) / 15 for db in (gain_db, reference_db))
        floor_db, ceiling_db = (
            np.interp(np.log(HZ), np.log([250, 500, 1000, 2000, 4000]), end)
            for end in COUPLINGS_DB.get(fit.couplings.get(ear), ([-99] * 5, [99] * 5))
        )
        lost = sii(reference_db, audiogram, ear) - sii(gain_db, audiogram, ear)
        passed = {
            "output": _too_loud(table, worn.tables[ear], limit_db_spl),
            "rise": gain_db > reference_db + 12.05,
            "compression": (slopes > np.maximum(usual, 1) + 0.003)
            | (slopes < np.minimum(usual, 1 / 4) - 0.003),
            "audibility": lost > most_sii_loss + 1e-6,
            "coupling": (gain_db < floor_db - 0.05) | (gain_db > ceiling_db + 0.05),
        }
        found |= {name for name, mask in passed.items() if np.any(mask)}
    return found


def with_gains(fit, gain_db):
    return revised(fit, tables=dict.fromkeys(fit.tables, GainTable.of(gain_db)))
