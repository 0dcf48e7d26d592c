"""Finds the loudest moments of the bundled speech, from which the fitting range reckons output.

Which 125 ms is the loudest depends on the gain, so moments are added until, for each of many fits
and levels, one of them is nearly as loud as any. Each is then cut into parts by frequency, and by
the level that the aid detects there.

Run: uv run python scripts/speech_moments.py
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tuner.app.stimuli import read_clip
from tuner.audio.stimuli.sounds import Excerpts, bundled_sounds
from tuner.bundled import resource
from tuner.hearing.audiology.gain_table import (
    FREQUENCIES_HZ,
    INPUT_LEVELS_DB_SPL,
    compression_db,
    row_weights,
)
from tuner.hearing.dsp.bands import BAND_WEIGHTS, BINS_HZ, HOP, Bands, mean_square
from tuner.hearing.levels import LOUDNESS_FRAMES, power, power_db
from tuner.hearing.safety.speech_output import MOMENTS_FILE

FITS = 300
NEARLY_DB = 0.25
HOPS = round(LOUDNESS_FRAMES / HOP)
EDGES_HZ = (0, 350, 500, 620, 780, 1000, 1500, 2000, 3000, 4000, 6000, 8500)
LEVEL_GROUPS = 3
FAINT_DB = 25
"""A part is left out if no fit brings it this near to the loudest output."""
SPOKEN_DB_SPL = 65


def main() -> None:
    material = bundled_sounds()["Speech"].material()
    excerpts = Excerpts(material, lambda clip: read_clip(None, clip))
    bands = [Bands.of(excerpts[index][:, 0]) for index in range(len(material.excerpts))]
    bin_power = np.concatenate([mean_square(each.spectrum) for each in bands])
    bin_power /= power(SPOKEN_DB_SPL) * HOPS
    detected_db = np.concatenate([each.input_db_spl for each in bands]) - SPOKEN_DB_SPL

    # These are (frames, regions): each region's power, its centre, and the level detected there.
    regions = np.eye(len(EDGES_HZ) + 1)[np.digitize(BINS_HZ, EDGES_HZ)][:, 1:-1]
    region_power = bin_power @ regions + 1e-20
    shares = np.einsum("tf,fr,bf->trb", bin_power, regions, BAND_WEIGHTS, optimize=True)
    shares /= region_power[..., None]
    octaves = shares @ np.log2(FREQUENCIES_HZ)
    levels_db = np.einsum("trb,tb->tr", shares, detected_db)

    outputs = []
    for gain_db in some_fits():
        for input_db_spl in INPUT_LEVELS_DB_SPL:
            band_db = np.einsum("tbl,lb->tb", row_weights(detected_db + input_db_spl), gain_db)
            outputs.append(region_power * power(np.einsum("trb,tb->tr", shares, band_db)))
    outputs = np.array(outputs, dtype=np.float32)
    windows = sliding_window_view(outputs.sum(axis=2), HOPS, axis=1).sum(axis=-1)
    loudest = windows.max(axis=1)

    rows = []
    for moment, first in enumerate(covering(windows >= loudest[:, None] * power(-NEARLY_DB))):
        for region in range(regions.shape[1]):
            frames = first + np.argsort(levels_db[first : first + HOPS, region])
            share = outputs[:, frames, region] / loudest[:, None]
            weights = share.mean(axis=0)
            groups = (LEVEL_GROUPS * (np.cumsum(weights) - weights / 2) / weights.sum()).astype(int)
            for part in (groups == group for group in np.unique(groups)):
                if share[:, part].sum(axis=1).max() > power(-FAINT_DB):
                    own = frames[part], region
                    rows.append(
                        (
                            moment,
                            2 ** np.average(octaves[own], weights=region_power[own]),
                            np.average(levels_db[own], weights=weights[part]),
                            power_db(region_power[own].sum()),
                        )
                    )
    header = "moment,frequency_hz,detected_db,power_db"
    np.savetxt(resource(MOMENTS_FILE), rows, "%d,%.0f,%.2f,%.2f", header=header, comments="")


def some_fits() -> np.ndarray:
    """Give gain tables with many slopes, bends and compression ratios.

    Half of them have a peak, as when the bass is raised through an open dome.
    """
    rng, octaves = np.random.default_rng(0), np.log2(np.divide(FREQUENCIES_HZ, 1000))
    slopes_db = rng.uniform(-3, 12, (FITS, 1)) * np.maximum(octaves, rng.uniform(-4, 1, (FITS, 1)))
    bends_db = np.cumsum(rng.normal(0, 3, (FITS, len(octaves))), axis=1)
    compression = np.array([compression_db(ratio) for ratio in rng.uniform(1, 4, FITS)])
    peaks_db = np.eye(len(octaves))[rng.integers(len(octaves), size=FITS)]
    peaks_db *= np.maximum(rng.uniform(-12, 12, (FITS, 1)), 0)
    return (slopes_db + bends_db + peaks_db)[:, None] + compression


def covering(suits: np.ndarray) -> list[int]:
    """Choose few columns, greedily, so that every row is true in at least one of them."""
    chosen, left = [], suits
    while len(left):
        chosen.append(int(left.sum(axis=0).argmax()))
        left = left[~left[:, chosen[-1]]]
    return sorted(chosen)


if __name__ == "__main__":
    main()
