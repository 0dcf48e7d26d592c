import pytest

from tests.readers.audiogram_cases import FILES
from tuner.cli.hearing import corrections_from
from tuner.readers.audiograms.file import read_audiogram


@pytest.fixture
def read_table(tmp_path):
    """Reads a file of the folder, or a table that has a bar for each line break."""

    def reading(table, which="", measure="", columns=()):
        said = corrections_from(measure, columns)
        if table.endswith((".csv", ".xlsx")):
            return read_audiogram(FILES / table, which, said)
        (tmp_path / "table.csv").write_text(table.replace("|", "\n") + "\n", encoding="utf-8")
        return read_audiogram(tmp_path / "table.csv", which, said)

    return reading
