"""Read ears, frequencies and thresholds as audiologists write them."""

import re

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import (
    HIGHEST_HZ,
    LOWEST_HZ,
    NO_RESPONSE_DB_HL,
    Ear,
    Threshold,
)
from tuner.readers.tables.rows import check_calculated, number, tidy

EAR_HEADINGS = {"ear", "side", "ohr", "seite", "oreille"}
BOTH_EARS = {"both", "binaural", "bilateral"}
FREQUENCY_HEADINGS = {
    "frequency",
    "frequencies",
    "freq",
    "frequenz",
    "fréquence",
    "f",
    "hz",
    "khz",
    "k",
}
_EARS = {
    **dict.fromkeys(["right", "r", "re", "rt", "ad", "rechts", "droite", "derecho"], Ear.RIGHT),
    **dict.fromkeys(
        ["left", "l", "le", "lt", "as", "links", "li", "gauche", "izquierdo"], Ear.LEFT
    ),
}
_BLANKS = {"", ".", "na", "n/a", "#n/a", "nan", "null", "none", "nt", "dnt", "cnt"}
_NO_RESPONSE = re.compile(r"n[./]?r\.?|no[ _-]?response|^>=?|\+$|↓")
_MASKED = re.compile(r"\(?m(asked)?\)?$")
_DIGITS = re.compile(r"\d[\d., ']*(?:[eE][+-]?\d+)?|[.,]\d+")


def words(text: str) -> list[str]:
    """Split a heading into lower-case words: ``RightEar_dBHL`` has right, ear and dbhl."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", _DIGITS.sub(" ", text))
    return re.findall(r"[^\W\d_]+", spaced.lower())


def is_blank(cell: str) -> bool:
    return cell.lower().strip("-") in _BLANKS


def is_empty(cell: str) -> bool:
    """Tell whether the cell holds nothing, or only a unit."""
    return re.fullmatch(r"[(\[]?(db ?(hl)?|k?hz)?[)\]]?", cell.lower().strip("-")) is not None


def ear_word(word: str) -> Ear | None:
    return _EARS.get(word)


def parse_frequency_hz(text: str) -> int | None:
    """Read the one number in a cell as a frequency: ``500``, ``0,5 kHz``, ``3k``, ``hl_250``.

    A number up to 20 is in kilohertz. That also reads ``1,500`` and ``1.500`` correctly, whether
    the mark separates thousands or decimals.
    """
    found = _DIGITS.findall(text)
    if len(found) != 1 or re.search(r"^-\s*\d", text):
        return None
    digits = re.sub(r"[ ']|(?<=[.,]\d{3})[.,]0*$", "", found[0].strip())
    value = number(digits)
    if value is None or value > 1e6:
        return None
    return round(value * 1000 if value <= HIGHEST_HZ / 1000 else value)


def checked_frequency_hz(text: str) -> int:
    frequency_hz = parse_frequency_hz(text)
    if frequency_hz is None or not LOWEST_HZ <= frequency_hz <= HIGHEST_HZ:
        raise InputError(f"{text[:40]!r} is not a frequency from {LOWEST_HZ} to {HIGHEST_HZ} Hz")
    return frequency_hz


def parse_threshold(
    text: str, ear: Ear, frequency_hz: int, masked: bool = False
) -> Threshold | None:
    """Read ``45``, ``45 dB``, ``45 M``, ``NR``, ``NR 100`` or ``>100``. A blank is ``None``."""
    check_calculated(text)
    cell = re.sub(r" ?db ?(\(?hl\)?)?", "", " ".join(tidy(text).lower().split()))
    if is_blank(cell):
        return None
    rest, marked = _MASKED.subn("", cell)
    rest, no_response = _NO_RESPONSE.subn("", rest.strip())
    # Brackets around a bare number may be a spreadsheet's minus sign.
    rest = rest.strip(" ()@" if marked or no_response else " ")
    level_db_hl = NO_RESPONSE_DB_HL if no_response and not rest else number(rest)
    if level_db_hl is None:
        raise InputError(
            f"{text[:40]!r} ({ear} ear, {frequency_hz} Hz) is not a threshold: "
            "give a number in dB HL, NR for no response, or nothing"
        )
    return Threshold.checked(
        ear, frequency_hz, level_db_hl, bool(no_response), masked or bool(marked)
    )


def threshold_text(point: Threshold | None) -> str:
    """Write a point so that ``parse_threshold`` reads it back unchanged."""
    if point is None:
        return ""
    return f"{'NR ' * point.no_response}{point.level_db_hl:g}{' M' * point.masked}"
