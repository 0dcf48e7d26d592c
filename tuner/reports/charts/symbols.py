"""The symbols that mark points, including the conventional ones of an audiogram."""

from collections.abc import Sequence
from math import cos, sin, tau

from tuner.hearing.audiology.audiogram import Ear, Measure

Symbol = Sequence[Sequence[tuple[float, float]]]
"""A symbol is a list of strokes. Each is a list of places around the point, with y downwards."""

_AUDIOGRAM_PX, _SMALL_PX = 6, 4

_CIRCLE: Symbol = [[(cos(tau * n / 32), sin(tau * n / 32)) for n in range(33)]]
_CROSS: Symbol = [[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]]
_TRIANGLE: Symbol = [[(0, -1.2), (1.15, 0.9), (-1.15, 0.9), (0, -1.2)]]
_SQUARE: Symbol = [[(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]]
# In these three, x grows away from the frequency's line on the ear's own side.
_ANGLE: Symbol = [[(1.2, -1), (2.4, 0), (1.2, 1)]]
_BRACKET: Symbol = [[(1.4, -1), (2.2, -1), (2.2, 1), (1.4, 1)]]
_U: Symbol = [[(0.4, -1), (0.4, 0.5), (0.8, 1), (1.4, 1), (1.8, 0.5), (1.8, -1)]]


def _scaled(symbol: Symbol, size_px: float, side: int = 1, shift: float = 0) -> Symbol:
    return [[(side * (x + shift) * size_px, y * size_px) for x, y in stroke] for stroke in symbol]


CIRCLE, SQUARE = _scaled(_CIRCLE, _SMALL_PX), _scaled(_SQUARE, _SMALL_PX)
OF_EAR = {Ear.RIGHT: CIRCLE, Ear.LEFT: _scaled(_CROSS, _SMALL_PX)}
DISCOMFORT = _scaled(_U, _SMALL_PX + 1, shift=-1.1)
PLUS: Symbol = [[(-8, 0), (8, 0)], [(0, -8), (0, 8)]]
TARGET = _scaled(PLUS, 0.5)
ARROW_UP: Symbol = [[(0, -5), (0, -16)], [(-4, -11), (0, -16), (4, -11)]]


def audiometric(measure: Measure, ear: Ear, masked: bool, no_response: bool) -> Symbol:
    """Return the symbol for a threshold.

    The right ear's side is the chart's left, and no response adds an arrow that points down towards
    the ear's side.
    """
    if measure is Measure.DISCOMFORT:
        symbol, corner = _U, 1.6
    elif measure is Measure.BONE:
        symbol, corner = (_BRACKET, 2.2) if masked else (_ANGLE, 1.4)
    elif ear is Ear.RIGHT:
        symbol, corner = _TRIANGLE if masked else _CIRCLE, 0.8
    else:
        symbol, corner = _SQUARE if masked else _CROSS, 0.8
    if no_response:
        tip = corner + 1.5
        symbol = [*symbol, [(corner, 0.8), (tip, 2.4)], [(tip - 1, 2.4), (tip, 2.4), (tip, 1.4)]]
    return _scaled(symbol, _AUDIOGRAM_PX, side=-1 if ear is Ear.RIGHT else 1)
