"""The presenter plays options that are already limited, and says what was heard of them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from threading import Event

from tuner.app.station.audio_output import AudioOutput
from tuner.app.station.connection import Connection
from tuner.app.station.settings import Station
from tuner.audio.playback.mix import Mix
from tuner.audio.playback.player import Playback
from tuner.errors import AudioError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import LimitedSound
from tuner.hearing.dsp.switching import LimitedOptions
from tuner.hearing.levels import LOUDNESS_FRAMES, RATE_HZ
from tuner.session import events as ev

_GAP_S = 0.3
_MOST_DROPOUTS = 3


class Playlist(ABC):
    """A playlist tells the presenter what to play, and is told what came of it."""

    @abstractmethod
    def options(self) -> LimitedOptions | None:
        """Give the options for the next pass through the sound, or ``None`` to call it off."""

    @abstractmethod
    def sounding(self, option: int, sound: LimitedSound | None) -> None:
        """Note that this option has begun to play, or with no sound that the pass is over."""

    @abstractmethod
    def played(self, play: ev.Played) -> None:
        """Note a stretch that went to the output, even if the output failed."""

    def following(self, option: int) -> int | None:
        """Name the option that starts another pass, after one ended on this. The same one loops."""
        return None

    def awaited_s(self, option: int) -> float:
        """Ask to be told as soon as this much more of an option has been heard."""
        return math.inf


class Presenter:
    """It plays playlists to one connection, and switches between their options on request."""

    def __init__(self, audio_output: AudioOutput, connection: Connection) -> None:
        self._audio_output = audio_output
        self.connection = connection
        self._playing: tuple[Mix, Event] | None = None

    def require_unchanged(self) -> Station:
        """Raise if the output or its calibration has changed, and give the station as it is now."""
        self._audio_output.require_still(self.connection)
        station, name = Station.load(self._audio_output.folder), self.connection.output_name
        if station.calibration(name) != self.connection.calibration:
            raise AudioError(f"The calibration of {name} has changed. Continue to use the new one")
        return station

    def present(self, playlist: Playlist, option: int, stop: Event) -> bool:
        """Play from this option on, and say whether the playlist ran to its end.

        A pass with a dropout is played again.
        """
        dropouts = 0
        while not stop.is_set() and (options := playlist.options()) and not stop.is_set():
            mix = Mix(options, option)
            playback = self._play(mix, playlist, stop)
            if playback is Playback.STOPPED:
                break
            dropouts = dropouts + 1 if playback is Playback.DROPOUT else 0
            if dropouts == _MOST_DROPOUTS:
                raise AudioError("The sound keeps breaking up. Close other programs, and try again")
            following = mix.option if dropouts else playlist.following(mix.option)
            if following is None:
                return True
            option = following
            self._audio_output.player.rest(_GAP_S, stop)
        return False

    def switch(self, option: int) -> bool:
        """Switch the sound that is playing, from any thread. Say whether there was one."""
        if (playing := self._playing) is None:
            return False
        mix, stop = playing
        return not stop.is_set() and option < len(mix.options.sounds) and mix.switch(option)

    def _play(self, mix: Mix, playlist: Playlist, stop: Event) -> Playback:
        stretches, shown, unbroken = Stretches(mix), None, False

        def progress() -> None:
            nonlocal shown
            if shown != mix.option:
                shown = mix.option
                playlist.sounding(shown, mix.options.sounds[shown])
            awaited = stretches.latest_heard_s >= playlist.awaited_s(mix.option)
            if frames := mix.heard_frames if awaited else stretches.switched_frames:
                for play in stretches.until(frames, heard=True):
                    playlist.played(play)

        self._playing = mix, stop
        try:
            progress()
            playback = self._audio_output.player.play(mix, stop, progress)
            if playback is Playback.COMPLETE:
                self._audio_output.require_still(self.connection)
            unbroken = playback is not Playback.DROPOUT
            return playback
        finally:
            self._playing = None
            for play in stretches.until(mix.handed_frames, unbroken):
                playlist.played(play)
            playlist.sounding(mix.option, None)


class Stretches:
    """Every frame that a mix hands to the output is given out once, in a ``Played`` event."""

    def __init__(self, mix: Mix) -> None:
        self._mix = mix
        self._given_frames = 0

    @property
    def latest_heard_s(self) -> float:
        """Say how much of the option now playing has been heard, and not yet given out."""
        first = max(self._given_frames, self._mix.runs[-1][0])
        return max(self._mix.heard_frames - first, 0) / RATE_HZ

    @property
    def switched_frames(self) -> int:
        """Give the frame of the last switch that has been heard, if it is not yet given out."""
        switches = (first for first, _ in self._mix.runs if first <= self._mix.heard_frames)
        return last if (last := max(switches)) > self._given_frames else 0

    def until(self, frames: int, heard: bool) -> Iterator[ev.Played]:
        """Give the stretches up to a frame. Unless ``heard``, none of them counts as heard."""
        runs = list(self._mix.runs)
        ends = [first for first, _ in runs[1:]] + [frames]
        for (began, option), end in zip(runs, ends, strict=True):
            if (last := min(end, frames)) > self._given_frames:
                yield self._played(option, began, last, self._mix.heard_frames * heard)
                self._given_frames = last

    def _played(self, option: int, began: int, last: int, heard_frames: int) -> ev.Played:
        first, options = self._given_frames, self._mix.options
        readings = of_option = options.sounds[option].readings
        if last - first < options.frames or self._mix.faded_out:
            # The loudest 125 ms may begin in the stretch before, which can be another option's.
            lead = min(first, LOUDNESS_FRAMES)
            samples = self._mix.samples[first - lead : last]
            readings = {
                ear: options.output.reading(ear, samples, lead, of_option[ear].limited_db)
                for ear in Ear
            }
        heard_until = min(heard_frames, last)
        stretch = ev.Stretch(
            from_s=first / RATE_HZ,
            heard_s=max(heard_until - first, 0) / RATE_HZ,
            to_end=heard_until == options.frames,
            option_db_spl={ear: of_option[ear].loudest_db_spl for ear in Ear},
        )
        return ev.Played(
            option=option,
            whole=stretch.to_end and not began,
            seconds=(last - first) / RATE_HZ,
            readings=readings,
            stretch=stretch,
        )
