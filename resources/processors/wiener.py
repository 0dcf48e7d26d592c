"""An example of a processor: noise reduction that turns each band down while it holds only noise.

The samples are float32, shaped (frames, 2), and an RMS of 1 is 120 dB SPL.
"""

import numpy as np

HOP = 256
WINDOW = np.sin(np.pi * (np.arange(2 * HOP) + 0.5) / (2 * HOP))


def process(samples, rate, setting):
    spectra = analyse(samples)
    power = np.mean(np.abs(spectra) ** 2, axis=1) + 1e-20  # Both ears get the same gain.

    # Speech leaves gaps in every band, so a band's quieter moments are its noise.
    noise = 5 * np.percentile(power, 25, axis=0)
    keep = np.exp(-HOP / rate / (setting["release"] / 1000))
    for hop in range(1, len(power)):
        power[hop] = keep * power[hop - 1] + (1 - keep) * power[hop]

    speech_share = np.maximum(1 - noise / power, 0)
    gain = speech_share if setting["rule"] == "wiener" else np.sqrt(speech_share)
    gain = np.maximum(gain, 10 ** (-setting["strength"] / 20))
    return resynthesise(spectra * gain[:, None])[: len(samples)]


def analyse(samples):
    """Give the spectra of half-overlapping windows, shaped (hops, ears, bands)."""
    padded = np.pad(samples, ((HOP, 2 * HOP), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * HOP, axis=0)[::HOP]
    return np.fft.rfft(windows * WINDOW)


def resynthesise(spectra):
    windows = np.fft.irfft(spectra) * WINDOW
    hops = windows[:-1, :, HOP:] + windows[1:, :, :HOP]
    return hops.transpose(0, 2, 1).reshape(-1, 2).astype(np.float32)
