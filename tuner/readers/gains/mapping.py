"""Propose a mapping for a table of gains, going down each sheet.

A gain needs an ear, an input level and a frequency. It gets each from its column's heading, from a
cell in its row, or from a title above it.
"""

from dataclasses import replace
from functools import partial

from tuner.hearing.audiology.quantities import Quantity
from tuner.readers.gains import labels
from tuner.readers.gains.columns import columns_of, header_depth, keys_of
from tuner.readers.gains.readings import is_target, measure_of, quantity_of
from tuner.readers.left_out import place_in
from tuner.readers.tables.grid import Grid
from tuner.readers.tables.headers import sections
from tuner.readers.tables.mapping import Corrections, MappedSection, Meaning, Role
from tuner.readers.tables.rows import Row, number

_NO_LEVEL = "it has no input level, in a column, a heading or a title"
_FINAL_FITS = ("programme", "override", "result")
"""Of the fits in Tuner's own export, the first of these that is there is the one to be worn."""


def propose(grid: Grid, corrections: Corrections, file_name: str = "") -> list[MappedSection]:
    mapping: list[MappedSection] = []
    for section in sections(grid, partial(header_depth, corrections)):
        sheet, header = section.sheet, section.header
        if not mapping or sheet != mapping[-1].section.sheet:
            above = Meaning(Role.TITLE, measure=labels.measure_in(file_name))
            above = _under(sheet, _title(sheet, place_in(sheet), above), above)
        proposed = enumerate(columns_of(header, section.body))
        columns = [corrections.column(header, index, each) for index, each in proposed]
        mapping.append(MappedSection(section, columns, {}, corrections.untested))
        above = _map_rows(mapping[-1], above, corrections)
    return mapping


def labels_of(row: Row, table: MappedSection) -> str:
    """Join the cells that may say what a row of values holds."""
    roles = (Role.EAR, Role.INPUT, Role.FREQUENCY, Role.MEASURE, Role.UNKNOWN)
    return ", ".join(row[index] for index in table.having(*roles))


def _map_rows(table: MappedSection, above: Meaning, corrections: Corrections) -> Meaning:
    """Give each row its meaning under what is said ``above``, and return what then holds."""
    section, values = table.section, table.having(Role.VALUES)
    fit = section.header.cells.index("fit") if "fit" in section.header.cells else None
    fits = {row.line: row[fit].lower() for row in section.body if fit is not None}
    final = next((each for each in _FINAL_FITS if each in fits.values()), "")
    for row in (*section.titles, *section.stack, *section.body):
        place, text = place_in(section.sheet, row.line), ", ".join(filter(None, row.cells))
        numbers = {index for index, cell in enumerate(row.cells) if number(cell) is not None}
        has_values = numbers.intersection(values) or any(keys_of(row, table.columns))
        if row in section.stack:
            own, above = Meaning(Role.HEADER), _under_header(table, above, bool(final))
        elif row.line < section.header.line or not has_values:
            # A remark such as "MPO, 110" does not speak for the rows below it.
            own = _title(text, "" if numbers else place, above)
        elif final and fits[row.line] != final:
            own = Meaning(Role.IGNORED, left_out=f"every fit but the {final}")
        else:
            own, above = _values(row, table, place, above)
        own = corrections.row(section.sheet, row, own)
        if own.left_out == _NO_LEVEL and own.input_db_spl:
            own = replace(own, left_out="")
        if own.role in (Role.TITLE, Role.HEADER):
            above = _under(text if own.role is Role.TITLE else "", own, above)
        table.rows[row.line] = own
    return above


def _title(text: str, place: str, above: Meaning) -> Meaning:
    """Give what a title says. It disowns the rows below it only if it has a ``place``."""
    own_ear = ear if (ear := labels.ear_after(text, above.ear)) is not above.ear else None
    if place and labels.names_something_else(text):
        return Meaning(Role.TITLE, own_ear, left_out=f"{place} says that it is not insertion gain")
    return Meaning(Role.TITLE, own_ear, labels.measure_in(text), None, labels.input_in_title(text))


def _under(text: str, title: Meaning, above: Meaning) -> Meaning:
    """Give what holds below a title. What it leaves in doubt is unknown until it is named again.

    The role of what holds says whether rows of values have come since the last such title.
    """
    named = quantity_of(title.measure)
    kept = None if len(labels.quantities_in(text)) > 1 else quantity_of(above.measure)
    # "Measured" ends a table of targets, but among that table's own titles it may be a mere word.
    ends_targets = above.role is Role.VALUES and labels.says(labels.MEASURED, text)
    are_targets = is_target(title.measure) or (is_target(above.measure) and not ends_targets)
    ends_level = above.role is Role.VALUES and labels.unknown_words(text)
    return Meaning(
        role=Role.TITLE if is_target(title.measure) or title.input_db_spl else above.role,
        ear=title.ear or (labels.ear_after(text, above.ear) and above.ear),
        measure=measure_of(named or kept, are_targets),
        input_db_spl=title.input_db_spl or (None if ends_level else above.input_db_spl),
        left_out=title.left_out or ("" if named else above.left_out),
    )


def _under_header(table: MappedSection, above: Meaning, is_own_export: bool) -> Meaning:
    """The headings beside the values are a title, as in ``Left REAR,250,500``."""
    header = table.section.header
    values = [i for i in table.having(Role.VALUES) if not table.columns[i].left_out]
    others = [(index, cell) for index, cell in enumerate(header.cells) if index not in values]
    text = ", ".join(cell for index, cell in others if not (index and labels.unknown_words(cell)))
    if is_own_export and not above.measure:
        above = replace(above, measure=Quantity.INSERTION_GAIN)
    if any(quantity_of(table.columns[index].measure) for index in values):
        above = replace(above, left_out="")
    return _under(text, _title(text, "", above), above)


def _values(row: Row, table: MappedSection, place: str, above: Meaning) -> tuple[Meaning, Meaning]:
    """Give what a row of values is, and what it passes on to the rows below it."""
    text, (level, frequency_hz) = labels_of(row, table), keys_of(row, table.columns)
    # An ear is often written only on the first of its rows, perhaps as in "Right 50" above "65".
    written, keyed = ("".join(row[i] for i in table.having(r)) for r in (Role.EAR, Role.INPUT))
    ear = labels.ear_in_cell(written) if written else labels.ear_in_cell(keyed) or above.ear
    level = level if keyed else above.input_db_spl
    named, titled = labels.quantity_in(text), quantity_of(above.measure)
    left_out = "" if named else above.left_out or _title(text, place, above).left_out
    if named and (rivals := {quantity_of(each.measure) for each in table.columns} - {named, None}):
        left_out = f"it speaks of {named}, but its header of {rivals.pop()}"
    elif row[0].lower() in ("total", "mean"):
        left_out = "it sums up other rows"
    elif not (left_out or keyed or level or any(each.input_db_spl for each in table.columns)):
        left_out = _NO_LEVEL
    are_targets = is_target(above.measure)
    measure = measure_of(named or titled, are_targets or labels.says(labels.TARGETS, text))
    own_ear = ear if written or labels.ears_mentioned(text) <= {ear} else None
    # The rows below may follow this row's quantity or else the title's, so they have neither.
    kept = measure_of(titled if named in (None, titled) else None, are_targets)
    below = replace(above, role=Role.VALUES, ear=ear, measure=kept)
    return (
        Meaning(Role.VALUES, own_ear, measure, frequency_hz, level, left_out=left_out),
        replace(below, input_db_spl=level) if frequency_hz else below,
    )
