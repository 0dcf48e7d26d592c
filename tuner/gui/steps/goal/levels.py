"""Shows the limit and the headroom before anyone listens, with remedies if it is too little."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from tuner.app.planning import SessionPlan
from tuner.app.safeguards import Safeguards
from tuner.app.station.agreements import UnagreedError
from tuner.app.station.connection import today
from tuner.errors import TunerError
from tuner.gui.common.fields import Number
from tuner.gui.common.widgets import Bullets, Button, Card, Label, column, panel, row
from tuner.hearing.safety.discomfort import DEFAULT_CEILING_DB_SPL
from tuner.hearing.safety.headroom import HIGHEST_CEILING_DB_SPL, NEEDED_ROOM_DB, Precautions
from tuner.reports import phrases, status
from tuner.session.limits.binding import Press


class LevelsCard(Card):
    changed = Signal()
    clearing_asked = Signal(object)
    """This signal asks to clear the presses of "Too loud" that are shown, and carries them."""
    review_asked = Signal(object)
    """This signal asks to review a processor's code, and carries its device file if known."""

    def __init__(self) -> None:
        super().__init__()
        self.facts, self.refusal = Bullets(), Label(role="warning", wrap=True)
        self.tone_alone = QCheckBox("Play everything lower, and do not tune the volume")
        self.raise_ceiling = QCheckBox("Raise this patient’s ceiling to")
        self.ceiling = Number(
            "Raised ceiling", "dB SPL", DEFAULT_CEILING_DB_SPL, HIGHEST_CEILING_DB_SPL
        )
        self._remedies = panel(
            column(
                Label(f"With under {NEEDED_ROOM_DB} dB of headroom, choose:", "heading"),
                self.tone_alone,
                row(self.raise_ceiling, self.ceiling, None),
                spacing=4,
            )
        )
        self._presses: tuple[Press, ...] = ()
        self.too_loud = Label(role="harm", wrap=True)
        self.clear = Button("Clear it…", lambda: self.clearing_asked.emit(self._presses))
        self._kept_limit = panel(row((self.too_loud, 1), self.clear))
        self._heading = Label("Levels", "heading", wrap=True)
        self.uncalibrated = Label("Not calibrated", "badge")
        heading = row((self._heading, 1), self.uncalibrated)
        self._device_file: Path | None = None
        self.review = Button("Review its code…", lambda: self.review_asked.emit(self._device_file))
        refusal = self.refusal, row(self.review, None)
        self.add(heading, self._kept_limit, self.facts, *refusal, self._remedies)
        self.forget()

        self.tone_alone.clicked.connect(self.changed)
        self.raise_ceiling.clicked.connect(self.changed)
        self.ceiling.valueChanged.connect(self.changed)

    def forget(self) -> None:
        """Reset the remedies, so that one patient's never carry over to the next."""
        self.tone_alone.setChecked(False)
        self.raise_ceiling.setChecked(False)
        self.ceiling.show_value(DEFAULT_CEILING_DB_SPL + 5)
        self._remedies.hide()
        self._kept_limit.hide()
        self.review.hide()
        self.uncalibrated.hide()

    def precautions(self, intolerant: bool) -> Precautions:
        return Precautions(
            intolerant=intolerant,
            raised_ceiling_db_spl=self.ceiling.value() if self.raise_ceiling.isChecked() else None,
            tone_alone=self.tone_alone.isChecked(),
        )

    def show_waiting(self) -> None:
        self._heading.setText("Levels")
        self.facts.list_out(["Measuring the sound…"])
        self.uncalibrated.hide()
        self.refusal.hide()
        self.review.hide()

    def show_plans(self, plans: Sequence[SessionPlan]) -> None:
        """Show the levels of the session with the least headroom. Goals show their refusals."""
        self._show_safeguards(plans[0].safeguards)
        possible = [
            (plan.setup.title, plan.conditions)
            for plan in plans
            if not isinstance(plan.conditions, TunerError)
        ]
        self.facts.list_out([] if possible else ["Nothing can be played yet."])
        self.refusal.setVisible(not possible and plans[0].setup.visit is None)
        unagreed = [each.conditions for each in plans if isinstance(each.conditions, UnagreedError)]
        self._device_file = unagreed[0].device_file if unagreed else None
        self.review.setVisible(bool(unagreed))
        if not possible:
            self.refusal.setText(f"{plans[0].conditions}.")
            return
        title, planned = min(possible, key=lambda each: each[1].headroom.room_db)
        if plans[1:] and planned.headroom.calibration:
            self._heading.setText(f"Levels for the goal “{title}”")
        self.uncalibrated.setVisible(planned.headroom.calibration is None)
        self.facts.list_out(status.levels_ahead(planned, today()))
        chosen = self.tone_alone.isChecked() or self.raise_ceiling.isChecked()
        self._remedies.setVisible(planned.headroom.lacks_room or chosen)

    def _show_safeguards(self, safeguards: Safeguards) -> None:
        self._presses = presses = safeguards.presses
        self._kept_limit.setVisible(bool(presses))
        if presses:
            day = max(press.at for press in presses).date()
            effect = "rules out the sound that it was pressed on"
            if limits_db_spl := safeguards.too_loud_db_spl():
                effect = f"limits this patient to {phrases.levels(limits_db_spl)}"
            self.too_loud.setText(f"“Too loud” on {day} {effect}.")
