"""What is stored keeps its form, and what identifies it does not change."""

import pytest
from pydantic import BaseModel, TypeAdapter

from scripts.freeze_forms import FOLDER, described, forms
from tests.storage.spoiling import execute
from tuner.audio.stimuli.sounds import Sound
from tuner.devices.control import Control, Percept, Shape
from tuner.devices.device import Device, load_device
from tuner.devices.recording_set import Candidate, RecordingSet
from tuner.errors import StoreError
from tuner.learning.population.topic import Topic
from tuner.simulation.demo_clinic import open_demo_clinic
from tuner.storage.faults import DamagedError
from tuner.storage.store import FILE_NAME

SET = RecordingSet(
    title="Set",
    feature_names=["x"],
    candidates=[
        Candidate(name="a", features=[1], clips=["c"]),
        Candidate(name="b", features=[2.5], clips=["d"]),
    ],
)


@pytest.mark.parametrize("name", forms())
def test_each_stored_form_matches_the_copy_for_its_version(name):
    advice = "A released form needs a new version and an upgrade. Run scripts/freeze_forms.py"
    copy = (FOLDER / f"{name}.txt").read_text("utf-8")
    assert set(forms()[name].splitlines()) ^ set(copy.splitlines()) == set(), advice


def test_a_form_is_its_fields_and_not_its_class_names_or_prose():
    class Score(BaseModel):
        title: int = 0

    class Tally(BaseModel):
        """Another name for the same thing."""

        title: int = 0

    class Renamed(BaseModel):
        heading: int = 0

    class OtherDefault(BaseModel):
        title: int = 1

    score, tally, *changed = (
        described("scores", TypeAdapter(list[model]))
        for model in (Score, Tally, Renamed, OtherDefault)
    )
    assert score == tally
    assert score not in changed


@pytest.mark.parametrize(
    ("table", "column", "old", "new"),
    [
        ("events", "body", '"wins"', '"victories"'),
        ("events", "body", '"event":"finished"', '"event":"telepathy"'),
        ("events", "body", '"criterion"', '"rule"'),
        ("patients", "hearing", '"intolerant"', '"sensitive"'),
        ("sessions", "state", "finished", "archived"),
    ],
)
def test_an_unknown_field_or_event_is_refused_but_not_called_damage(
    store, enrol, table, column, old, new
):
    record = enrol("P-1")
    change = f"UPDATE {table} SET {column} = replace({column}, '{old}', '{new}')"
    execute(store.folder / FILE_NAME, change)
    with pytest.raises(StoreError, match=r"does not understand .* update Tuner") as refusal:
        _ = store.stored_session(record.id), store.summaries(store.patient("P-1"))
    assert not isinstance(refusal.value, DamagedError)


@pytest.mark.parametrize(
    ("subject", "released_key"),
    [
        (load_device("hearing-aid"), "f04a08657b30ff6c4283dd0760ae6b07"),
        (load_device("hearing-aid-compression"), "9c86b455e45d1d41fb0032d94e107dc4"),
        (SET, "fa2253687d815d1fdfb01985150944e5"),
    ],
)
def test_a_topic_has_the_key_that_the_release_gave_it(subject, released_key):
    topic = Topic(subject=subject, sound_type="Speech", question="Which?", simulated=False)
    assert topic.key == released_key


def test_new_optional_fields_on_a_device_keep_the_demos_people(tmp_path):
    class NewShape(Shape, frozen=True):
        added: int = 0

    class NewControl(Control, frozen=True):
        shape: NewShape
        added: int = 0

    class NewPercept(Percept, frozen=True):
        added: int = 0

    class NewDevice(Device, frozen=True):
        controls: tuple[NewControl, ...]
        percepts: tuple[NewPercept, ...]
        added: int = 0

    with open_demo_clinic(tmp_path) as demo:
        (topic,) = demo.populations.topics()
        device = NewDevice.model_validate(topic.subject.model_dump())
        people = demo.populations.training_sessions(topic)
        renewed = topic.model_copy(update={"subject": device})
        assert len(people) > 40
        assert demo.populations.training_sessions(renewed) == people


def test_new_optional_fields_on_a_recording_set_keep_its_identity():
    class NewCandidate(Candidate, frozen=True):
        added: int = 0

    class NewSet(RecordingSet, frozen=True):
        candidates: tuple[NewCandidate, ...]
        added: int = 0

    assert NewSet.model_validate(SET.model_dump()).identity == SET.identity


def test_an_unknown_field_in_a_library_entry_is_refused(store):
    body = '{"label": "Own", "kind": "noise", "clips": []}'
    store.library_store.put("sound", "Own", body, {})
    assert store.library_store.entries("sound", Sound)["Own"].label == "Own"
    store.library_store.put("sound", "Own", body.replace("{", '{"looped": true, '), {})
    with pytest.raises(StoreError, match=r"does not understand \(looped\)"):
        store.library_store.entries("sound", Sound)
