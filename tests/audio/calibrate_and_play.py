"""A child process: plays the calibration tones, or else a tone and a pair through their result."""

import sys
from pathlib import Path
from threading import Event

from tuner.app.running.runner import Runner
from tuner.app.station.audio_output import AudioOutput
from tuner.audio.playback.portaudio import DevicePlayer
from tuner.hearing.audiology.audiogram import Ear
from tuner.simulation.patients import SimulatedPatient
from tuner.storage.store import Store

GAP_S = 0.4
"""The test tells the sounds apart by the silence between them."""

with Store(Path(sys.argv[1])) as store:
    audio_output = AudioOutput(DevicePlayer(worn=False), store.folder)
    if audio_output.connect().calibration:
        audio_output.verify(Ear.LEFT, 1000, Event(), seconds=0.5)
        audio_output.player.rest(GAP_S, Event())
        patient = SimulatedPatient.of("typical", seed=1, clip_s=0.6)
        runner = Runner.start(store, patient.enrol(store), patient.setup, audio_output.player)
        runner.go_on(Event())
        runner.go_on(Event())
        audio_output.player.rest(GAP_S, Event())
        runner.accept_level(Event())
    else:
        for ear in Ear:
            audio_output.play_tone(ear, 1000, Event(), seconds=0.5)
            audio_output.player.rest(GAP_S, Event())
        print(audio_output.connect().output_name)
