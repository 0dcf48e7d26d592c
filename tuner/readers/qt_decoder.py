"""A program that decodes standard input with Qt Multimedia, up to the given number of seconds.

It has a process of its own, because Qt needs an event loop on the main thread and FFmpeg prints
each file's tags. It writes a line with the rate, the channels and the format, and then the samples.
"""

import os
import sys

from PySide6.QtCore import QBuffer, QCoreApplication
from PySide6.QtMultimedia import QAudioDecoder

_SUBTYPES = {"UInt8": "PCM_U8", "Int16": "PCM_16", "Int32": "PCM_32", "Float": "FLOAT"}
"""These are libsndfile's names for Qt's sample formats."""


def main() -> None:
    # A file may be a playlist, and FFmpeg must not fetch what it names.
    os.environ.update(QT_MEDIA_BACKEND="ffmpeg", QT_FFMPEG_PROTOCOL_WHITELIST="none")
    application, source, decoder = QCoreApplication([]), QBuffer(), QAudioDecoder()
    if not decoder.isSupported():
        sys.exit("its FFmpeg plugin lacks a system library")
    frames = 0

    def write() -> None:
        nonlocal frames
        block = decoder.read()
        form = block.format()
        if not frames:
            subtype = _SUBTYPES[form.sampleFormat().name]
            sys.stdout.buffer.write(
                f"{form.sampleRate()} {form.channelCount()} {subtype}\n".encode()
            )
        sys.stdout.buffer.write(block.constData())
        frames += block.frameCount()
        if frames > float(sys.argv[-1]) * form.sampleRate():
            application.quit()

    source.setData(sys.stdin.buffer.read())
    source.open(QBuffer.OpenModeFlag.ReadOnly)
    decoder.setSourceDevice(source)
    decoder.bufferReady.connect(write)
    decoder.isDecodingChanged.connect(lambda is_decoding: is_decoding or application.quit())
    decoder.start()
    if decoder.isDecoding():
        application.exec()
    sys.exit(2 if decoder.errorString() or not frames else 0)


if __name__ == "__main__":
    main()
