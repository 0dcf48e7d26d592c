"""A preview plays softly to the audiologist, whose ears may be far more sensitive."""

from functools import partial
from threading import Event

import numpy as np

from tuner.app.history import SafeguardsReader
from tuner.app.station.audio_output import SOFT_DBFS, AudioOutput
from tuner.app.station.settings import LOWEST_CEILING_DB_SPL
from tuner.app.stimuli import read_clip, stimuli_of
from tuner.audio.stimuli.sounds import Excerpts, Sound
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import Limit, OutputStage, strictest
from tuner.hearing.levels import RATE_HZ, amplitude, ramped, rms_db
from tuner.hearing.safety import uncalibrated
from tuner.session import excerpts
from tuner.session.setup import Setup
from tuner.storage.patient import Patient
from tuner.storage.store import Store

_LEVEL_DB_SPL = 60
_ROOM_DB = 25
_MOST_EXCERPTS = 3
_MOST_FRAMES = 15 * RATE_HZ


def preview(
    setup: Setup,
    audio_output: AudioOutput,
    store: Store,
    patient: Patient,
    stop: Event,
) -> None:
    """Play the start softly. The patient may be the one listening, so their limits hold too."""
    safeguards = SafeguardsReader(store).of_patient(patient)
    connection = audio_output.connect(patient)
    connection.require_ready()
    calibration = connection.calibration
    safeguards.require_limit_known(setup, calibration is not None)
    stimuli = stimuli_of(setup, store.library_store)
    limits = safeguards.headroom(
        setup, stimuli.forecast, calibration, connection.station.ceiling_db_spl
    ).limits

    lowered_db, fit = 0.0, setup.compared.start
    if calibration:
        start = stimuli.pressure(stimuli.start, fit, excerpts.SAMPLE)
        lowered_db = max(rms_db(channel) for channel in start.T) - _LEVEL_DB_SPL
        soft = dict.fromkeys(Ear, Limit.at(_LEVEL_DB_SPL + _ROOM_DB))
        output = calibration.output(strictest(limits, soft))
    else:
        output = uncalibrated.output(stimuli.forecast, SOFT_DBFS, limits)
    pressure = stimuli.pressure(stimuli.start, fit, excerpts.SAMPLE, lowered_db)
    audio_output.play(output, pressure, stop)


def preview_sound(
    sound: Sound,
    store: Store,
    audio_output: AudioOutput,
    open_patient: Patient | None,
    stop: Event,
) -> None:
    """Play the beginning of a sound softly, with no aid, in both ears.

    Anyone may be wearing the earphones, and that includes a patient whose appointment is open.
    """
    connection = audio_output.connect(open_patient)
    connection.require_ready()
    calibration = connection.calibration
    if open_patient:
        safeguards = SafeguardsReader(store).of_patient(open_patient)
        safeguards.require_tolerant_of(LOWEST_CEILING_DB_SPL, calibration)

    parts = Excerpts(sound.material(), partial(read_clip, store.library_store))
    first = (parts[index] for index in range(min(len(sound.clips), _MOST_EXCERPTS)))
    both_ears = [ramped(np.broadcast_to(part, (len(part), 2))) for part in first]
    pressure = ramped(np.concatenate(both_ears)[:_MOST_FRAMES])
    pressure *= amplitude(_LEVEL_DB_SPL - max(rms_db(channel) for channel in pressure.T))

    limits = dict.fromkeys(Ear, Limit.at(LOWEST_CEILING_DB_SPL))
    nominal_db_spl = dict.fromkeys(Ear, _LEVEL_DB_SPL - SOFT_DBFS)
    nominal = OutputStage(full_scale_db_spl=nominal_db_spl, limits=limits)
    audio_output.play(calibration.output(limits) if calibration else nominal, pressure, stop)
