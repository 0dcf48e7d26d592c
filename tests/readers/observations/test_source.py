import numpy as np
import pandas as pd
import pytest

from tuner.errors import InputError
from tuner.readers.observations.choices import ChoiceTable
from tuner.readers.observations.ratings import RatingTable


def test_a_frame_with_a_named_index_and_truth_values():
    frame = pd.DataFrame(
        {
            "subject": ["Zoë; 1"] * 4,
            "trial": [1, 1, 2, 2],
            "chosen": [False, True, True, False],
            "wide": [True, False, False, True],
            "gain": [1e-7, 2.5, -3, 0.1 + 0.2],
        }
    )
    trials = ChoiceTable.read(frame.set_index(["subject", "trial"])).people["Zoë; 1"]
    assert trials.outcomes.tolist() == [1, 0]
    assert trials.options.tolist() == [[[1, 1e-7], [0, 2.5]], [[0, -3], [1, 0.1 + 0.2]]]


def test_every_row_of_a_frame_keeps_its_place():
    frame = pd.DataFrame(
        {
            "listener": [1, None, 1, 2],
            "condition": pd.Categorical(["soft", None, "loud", "loud"]),
            "score": [60, None, np.nan, 70],
        },
        index=[9, 4, 4, 1],
    )
    table = RatingTable.read(frame)
    assert (table.people, table.features, table.unused) == (["1", "2"], ["soft", "loud"], [])
    assert np.array_equal(table.aligned(table.ratings), frame["score"], equal_nan=True)


def test_anything_else_is_refused():
    with pytest.raises(InputError, match="list: give a path or a data frame"):
        RatingTable.read([1, 2])
