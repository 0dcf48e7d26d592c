import pytest
from PySide6.QtWidgets import QLabel

from tuner.gui.common.widgets import Label, mark

SENTENCE = "The patient has missed two obvious pairs. "
WIDTHS = (120, 300, 120)


@pytest.mark.parametrize(
    "change",
    [
        lambda label: label.setText(SENTENCE * 6),
        lambda label: label.setWordWrap(False),
        lambda label: mark(label, "crowded", True),
        lambda label: label.setContentsMargins(20, 20, 20, 20),
        lambda label: label.setMinimumHeight(900),
    ],
    ids=["text", "wrapping", "font", "margins", "minimum"],
)
def test_a_label_is_as_tall_as_qt_would_make_it_after_any_change(qtbot, change):
    qtbot.addWidget(label := Label(SENTENCE * 3, "figure", wrap=True))
    label.show()
    before = list(map(label.heightForWidth, WIDTHS))
    change(label)
    after = list(map(label.heightForWidth, WIDTHS))
    assert before != after == [QLabel.heightForWidth(label, width) for width in WIDTHS]
