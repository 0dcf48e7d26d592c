from PySide6.QtWidgets import QWidget

from tests.app.helpers import report_of
from tuner.gui.steps.result.details import Details


def test_the_tab_of_warnings_appears_after_a_result_that_had_none(qtbot, finished_record):
    details, report = Details(QWidget()), report_of(finished_record)
    qtbot.addWidget(details)
    bar = details.tabBar()
    for all_warnings in (False, True):
        details.hide()
        details.show_report(report, all_warnings)
        details.show_visits(None)
        details.show()
        shown = [bar.tabText(i) for i in range(bar.count()) if bar.tabRect(i).width()]
        assert (f"All {len(report.concerns)} warnings" in shown) == all_warnings
