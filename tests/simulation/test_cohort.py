import joblib
import numpy as np

from tuner.devices.device import load_device
from tuner.simulation.cohort import CohortRun, LearningCurves, tuner_method


def test_twenty_answers_cut_the_error_by_a_third_with_honest_intervals():
    with joblib.parallel_config("sequential"):
        courses = CohortRun(load_device("hearing-aid"), range(10), 20).run(tuner_method(), "")
    assert courses.error[:, 20].mean() < courses.error[:, 0].mean() * 2 / 3
    assert courses.coverage[:, 20].mean() > 0.8


def test_a_listener_who_never_settles_counts_as_the_slowest():
    settled = np.array([[0, 1, 0], [0, 0, 1], [0, 0, 0]])
    assert LearningCurves(*[settled] * 4).median_answers_until_settled == 2
