"""The steps that every reader of tables shares."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from tuner.errors import InputError
from tuner.readers.tables.grid import grid_of, read_grid
from tuner.readers.tables.headers import columns_headed, joined, likeliest, sections
from tuner.readers.tables.mapping import Corrections, Meaning, Role
from tuner.readers.tables.rows import Row


def rows(text):
    return grid_of(text.replace("|", "\n"))[""]


def test_a_data_frame_keeps_its_named_index_its_empty_rows_and_its_text():
    frame = pd.DataFrame(
        {"n": [1, 2, 3], "x": np.float32([0.1, np.nan, 2]), "note": ['a,"b\nc', None, " é "]},
        index=pd.Index(["p", "q", "r"], name="who"),
    )
    assert read_grid(frame)[""] == [
        Row(1, ["", "who", "n", "x", "note"]),
        Row(2, ["0", "p", "1", "0.1", 'a,"b\nc']),
        Row(3, ["1", "q", "2", "", ""]),
        Row(4, ["2", "r", "3", "2.0", "é"]),
    ]
    with pytest.raises(InputError, match="is of type dict"):
        read_grid({"a": [1]})


@pytest.mark.parametrize(
    ("stack", "expected"),
    [
        (",R,,L,|id,a,b,a,b", "id,R / a,R / b,L / a,L / b"),
        (",,R,,L|id,a,b,a,b", "id,R / a,R / b,L / a,L / b"),
        (",R,,,L|250,500,1k,500,2k", "R / 250,R / 500,R / 1k,L / 500,L / 2k"),
        (",,,,,U,|id,a,b,c,a,b,c", "id,a,b,c,U / a,U / b,U / c"),
        (",,,,Mean|a,b,a,b,c", "a,b,a,b,Mean / c"),
        ("Hz,,R|,kind,dB", "Hz,kind,R / dB"),
    ],
)
def test_an_upper_heading_covers_its_own_columns(stack, expected):
    assert ",".join(joined(rows(stack)).cells) == expected


def test_a_sheet_is_divided_at_its_headers():
    grid = {"A": rows("title|h,1|x|h,1|y|h,2|z"), "B": rows("cover")}
    found = sections(grid, lambda rows, _: int(rows[0][0] == "h"))
    lines = [[[row.line for row in part] for part in (s.titles, s.stack, s.body)] for s in found]
    assert lines == [[[1], [2], [3, 5]], [[], [6], [7]], [[1], [], []]]


def test_the_likeliest_header_is_the_first_of_the_best():
    table = rows("title|a,b|1,2|a,c")
    assert likeliest({"": table}, lambda cells: "a" in cells).header.line == 2
    with pytest.raises(InputError, match="more than one such sheet"):
        likeliest({"A": table, "B": table}, lambda cells: "a" in cells)


def test_a_heading_is_matched_whole_or_else_as_a_word():
    header = Row(1, ["Test Year", "th_500", "TH1k", "month", "year"])
    assert [columns_headed(header, each) for each in ("year", "th", "test_year")] == [
        [4],
        [1, 2],
        [0],
    ]


def test_stored_corrections_hold_no_text_of_the_file_and_no_row_of_values():
    header, title, values = rows("Amber,500|Birch bone|Cedar,20")
    said = (
        Corrections()
        .with_column(header, 0, Meaning(Role.EAR))
        .with_row("", title, Meaning(Role.TITLE, measure="bone"), is_title=True)
        .with_row("", values, Meaning(Role.IGNORED), is_title=False)
        .with_answer("Dogwood", "bone")
    )
    text = said.model_dump_json()
    assert not any(name in text.lower() for name in ("amber", "birch", "cedar", "dogwood"))
    stored = Corrections.model_validate_json(text)
    assert stored.column(header, 0, Meaning()).role is Role.EAR
    assert stored.column(Row(1, ["Amber", "1000"]), 0, Meaning()) == Meaning()
    assert stored.row("", title, Meaning(Role.TITLE)).measure == "bone"
    assert stored.answered(Meaning(left_out="?", unknown="dogwood")) == Meaning(measure="bone")
    assert said.row("", values, Meaning()).role is Role.IGNORED
    assert stored.row("", values, Meaning()) == Meaning()


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *product(["Ŋŋɔ", "𠮷田 ☃", "한솔", "Nguyễn"], ["utf-8", "utf-8-sig", "utf-16"]),
        *product(["Müller", "Søren Ærø", "François", "Iñaki", "O’Neil €", "Šimon"], ["cp1252"]),
    ],
)
def test_a_name_is_read_as_it_was_saved(tmp_path, name, encoding):
    (path := tmp_path / "a.csv").write_bytes(f'"name",500\r\n{name},20\r\n'.encode(encoding))
    assert read_grid(path)[""] == [Row(1, ["name", "500"]), Row(2, [name, "20"])]


def test_text_that_is_cut_within_a_character_is_refused(tmp_path):
    (path := tmp_path / "a.csv").write_bytes("name,500".encode("utf-16")[:-1])
    with pytest.raises(InputError, match="is not a table of text"):
        read_grid(path)
