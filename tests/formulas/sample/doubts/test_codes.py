"""Conventional codes for no answer are told from real values."""

import numpy as np
import pytest

from twicefit.formulas.sample.doubts.codes import far_codes

AGES, RATINGS = [*range(18, 81)], [1, 2, 3, 4, 5] * 6


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*AGES, -99], [-99]),
        ([*AGES, 999], [999]),
        ([*AGES, *[98, 99] * 3], [98, 99]),
        ([*AGES, -9, -8, -1, -1], [-9, -8, -1]),
        ([*RATINGS, 9], [9]),
        ([*RATINGS, 6, 7, 9, 9, 9], [9]),
        ([*np.linspace(-2, 2, 30), -9], [-9]),
        ([*np.linspace(0, 4, 30), 99.9], [99.9]),
        ([*AGES, 99], []),
        ([*RATINGS, 6, 7, 8, 9], []),
        ([*range(-9, 10)] * 3, []),
        ([-3, -1, 1, 3] * 8, []),
        ([-1, 1] * 10, []),
        ([3, 4, 5, 6, 8] * 8, []),
        ([*range(66, 74), 66, 66] * 3, []),
        ([*[0] * 30, *[1] * 9, 2, 2, 3, 4, 7], []),
    ],
)
def test_far_codes(values, codes):
    assert far_codes(np.array(values, dtype=float)) == codes


def test_ordinary_columns_seldom_have_one():
    rng = np.random.default_rng(0)
    draws = [
        lambda n: rng.normal(70, 15, n).round(),
        lambda n: rng.normal(0, 4, n).round(),
        lambda n: rng.poisson(2, n),
        lambda n: rng.lognormal(3, 1, n).round(),
    ]
    found = [far_codes(draw(n) * 1.0) for draw in draws for n in (20, 200) for _ in range(100)]
    assert sum(map(bool, found)) <= len(found) / 100
