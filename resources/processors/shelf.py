"""An example of a processor that is a program: a treble shelf, from one WAV file to another.

Tuner's WAV is stereo, 32-bit float, at 48 kHz. This program needs nothing but Python itself.
"""

import argparse
import math
from array import array
from pathlib import Path

RATE_HZ = 48_000


def shelved(channel, gain_db, corner_hz):
    """Split a channel with a first-order low-pass filter, and scale what lies above it."""
    follow, gain = 1 - math.exp(-2 * math.pi * corner_hz / RATE_HZ), 10 ** (gain_db / 20)
    low = 0.0
    for sample in channel:
        low += follow * (sample - low)
        yield low + gain * (sample - low)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--gain", type=float, default=0, help="in dB")
    parser.add_argument("--corner", type=float, default=2000, help="in Hz")
    options = parser.parse_args()

    wav, chunk = options.source.read_bytes(), 12
    while wav[chunk : chunk + 4] != b"data":
        chunk += 8 + int.from_bytes(wav[chunk + 4 : chunk + 8], "little")
    header, samples = wav[: chunk + 8], array("f", wav[chunk + 8 :])
    for ear in (0, 1):
        samples[ear::2] = array("f", shelved(samples[ear::2], options.gain, options.corner))
    options.target.write_bytes(header + samples.tobytes())


if __name__ == "__main__":
    main()
