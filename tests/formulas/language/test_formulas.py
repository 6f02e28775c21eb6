"""What formulas mean, and how wrong ones are refused. Meanings are those of R's ?formula."""

import numpy as np
import pytest

from support.formula_tables import TypedTable, study
from twicefit.formulas.common.errors import FormulaError, InputError
from twicefit.formulas.language.limits import MAX_COLUMNS, MAX_DEPTH, MAX_NESTING
from twicefit.formulas.language.trees import layers
from twicefit.formulas.model.binding import bind
from twicefit.formulas.statsmodels_engine.design import design_matrix

OTHER = [5, 3, 8, 1, 9, 2, 7, 4, 6, 12, 10, 11]


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("y~x*g", "y ~ x + g + x:g"),
        ("y ~ g/x - 1", "y ~ 0 + g + g:x"),
        ("y ~ g + x %in% g", "y ~ g + g:x"),
        ("y ~ (x + z + h)**2", "y ~ x + z + h + x:z + x:h + z:h"),
        ("y/x ~ z", "I(y/x) ~ z"),
        ("y^2 ~ z", "I(y^2) ~ z"),
        ("y - z ~ z", "I(y - z) ~ z"),
        ("np.log(y) ~ I(x**2) + np.power(z, 3)", "log(y) ~ I(x^2) + I(z^3)"),
        ("y ~ log(x, base = 2) + log(z, 3)", "y ~ log2(x) + I(log(z)/log(3))"),
        ("y ~ center(x) + standardize(z)", "y ~ scale(x, scale = FALSE) + scale(z)"),
        ("y ~ Q('x') + C(site)", "y ~ x + factor(site)"),
        ("y ~ C(g, Treatment(reference='b'))", 'y ~ relevel(factor(g), ref = "b")'),
        ("y ~ C(g, levels=['c', 'b', 'a'])", 'y ~ factor(g, levels = c("c", "b", "a"))'),
        ("y ~ poly(degree = 2L, x, raw = T)", "y ~ poly(x, 2, raw = TRUE)"),
        ("y ~ x > 3", "y ~ I(x > 3)"),
        ("y ~ I((-2)^x - (z - x)/(x*z))", "y ~ I((-2)^x - (z - x)/(x * z))"),
        ("y ~ x +\n\u00a0z", "y ~ x + z"),
    ],
)
def test_spellings_become_rs(typed, understood):
    assert bind(typed, study())[0].formula == understood
    assert bind(understood, study())[0].formula == understood


@pytest.mark.parametrize(
    ("formula", "message", "spot"),
    [
        ("y ~ x + x^2", "Write I(x^2)", "x^2"),
        ("y ~ x + x**2", "Write I(x^2)", "x**2"),
        ("y ~ log(x)^2", "Write I(log(x)^2)", "log(x)^2"),
        ("y ~ (x + z)^0.5", "Write I((x + z)^0.5)", "(x + z)^0.5"),
        ("y ~ x + x:x", "write I(x * x)", "x:x"),
        ("y ~ x*z*x", "crosses a term with itself", "x*z*x"),
        ("y ~ x - z", "write I(... - z)", "z"),
        ("y ~ x/2", "inside I()", "2"),
        ("y ~ 1/x", "inside I()", "1"),
        ("y ~ z + x > 3", "swallow", "z + x > 3"),
        ("y ~ !ok + x", "swallow", "!ok + x"),
        ("y ~ x + (1|site)", "Mixed models", "1|site"),
        ("y ~ x + offset(z)", "I(y - z)", "offset(z)"),
        ("y ~ sites", "Did you mean 'site'?", "sites"),
        ("y ~ Log(x)", "Did you mean 'log'?", "Log(x)"),
        ("y ~ x z", "operator such as '+' is missing", "z"),
        ("y ~ x, z", "Join terms with '+'", ","),
        ("y ~ log(x", "never closed", "("),
        ("y ~ x)", "closes nothing", ")"),
        ("y ~ x − 1", "Type - in its place", "−"),
        ("y ~ data$x", "not data$x", "$"),
        ("y ~ 'x'", "backticks", "'x'"),
        ("y = x", "one '~'", "y = x"),
        ("~ x", "outcome is missing", "~"),
        ("y ~ 0", "no terms", "0"),
        ("y ~ I(1 < x < 5)", "Join them with '&'", "1 < x < 5"),
        ("y ~ I(g = 'a')", "'=='", "g = 'a'"),
        ("y ~ log(poly(x, 2))", "outermost", "log(poly(x, 2))"),
        ("y ~ poly(x, z)", "whole number", "z"),
        ("y ~ poly(x, 2, 3)", "no place", "3"),
        ("y ~ relevel(factor(site), 2)", 'ref = "2"', "2"),
        ("y ~ C(g, Sum)", "treatment coding", "Sum"),
        ("y ~ x[1]", "Square brackets", "x[1]"),
        ("y ~ I(x + 0*open('f'))", "open() is not available", "open('f')"),
        ("y ~ __import__('os')", "is not available", "__import__('os')"),
    ],
)
def test_a_refusal_points_at_the_spot_and_gives_the_spelling(formula, message, spot):
    with pytest.raises(FormulaError) as refusal:
        bind(formula, study())
    text, line, marks = str(refusal.value).split("\n")
    assert message in text
    assert line[marks.index("^") : len(marks)] == spot


