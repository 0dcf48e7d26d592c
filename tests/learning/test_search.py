from dataclasses import replace

import numpy as np
import pytest

from tuner.devices.device import Device, load_device
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import Limit
from tuner.learning.answers import Answer, AnsweredPair
from tuner.learning.learner import CRITERIA
from tuner.learning.model import Model
from tuner.learning.population.starter import starter_population
from tuner.learning.settings.search import SettingsSearch
from tuner.learning.settings.state import Acoustics
from tuner.simulation.listeners import cohort_listener, guessing_listener

DEVICE = load_device("hearing-aid")
LIMITS = dict.fromkeys(Ear, Limit.at(100))


def answered(search, listener, count):
    answers = []
    for _ in range(count):
        options = search.after(answers).next_options
        answers.append(AnsweredPair(options, listener.choose(options)))
    return answers


def only(playable):
    """Acoustics under which the other settings pass ``LIMITS``."""
    return Acoustics(lambda vectors: {Ear.LEFT: np.where(playable(vectors), 0.0, 200.0)})


def with_controls(count):
    controls = [DEVICE.controls[1].model_copy(update={"name": f"band{n}"}) for n in range(count)]
    return Device(format=1, name="bands", title="Bands", controls=controls)


def frozen(*names):
    held = {"minimum": 0.0, "maximum": 0.0}
    controls = [c.model_copy(update=held) if c.name in names else c for c in DEVICE.controls]
    return DEVICE.model_copy(update={"controls": tuple(controls)})


def test_a_state_depends_on_the_answers_and_not_on_what_was_called_before():
    used = SettingsSearch(DEVICE, None, "committee", 3)
    answers = answered(used, cohort_listener(DEVICE, 3), 8)
    undone = used.after(answers[:5])
    resumed = SettingsSearch(load_device("hearing-aid"), None, "committee", 3).after(answers[:5])
    assert np.array_equal(undone.favourites.cloud, resumed.favourites.cloud)
    assert undone.next_options == resumed.next_options == answers[5][0]
    assert undone.estimate == resumed.estimate


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("room_db", [0, 6])
def test_all_that_is_offered_is_playable_audible_and_on_the_grid(criterion, room_db):
    def playable(vectors):
        return DEVICE.change_db(vectors, Ear.RIGHT).max(axis=(1, 2)) <= room_db

    search, answers = SettingsSearch(DEVICE, None, criterion, 0, only(playable)), []
    for _ in range(5):
        state = search.after(answers, LIMITS)
        first, second, estimate = (
            DEVICE.vector(setting) for setting in (*state.next_options, state.estimate.setting)
        )
        favourites = state.favourites
        offered = np.vstack([first, second, estimate, favourites.cloud])
        assert playable(offered).all()
        assert np.array_equal(offered, offered.round().clip(-12, 12))
        assert DEVICE.distance_jnd(first, second) >= 1
        louder = int(
            DEVICE.change_db(second, Ear.RIGHT).mean() > DEVICE.change_db(first, Ear.RIGHT).mean()
        )
        answers.append(AnsweredPair(state.next_options, Answer(preferred=louder)))


def test_neither_side_is_usually_the_louder():
    answers = answered(SettingsSearch(DEVICE, None, "committee", 0), guessing_listener(0), 40)
    first_is_louder = sum(first["volume"] > second["volume"] for (first, second), _ in answers)
    assert 10 <= first_is_louder <= 30


def test_always_pressing_one_side_is_put_down_to_the_side():
    search = SettingsSearch(DEVICE, None, "committee", 0)
    quiet, loud = DEVICE.setting([-3, 0, 0]), DEVICE.setting([1, 0, 0])
    pairs = [AnsweredPair(each, Answer(preferred=0)) for each in ((quiet, loud), (loud, quiet))]
    state = search.after(pairs * 10)
    assert state.estimate.setting["volume"] == pytest.approx(-1, abs=1)


