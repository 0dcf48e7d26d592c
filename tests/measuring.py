"""An acoustic test box: measures gain on audio, sharing no code with the aid."""

import numpy as np

from tuner.audio.stimuli.sounds import Excerpts, bundled_clips

TABLE_HZ = [250, 500, 1000, 1500, 2000, 3000, 4000, 6000, 8000]
MEASURED_HZ = [250, 315, 400, 500, 630, 800, 1000, 1250, 1600, 2000, 2500, 3150, 4000, 5000, 6000]


def third_octaves_db(signal, gain_db=None):
    """A signal's level in each third octave, after an ideal filter with one row of a table."""
    bins_hz = np.fft.rfftfreq(len(signal), 1 / 48_000)[1:]
    density = np.abs(np.fft.rfft(signal * np.hanning(len(signal))))[1:] ** 2
    if gain_db is not None:
        density *= 10 ** (np.interp(np.log(bins_hz), np.log(TABLE_HZ), gain_db) / 10)
    bands = [np.abs(np.log2(bins_hz / centre_hz)) < 1 / 6 for centre_hz in MEASURED_HZ]
    return 10 * np.log10([density[band].sum() for band in bands])


def gain_error_db(source, heard, gain_db):
    """Measured minus wanted gain in each third octave."""
    return third_octaves_db(heard) - third_octaves_db(source, gain_db)


def loudest_125_ms_db(signal):
    """The highest RMS over every possible window."""
    energy = np.cumsum(np.square(np.pad(signal, 6000), dtype=float))
    return float(10 * np.log10((energy[6000:] - energy[:-6000]).max() / 6000 + 1e-300))


def excerpts(material):
    return Excerpts(material, lambda clip: bundled_clips()[clip].read_bytes())
