"""Lays out a chart and paints it. It makes no widget, so any thread may use it."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QImage, QPainter, QPen

from tuner.gui.common.theme import Colours
from tuner.reports.charts.chart import Chart, Cloud, Curve, Ink, Series

_TEXT_PX, _LINE_PX, _GAP_PX = 12, 18, 5
_SAMPLE_PX = 20
"""This is the length of a curve's sample in the key."""
_GRID_OPACITY = 0.16


class Drawing:
    """A chart in a rectangle. Its key has rows under it, since a line can cross any corner."""

    def __init__(self, chart: Chart, room: QRectF, colours: Colours) -> None:
        self._chart, self._room, self._colours = chart, room, colours
        self._font = QFont()
        self._font.setPixelSize(_TEXT_PX)
        self._width_of = QFontMetricsF(self._font).horizontalAdvance
        self._key_rows = self._wrapped_key()
        labels_px = round(max(map(self._width_of, chart.upwards.ticks.values()), default=0))
        left = _LINE_PX * bool(chart.upwards.title) + labels_px + 2 * _GAP_PX
        below = _LINE_PX * (1 + bool(chart.across.title) + len(self._key_rows))
        self.frame = room.adjusted(left, 2 * _GAP_PX, -2 * _GAP_PX, -below - _GAP_PX)

    def points(self, x: Series, y: Series) -> list[QPointF]:
        across = self.frame.left() + self.frame.width() * self._chart.across.shares(x)
        down = self.frame.bottom() - self.frame.height() * self._chart.upwards.shares(y)
        return list(map(QPointF, across.tolist(), down.tolist()))

    def key(self) -> Iterator[tuple[Curve, QRectF]]:
        """Give each entry of the key, with the box that holds its sample and its name."""
        for rows_left, row in zip(range(len(self._key_rows), 0, -1), self._key_rows, strict=True):
            left = self._room.center().x() - sum(map(self._entry_px, row)) / 2
            top = self._room.bottom() - rows_left * _LINE_PX
            for curve in row:
                yield curve, QRectF(left, top, self._entry_px(curve), _LINE_PX)
                left += self._entry_px(curve)

    def paint(self, painter: QPainter) -> None:
        painter.setFont(self._font)
        self._paint_grid(painter)
        self._paint_titles(painter)
        if self._chart.cloud:
            self._paint_cloud(painter, self._chart.cloud)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for area in self._chart.areas:
            painter.setBrush(self._colours.ink(area.ink, area.opacity))
            low, high = self.points(area.x, area.low), self.points(area.x, area.high)
            painter.drawPolygon([*low, *reversed(high)])
        for curve in self._chart.curves:
            points = self.points(curve.x, curve.y)
            self._paint_curve(painter, curve, points, marked=points)
            for point, label in zip(points, curve.labels, strict=False):
                painter.drawText(point + QPointF(_GAP_PX + 2, -_GAP_PX), label)
        for curve, box in self.key():
            sample = QLineF(0, 0, _SAMPLE_PX, 0).translated(box.left() + _GAP_PX, box.center().y())
            joined = [sample.p1(), sample.p2()] if curve.width else []
            self._paint_curve(painter, curve, joined, marked=[sample.center()])
            painter.setPen(self._colours.ink(Ink.TEXT))
            name = box.adjusted(_SAMPLE_PX + 2 * _GAP_PX, 0, 0, 0)
            painter.drawText(name, Qt.AlignmentFlag.AlignVCenter, curve.name)

    def _entry_px(self, curve: Curve) -> float:
        return _SAMPLE_PX + self._width_of(curve.name) + 4 * _GAP_PX

    def _wrapped_key(self) -> list[list[Curve]]:
        rows: list[list[Curve]] = []
        for curve in self._chart.key:
            if not rows or sum(map(self._entry_px, [*rows[-1], curve])) > self._room.width():
                rows.append([])
            rows[-1].append(curve)
        return rows

    def _paint_grid(self, painter: QPainter) -> None:
        """A label is left out if it would run into an earlier one."""
        frame, across, upwards = self.frame, self._chart.across, self._chart.upwards
        written: list[QRectF] = []

        def rule(line: QLineF, label: str, centre: QPointF) -> None:
            painter.setPen(self._colours.ink(Ink.MUTED, _GRID_OPACITY))
            painter.drawLine(line)
            write(label, centre)

        def write(label: str, centre: QPointF) -> None:
            box = QRectF(0, 0, self._width_of(label) + 2, _TEXT_PX + 2)
            box.moveCenter(centre)
            if not any(map(box.intersects, written)):
                written.append(box)
                painter.setPen(self._colours.ink(Ink.MUTED))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, label)

        for value, label in across.ticks.items():
            bottom, top = self.points([value, value], [upwards.first, upwards.last])
            rule(QLineF(bottom, top), label, bottom + QPointF(0, _LINE_PX / 2 + 2))
        for value, label in upwards.ticks.items():
            left, right = self.points([across.first, across.last], [value, value])
            rule(QLineF(left, right), label, left - QPointF(self._width_of(label) / 2 + _GAP_PX, 0))
        for note in self._chart.notes:
            (place,) = self.points([note.x], [note.y])
            write(note.text, place + QPointF(0, note.lines_down * _LINE_PX))
        painter.setPen(self._colours.ink(Ink.MUTED))
        painter.drawPolyline([frame.topLeft(), frame.bottomLeft(), frame.bottomRight()])

    def _paint_titles(self, painter: QPainter) -> None:
        frame, room = self.frame, self._room
        centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
        under = QRectF(frame.left(), frame.bottom() + _LINE_PX + 2, frame.width(), _LINE_PX)
        painter.drawText(under, centred, self._chart.across.title)
        # A title that is longer than its axis runs on downwards, where there is room.
        length = max(frame.bottom() - room.top(), self._width_of(self._chart.upwards.title))
        painter.rotate(-90)
        beside = QRectF(-room.top() - length, room.left(), length, _LINE_PX)
        painter.drawText(beside, centred, self._chart.upwards.title)
        painter.rotate(90)

    def _paint_cloud(self, painter: QPainter, cloud: Cloud) -> None:
        rows, ink = cloud.opacities.T[::-1], self._colours.ink(cloud.ink)
        pixels = np.full((*rows.shape, 4), (ink.red(), ink.green(), ink.blue(), 0), dtype=np.uint8)
        pixels[..., 3] = 255 * rows
        image = QImage(pixels.data, rows.shape[1], rows.shape[0], QImage.Format.Format_RGBA8888)
        painter.drawImage(QRectF(*self.points(cloud.x, cloud.y)).normalized(), image)

    def _paint_curve(
        self, painter: QPainter, curve: Curve, joined: list[QPointF], marked: list[QPointF]
    ) -> None:
        pen = QPen(self._colours.ink(curve.ink, curve.opacity), curve.width)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        of_symbols = QPen(pen)
        of_symbols.setWidthF(min(max(curve.width, 1.5), 2))
        pen.setDashPattern(curve.dashes)
        painter.setPen(pen)
        painter.drawPolyline(joined)
        painter.setPen(of_symbols)
        for point in marked:
            for stroke in curve.symbol:
                painter.drawPolyline([point + QPointF(x, y) for x, y in stroke])
