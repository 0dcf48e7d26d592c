"""The warnings that only a session on the simulated aid can have."""

from collections.abc import Iterator

from tuner.devices.device import Device, Setting
from tuner.hearing.audiology.audibility import Speech
from tuner.hearing.audiology.audiogram import Audiogram
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import MEDIUM_DB_SPL
from tuner.reports.concerns import Concern, doubt
from tuner.reports.phrases import audibility_condition
from tuner.session.visits.recommendation import Recommendation

_NOTABLE_DROP = 0.05
_LOWEST_REAL_GAIN_DB = -3


def of_controls(device: Device, setting: Setting) -> Iterator[Concern]:
    for each in device.controls:
        inside = each.minimum + each.step < setting[each.name] < each.maximum - each.step
        if setting[each.name] and not inside:
            yield doubt(f"{each.label} is at the edge of its range: the best may lie beyond it.")


def of_audibility(audiogram: Audiogram, reference: Fit, fit: Fit) -> Iterator[Concern]:
    """Warn if either ear's Speech Intelligibility Index is well under the reference's."""
    index = Speech(audiogram, MEDIUM_DB_SPL).index
    drops = {
        ear: round(float(index(ear, reference.tables[ear].array) - index(ear, table.array)), 2)
        for ear, table in fit.tables.items()
    }
    if notable := [
        f"{drop:.2f} in the {e} ear" for e, drop in drops.items() if drop >= _NOTABLE_DROP
    ]:
        yield doubt(
            f"Less of speech is audible than with the reference fit: the SII "
            f"{audibility_condition(MEDIUM_DB_SPL)} is lower by {' and '.join(notable)}."
        )


def of_gains(fit: Fit, start: Fit) -> Iterator[Concern]:
    unbounded = (table for ear, table in fit.tables.items() if ear not in start.couplings)
    if any(table.array.min() < _LOWEST_REAL_GAIN_DB for table in unbounded):
        yield doubt("The change takes gain below −3 dB in places, which a real aid cannot give.")


def of_visit(recommendation: Recommendation) -> Iterator[Concern]:
    if not recommendation.follows_complaints:
        yield doubt(
            "This programme is given as it was heard, which was before the complaints’ change "
            "was settled."
        )
