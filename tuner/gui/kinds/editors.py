"""The widgets that each kind of thing compared must supply, besides its plots."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tuner.app.library.catalogue import Library
from tuner.session.events import Variant
from tuner.session.setup import Setup
from tuner.storage.patient import Hearing


class SubjectChoices(QWidget):
    """The choices that remain once a device or a recording set has been picked."""

    changed = Signal()

    def offer(self, subject: Any, library: Library) -> None:
        raise NotImplementedError

    def setup(self, hearing: Hearing) -> Setup:
        raise NotImplementedError


class OptionEditor(QWidget):
    """A widget in which the audiologist sets an option by hand."""

    moved = Signal()

    def variant(self) -> Variant:
        raise NotImplementedError

    def show_variant(self, variant: Variant) -> None:
        raise NotImplementedError
