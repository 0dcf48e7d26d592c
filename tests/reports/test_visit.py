"""A visit's answer, when it is typed in, gives the gains that the patient heard and chose."""

import csv
import io
import itertools
import json
from dataclasses import replace

import numpy as np
import pytest

from tests.app.helpers import ScriptedPlayer, visit_report
from tests.gui.driving import pdf_pages
from tests.reports.typing_in import typed_in
from tests.reports.visits import LOSS, stored_visit
from tests.reports.visits import RESULTS as USUAL
from tuner.app import review
from tuner.app.exporting import formats
from tuner.app.library.wording import bundled_translations, load_wording
from tuner.errors import InputError
from tuner.gui.paper.pdf import report_pdf
from tuner.hearing.audiology.present_gains import completed
from tuner.readers.gains.file import read_gains
from tuner.session import events as ev
from tuner.session.verdict import Verdict
from tuner.storage.store import Store
from tuner.validation import revised

EARS = ("left", "right")
RESULTS = USUAL | {"clatter": {"loud-treble": -3}}
"""Only the couplings hold these. At the range's other edges, rounding leans inwards."""
FORMATS = formats(None, None)


def gains_db(fit):
    return np.array([fit.tables[ear].array for ear in EARS])


WORN_DB = gains_db(LOSS.starting_fit())


def played_db(record):
    """The tables that the blind check played as the result."""
    session = record.session
    return gains_db(session.delivery.fit(session.result.estimate.setting))


def delivered_db(changes_db):
    """The gains after typing, as far as the couplings give them."""
    return gains_db(LOSS.starting_fit().changed(dict(zip(EARS, changes_db, strict=True))))


def after_typing_db(lines):
    typed_db = typed_in(line for line in lines if line != "No change to make.")
    return delivered_db([typed_db[ear] for ear in EARS])


def after_grid_db(table):
    change_db = np.full_like(WORN_DB, np.nan)
    for aid, level, *cells in table.rows:
        ears = [aid == "Both aids" or ear in aid.lower() for ear in EARS]
        rows = [level == "All levels" or each in level for each in ("50", "65", "80")]
        change_db[np.ix_(ears, rows)] = [float(each.replace("−", "-")) for each in cells]
    return delivered_db(change_db)


def with_event(records, place, event):
    changed = replace(records[place], session=records[place].session.after(event))
    return [*records[:place], changed, *records[place + 1 :]]


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("visit")) as store:
        return stored_visit(store, ScriptedPlayer(), RESULTS)


@pytest.mark.parametrize(
    ("order", "confirmed"),
    [(("balance", "clatter", "quiet"), each) for each in itertools.product([True, False], repeat=3)]
    + [(("clatter", "quiet", "balance"), (True, each, True)) for each in (True, False)],
)
def test_each_programme_ends_at_the_last_tables_confirmed_for_it(store, order, confirmed):
    results = {name: RESULTS[name] if c else None for name, c in zip(order, confirmed, strict=True)}
    stored = dict(zip(order, stored_visit(store, ScriptedPlayer(), results), strict=True))
    chosen_db = {name: played_db(each) for name, each in stored.items() if results[name]}
    shared_db = [WORN_DB, *(db for name, db in chosen_db.items() if name != "quiet")][-1]
    visit = visit_report(list(stored.values()))
    for name, wanted_db in (("balance", shared_db), ("quiet", chosen_db.get("quiet", shared_db))):
        programme = visit.programme_of(stored[name])
        typed_db = after_typing_db(programme.what_to_change)
        assert np.abs(typed_db - wanted_db).max() <= 0.505
        assert programme.table is None or (after_grid_db(programme.table) == typed_db).all()
        kept = "Keep the starting fit" in [each.verdict_title for each in programme.reports]
        assert kept == (programme.what_to_change == ["No change to make."])
    tuned_too_early = order[-1] == "balance" and "quiet" in chosen_db
    assert any("as it was heard" in each.text for each in visit.concerns) == tuned_too_early
    assert not any(each.description.reservations for each in visit.reports)


def test_a_late_override_changes_the_complaints_sum_but_no_programme_that_was_heard(records):
    late = ev.Adjusted(option={"balance": 1}, fit=records[0].session.delivery.fit({"balance": 1}))
    visit = visit_report(with_event(records, 0, late))
    quiet, music, shared = (after_typing_db(each.what_to_change) for each in visit.programmes)
    at_1_and_4_khz = (shared - WORN_DB)[..., [2, 6]].round(6)
    assert at_1_and_4_khz[:, 1].tolist() == [[-1, -1], [1, 0]]
    assert at_1_and_4_khz[:, 2].tolist() == [[-1, -4], [1, -3]]
    assert (music == shared).all()
    assert np.abs(quiet - played_db(records[2])).max() <= 0.505
    warnings = " ".join(each.text for each in visit.concerns)
    assert visit.programmes[-1].tone == "doubt"
    assert "has not heard this fit as it stands" in " ".join(visit.programmes[-1].terms)
    assert "Quiet: This programme is given as it was heard" in warnings


@pytest.mark.parametrize("second", ["clatter", "quiet"])
def test_a_start_that_is_too_loud_is_not_hidden_by_an_earlier_change(store, second):
    results = {"balance": RESULTS["balance"], second: Verdict.TOO_LOUD}
    for programme in visit_report(stored_visit(store, ScriptedPlayer(), results)).programmes:
        (said,) = programme.what_to_change
        assert (programme.tone, said[:15]) == ("harm", "Do not fit this")


