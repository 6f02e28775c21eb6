"""The reference engine's building blocks, against Python's fractions."""

import ast
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from twicefit.options import Options
from twicefit.problem import Problem
from twicefit.validation import reference
from twicefit.validation.reference.design import Design
from twicefit.validation.reference.slicing import (
    BLOCK_ROWS,
    GRAM_BITS,
    accurate_product,
    accurate_square,
    exact_gram,
)
from twicefit.validation.reference.solution import Solution
from twicefit.validation.reference.values import as_typed
from twicefit.validation.reference.wide import Wide

exactly = np.vectorize(Fraction, otypes=[object])


def in_fractions(wide):
    return exactly(wide.high) + (0 if wide.low is None else exactly(wide.low))


def test_gram_matrix_has_no_rounding_error():
    rng = np.random.default_rng(5)
    block = np.vstack([np.ones(300), rng.uniform(-1, 1, (2, 300)), rng.integers(0, 2, 300)])
    gram = exact_gram([Wide(block[:, :100]), Wide(block[:, 100:])], 4)
    assert (gram == exactly(block) @ exactly(block).T * 4**GRAM_BITS).all()


def test_gram_matrix_does_not_overflow_on_ten_million_rows():
    blocks = [Wide(np.ones((1, BLOCK_ROWS)))] * 1300
    assert exact_gram(blocks, 1).item() == 1300 * BLOCK_ROWS * 4**GRAM_BITS


def test_a_design_shared_between_threads_counts_every_row_once():
    """The residual sum of squares is Syy − Sxy² / Sxx, here in whole numbers."""
    n = 10 * BLOCK_ROWS + 7
    x, y = np.random.default_rng(7).integers(0, 100, (2, n))
    (model,) = Problem.of("y ~ x", {"x": x, "y": y}, Options()).models
    xx, xy, yy = (
        int(a @ b) - Fraction(int(a.sum()) * int(b.sum()), n) for a, b in [(x, x), (x, y), (y, y)]
    )
    assert abs(Solution.of(Design(model)).ss_error - (yy - xy**2 / xx)) < 1e-20


def test_accurate_product_survives_cancellation():
    rng = np.random.default_rng(6)
    left, right = rng.normal(size=(1, 50)), rng.normal(size=(50, 1))
    right[-1] = -(left[0, :-1] @ right[:-1]) / left[0, -1]
    product = accurate_product(Wide(left), Wide(right), cancellation=1e18).high.item()
    assert product == pytest.approx(
        float((exactly(left) @ exactly(right)).item()), rel=1e-14, abs=0
    )


@pytest.mark.parametrize("whole", [(), (0,), (1,), (0, 1)])
def test_accurate_product_keeps_low_parts_when_whole_numbers_end_early(whole):
    rng = np.random.default_rng(7)
    left, right = (
        Wide(rng.integers(9, size=(6, 6)) * 1.0)
        if side in whole
        else Wide(rng.normal(size=(6, 6))) / Wide(np.array(3.0))
        for side in range(2)
    )
    gap = in_fractions(accurate_product(left, right, cancellation=1e18))
    gap -= in_fractions(left) @ in_fractions(right)
    assert np.abs(gap).max() < 1e-29


def test_accurate_square_has_six_digits_more_than_a_float():
    rows = np.random.default_rng(8).normal(size=(3, 500))
    gap = in_fractions(accurate_square(rows)) - exactly(rows) @ exactly(rows).T
    assert np.abs(gap).max() < 500 * 1e-21


@pytest.mark.parametrize(
    "texts",
    [
        ["1000000000000.4", "1000000000000.3"],
        ["3e-37", "1.25e-36"],
        ["2.5e30", "0"],
        ["0"] * 300 + ["7", "0.125"],
        ["12000"] * 300 + ["0.001"],
    ],
)
def test_typed_decimals_are_recovered(texts):
    values = as_typed(np.array(texts, dtype=float))
    assert list(exactly(values.wide.high) * values.unit) == [Fraction(text) for text in texts]


def test_computed_floats_stay_as_they_are():
    thirds = np.array([1 / 3, 2 / 3])
    assert (as_typed(thirds).floats() == thirds).all()


def test_reference_engine_uses_none_of_numpys_solvers():
    # import-linter bars statsmodels, patsy and scipy, but cannot see inside numpy.
    modules = list(Path(reference.__file__).parent.glob("*.py"))
    nodes = [node for module in modules for node in ast.walk(ast.parse(module.read_text("utf-8")))]
    names = {getattr(node, field, None) for node in nodes for field in ("attr", "module", "name")}
    assert len(modules) > 5
    assert not [
        name
        for name in filter(None, names)
        if {"linalg", "polyfit", "polynomial"} & set(name.split("."))
    ]
