"""The record of a patient's consent to the use of their answers for others."""

from PySide6.QtWidgets import QCheckBox


class ConsentBox(QCheckBox):
    def __init__(self) -> None:
        super().__init__("The patient consents to sharing their answers, under a pseudonym")
        self.setToolTip("Their answers join the clinic’s population, and may be exported for study")
