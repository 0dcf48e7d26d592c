"""Lets the patient try a result, and the audiologist adjust it and make it the present fit."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from tuner.app import review
from tuner.app.running.tryout import Tried
from tuner.app.safeguards import Safeguards
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Card, column, row
from tuner.gui.kinds.widgets import OptionEditor, widgets_of
from tuner.gui.steps.result.listening_bar import ListeningBar
from tuner.hearing.audiology.fit import Fit
from tuner.reports.aid.description import AidDescription
from tuner.reports.phrases import shortened
from tuner.reports.visit import VisitReport
from tuner.session.events import Variant
from tuner.session.visits.recommendation import is_complaint
from tuner.storage.patient import Hearing
from tuner.storage.store import Store, StoredSession

_ADOPT = "Make this the present fit"
_KEEP_FIRST = "Keep these values as an override first"


class ReviewCard(Card):
    changed = Signal(StoredSession)
    moved = Signal(object)
    """This signal carries the adjusted fit as it is moved, or ``None`` while it is the result."""

    def __init__(self, store: Store, controller: SessionController) -> None:
        super().__init__()
        self._store = store
        self._controller = controller
        self._stored: StoredSession | None = None
        self._fit: Fit | None = None
        self._adopting, self._objection = _ADOPT, ""
        self._safeguards = Safeguards(Hearing())
        self.editor = OptionEditor()
        self.listening = ListeningBar(controller, lambda: self.editor.variant())
        self.keep = Button("Keep as override", lambda: self._adjust(self.editor.variant()))
        self.withdraw = Button("Withdraw", lambda: self._adjust(None))
        self.adopt = Button(_ADOPT, self._adopt)
        self._slot = column(self.editor)

        self.add(
            self.listening,
            self._slot,
            row(self.keep, self.withdraw, spacing=4),
            self.adopt,
        )
        self.listening.changed.connect(self.changed)

    def show_visit(self, visit: VisitReport, safeguards: Safeguards) -> None:
        """Show the chosen goal. An adjustment being made stays, unless another has been kept."""
        before, stored, session = self._stored, visit.stored, visit.stored.session
        self._stored, self._safeguards, description = stored, safeguards, visit.description
        advised = isinstance(description, AidDescription) and not description.objection
        self._fit = AidDescription.of(description).recommendation.fit if advised else None
        self._objection = description.objection
        self._adopting = _adopting(visit)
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

    def _show_actions(self) -> None:
        if self._stored is None:
            return
        session, hearing = self._stored.session, self._safeguards.hearing
        fit, kept = self._fit, self.editor.variant() == review.kept_variant(session)
        present = bool(kept and fit and review.is_present(fit, hearing))
        self.keep.setEnabled(not (kept and session.override))
        self.withdraw.setEnabled(session.override is not None)
        self.adopt.setVisible(not session.setup.compared.findings_only)
        self.adopt.setEnabled(kept and fit is not None and not present)
        self.adopt.setText("This is the present fit" if present else self._adopting)
        self.adopt.setToolTip("" if kept and fit else self._objection or _KEEP_FIRST)

    def _adjust(self, variant: Variant | None) -> None:
        if stored := self._stored:
            self._controller.work(
                lambda _: review.adjust(self._store, stored.id, variant), self._announce
            )

    def _adopt(self) -> None:
        if stored := self._stored:
            self._controller.work(
                lambda _: review.apply(self._store, stored.id),
                lambda _: self._announce(self._store.stored_session(stored.id)),
            )

    def _announce(self, stored: StoredSession) -> None:
        """Applying a fit changes the patient's record, and so may withdrawing an override."""
        self._controller.patient_saved.emit(self._store.patient_of(stored.id))
        self.changed.emit(stored)


def _adopting(visit: VisitReport) -> str:
    """Name the programme that would be adopted, since the next visit starts from only one."""
    if not visit.has_several_goals:
        return _ADOPT
    if is_complaint(visit.stored.session):
        return "Make the complaints’ fit the present fit"
    return f"Make “{shortened(visit.programme.name, 20)}” the present fit"
