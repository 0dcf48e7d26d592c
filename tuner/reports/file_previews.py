"""Lay out what was read from a file as rows of text, for the terminal and the screen."""

from collections.abc import Mapping

from tuner.hearing.audiology.audiogram import Audiogram, Ear, Measure
from tuner.hearing.audiology.present_gains import Cell
from tuner.readers.tables.notation import threshold_text
from tuner.reports.phrases import plain

AUDIOGRAM_KEY = "Levels are in dB HL. M is masked, and NR is no response."


def audiogram_rows(audiogram: Audiogram) -> list[list[str]]:
    tested_hz = sorted({p.frequency_hz for measure in Measure for p in audiogram.points(measure)})
    return [
        ["", *(f"{hz} Hz" for hz in tested_hz)],
        *(
            [
                f"{measure.name.title()}, {ear}",
                *(threshold_text(audiogram.at(ear, hz, measure)) for hz in tested_hz),
            ]
            for measure in Measure
            for ear in Ear
            if audiogram.curve(ear, measure)
        ),
    ]


def stacked(tables: list[list[list[str]]]) -> list[list[str]]:
    """Put the rows of several of these tables under one header."""
    lines = [dict(zip(header, cells, strict=True)) for header, *rows in tables for cells in rows]
    headings = sorted({each for line in lines for each in line}, key=lambda each: (len(each), each))
    return [headings, *([line.get(each, "") for each in headings] for line in lines)]


def gain_rows(gains_db: Mapping[Cell, float]) -> list[list[str]]:
    given_hz = sorted({cell.frequency_hz for cell in gains_db})
    texts = {cell: plain(gain_db) for cell, gain_db in gains_db.items()}
    return [
        ["", *(f"{hz} Hz" for hz in given_hz)],
        *(
            [
                f"{ear.title()}, {level} dB SPL",
                *(texts.get(Cell(ear, level, hz), "") for hz in given_hz),
            ]
            for ear in Ear
            for level in sorted({cell.input_db_spl for cell in gains_db if cell.ear is ear})
        ),
    ]
