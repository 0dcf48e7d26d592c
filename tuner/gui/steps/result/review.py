"""Lets the patient try a result, and the audiologist adjust it by hand."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from tuner.app import review
from tuner.app.running.tryout import Tried
from tuner.app.safeguards import Safeguards
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Card, column, row
from tuner.gui.kinds.widgets import OptionEditor, widgets_of
from tuner.gui.steps.result.listening_bar import ListeningBar
from tuner.session.events import Variant
from tuner.storage.patient import Hearing
from tuner.storage.store import Store, StoredSession


class ReviewCard(Card):
    changed = Signal(StoredSession)
    moved = Signal(object)
    """This signal carries the adjusted fit as it is moved, or ``None`` while it is the result."""

    def __init__(self, store: Store, controller: SessionController) -> None:
        super().__init__()
        self._store = store
        self._controller = controller
        self._stored: StoredSession | None = None
        self._safeguards = Safeguards(Hearing())
        self.editor = OptionEditor()
        self.listening = ListeningBar(controller, lambda: self.editor.variant())
        self.keep = Button("Keep as override", lambda: self._adjust(self.editor.variant()))
        self.withdraw = Button("Withdraw", lambda: self._adjust(None))
        self._slot = column(self.editor)

        self.add(self.listening, self._slot, row(self.keep, self.withdraw, spacing=4))
        self.listening.changed.connect(self.changed)

    def show_record(self, stored: StoredSession, safeguards: Safeguards) -> None:
        """Show the chosen goal. An adjustment being made stays, unless another has been kept."""
        before, session = self._stored, stored.session
        self._stored, self._safeguards = stored, safeguards
        if before is None or before.id != stored.id:
            self._replace_editor(widgets_of(session).editor(session))
            self.listening.begin(stored)
            self.editor.show_variant(review.kept_variant(session))
        elif review.kept_variant(before.session) != review.kept_variant(session):
            self.editor.show_variant(review.kept_variant(session))
        self.listening.show_record(stored)
        self._show_actions()

    def _replace_editor(self, editor: OptionEditor) -> None:
        self._slot.replaceWidget(self.editor, editor)
        self.editor.hide()
        self.editor.deleteLater()
        self.editor = editor
        editor.moved.connect(self._follow_editor)
        fields = editor.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        for field in (self.keep, *fields[::-1]):
            self.setTabOrder(self.listening.play[Tried.ADJUSTMENT], field)

    def _follow_editor(self) -> None:
        if self._stored:
            session, made = self._stored.session, self.editor.variant()
            own = made != review.result(session)
            self.moved.emit(review.adjusted_fit(session, made, self._safeguards) if own else None)
            self.listening.play_again()
            self._show_actions()

    @property
    def unkept(self) -> bool:
        """Say whether the controls have been moved from the setting that would be programmed."""
        return bool(
            self._stored and self.editor.variant() != review.kept_variant(self._stored.session)
        )

    def _show_actions(self) -> None:
        overridden = bool(self._stored and self._stored.session.override)
        self.keep.setEnabled(self.unkept or not overridden)
        self.withdraw.setEnabled(overridden)

    def _adjust(self, variant: Variant | None) -> None:
        if stored := self._stored:
            self._controller.work(
                lambda _: review.adjust(self._store, stored.id, variant), self.announce
            )

    def announce(self, stored: StoredSession) -> None:
        """Programming a fit changes the patient's record, and so may withdrawing an override."""
        self._controller.patient_saved.emit(self._store.patient_of(stored.id))
        self.changed.emit(stored)
