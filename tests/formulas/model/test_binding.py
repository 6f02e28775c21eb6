"""Rows, levels, steps and coding. Expected values are read off the twelve rows by hand."""

import re

import numpy as np
import pytest

from support.formula_tables import TypedTable, study
from twicefit.formulas.common.errors import InputError
from twicefit.formulas.model.binding import bind, with_sum_coding
from twicefit.formulas.statsmodels_engine.design import design_matrix

X = np.arange(1.0, 13)


def names(model):
    return [column.name for column in model.columns]


def test_incomplete_then_weightless_rows_go_before_levels_and_transforms():
    table = study(
        y=[1, 2, None, 4, 5, 0, 7, 8, 9, 10, 11, 12],
        g=list("aabbccbbccbb"),
        w=[0, None, 1, 1, 2, 0, 1, 1, 2, 1, 1, 1],
        site=[1, None, 1, 1, 2, 2, 3, 3, 4, 4, 5, None],
    )
    (model,) = bind("log(y) ~ scale(x) + g", table, weights="w", cluster="site")
    sample, kept = model.sample, np.array([4, 5, 7, 8, 9, 10, 11])
    assert sample.row_numbers.tolist() == kept.tolist()
    assert (sample.n_read, sample.n_missing, sample.n_zero_weight) == (12, 3, 2)
    assert sample.missing == {"y": 1, "w": 1, "site": 2}
    assert sample.weights.values[:, 0].tolist() == [1, 2, 1, 1, 2, 1, 1]
    assert sample.clusters.codes.tolist() == [0, 1, 2, 2, 3, 3, 4]
    assert names(model) == ["(Intercept)", "scale(x)", "g[c]"]
    assert design_matrix(model)[:, 1] == pytest.approx((kept - kept.mean()) / kept.std(ddof=1))


def test_complete_columns_are_not_copied():
    table = study()
    (model,) = bind("y ~ x + g", table)
    assert np.shares_memory(model.outcome.values, table.columns["y"].values)
    assert np.shares_memory(model.variables[0].values, table.columns["x"].values)
    assert model.variables[1].codes is table.columns["g"].codes


def test_a_column_removed_from_the_dot_is_not_read():
    table = TypedTable({"y": [1, 3, 2, 5], "x": [1, 2, 3, 4], "note": [None, "a", None, None]})
    assert bind("y ~ . - note", table)[0].sample.n == 4


def test_the_reader_is_told_which_columns_are_only_groups():
    table = study()
    bind("y ~ x + factor(site) + I(g == 'a') + I(z > 2) + C(x > 5)", table, cluster="h")
    assert table.categorical == {"site", "g", "h"}


@pytest.mark.parametrize(
    ("term", "reference", "levels"),
    [
        ("factor(site)", {}, ("2", "4", "10")),
        ("factor(site/4)", {}, ("0.5", "1", "2.5")),
        ("factor(site)", {"site": "10"}, ("10", "2", "4")),
        ("factor(site)", {"factor(site)": "4.0"}, ("4", "2", "10")),
        ("site", {"site": "4"}, ("4", "2", "10")),
        ("g", {"g": "c"}, ("c", "a", "b")),
        ("ok", {"ok": "true"}, ("TRUE", "FALSE")),
        ("arm", {}, ("control", "active")),
        ("arm", {"arm": "2"}, ("active", "control")),
        ("factor(mood)", {}, ("low", "2", "high")),
        ("mood", {"mood": "high"}, ("high", "low", "2")),
        ("factor(mood, levels = 3:1)", {}, ("high", "2", "low")),
        ("factor(day)", {"day": "2024-03-02"}, ("2024-03-02", "2024-03-01", "2024-03-03")),
        ("I(x > 3)", {"I(x > 3)": "TRUE"}, ("TRUE", "FALSE")),
        ("factor((x > 6) * (x * 0.1 + 3) / (x / 10 + 3))", {}, ("0", "1")),
    ],
)
def test_levels(term, reference, levels):
    (factor,) = bind(f"y ~ {term}", study(), reference=reference)[0].variables
    assert factor.levels == levels


@pytest.mark.parametrize(
    ("outcome", "first_six"),
    [
        ("ok", [1, 0, 0, 1, 1, 0]),
        ("ok == FALSE", [0, 1, 1, 0, 0, 1]),
        ("arm", [1, 2, 2, 1, 2, 1]),
        ("arm == 1", [1, 0, 0, 1, 0, 1]),
        ("arm == 'control'", [1, 0, 0, 1, 0, 1]),
        ("'high' != mood", [1, 1, 0, 0, 1, 1]),
        ("mood %in% c('low', 2)", [1, 1, 0, 0, 1, 1]),
        ("day >= '2024-03-02'", [0, 0, 0, 0, 1, 1]),
        ("g == twin", [0, 1, 0, 0, 1, 0]),
    ],
)
def test_logical_and_labelled_outcomes_are_numbers(outcome, first_six):
    (model,) = bind(f"{outcome} ~ x", study(twin=list("bbd") * 4))
    assert model.outcome.values[:6, 0].tolist() == first_six


