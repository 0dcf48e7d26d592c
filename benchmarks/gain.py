"""Compares the gain measured on rendered speech-shaped noise with the reported table.

Run as ``uv run python -m benchmarks.gain``. It prints two Markdown tables: the bundled aid in
one ear, and the controls that differ between the ears or with the level, in both ears.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product

import numpy as np

from tests.measuring import MEASURED_HZ, gain_error_db
from tuner.app.library.catalogue import bundled_goals
from tuner.arrays import Floats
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
from tuner.hearing.levels import RATE_HZ, amplitude, at_level, speech_shaped_noise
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


def print_heading(first: str) -> None:
    print(f"\n| {first} | Conditions | Mean error (dB) | Worst error (dB) | At (Hz) |")
    print("|---|---|---|---|---|")


def print_row(name: str, conditions: Iterable[Floats]) -> None:
    errors = np.abs(list(conditions))
    worst_hz = MEASURED_HZ[errors.max(axis=0).argmax()]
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


if __name__ == "__main__":
    main()
