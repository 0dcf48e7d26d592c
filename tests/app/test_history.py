"""What is read of a patient's earlier sessions."""

import gc
import weakref

from tests.app.helpers import begin, hearing
from tuner.app.history import SafeguardsReader


def test_a_reader_keeps_no_session_of_an_earlier_patient(store, player):
    first, second = (begin(store, player, hearing("N2"), code).view.stored.id for code in "AB")
    reader, stored = SafeguardsReader(store), store.stored_session(first)
    reader.of_session(stored)
    kept = weakref.ref(stored)
    del stored
    assert kept()

    reader.of_patient(store.patient_of(second))
    gc.collect()
    assert kept() is None
