import joblib
import numpy as np
import pytest

from tuner.errors import InputError
from tuner.research.ratings.model import Ratings
from tuner.research.studies import divergence, multitask


@pytest.fixture(autouse=True)
def one_process():
    with joblib.parallel_config("sequential"):
        yield


def means(cells):
    return np.array([float(cell.split()[0]) for cell in cells])


def test_simulated_errors_fall_with_more_ratings_and_are_called_simulated():
    findings = multitask.on_simulated([multitask.Design(2, 4, 2, (2, 30))], seed=0)
    few, many = (means(row[4:9]) for row in findings.rows)
    assert (many < few).all()
    assert "Simulated" in findings.source


def test_nothing_scored_is_fitted():
    """Pure noise, with a feature for every row, is predictable only by having seen it."""
    person = np.repeat(np.arange(3), [10, 10, 1])
    noise = np.random.default_rng(0).permutation(np.resize([-1.0, 1.0], 21))
    findings = multitask.run(Ratings(5 * np.eye(21), noise, person), "noise.csv", 0)
    assert "noise.csv" in findings.source
    assert [row[0] for row in findings.rows] == [1, 2, 3, 5]
    assert min(means(row[1:6]).min() for row in findings.rows) > 0.9


def test_a_file_with_nobody_to_hold_out_is_refused():
    with pytest.raises(InputError, match=r"few\.csv: .* two people"):
        multitask.run(Ratings(np.ones((3, 1)), np.arange(3.0), np.array([0, 0, 1])), "few.csv", 0)


def test_the_divergence_table_has_the_known_minima():
    reverse = [float(row[-1]) for row in divergence.run().rows]
    assert reverse == pytest.approx([np.inf, np.inf, *np.log([2, 4, 4])], abs=1e-4)
