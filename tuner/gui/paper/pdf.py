"""Draws the report as a PDF. It makes no widget, so it can run on a worker thread."""

import sys
from collections.abc import Mapping, Sequence
from typing import Self

from PySide6.QtCore import (
    QBuffer,
    QEventLoop,
    QIODevice,
    QMarginsF,
    QPointF,
    QRectF,
    QSize,
    QSizeF,
    Qt,
    QUrl,
)
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)
from PySide6.QtWidgets import QApplication

from tuner.gui.common.theme import LIGHT
from tuner.gui.plots.drawing import Drawing
from tuner.reports.charts.chart import Chart
from tuner.reports.printed.document import Background, Document
from tuner.reports.printed.plain_words import HomeWords
from tuner.reports.visit import VisitReport

_DOTS_PER_INCH = 96
_FOOTER_DOTS = 22
_SHRINKING = 0.96
_LEAST_SCALE_WITH_MAPS, _LEAST_SCALE = 0.84, 0.7
"""The first page gives up its maps before its print gets small, and runs on before it gets tiny."""
_FIGURE, _TITLE_DOTS, _PRINT_SCALE = QSize(470, 310), 16, 3


def start_offscreen() -> None:
    """Start Qt for a command, which has no window."""
    # Only X11 and Wayland can lack a screen, and on Windows the offscreen platform has no fonts.
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    _ = QApplication.instance() or QApplication(["tuner", *platform])


def report_pdf(
    visit: VisitReport,
    words: HomeWords,
    background: Background | None = None,
    evidence: bool = True,
) -> bytes:
    """Draw one report of a visit's sessions. ``words`` are in the patient's language."""
    # Qt's text layout starts timers, and making a loop lets a Python thread have them.
    QEventLoop()
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(f"Tuner report: {visit.stored.patient}")
    writer.setCreator("Tuner")
    writer.setResolution(_DOTS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(15, 12, 15, 10), QPageLayout.Unit.Millimeter)

    document = Document(visit, LIGHT, background or Background())
    pictures = {name: _picture(chart) for name, chart in document.charts.items()}
    first = _Section(document.first_page(with_maps=True), writer, pictures)
    if first.shrunk(_LEAST_SCALE_WITH_MAPS).pages > 1:
        first = _Section(document.first_page(with_maps=False), writer, {}).shrunk(_LEAST_SCALE)
    sections = [first, _Section(document.patients_page(words), writer, {}).shrunk()]
    if evidence:
        sections += [_Section(html, writer, pictures) for html in document.appendix()]
    _paint_pages(sections, writer, visit.footer)
    return bytes(buffer.data().data())


def _picture(chart: Chart) -> QImage:
    image = QImage(_FIGURE * _PRINT_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PRINT_SCALE)
    image.fill(QColor(LIGHT.card))
    whole = QRectF(QPointF(), _FIGURE)
    with QPainter(image) as painter:
        Drawing(chart, whole.adjusted(0, _TITLE_DOTS, 0, 0), LIGHT).paint(painter)
        painter.setPen(QColor(LIGHT.text))
        painter.drawText(whole, Qt.AlignmentFlag.AlignHCenter, chart.title)
    return image


def _font() -> QFont:
    """Return a font without ligatures, which would make a search for "confirmed" fail."""
    font = QFont()
    font.setFeature(QFont.Tag("liga"), 0)
    return font


class _Section:
    """A part of the report that begins on a new page."""

    def __init__(self, html: str, writer: QPdfWriter, pictures: Mapping[str, QImage]) -> None:
        self._page = QSizeF(writer.width(), writer.height() - _FOOTER_DOTS)
        self._scale = 1.0
        self._text = text = QTextDocument(documentMargin=0, useDesignMetrics=True)
        text.setDefaultFont(_font())
        text.documentLayout().setPaintDevice(writer)
        for name, picture in pictures.items():
            text.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture)
        text.setHtml(html)
        text.setPageSize(self._page)

    @property
    def pages(self) -> int:
        return self._text.pageCount()

    def shrunk(self, least_scale: float = 0) -> Self:
        """Shrink to one page, or as far towards that as is allowed."""
        while self.pages > 1 and self._scale * _SHRINKING > least_scale:
            self._scale *= _SHRINKING
            self._text.setPageSize(self._page / self._scale)
        return self

    def paint(self, painter: QPainter, page: int) -> None:
        size = self._text.pageSize()
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette = QPalette(QColor(LIGHT.card))
        context.clip = QRectF(0, page * size.height(), size.width(), size.height())
        painter.save()
        painter.scale(self._scale, self._scale)
        painter.translate(0, -context.clip.top())
        painter.setClipRect(context.clip)
        self._text.documentLayout().draw(painter, context)
        painter.restore()


def _paint_pages(sections: Sequence[_Section], writer: QPdfWriter, mark: str) -> None:
    pages = [(section, page) for section in sections for page in range(section.pages)]
    footer = QRectF(0, writer.height() - _FOOTER_DOTS, writer.width(), _FOOTER_DOTS)
    small = _font()
    small.setPointSize(7)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for number, (section, page) in enumerate(pages, start=1):
            if number > 1:
                writer.newPage()
            section.paint(painter, page)
            painter.setFont(small)
            painter.setPen(QColor(LIGHT.muted))
            painter.drawText(
                footer,
                Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight,
                f"{mark} · page {number} of {len(pages)}",
            )
