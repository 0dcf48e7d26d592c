"""The few plugins of openMHA that the export uses, modelled apart from the product."""

import re
from itertools import accumulate
from math import isfinite

import numpy as np
from scipy.signal import lfilter


def run(text, pressure):
    """Both ears' sound pressure, after one channel of it has entered each."""
    lines = dict(line.split(" = ") for line in text.splitlines() if not line.startswith("#"))
    rate_hz, hop = int(lines["srate"]), int(lines["fragsize"])
    heard = np.stack([pressure, pressure]).astype(float)
    for plugin, own in _plugins(_under("mha", lines)):
        if plugin == "overlapadd":
            heard = _overlap_add(own, heard, rate_hz, hop)
        else:
            assert plugin == "dc"
            keep = _kept(own["tau_rmslev"], 1 / rate_hz)
            powers = np.transpose([_smoothed(each**2, keep, 10**6.5) for each in heard])
            heard = heard * _gains(own, _levels_db(powers), 1 / rate_hz).T
    return heard


def _under(name, settings):
    return {k.removeprefix(f"{name}."): v for k, v in settings.items() if k.startswith(f"{name}.")}


def _plugins(host):
    """Each plugin of the chain that a host has loaded, with its settings."""
    assert host["plugin_name"] == "mhachain"
    chain = _under("mhachain", host)
    for algo in chain["algos"].strip("[]").split():
        yield algo.split(":")[0], _under(algo.split(":")[-1], chain)


def _overlap_add(settings, ears, rate_hz, hop):
    size, length = int(settings["fftlen"]), int(settings["wnd.len"])
    window, margin = np.hanning(length + 1)[:-1], (size - length) // 2
    padded = np.pad(ears.T, ((length - hop, length), (0, 0)))
    frames = np.lib.stride_tricks.sliding_window_view(padded, length, axis=0)[::hop]
    spectra = np.fft.rfft(np.pad(frames * window, ((0, 0), (0, 0), (margin, margin))))
    to_mean_square = 2 / (size * np.sum(window**2))

    for plugin, own in _plugins(settings):
        if plugin == "fftfilterbank":
            filters = _filters(own, np.fft.rfftfreq(size, 1 / rate_hz))
            spectra = (spectra[:, :, None] * filters).reshape(len(frames), -1, filters.shape[1])
        elif plugin == "dc":
            levels_db = _levels_db(np.sum(np.abs(spectra) ** 2, axis=2) * to_mean_square)
            spectra = spectra * _gains(own, levels_db, hop / rate_hz)[..., None]
        else:
            assert plugin == "combinechannels"
            spectra = spectra.reshape(len(frames), 2, -1, spectra.shape[-1]).sum(axis=2)

    heard = np.zeros((2, len(frames) * hop + size))
    for index, grain in enumerate(np.fft.irfft(spectra)):
        heard[:, index * hop :][:, :size] += grain
    return heard[:, length - hop + margin :][:, : ears.shape[1]]


def _numbers(text):
    return np.array([row.split() for row in re.findall(r"\[([^][]*)\]", text)], dtype=float)


def _filters(settings, bins_hz):
    assert (settings["fscale"], settings["ovltype"]) == ("log", "linear")
    centres, bins = np.log(_numbers(settings["f"])[0]), np.log(np.maximum(bins_hz, 1))
    return np.array([np.interp(bins, centres, unit) for unit in np.eye(len(centres))])


def _levels_db(powers):
    with np.errstate(divide="ignore"):
        return 10 * np.log10(powers)


def _kept(time_constant, step_s):
    """The share of a first-order filter's state that is left after one step."""
    tau_s = _numbers(time_constant).item()
    return float(np.exp(-step_s / tau_s)) if tau_s else 0


def _smoothed(values, keep, first):
    """The level of digital silence is not finite, and puts the filter back to 0."""
    if np.isfinite(values).all():
        return lfilter([1 - keep], [1, -keep], values, zi=[keep * first])[0]
    steps = accumulate(
        values.tolist(), lambda y, x: keep * y + (1 - keep) * x if isfinite(x) else 0, initial=first
    )
    return np.array(list(steps)[1:])


def _held(values, keep, first):
    steps = accumulate(
        values.tolist(), lambda y, x: x if x > y else keep * y + (1 - keep) * x, initial=first
    )
    return np.array(list(steps)[1:])


def _gains(settings, levels_db, step_s):
    """Each level is smoothed with the attack, and then its peaks are held with the decay."""
    attack, decay = (_kept(settings[key], step_s) for key in ("tau_attack", "tau_decay"))
    held_db = np.transpose([_held(_smoothed(each, attack, 65), decay, 65) for each in levels_db.T])
    held_db += _numbers(settings.get("level_offset", "[0]"))
    columns = (held_db - _numbers(settings["gtmin"])) / _numbers(settings["gtstep"])
    rows = zip(columns.T, _numbers(settings["gtdata"]), strict=True)
    if settings.get("log_interp") == "yes":
        return np.transpose([10 ** (_looked_up(row, wanted) / 20) for wanted, row in rows])
    return np.transpose([_looked_up(10 ** (row / 20), wanted) for wanted, row in rows]).clip(0)


def _looked_up(row, columns):
    """A row is interpolated between its columns, and keeps its slope beyond each end."""
    before = np.clip(columns.astype(int), 0, len(row) - 2)
    return row[before] + (columns - before) * np.diff(row)[before]