def test_steps_share_rows_and_keep_their_order():
    table = study(z=[None, *X[1:] ** 2])
    first, second, third = bind("y ~ x * h", table, then=["+ z:x + z", "ok + x"])
    assert names(third) == ["(Intercept)", "x", "h[v]", "x:h[v]", "z", "x:z", "ok[TRUE]"]
    assert (first.columns, second.columns) == (third.columns[:4], third.columns[:6])
    assert first.sample is third.sample
    assert first.sample.n == 11
    assert second.formula == "y ~ x + h + x:h + z + x:z"


@pytest.mark.parametrize("repeats", [1, 30_000])
def test_sum_coding_puts_minus_one_at_the_reference(repeats):
    codes = np.tile(np.arange(12), 2 * repeats)
    table = TypedTable({"y": codes.tolist(), "k": codes.tolist(), "h": (codes % 2).tolist()})
    design = design_matrix(with_sum_coding(bind("y ~ C(h) + C(k)", table)[0]))
    by_level = np.vstack([-np.ones(11), np.eye(11)])
    assert design.flags.f_contiguous
    assert np.array_equal(design[:, 1], 2 * (codes % 2) - 1)
    assert np.array_equal(design[:, 2:], by_level[codes])


def test_transforms_survive_extreme_units():
    for unit, origin in ((1e-200, 0), (1e200, 0), (1, 1.7e12)):
        design = design_matrix(bind("y ~ 0 + poly(x, 10)", study(x=X * unit + origin))[0])
        assert design.T @ design == pytest.approx(np.eye(10), abs=1e-12)
        assert design[:, 0] == pytest.approx((X - 6.5) / np.sqrt(143))  # Sxx of 1..12 is 143


def test_empty_cells_do_not_count_against_the_rows():
    assert len(bind("y ~ h/room", study(room=list("aabccdaabeef")))[0].columns) == 12


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("g ~ x", {}, 'count one level as 1 with I(g == "c")'),
        ("y ~ log(g)", {}, "'g' holds text"),
        ("y ~ as.numeric(g)", {}, "'g' holds text"),
        ("factor(site) ~ x", {}, "not one column of numbers"),
        ("flat ~ x", {}, "'flat' is 4.7 in all 12"),
        ("I(x * 0.1 / x) ~ z", {}, "nothing to explain"),
        ("y ~ x + y", {}, "predicted from itself"),
        ("log(y) ~ x:I(y > 3)", {}, "predicted from itself"),
        ("y ~ one", {}, "'one' has only one level, 'a'"),
        ("y ~ I(x > 0)", {}, "only one level, 'TRUE'"),
        ("y ~ scale(flat)", {}, "'flat' does not vary"),
        ("y ~ factor(x)", {}, "Too few rows: 12 can be analysed"),
        ("y ~ x + sparse", {}, "Too few rows: 3 can be analysed (9 of 12 were dropped)"),
        ("y ~ x + blank", {}, "'blank' is missing in 12"),
        ("y ~ sqrt(x - 3)", {}, "'sqrt(x - 3)' is infinite or undefined in rows 1 and 2"),
        ("log(sparse - 1) ~ 1", {}, "undefined in row 4: a logarithm"),
        ("y ~ I(z - mean(log(x - 1)))", {}, "'log(x - 1)' is infinite or undefined in row 1:"),
        ("y ~ I(exp(-endless))", {}, "'endless' is infinite or undefined in row 12"),
        ("y ~ factor(endless)", {}, "in row 12"),
        ("y ~ I(x * 1e200):I(z * 1e200)", {}, "too large to compute"),
        ("y ~ poly(site, 3)", {}, "needs 4 different values"),
        ("y ~ bs(x, knots = 12)", {}, "inside the data's range, 1 to 12"),
        ("y ~ I(arm == 'Control')", {}, "Did you mean 'control'?"),
        ("y ~ I(arm == 3)", {}, "only one level"),
        ("y ~ I(g > 'a')", {}, "holds text"),
        ("y ~ factor(g, levels = c('b', 'a'))", {}, "leave out 'c'"),
        ("y ~ g", {"reference": {"g": "B"}}, "Did you mean 'b'?"),
        ("y ~ g", {"reference": {"h": "u"}}, "not a predictor"),
        ("y ~ relevel(g, 'b')", {"reference": {"g": "c"}}, "two reference levels"),
        ("y ~ x", {"weights": "signed"}, "negative or infinite in row 2"),
        ("y ~ x", {"weights": "endless"}, "negative or infinite in row 12"),
        ("y ~ x", {"weights": "g"}, "are text"),
        ("y ~ x", {"weights": "zero"}, "weight of 0"),
        ("y ~ x", {"cluster": "sites"}, "Did you mean 'site'?"),
        ("y ~ x", {"cluster": "one"}, "one cluster"),
        ("y ~ x", {"then": ["x"]}, "at least one new term"),
        ("y ~ x", {"then": ["z - 1"]}, "intercept"),
        ("y ~ x", {"then": ["z - x"]}, "cannot remove"),
        ("y ~ x", {"then": ["y ~ z"]}, "Only terms"),
    ],
)
def test_refusals(formula, options, message):
    table = study(
        flat=[4.7] * 12,
        one=["a"] * 12,
        zero=[0] * 12,
        blank=[None] * 12,
        sparse=[None] * 3 + [1, 2, 4] + [None] * 6,
        endless=[*X[:11], np.inf],
        signed=[1, -1, *X[2:]],
    )
    with pytest.raises(InputError, match=re.escape(message)):
        bind(formula, table, **options)
