"""Designs at new rows. Expected values follow from the twelve rows by hand."""

import re

import numpy as np
import pytest

from support.formula_tables import TypedTable, study
from twicefit.formulas.common.errors import InputError
from twicefit.formulas.fit.requests import Point
from twicefit.formulas.language.evaluation import Evaluator
from twicefit.formulas.model.binding import bind, with_sum_coding
from twicefit.formulas.model.new_rows import new_rows, rows_at
from twicefit.formulas.statsmodels_engine.design import design_at


@pytest.mark.parametrize(
    ("term", "cells", "expected"),
    [
        ("scale(x)", {"x": [20]}, [13.5 / np.sqrt(13)]),
        ("poly(x, 1)", {"x": [20]}, [13.5 / np.sqrt(143)]),
        ("I(x > mean(x))", {"x": [7]}, [1]),
        ("bs(x, degree = 1)", {"x": [6.5]}, [0.5]),
        ("g", {"g": ["c"]}, [0, 1]),
        ("factor(site)", {"site": ["10"]}, [0, 1]),
        ("factor(site)", {"site": [4]}, [1, 0]),
        ("ok", {"ok": ["true"]}, [1]),
        ("ok", {"ok": [0]}, [0]),
        ("arm", {"arm": [2]}, [1]),
        ("as.numeric(arm)", {"arm": ["active"]}, [2]),
        ("mood", {"mood": ["high"]}, [3]),
        ("factor(mood)", {"mood": [3]}, [0, 1]),
        ("day", {"day": ["2024-03-11"]}, [19793]),
        ("I(x * (g == 'b'))", {"g": ["a"], "x": [5]}, [0]),
        ("1", {"anything": ["a"]}, []),
    ],
)
def test_typed_values_are_read_and_transformed_as_in_the_fit(term, cells, expected):
    (model,) = bind(f"y ~ {term}", study())
    (row,) = design_at(model, new_rows(model, TypedTable(cells)))
    assert row == pytest.approx([1, *expected])


@pytest.mark.parametrize(
    ("term", "cells", "message"),
    [
        ("x + g", {"x": [1]}, "needs a value of 'g'"),
        ("x", {"x": [1, None]}, "missing in new row 2"),
        ("x", {"x": ["1", "ten"]}, "'ten' in new row 2, which is not a number"),
        ("x", {"x": []}, "no new rows"),
        ("arm", {"arm": ["active", "contrl"]}, "Did you mean 'control'?"),
        ("factor(site)", {"site": [2, 3]}, "'3' in new row 2"),
        ("log(x)", {"x": [1, 2, 0]}, "undefined in new row 3"),
        ("bs(x)", {"x": [13]}, "defined from 1 to 12"),
        ("day", {"day": [2024]}, "holds dates"),
        ("x", {"x": [1], "z": [0]}, "are 0 in new row 1"),
        ("x:z", {"x": [1e200], "z": [1e200]}, "too large"),
    ],
)
def test_refusals(term, cells, message):
    (model,) = bind(f"y ~ {term}", study(), weights="z")
    with pytest.raises(InputError, match=re.escape(message)):
        design_at(model, new_rows(model, TypedTable(cells)))


def test_weights_are_taken_when_given():
    (model,) = bind("y ~ x", study(), weights="z")
    assert new_rows(model, TypedTable({"x": [1], "z": [4]})).weights.tolist() == [4]
    assert new_rows(model, TypedTable({"x": [1]})).weights is None


def test_a_point_stands_at_means_and_averages_levels():
    (model,) = bind("y ~ log(x) + g * h", study())
    rows = rows_at(model, [Point(), Point(numbers=(("x", 1.0),), levels=(("g", "b"),))])
    expected = [[1, np.log(6.5), 1 / 3, 1 / 3, 0.5, 1 / 6, 1 / 6], [1, 0, 1, 0, 0.5, 0.5, 0]]
    assert design_at(model, rows) == pytest.approx(np.array(expected))
    assert design_at(with_sum_coding(model), rows)[0, 2:].tolist() == [0] * 5
    with pytest.raises(InputError, match="undefined"):
        rows_at(model, [Point(numbers=(("x", -1.0),))])


def test_a_wide_factor_is_averaged_too():
    (model,) = bind("y ~ factor(k)", study(k=[*range(10), 0, 1]))
    assert design_at(model, rows_at(model, [Point()]))[0] == pytest.approx([1] + [0.1] * 9)


def test_categories_inside_arithmetic_at_a_point():
    (model,) = bind("y ~ g + I(x * (g == 'b')) + as.numeric(ok)", study())
    rows = rows_at(model, [Point(levels=(("g", "b"),)), Point(levels=(("g", "c"),))])
    assert design_at(model, rows)[:, 3:].tolist() == [[6.5, 0.5], [0, 0.5]]


def test_an_indicator_takes_its_mean_from_the_sample():
    (model,) = bind("y ~ I(x > mean(x))", study())
    rows = TypedTable({"x": [6, 7, 100]}).columns
    found = Evaluator(model.sample.columns).values(model.variables[0].expression, rows)
    assert found.tolist() == [0, 1, 1]
