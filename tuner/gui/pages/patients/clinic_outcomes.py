"""Shows how the clinic's confirmed changes have fared, as plain counts for each goal."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial

from PySide6.QtWidgets import QWidget

from tuner.app.follow_up import COUNTED, clinic_outcomes
from tuner.gui.common import dialogs
from tuner.gui.common.widgets import Button, Label, Part, row, table
from tuner.reports.phrases import shortened
from tuner.storage.store import Store

_LONGEST_TITLE = 40
_CAPTION = (
    "Patients give one answer for a whole visit, and they know that their aids were changed. "
    "“Not programmed” includes changes that were programmed otherwise."
)


def show_outcomes(parent: QWidget, store: Store) -> None:
    counts = dialogs.wait_for(parent, "Counting the outcomes…", partial(clinic_outcomes, store))
    dialog = dialogs.Dialog(parent, "What patients later said of confirmed changes")
    remark = dialog.paragraph(_CAPTION if counts else "No change has been confirmed yet.")
    with dialog.holding(
        *_tables(counts), remark, row(None, Button("OK", dialog.accept, "primary"))
    ):
        dialog.exec()


def _tables(counts: Mapping[tuple[bool, str], Counter[str]]) -> Iterator[Part]:
    for simulated, heading in ((False, "Real patients"), (True, "Simulated listeners")):
        if lines := [
            [shortened(goal, _LONGEST_TITLE), *(str(counted[each]) for each in COUNTED)]
            for (is_simulated, goal), counted in counts.items()
            if is_simulated == simulated
        ]:
            yield Label(heading, "heading")
            yield table([["Goal", *(each.capitalize() for each in COUNTED)], *lines])
