from itertools import product

from scipy.stats import binomtest

from tuner.session.consistency import Consistency


def test_a_favoured_side_is_found_exactly_where_scipys_sign_test_finds_one():
    for first, second in product([*range(14), 25, 40, 60], repeat=2):
        expected = binomtest(first, max(first + second, 1)).pvalue < 0.05
        assert Consistency([], first, second, 0, None).side_biased == expected