def test_a_programme_with_no_result_shares_the_complaints_warning_to_lower(store):
    results = {"balance": Verdict.TOO_LOUD, "quiet": None}
    shared, quiet = visit_report(stored_visit(store, ScriptedPlayer(), results)).programmes
    assert (quiet.tone, quiet.what_to_change) == ("harm", shared.what_to_change)


def test_a_table_marks_the_levels_that_no_goal_played(records):
    visit = visit_report(records)
    unheard = [
        [row[0][:4] for row in each.reports[0].description.details[0].rows if "*" in row[0]]
        for each in visit.programmes[::2]
    ]
    assert unheard == [["Soft", "Loud"], ["Soft"]]


def test_page_1_has_every_change_and_the_last_page_has_them_in_plain_words(records, styled_app):
    words = load_wording(bundled_translations()["German"])
    first, *pages = pdf_pages(io.BytesIO(report_pdf(visit_report(records), words)))
    quiet, _, shared = (
        each.table and " ".join(filter(None, itertools.chain(each.table.header, *each.table.rows)))
        for each in visit_report(records).programmes
    )
    order = [f"Quiet {quiet}", "Music The same as", f"All other programmes {shared}", "Goals"]
    assert sorted(order, key=first.index) == order
    for record in records:
        assert f"{record.session.setup.title}: the result in full Session {record.id}" in " ".join(
            pages
        )
    home = " ".join(itertools.dropwhile(lambda page: words.home_title not in page, pages))
    assert f"{words.home_every_other} {words.home_right}" in home
    assert f"Ruhige Umgebung: {words.home_new}" in home


def test_the_json_keeps_the_named_session_on_top_and_holds_them_all(records):
    content = json.loads(FORMATS["json"].content(visit_report(records, records[2].id)))
    assert (content["session"], content["setting"]) == (records[2].id, RESULTS["quiet"])
    assert [each["goal"] for each in content["sessions"]] == list(RESULTS)
    assert content["sessions"][2].items() <= content.items()
    quiet, _, shared = content["programmes"]
    assert shared["sessions"] == [each.id for each in records[:2]]
    assert quiet["what_to_change"] == content["what_to_change"]
    assert shared["change_db"]["left"]["4000"] == {"50": -3, "65": -3, "80": -6}


def test_the_gain_table_holds_every_goal_and_opens_only_for_one(records, tmp_path):
    header, *lines = (
        FORMATS["gains"].content(visit_report(records)).decode("utf-8-sig").splitlines()
    )
    path, rows = tmp_path / "gains.csv", list(csv.reader(lines))
    for goal, source in zip(RESULTS, (1, 1, 2, 1), strict=True):
        wanted_db = played_db(records[source])
        cells = {(*row[:3], row[-2]): row[3:12] for row in rows}
        worn_db, typed_db = (
            np.array([[cells[e, fit, n, goal] for n in ("50", "65", "80")] for e in EARS], float)
            for fit in ("worn", "to type")
        )
        assert (worn_db == WORN_DB).all()
        assert np.abs(delivered_db(typed_db) - wanted_db).max() <= 0.505
        path.write_text("\n".join([header, *(each for each in lines if f",{goal}," in each)]))
        tables = completed(read_gains(path).gains_db)
        assert np.allclose([tables[ear].array for ear in EARS], wanted_db)
    path.write_text("\n".join([header, *lines]))
    with pytest.raises(InputError, match=r"sets of gains.*'goal "):
        read_gains(path)


def test_a_configuration_names_its_one_programme_and_holds_the_visits_lowest_limit(records):
    named = with_event(records, 0, ev.Noted(text="", programme="P1\nPreamp: 30 dB"))
    apo = FORMATS["apo"].content(visit_report(named)).decode()
    assert "can hold only one programme, and holds: P1\n# Preamp" in apo
    left = apo.partition("GraphicEQ: ")[2].splitlines()[0]
    assert [float(p.split()[1]) for p in left.split(";")] == played_db(records[1])[0, 1].tolist()

    last = records[-1].session
    lower = {ear: revised(limit, loudest_db_spl=77) for ear, limit in last.limits.items()}
    history = replace(last.limit_history, standing=lower)
    pressed = [*records[:-1], replace(records[-1], session=replace(last, limit_history=history))]
    assert b"left 77 dB SPL, right 77" in FORMATS["openmha"].content(visit_report(pressed))


def test_adopting_takes_the_whole_fit_of_the_chosen_goals_programme(store):
    stored = stored_visit(store, ScriptedPlayer(), RESULTS)
    for record, source in zip(stored, (1, 1, 2, 1), strict=True):
        patient = review.apply(store, record.id)
        fit = patient.hearing.starting_fit(record.session.setup.visit.goal.name)
        assert (gains_db(fit) == played_db(stored[source])).all()
        assert (gains_db(patient.hearing.starting_fit()) == played_db(stored[1])).all()


def test_a_sum_that_was_never_played_is_judged_by_the_range(store):
    first, second = stored_visit(store, ScriptedPlayer(), {"sharp": None, "boomy": None})
    brighter = ev.Variant(option={"bass": 0, "treble": 8})
    review.adjust(store, first.id, brighter)
    review.apply(store, first.id)
    review.adjust(store, second.id, brighter)
    with pytest.raises(InputError, match=r"Do not fit this.*12 dB above the reference"):
        review.apply(store, first.id)
