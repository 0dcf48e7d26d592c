"""Records a file as it plays into the virtual device, and then records as the server dies."""

import os
import signal
import subprocess
import sys
from threading import Event

import numpy as np

from tuner.audio.playback import microphone
from tuner.errors import AudioError

spoken, saved = sys.argv[1:]
talkers = []


def talk(_reading):
    if not talkers:
        talkers.append(subprocess.Popen(["paplay", "--latency-msec=100", spoken]))


def lose_the_server(reading):
    if reading.seconds == 0.1:
        os.kill(int(os.environ["VIRTUAL_AUDIO_PID"]), signal.SIGKILL)


np.save(saved, microphone.record(2, Event(), talk))
talkers[0].wait()
for progress in (lose_the_server, print):
    try:
        microphone.record(10, Event(), progress)
    except AudioError as error:
        print(error)
