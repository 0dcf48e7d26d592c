"""Read an XLSX workbook as the text that each cell shows."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from tuner.errors import InputError
from tuner.readers.tables.rows import UNCALCULATED, Row, SizeLimits


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def read_workbook(content: bytes, most: SizeLimits) -> dict[str, list[Row]]:
    """Return the visible sheets by title. A formula gives the value saved with it."""
    import openpyxl

    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in archive.infolist()) > most.unpacked_mb * 2**20:
            raise InputError(f"unpacks to over {most.unpacked_mb} MB: save the table alone")
        books = (name for name in archive.namelist() if name.endswith("workbook.xml"))
        stale = any(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read(name)) for name in books)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets, count = {}, 0
            for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
                # Read in this quick way, openpyxl tells of neither formulas nor merged cells.
                xml = archive.read(sheet._worksheet_path)  # type: ignore[attr-defined]
                most.check(count + xml.count(b"<c "), in_workbook=True)
                sheet.reset_dimensions()
                rows: list[Row] = []
                for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
                    most.check(count := count + 1 + len(values), len(values), in_workbook=True)
                    rows.append(Row(line, [_text(value) for value in values]))
                if re.search(rb"<(\w+:)?(f|mergeCell)\b", xml):
                    _mark_formulas_and_merges(rows, xml, stale, most)
                sheets[sheet.title] = rows
            return sheets
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file.
        raise InputError("is not a readable XLSX workbook: save it again, or as CSV") from error


def _mark_formulas_and_merges(rows: list[Row], xml: bytes, stale: bool, most: SizeLimits) -> None:
    """Mark formulas that have no result, and repeat a merged cell in each row that it covers."""
    from openpyxl.utils import range_boundaries
    from openpyxl.xml.functions import fromstring

    root = fromstring(xml)
    for line, column in _uncalculated(root, stale):
        _put(rows[line - 1].cells, column - 1, UNCALCULATED)
    covered = 0
    for merge in root.iterfind("{*}mergeCells/{*}mergeCell"):
        left, top, right, bottom = (edge or 1 for edge in range_boundaries(merge.attrib["ref"]))
        if top > len(rows) or left > len(first := rows[top - 1].cells):
            continue
        most.check(covered := covered + left * len(rows[top - 1 : bottom]), in_workbook=True)
        for row in rows[top - 1 : bottom]:
            row.merged[left - 1] = min(right, most.columns) - 1
            if any(row.cells):
                _put(row.cells, left - 1, first[left - 1])


def _uncalculated(root: Any, stale: bool) -> Iterator[tuple[int, int]]:
    """Yield the line and column of each formula that has no trustworthy result.

    Some programs save no result. Others save 0, and mark the workbook's results as stale.
    """
    from openpyxl.utils import coordinate_to_tuple

    line = 0
    for row in root.iterfind("{*}sheetData/{*}row"):
        line, column = int(row.get("r", line + 1)), 0
        for cell in row.iterfind("{*}c"):
            column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
            if cell.find("{*}f") is not None:
                result = cell.findtext("{*}v")
                missing = result is None or (not result and cell.get("t") != "str")
                if missing or (stale and result == "0"):
                    yield line, column


def _put(cells: list[str], column: int, text: str) -> None:
    cells.extend([""] * (column + 1 - len(cells)))
    cells[column] = text


def _text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)
