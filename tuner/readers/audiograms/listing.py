"""This module lists the audiograms in a file of any format, and chooses one of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

from tuner.errors import InputError, naming
from tuner.hearing.audiology.audiogram import Audiogram, Ear, Measure
from tuner.hearing.audiology.cautions import cautions
from tuner.readers.audiograms.checks import Assumption, Part, checked
from tuner.readers.left_out import notes_of, summary
from tuner.validation import revised


@dataclass(frozen=True)
class ImportedAudiogram:
    """This holds what was read for one person on one date, and what was left out."""

    audiogram: Audiogram
    skipped: list[str]
    assumed: Sequence[str] = ()

    @property
    def cautions(self) -> list[str]:
        """An ear with only zeros may be perfect or untested, so no referral rests on it."""
        curves = {ear: self.audiogram.curve(ear) for ear in Ear}
        zeros = [ear for ear, c in curves.items() if c[1:] and not any(p.level_db_hl for p in c)]
        others = [point for point in self.audiogram.thresholds if point.ear not in zeros]
        return [
            *self.assumed,
            *(
                f"{ear.title()} ear: every threshold is 0. Check that it was tested."
                for ear in zeros
            ),
            *cautions(revised(self.audiogram, thresholds=others)),
        ]

    def require_air(self) -> None:
        if not self.audiogram.thresholds:
            raise _refusal_for_lack_of("thresholds by air conduction", self.skipped)

    def applied_to(self, present: Audiogram) -> Audiogram:
        """Replace the present audiogram if there are air thresholds, or else add to it."""
        if self.audiogram.thresholds:
            return revised(self.audiogram, transducer=present.transducer)
        for measure in Measure:
            for point in self.audiogram.points(measure):
                present = present.including(point, measure)
        return present


@dataclass(frozen=True)
class ListedAudiogram:
    """This is one person's audiogram on one date, listed but not yet read.

    It is read only when it is chosen, so that a fault in it does not bar the others.
    """

    label: str
    points: Callable[[], Iterable[Part]]
    name: str = ""
    """The person's name can be searched for, but is never shown or kept."""
    source: str = ""
    """This names the file, and the audiogram within it, in any refusal."""
    lines: Sequence[tuple[str, int]] = ()
    """In a table, these are the sheet and the line of each of its rows."""
    differs_in: Sequence[str] = ()
    """These columns are not understood, and its rows differ from others in them."""

    def read(self) -> ImportedAudiogram:
        with naming(self.source) if self.source else nullcontext():
            audiogram, parts = checked(self.points())
            if not any(map(audiogram.points, Measure)):
                raise _refusal_for_lack_of("thresholds", notes_of(parts))
        assumed = dict.fromkeys(part for part in parts if isinstance(part, Assumption))
        return ImportedAudiogram(audiogram, notes_of(parts), list(assumed))


def with_unique_labels(audiograms: Sequence[ListedAudiogram]) -> list[ListedAudiogram]:
    """Add a number to each label that is empty or not unique."""
    if not audiograms:
        raise InputError("has no thresholds for tones: fill in at least one ear")
    counts = Counter(listed.label for listed in audiograms)
    return [
        listed
        if listed.label and counts[listed.label] == 1
        else replace(listed, label=f"{listed.label} no.{place}".strip())
        for place, listed in enumerate(audiograms, start=1)
    ]


def _refusal_for_lack_of(what: str, skipped: list[str]) -> InputError:
    if not skipped:
        return InputError(f"has no {what}: fill in at least one ear")
    return InputError(f"has no {what} that can be used{summary(skipped)}")
