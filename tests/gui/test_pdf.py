"""How the report falls on its pages."""

from io import BytesIO

from pypdf import PdfReader

from tests.app.helpers import ScriptedPlayer, visit_report
from tests.reports.visits import RESULTS, stored_visit
from tuner.app.library.catalogue import Library
from tuner.gui.paper.pdf import report_pdf

EIGHT_GOALS = RESULTS | {
    "sharp": {"bass": 3, "treble": -5},
    "boomy": {"bass": -6, "treble": 0},
    "restaurant": {"volume": 3, "bass": -8, "treble": 9},
    "car": {"volume": 5, "bass": 8, "treble": 12},
}


def test_a_long_visit_has_one_page_to_programme_from_and_one_for_the_patient(store):
    order = ("balance", "clatter", "sharp", "boomy", "quiet", "music", "restaurant", "car")
    records = stored_visit(store, ScriptedPlayer(), {name: EIGHT_GOALS[name] for name in order})
    words = Library(store.library_store).wording("German")
    drawn = PdfReader(BytesIO(report_pdf(visit_report(records), words, evidence=False))).pages
    first, last = (" ".join(page.extract_text().split()) for page in drawn)
    assert "not a certified medical device" in first
    assert last.startswith(words.home_title)
    assert words.home_come_back in last
    assert last.count(words.home_new) == 1
