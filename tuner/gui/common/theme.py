"""Every colour, and the style sheet. The windows are light or dark with the system."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from tuner.bundled import resource
from tuner.hearing.audiology.audiogram import Ear
from tuner.reports.charts.chart import SERIES_INKS, Ink

# These are seen on both backgrounds, and on paper.
EAR_COLOURS = {Ear.RIGHT: "#dc3d43", Ear.LEFT: "#2f7de1"}
SERIES_COLOURS = ("#0f9488", "#c77700", "#9560e0", "#5c9427", "#d1509a", "#7d8794")
_INKS: dict[str, str] = dict([*EAR_COLOURS.items(), *zip(SERIES_INKS, SERIES_COLOURS, strict=True)])


@dataclass(frozen=True)
class Colours:
    window: str
    card: str
    line: str
    text: str
    muted: str
    disabled: str
    accent: str
    on_accent: str
    tint: str
    danger: str
    on_danger: str
    caution: str
    on_caution: str
    change: str
    """This background marks a change to make. The next three mark no change, doubt and harm."""
    neutral: str
    doubt: str
    harm: str

    def ink(self, ink: Ink, opacity: float = 1) -> QColor:
        colour = QColor(_INKS.get(ink) or getattr(self, ink))
        colour.setAlphaF(opacity)
        return colour


LIGHT = Colours(
    window="#f2f5f7",
    card="#ffffff",
    line="#cfd7de",
    text="#15202b",
    muted="#44505c",
    disabled="#8b96a1",
    accent="#0a5a61",
    on_accent="#ffffff",
    tint="#dcedee",
    danger="#a3151c",
    on_danger="#ffffff",
    caution="#ffc53d",
    on_caution="#15202b",
    change="#d7f0da",
    neutral="#e6eaee",
    doubt="#fdf1d6",
    harm="#f9c9c9",
)
DARK = Colours(
    window="#14191e",
    card="#1e252c",
    line="#3a4550",
    text="#eef2f5",
    muted="#b4bfc9",
    disabled="#707c88",
    accent="#72d3d8",
    on_accent="#0b1416",
    tint="#21393d",
    danger="#a3151c",
    on_danger="#ffffff",
    caution="#ffc53d",
    on_caution="#15202b",
    change="#1d4029",
    neutral="#2e3741",
    doubt="#43381b",
    harm="#6b1c20",
)


def current() -> Colours:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def follow_system(app: QApplication) -> None:
    def restyle() -> None:
        apply(app, DARK if app.styleHints().colorScheme() is Qt.ColorScheme.Dark else LIGHT)

    app.setStyle("Fusion")
    app.styleHints().colorSchemeChanged.connect(restyle)
    restyle()


@contextmanager
def styled_afterwards(app: QApplication) -> Iterator[None]:
    """Build the first window faster: under a style sheet, each new ancestor restyles a widget."""
    sheet = app.styleSheet()
    app.setStyleSheet("")
    try:
        yield
    finally:
        app.setStyleSheet(sheet)


def apply(app: QApplication, colours: Colours) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.card), QColor(colours.window))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText), colours.text),
        ((role.Base,), colours.card),
        ((role.PlaceholderText,), colours.disabled),
        ((role.Highlight, role.Accent), colours.accent),
        ((role.HighlightedText,), colours.on_accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.disabled))
    app.setPalette(palette)
    # Fusion outlines a ticked box in a shade of the window's colour, which a dark window hides.
    palette.setColor(role.Window, QColor(colours.muted))
    app.setPalette(palette, "QCheckBox")  # type: ignore[arg-type]
    sheet = Template(resource("style.qss").read_text("utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(colours) | {e.value: EAR_COLOURS[e] for e in Ear}))


def swatch(background: str) -> QIcon:
    """Return a square of a background's hue, strong enough to be seen at the size of a letter."""
    hue, saturation = QColor(background).hslHueF(), QColor(background).hslSaturationF()
    square = QPixmap(12, 12)
    square.fill(QColor.fromHslF(hue, saturation, 0.5))
    icon = QIcon(square)
    icon.addPixmap(square, QIcon.Mode.Selected)
    return icon
