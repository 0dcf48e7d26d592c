"""Sheets, merged cells and formulas are read as a spreadsheet shows them."""

import re
import zipfile

import openpyxl
import pytest

from tests.readers.audiogram_cases import AIR, BONE, curves
from tuner.errors import InputError
from tuner.readers.audiograms.file import read_audiogram


def workbook(path, merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title.replace("_", " "))
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(path / "book.xlsx")
    return path / "book.xlsx"


def test_a_merged_cell_holds_for_all_that_it_covers_and_no_more(tmp_path):
    rows = [
        ["Hz", "Right", None, "Left", None, None],
        [None, "AC", "BC", "AC", "BC", "UCL"],
        [500, 20, 5, 30, 15, 75],
        [1000, 25, 10, 35, 20, None],
    ]
    path = workbook(tmp_path, ["A1:A2", "B1:C1", "D1:E1", "F3:F4"], Sheet=rows)
    assert curves(read_audiogram(path)) == f"{AIR}; {BONE}; discomfort R 75,75; discomfort L 75,75"
    rows = [["ear", "test", 500, 1000], ["R", "AC", 20, 25], ["L", "AC", "NR"], [None, "UCL", 90]]
    path = workbook(tmp_path, ["A3:A4", "C3:D3"], Sheet=rows)
    assert curves(read_audiogram(path)) == "air R 20,25; air L NR 120,NR 120; discomfort L 90"


def test_the_name_of_a_sheet_is_a_title_and_a_sheet_that_is_not_read_is_named(tmp_path):
    table = [["ear", 500, 1000], ["R", 80, 85]]
    path = workbook(tmp_path, Air=table, Reflexes=table, Other=[["limit", 75]])
    reading = read_audiogram(path)
    assert curves(reading) == "air R 80,85"
    assert [text.split("'")[1] for text in reading.skipped] == ["Reflexes", "Other"]
    assert curves(read_audiogram(workbook(tmp_path, UCL_March=table))) == "discomfort R 80,85"


def test_a_formula_without_a_result_matters_only_where_it_would_be_read(tmp_path):
    rows = [["ear", 500, 1000, "PTA"], ["R", 20, 25, "=AVERAGE(B2:C2)"]]
    assert curves(read_audiogram(workbook(tmp_path, Sheet=rows))) == "air R 20,25"
    for rows in ([["ear", 500, "=B1*2"], ["R", 20, 25]], [["ear", 500, 1000], ['="R"', 20, 25]]):
        with pytest.raises(InputError, match="a formula has no saved result"):
            read_audiogram(workbook(tmp_path, Sheet=rows))


@pytest.mark.parametrize(
    ("result", "stale", "expected"),
    [(b"25", b"0", "air R 20,25"), (b"0", b"0", "air R 20,0"), (b"0", b"1", None)],
)
def test_a_saved_result_is_read_unless_it_is_a_placeholder(tmp_path, result, stale, expected):
    source = workbook(tmp_path, Sheet=[["ear", 500, 1000], ["R", 20, "=B2+5"]])
    path = tmp_path / "saved.xlsx"
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            part = re.sub(rb"<v ?/>|<v></v>", b"<v>%b</v>" % result, old.read(name))
            new.writestr(name, part.replace(b'OnLoad="1"', b'OnLoad="%b"' % stale))
    if expected:
        assert curves(read_audiogram(path)) == expected
    else:
        with pytest.raises(InputError, match="a formula has no saved result"):
            read_audiogram(path)
