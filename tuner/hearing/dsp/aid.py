"""The simulated hearing aid: a nine-band compressor that follows a gain table."""

import numpy as np

from tuner.hearing.audiology.audiogram import CHANNELS
from tuner.hearing.audiology.coupling import Coupling
from tuner.hearing.audiology.fit import EarMode, Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, GainTable, row_weights
from tuner.hearing.dsp.bands import BAND_WEIGHTS, BINS_HZ, Bands, Signal, Spectrum, rebuilt, stft
from tuner.hearing.levels import Samples, amplitude, on_log_frequency, ramped

_HIGH_FREQUENCY_FADE = on_log_frequency(BINS_HZ, (8000, 10_000), (1, 0)).astype(np.float32)


def process(
    pressure: Samples,
    fit: Fit,
    analysed: tuple[Bands, Bands] | None = None,
    direct: Samples | None = None,
) -> Samples:
    """Return the sound pressure at each ear, left then right, for mono or stereo input.

    A caller that has the sound's analysis already can pass it, to save time. If the input has been
    processed already, ``direct`` is the sound before that. It reaches an unaided ear, and as much
    of it as the coupling lets in reaches an aided one.
    """
    direct = pressure if direct is None else direct
    is_processed = not np.array_equal(direct, pressure)
    # The compressor listens ahead of the aid's own noise reduction, which it would otherwise undo.
    ahead = analyse(direct, fit.features.speed) if fit.features.noise_reduction_db else None
    heard = np.zeros((len(pressure), len(CHANNELS)), dtype=np.float32)
    for channel, ear in enumerate(CHANNELS):
        if fit.modes[ear] is EarMode.AIDED:
            analysed = analysed or analyse(pressure, fit.features.speed)
            bands = analysed[channel]
            gain = bin_gain(ahead[channel] if ahead else bands, fit.tables[ear])
            spectrum = bands.spectrum * gain
            if is_processed and (coupling := fit.lets_in(ear)):
                removed = stft(direct[:, channel % direct.shape[1]]) - bands.spectrum
                spectrum += _let_in(removed, coupling, gain)
            heard[:, channel] = rebuilt(spectrum, bands.frames)
        elif fit.modes[ear] is EarMode.UNPROCESSED:
            heard[:, channel] = direct[:, channel % direct.shape[1]]
    return ramped(heard)


def _let_in(removed: Spectrum, coupling: Coupling, gain: Signal) -> Spectrum:
    """Give what the coupling lets in, of the sound that processing removed.

    Insertion gain already counts the sound that gets past the aid, and no processing touches that.
    """
    floor = amplitude(on_log_frequency(BINS_HZ, FREQUENCIES_HZ, coupling.floor_db))
    return np.asarray(removed * np.minimum(floor.astype(np.float32), gain))


def analyse(pressure: Samples, speed: str = "fast") -> tuple[Bands, Bands]:
    """Return the bands at the left and the right microphone. A mono sound reaches both."""
    analysed = [Bands.of(channel, speed) for channel in pressure.T]
    return analysed[0], analysed[-1]


def bin_gain(bands: Bands, table: GainTable) -> Signal:
    """Return the linear gain for each value of the spectrum. Amplification fades out by 10 kHz."""
    band_gain_db = np.einsum("tbr,rb->tb", row_weights(bands.input_db_spl), table.array)
    gain_db = band_gain_db.astype(np.float32) @ BAND_WEIGHTS
    return np.asarray(
        np.exp(np.minimum(gain_db, gain_db * _HIGH_FREQUENCY_FADE) * np.float32(np.log(10) / 20))
    )
