"""How charts are painted, judged by their pixels where that can be done."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF, Qt

from tests.app.helpers import hearing
from tuner.gui.common import theme
from tuner.gui.kinds.plot_card import PlotCard
from tuner.gui.plots.plot import AudiogramChart, Plot
from tuner.hearing.audiology.audiogram import Audiogram, Ear, Threshold
from tuner.reports.charts.audiogram import audiogram_chart
from tuner.reports.charts.chart import Axis, Chart, Cloud, Curve, Ink
from tuner.reports.charts.speech_map import speech_map_chart
from tuner.reports.description import MappedEar

AXIS = Axis.of_numbers("Answers", 0, 10)
EMPTY = Chart("A chart", "", AXIS, AXIS)


def shown(qtbot, chart, width=440):
    qtbot.addWidget(plot := Plot())
    plot.show_chart(chart)
    plot.resize(width, 290)
    return plot


def painted_in(plot, colour):
    """Give the place of every pixel that has this colour."""
    image = plot.grab().toImage()
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width())
    return np.argwhere(pixels == int(f"ff{colour[1:]}", 16))[:, ::-1]


def right_ear(*points):
    return Audiogram(
        thresholds=tuple(
            Threshold(ear=Ear.RIGHT, frequency_hz=hz, level_db_hl=level, no_response=level >= 100)
            for hz, level in points
        )
    )


def test_a_click_on_a_painted_threshold_picks_it_once_and_the_audiogram_is_the_usual_way_up(qtbot):
    qtbot.addWidget(plot := AudiogramChart())
    plot.resize(600, 400)
    picked, places, points = [], [], [(125, -10), (750, 35), (1500, 40), (12_500, 95)]
    plot.picked.connect(lambda *point: picked.append(point))
    for point in points:
        plot.show_audiogram(right_ear(point))
        places.append(painted_in(plot, theme.EAR_COLOURS[Ear.RIGHT]).mean(axis=0))
        for click in (qtbot.mouseClick, qtbot.mouseDClick):
            click(plot, Qt.MouseButton.LeftButton, pos=QPoint(*map(round, places[-1])))
    qtbot.mouseClick(plot, Qt.MouseButton.LeftButton, pos=QPoint(3, 200))
    assert picked == points
    assert (np.diff(places, axis=0) > 0).all()


def test_no_line_joins_a_point_with_no_response():
    chart = audiogram_chart(right_ear((500, 20), (1000, 30), (2000, 110), (4000, 50)))
    assert [each.x for each in chart.curves if len(each.x) > 1] == [[500, 1000]]


def test_every_line_of_a_speech_map_is_in_its_key():
    record = hearing("N3")
    start = record.starting_fit()
    changed = start.changed({Ear.RIGHT: np.outer([2, 0, -3], np.ones(9))})
    chart = speech_map_chart(record.audiogram, MappedEar(Ear.RIGHT, start, changed, None), "Old")
    assert all(each.name for each in chart.curves)
    levels = {each.name: np.mean(each.y) for each in chart.key}
    assert levels["Old, soft"] < levels["Old"] < levels["Old, loud"]


def test_a_clouds_cell_lies_at_its_values(qtbot):
    opacities = np.zeros((5, 2))
    opacities[3, 1] = 1
    plot = shown(qtbot, replace(EMPTY, cloud=Cloud((0, 10), (0, 10), opacities, Ink.TEAL)))
    (centre,) = plot.drawing().points([7], [7.5])
    painted = painted_in(plot, theme.SERIES_COLOURS[0])
    assert painted.mean(axis=0) == pytest.approx(centre.toTuple(), abs=1.5)


@pytest.mark.parametrize(
    "names",
    [
        ["Start", "Changed", "Threshold", "Est. discomfort"],
        ["Strong, bright aid"] * 6,
        ["Gain for soft speech sounds"] * 3,
    ],
)
@pytest.mark.parametrize("width", [300, 370, 440, 640])
def test_the_key_is_whole_and_hides_no_line(qtbot, names, width):
    curves = [Curve([], [], Ink.TEAL, name=name) for name in names]
    plot = shown(qtbot, replace(EMPTY, curves=curves), width)
    drawing = plot.drawing()
    assert [curve.name for curve, _ in drawing.key()] == names
    boxes = [drawing.frame, *(box.adjusted(1, 1, -1, -1) for _, box in drawing.key())]
    assert all(map(QRectF(plot.rect()).contains, boxes))
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))


def test_a_chart_follows_a_change_of_theme(qtbot, monkeypatch):
    plot = shown(qtbot, replace(EMPTY, curves=[Curve([0, 10], [3, 3], Ink.TEXT, 3)]))
    assert len(painted_in(plot, theme.LIGHT.text)) > 300
    monkeypatch.setattr(theme, "current", lambda: theme.DARK)
    assert len(painted_in(plot, theme.DARK.text)) > 300


def test_a_choice_beside_a_chart_lasts_from_one_pair_to_the_next(qtbot, finished_record):
    qtbot.addWidget(card := PlotCard(2))
    session = finished_record.session
    card.show_session(session, session.result.favourites)
    assert card.plot.accessibleName() == "Where the best lies"
    assert card.plot.chart.across.title == "Bass (dB)"
    qtbot.keyClick(card.menus["Across"], Qt.Key.Key_Up)
    card.show_session(session, session.result.favourites)
    assert card.plot.chart.across.title == "Volume (dB)"
    assert card.menus["Across"].currentText() == "Volume"
