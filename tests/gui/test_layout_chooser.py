"""A fitting program is described once, and then chosen."""

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from tests.app.helpers import hearing
from tuner.app.library.catalogue import Library
from tuner.gui.common import layout_chooser
from tuner.gui.common.layout_chooser import LayoutChooser
from tuner.gui.common.open_patient import OpenPatient


@pytest.fixture
def describe(store, qtbot):
    current = OpenPatient(store)
    qtbot.addWidget(chooser := LayoutChooser(current, store))
    current.open(store.add_patient("P-1", hearing("N3")))

    def typed(press="save", **texts):
        said = []

        def fill():
            dialog = QApplication.activeModalWidget()
            for field, text in texts.items():
                getattr(dialog, field).setText(text)
            qtbot.mouseClick(getattr(dialog, press), Qt.MouseButton.LeftButton)
            said.append(dialog.notice.text())
            dialog.reject()

        QTimer.singleShot(0, fill)
        qtbot.mouseClick(chooser.describe, Qt.MouseButton.LeftButton)
        return said[0]

    return typed


@pytest.mark.parametrize(
    "bands", ["500 1000 1500 4000", "500 Hz, 1 kHz, 1.5 kHz, 4 kHz", "0,5k; 1K; 1,5k;4k"]
)
def test_a_described_program_is_kept_and_becomes_the_patients(describe, store, bands):
    assert describe(name="<b>Ours", bands=bands, levels="G50/G80") == ""
    layout = Library(store.library_store).layouts()[store.patient("P-1").hearing.layout]
    assert (layout.frequencies_hz, layout.levels_db_spl) == ((500, 1000, 1500, 4000), (50, 80))


@pytest.mark.parametrize("agreed", [True, False])
def test_a_described_program_is_deleted_only_if_agreed(describe, store, monkeypatch, agreed):
    monkeypatch.setattr(layout_chooser, "confirm", lambda *_, **__: agreed)
    describe(name="Ours")
    describe(press="delete")
    assert ("Ours" in Library(store.library_store).layouts()) != agreed
    assert store.patient("P-1").hearing.layout == (None if agreed else "Ours")


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ({"bands": "500 1,000 2,000"}, "“1,000” is not clear"),
        ({"bands": "1 2 4"}, "from 100 to"),
        ({"name": "4 bands, 2 levels"}, "listed already"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(describe, store, texts, cause):
    assert cause in describe(**{"name": "Ours"} | texts)
    assert store.patient("P-1").hearing.layout is None
