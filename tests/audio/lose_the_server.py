"""A child process: its audio server dies or freezes during a pair, and later comes back."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event, Timer

from tuner.app.running.runner import Runner
from tuner.app.running.view import Stage
from tuner.audio.playback.portaudio import DevicePlayer
from tuner.errors import AudioError
from tuner.learning.answers import Answer
from tuner.simulation.patients import SimulatedPatient
from tuner.storage.store import Store

server, fate = int(os.environ["VIRTUAL_AUDIO_PID"]), signal.Signals[sys.argv[2]]
command = Path(f"/proc/{server}/cmdline").read_text().split("\0")[:-1]
variables = Path(f"/proc/{server}/environ").read_text().split("\0")[:-1]
patient = SimulatedPatient.of("typical", seed=1, clip_s=0.8)

with Store(Path(sys.argv[1])) as store, ExitStack() as afterwards:
    runner = Runner.start(store, patient.enrol(store), patient.setup, DevicePlayer(worn=False))
    runner.go_on(Event())
    runner.go_on(Event())
    mishap = Timer(0.4, os.kill, (server, fate))
    runner.observer = lambda view: view.sounding and view.sounding.option == 1 and mishap.start()
    try:
        runner.accept_level(Event())
    except AudioError as error:
        print(error)
    runner.observer = lambda view: None
    runner.answer(runner.view.turn, Answer(preferred=0), Event())
    print(runner.view.stage.name, len(runner.session.answered_trials))

    if fate is signal.SIGSTOP:
        os.kill(server, signal.SIGCONT)
    else:
        environment = dict(each.split("=", 1) for each in variables)
        successor = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
        afterwards.enter_context(successor)
        afterwards.callback(successor.terminate)
    for _ in range(50):
        with suppress(AudioError):
            runner.go_on(Event())
        if runner.view.stage is Stage.PAIRS:
            break
        time.sleep(0.2)
    silence = Event()
    silence.set()
    runner.answer(runner.view.turn, Answer(preferred=0), silence)
    print(runner.view.stage.name, len(runner.session.answered_trials))