@pytest.mark.parametrize(
    "name",
    [
        *("a b", "2nd", "class", "Intercept", "C", "T", "x.T", "x-w", "age (years)", "z (cm)"),
        *("% body fat", "年齢", "e\u0301cole", "it's", "a`b\\", "w+", "q[1]", "two\nlines", "_id"),
    ],
)
def test_an_awkward_name_works_even_without_backticks(name):
    table = study(**{name: OTHER})
    (model,) = bind(f"y ~ {name} + C(h)", table)
    assert [column.name for column in model.columns] == ["(Intercept)", name, "factor(h)[v]"]
    assert design_matrix(bind(model.formula, table)[0])[:, 1].tolist() == OTHER


@pytest.mark.parametrize("name", ["x-1", "x-z", "x:z", "x*z", "log(x)", "1", "2020"])
def test_a_name_that_also_reads_as_a_formula_needs_backticks(name):
    table = study(**{name: OTHER})
    with pytest.raises(FormulaError, match="backticks"):
        bind(f"y ~ {name}", table)
    assert design_matrix(bind(f"y ~ `{name}`", table)[0])[:, 1].tolist() == OTHER


@pytest.mark.parametrize(("typed", "column"), [("T", "t"), ("F", "f"), ("pi", "PI")])
def test_a_constant_is_not_taken_for_a_mistyped_column(typed, column):
    with pytest.raises(FormulaError, match=f"Did you mean '{column}'"):
        bind(f"y ~ I(x * {typed})", study(**{column: OTHER}))


def test_names_stay_unique_beside_columns_that_imitate_them():
    table = study(**dict.fromkeys(["log(x)", "h[v]", "(Intercept)", "x:z"], OTHER))
    (model,) = bind("y ~ log (x) + `log(x)` + h + `h[v]` + `(Intercept)` + `x:z` + x :z", table)
    assert len({column.name for column in model.columns}) == len(model.columns) == 8
    assert len({term.name for term in model.terms}) == 8
    assert np.array_equal(design_matrix(bind(model.formula, table)[0]), design_matrix(model))


@pytest.fixture(scope="module")
def wide():
    generator = np.random.default_rng(1)
    cells = {f"x{i}": generator.uniform(2, 9, 1100).tolist() for i in range(MAX_COLUMNS)}
    return TypedTable(cells | {"y": list(range(1100)), "id": [f"p{i}" for i in range(1100)]})


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ id", "'id' has 1,100 levels"),
        ("y ~ factor(x1)", "'x1' has 1,100 levels"),
        ("y ~ (.)^6", "too many terms"),
        ("y ~ " + "*".join(f"x{i}" for i in range(60)), "too many terms"),
        ("y ~ " + "+".join(["."] * 20_000), "too many terms"),
        ("y ~ . - id", "1,001 design columns"),
        ("y ~ " + ":".join(f"poly(x{i}, 20)" for i in range(900)), "over a trillion"),
        ("y ~ " + "(" * 10_000 + "x1" + ")" * 10_000, "nested more than 30"),
        ("y ~ " + "-" * 10_000 + "x1", "nested more than 30"),
        ("y ~ I(" + "x1^" * 10_000 + "x1)", "nested more than 30"),
        ("y ~ I(" + "x1*" * 10_000 + "x1)", "operations deep"),
        ("y ~ " + "x1 + " * 20_000 + "x1", "characters long"),
        ("y ~ poly(x1, 10^9)", "from 1 to 20"),
        ("y ~ bs(x1, df = 1e9)", "from 3 to 1,000"),
        ("y ~ I(x1 %in% 1:999999999)", "range may hold"),
        ("y ~ I(x1^1e9)", "above the limit"),
        ("y ~ I(1/x1^x1^x1^x1)", "too large"),
    ],
    ids=lambda text: text[:24],
)
def test_past_a_limit_comes_a_refusal(wide, formula, message):
    with pytest.raises(InputError, match=message):
        bind(formula, wide)


def test_too_many_cells_are_refused():
    rows = np.arange(600_000)
    with pytest.raises(InputError, match="600,000 rows and 900 columns"):
        bind("y ~ factor(g)", TypedTable({"y": rows.tolist(), "g": (rows % 900).tolist()}))


def test_up_to_the_limits_all_is_well(wide):
    total = " + ".join(f"x{i}" for i in range(MAX_COLUMNS - 1))
    assert design_matrix(bind(f"y ~ {total}", wide)[0]).shape == (1100, MAX_COLUMNS)
    assert len(bind("y ~ (x1 + x2)^1000000000", wide)[0].columns) == 4
    nested = "abs(" * MAX_NESTING + "x1" + ")" * MAX_NESTING
    assert bind(f"y ~ {nested}", wide)[0].variables[0].name == nested


def test_a_long_sum_is_a_shallow_tree(wide):
    signs = np.resize([1, 1, -1], MAX_COLUMNS)
    text = " ".join(f"{'+' if sign > 0 else '-'} x{i}" for i, sign in enumerate(signs))[2:]
    (variable,) = bind(f"y ~ I({text})", wide)[0].variables
    assert variable.name == f"I({text})"
    assert len(list(layers(variable.expression))) < MAX_DEPTH
    expected = signs @ [wide.columns[f"x{i}"].values for i in range(MAX_COLUMNS)]
    assert variable.values[:, 0] == pytest.approx(expected, rel=1e-12)
