"""The buttons that save a visit's report and its other exports."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from tuner.app.exporting import Format, formats
from tuner.app.history import visit_now
from tuner.gui.common.file_dialogs import Files
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Label, row
from tuner.gui.paper.pdf import report_pdf
from tuner.reports.visit import VisitReport
from tuner.storage.store import Store, StoredSession


class ExportBar(QWidget):
    about_to_export = Signal()

    _stored: StoredSession

    def __init__(self, store: Store, controller: SessionController) -> None:
        super().__init__()
        self._store, self._controller = store, controller
        self._files = Files(self)
        self.saved = Label(role="muted", wrap=True)
        self._others = formats(report_pdf, store.library_store)
        pdf, menu = self._others.pop("pdf"), QMenu(self)
        self.pdf = Button("Save the PDF report…", partial(self._export, pdf), "primary", "Ctrl+S")
        self.exports = {
            name: menu.addAction(each.label, partial(self._export, each))
            for name, each in self._others.items()
        }
        more = QPushButton("Other exports")
        more.setMenu(menu)
        self.setLayout(row((self.saved, 1), more, self.pdf))
        controller.failed.connect(self.saved.clear)

    def show_visit(self, visit: VisitReport) -> None:
        self._stored = stored = visit.stored
        only = f": “{stored.session.setup.title}” only".replace("&", "&&")
        for name, action in self.exports.items():
            each = self._others[name]
            partial_file = visit.has_several_goals and not each.whole_visit
            action.setText(f"{each.label}{only if partial_file else ''}…")
            action.setVisible(each.serves(stored))

    def _export(self, chosen: Format) -> None:
        self.about_to_export.emit()
        store, session_id = self._store, self._stored.id
        if path := self._files.to_save(f"Export: {chosen.label}", chosen.file_name(self._stored)):
            self.saved.setText("Saving…")
            # The export waits behind any override that is still on its way to the store.
            self._controller.work(
                lambda _: chosen.write(path, visit_now(store, session_id)),
                lambda _: self.saved.setText(f"Saved {path.name}"),
            )
