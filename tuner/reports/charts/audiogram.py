"""The conventional audiogram: right red O, left blue X, dB HL downwards."""

from itertools import pairwise

from tuner.hearing.audiology.audiogram import AUDIOMETRIC_HZ, Audiogram, Ear, Measure
from tuner.reports.charts.chart import Axis, Chart, Curve, Ink
from tuner.reports.charts.symbols import audiometric

CAPTION = (
    "Right red, left blue. Air ○ ×, masked △ □. Bone < >, masked [ ]. Discomfort U. "
    "Arrow: no response."
)
TOP_DB_HL, BOTTOM_DB_HL = -10, 120
_EXTENDED_HZ = (12_000, 16_000)


def audiogram_chart(audiogram: Audiogram) -> Chart:
    """The axis passes 8 kHz only for an audiogram that does."""
    points = [(measure, point) for measure in Measure for point in audiogram.points(measure)]
    marks = [
        Curve(
            [point.frequency_hz],
            [point.level_db_hl],
            Ink(point.ear),
            symbol=audiometric(measure, point.ear, point.masked, point.no_response),
        )
        for measure, point in points
    ]
    # By convention, a line never joins a point with no response.
    lines = [
        Curve([a.frequency_hz, b.frequency_hz], [a.level_db_hl, b.level_db_hl], Ink(ear), 1.5)
        for ear in Ear
        for a, b in pairwise(audiogram.curve(ear))
        if not (a.no_response or b.no_response)
    ]
    shown_hz = [*AUDIOMETRIC_HZ, *(point.frequency_hz for _, point in points)]
    if max(shown_hz) > AUDIOMETRIC_HZ[-1]:
        shown_hz += _EXTENDED_HZ
    shown_db_hl = [TOP_DB_HL, BOTTOM_DB_HL, *(point.level_db_hl for _, point in points)]
    return Chart(
        "Audiogram",
        CAPTION,
        Axis.of_frequencies(shown_hz, (*AUDIOMETRIC_HZ, *_EXTENDED_HZ)),
        Axis.of_numbers("Hearing level (dB HL)", max(shown_db_hl) + 5, min(shown_db_hl) - 2, 10),
        [*lines, *marks],
    )
