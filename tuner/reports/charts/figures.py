"""The charts of one session that the printed report shows."""

from dataclasses import dataclass
from typing import Self

from tuner.reports.charts.audiogram import audiogram_chart
from tuner.reports.charts.chart import Chart
from tuner.reports.charts.speech_map import drawn_audiogram, speech_maps
from tuner.reports.report import Report


@dataclass(frozen=True)
class Figure:
    name: str
    """This is unique in a report, and the template calls for the picture by it."""
    chart: Chart

    @property
    def caption(self) -> str:
        return self.chart.caption


@dataclass(frozen=True)
class Figures:
    audiogram: Figure
    speech_maps: list[Figure]

    @classmethod
    def of(cls, report: Report) -> Self:
        session = report.stored.id
        return cls(
            Figure(f"audiogram-{session}", audiogram_chart(drawn_audiogram(report))),
            [Figure(f"{ear}-{session}", chart) for ear, chart in speech_maps(report).items()],
        )
