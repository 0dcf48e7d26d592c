"""Compares the gain measured on rendered speech-shaped noise with the reported table.

Run as ``uv run python -m benchmarks.gain``. It prints Markdown tables: the bundled aid in one ear,
the controls that differ between the ears or with the level, the directional microphone and noise
reduction. With openMHA's ``mha`` on the path, it measures the export in that program too.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product

import numpy as np

from tests.hearing import test_features as features
from tests.measuring import MEASURED_HZ, TABLE_HZ, excerpts, gain_error_db
from tests.reports import openmha_program
from tuner.app.library.catalogue import bundled_goals
from tuner.arrays import Floats
from tuner.audio.stimuli.sounds import bundled_materials, bundled_sounds
from tuner.blas import one_blas_thread
from tuner.devices.delivery import Delivery
from tuner.devices.device import Device, load_device
from tuner.hearing.audiology.audiogram import CHANNELS, Ear
from tuner.hearing.audiology.fit import EarMode, Fit
from tuner.hearing.audiology.gain_table import INPUT_LEVELS_DB_SPL
from tuner.hearing.audiology.prescriptions import Prescription
from tuner.hearing.audiology.standard_audiograms import STANDARD_DB_HL, standard_audiogram
from tuner.hearing.dsp import aid
from tuner.hearing.dsp.output_stage import Limit, OutputStage
from tuner.hearing.levels import RATE_HZ, Samples, amplitude, at_level, rms_db, speech_shaped_noise
from tuner.reports.exports.openmha import configuration
from tuner.session.setup import AidSetup

# The limit is far above a session's, so that even profound losses can be measured.
FULL_SCALE_DB_SPL = 170
OUTPUT = OutputStage(
    full_scale_db_spl=dict.fromkeys(Ear, FULL_SCALE_DB_SPL),
    limits=dict.fromkeys(Ear, Limit.at(150)),
)
# This is not the noise on which the aid's detectors are calibrated.
NOISE = speech_shaped_noise(4 * RATE_HZ, seed=1)


def errors_db(device: Device, right: str, left: str, ears: Sequence[Ear]) -> Iterator[Floats]:
    """Yield the error in each third octave, for each ear, corner and level that is not limited."""
    audiogram = standard_audiogram(right, left)
    modes = {ear: EarMode.AIDED if ear in ears else EarMode.SILENT for ear in Ear}
    start = Fit.prescribed(audiogram, Prescription.named(), modes)
    compared = AidSetup(device=device, audiogram=audiogram, start=start)
    corners = product(*zip(device.minimum, device.maximum, strict=True))
    for corner, input_db_spl in product(corners, INPUT_LEVELS_DB_SPL):
        fit, source = (
            Delivery(device, compared.start).fit(device.setting(corner)),
            at_level(NOISE, input_db_spl),
        )
        sound = OUTPUT.deliver(aid.process(source, fit))
        for ear in ears:
            if not sound.readings[ear].limited_db:
                heard = sound.samples[:, CHANNELS.index(ear)] * amplitude(FULL_SCALE_DB_SPL)
                yield gain_error_db(source[:, 0], heard, fit.tables[ear].at(input_db_spl))


def exported_errors_db(sound: Samples, loss: str) -> Iterator[Floats]:
    """Yield how far openMHA is from the simulated aid in each third octave, at each level."""
    aided = dict.fromkeys(Ear, EarMode.AIDED)
    fit = Fit.prescribed(standard_audiogram(loss, loss), Prescription.named(), aided)
    text = "\n".join(configuration(fit, dict.fromkeys(Ear, 150)))
    for input_db_spl in INPUT_LEVELS_DB_SPL:
        source = at_level(sound[:, :1], input_db_spl)
        # openMHA starts every band at 65 dB SPL, so the first of two passes only lets it settle.
        heard = openmha_program.run(text, np.tile(source[:, 0], 2))[0, len(source) :]
        yield gain_error_db(aid.process(source, fit)[:, 0], heard, np.zeros(len(TABLE_HZ)))


def microphone_gain_db(coupling: str, loss: str) -> float:
    directional = features.fit(coupling, loss, microphone="directional")
    return features.snr_db(directional) - features.snr_db(features.fit(coupling, loss))


def print_heading(first: str) -> None:
    print(f"\n| {first} | Conditions | Mean error (dB) | Worst error (dB) | At (Hz) |")
    print("|---|---|---|---|---|")


def print_row(name: str, conditions: Iterable[Floats], lowest_hz: float = 0) -> None:
    kept = np.greater_equal(MEASURED_HZ, lowest_hz)
    errors = np.abs(list(conditions))[:, kept]
    worst_hz = np.array(MEASURED_HZ)[kept][errors.max(axis=0).argmax()]
    print(f"| {name} | {len(errors)} | {errors.mean():.2f} | {errors.max():.2f} | {worst_hz} |")


@one_blas_thread()
def main() -> None:
    names = list(STANDARD_DB_HL)
    print_heading("Audiogram")
    for name in names:
        print_row(name, errors_db(load_device("hearing-aid"), name, name, [Ear.LEFT]))

    # The ears have different losses, so a table that reached the wrong ear would show.
    losses = list(zip(names, names[1:] + names[:1], strict=True))
    print_heading("Goal")
    for name, goal in bundled_goals().items():
        device = goal.device
        if device.depends_on_level or any(control.ears for control in device.controls):
            print_row(name, chain(*(errors_db(device, *loss, CHANNELS) for loss in losses)))

    if openmha_program.PROGRAM:
        print_heading("In openMHA")
        for label, sound in (("Noise", NOISE), ("Speech", excerpts(bundled_materials()[0])[0])):
            errors = [each for name in names for each in exported_errors_db(sound, name)]
            print_row(label, errors)
            print_row(f"{label}, from 1250 Hz", errors, lowest_hz=1250)

    print("\n| The microphone's gain in signal to noise (dB) | Closed mould | Open dome |")
    print("|---|---|---|")
    for name in ("N1", "N2", "N3", "N4", "S1", "S2"):
        closed_db, open_db = (microphone_gain_db(each, name) for each in ("closed", "open"))
        print(f"| {name} | {closed_db:.1f} | {open_db:.1f} |")

    print("\n| The fall in level with 12 dB of noise reduction | Least | Median | Most |")
    print("|---|---|---|---|")
    recorded = {name: excerpts(bundled_sounds()[name].material()) for name in ("Music", "Speech")}
    for name, sounds in {"Steady noise": [at_level(NOISE, 65)], **recorded}.items():
        falls_db = [rms_db(sound) - rms_db(features.reduced(sound)) for sound in sounds]
        cells = (f"{each:.2f}" for each in np.percentile(falls_db, [0, 50, 100]))
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
