import json

from tests.storage.spoiling import execute
from tuner.app.history import visit_now
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import EarMode
from tuner.storage.patient import Hearing
from tuner.storage.store import FILE_NAME


def test_the_list_judges_each_result_as_its_report_does(tuner, store, finished_record, monkeypatch):
    monkeypatch.chdir(store.folder)
    first, *events = finished_record.session.events
    compared, ids = first.setup.compared, []
    hearing = Hearing(audiogram=compared.audiogram, chosen_couplings=compared.worn.couplings)
    for code, modes in (("SAME", {}), ("SILENT", {Ear.LEFT: EarMode.SILENT}), ("DAMAGED", {})):
        patient = store.add_patient(code, hearing.model_copy(update={"chosen_modes": modes}))
        stored = store.start(patient, first)
        for event in events:
            stored = store.append(stored, event)
        ids.append(stored.id)
    store.start(store.patient("SAME"), first)
    execute(store.folder / FILE_NAME, f"UPDATE events SET body = '{{' WHERE session = '{ids[2]}'")
    listed = json.loads(tuner("sessions --json --data .").stdout)
    same = visit_now(store, ids[0]).report.verdict_title
    assert same == "Keep the starting fit"
    assert [each["result"] for each in listed] == [same, "Do not fit this", "Cannot be read", None]
    line = tuner("sessions --data .").stdout.splitlines()[2]
    assert ("Do not fit this" in line, "keep" in line.lower()) == (True, False)