@pytest.mark.parametrize("controls", [1, 6])
def test_any_number_of_controls_is_learned(controls):
    device = with_controls(controls)
    search = SettingsSearch(device, None, "committee", 0)
    before, after = [], []
    for seed in range(3):
        listener = cohort_listener(device, seed)
        for errors, answers in ((before, []), (after, answered(search, listener, 5 * controls))):
            estimate = device.vector(search.after(answers).estimate.setting)
            errors.append(device.distance_jnd(estimate, device.vector(listener.ideal)))
    assert np.mean(after) < 0.8 * np.mean(before)


@pytest.mark.parametrize("population", [None, starter_population(DEVICE)])
def test_a_frozen_control_stays_at_zero(population):
    search = SettingsSearch(frozen("treble"), population and Model(population), "committee", 0)
    answers = answered(search, guessing_listener(0), 5)
    assert {option["treble"] for options, _ in answers for option in options} == {0}
    assert search.after(answers).estimate.interval["treble"] == (0, 0)


@pytest.mark.parametrize(
    ("device", "playable"),
    [
        (frozen(*DEVICE.names), lambda vectors: np.ones(len(vectors), bool)),
        (DEVICE, lambda vectors: ~vectors.any(axis=1)),
    ],
)
def test_with_nothing_to_compare_the_start_stands_and_asking_says_why(device, playable):
    state = SettingsSearch(device, None, "committee", 0, only(playable)).after([], LIMITS)
    assert state.estimate.setting == DEVICE.start
    with pytest.raises(InputError, match="no two settings"):
        _ = state.next_options
    assert state.pair is None


def test_real_members_are_counted_and_topped_up():
    starter = starter_population(DEVICE)
    clinic = replace(starter, members=starter.prior.draw(10, np.random.default_rng(0)))
    state = SettingsSearch(DEVICE, Model(clinic), "committee", 0).after([])
    assert state.favourites.real_members == 10
    assert len(clinic.committee(np.random.default_rng(0))) == 64


def test_another_devices_population_is_refused():
    with pytest.raises(InputError, match="for the controls volume, bass, treble"):
        SettingsSearch(with_controls(3), Model(starter_population(DEVICE)), "committee", 0)


def test_either_ear_keeps_the_same_room_for_the_peaks_of_a_tilt():
    def furthest_db(ear):
        sides = {each.value: int(each is ear) for each in Ear}
        treble = DEVICE.controls[2].model_dump(exclude_defaults=True) | {"ears": sides}
        device = Device(format=2, name="one-ear", title="One ear", controls=[treble])
        acoustics = Acoustics(lambda vectors: {ear: 90 + vectors[:, 0]}, crest_db=15)
        search, answers = SettingsSearch(device, None, "committee", 0, acoustics), []
        for _ in range(8):
            options = search.after(answers, LIMITS).next_options
            higher = int(options[1]["treble"] > options[0]["treble"])
            answers.append(AnsweredPair(options, Answer(preferred=higher)))
        return max(each["treble"] for options, _ in answers for each in options)

    # The level alone would allow 10 dB, and a tilt of 9 dB may lift the peaks by 1.35 dB more.
    assert furthest_db(Ear.LEFT) == furthest_db(Ear.RIGHT) == 8


def test_a_costly_choice_moves_only_once_the_answers_rule_out_its_start():
    dome = {"name": "dome", "choices": ["as worn", "closed"]}
    device = Device(format=3, name="dome", title="Dome", controls=[DEVICE.controls[1], dome])
    free, wary = (
        SettingsSearch(device, None, "committee", 0, Acoustics(costly=frozenset(names)))
        for names in ((), ["dome"])
    )
    pair = {"bass": 0, "dome": "closed"}, device.start
    answers = [AnsweredPair(pair, Answer(preferred=0))] * 10
    hasty, careful = (
        [search.after(answers[:count]).estimate for count in (1, 10)] for search in (free, wary)
    )
    assert [each.setting["dome"] for each in hasty] == ["closed", "closed"]
    assert [each.setting["dome"] for each in careful] == ["as worn", "closed"]
    assert [each.interval["dome"] for each in careful] == [("as worn", "closed"), ("closed",)]
