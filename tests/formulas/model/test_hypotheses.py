import re
from fractions import Fraction

import pytest

from support.formula_tables import study
from twicefit.formulas.common.errors import FormulaError
from twicefit.formulas.model.binding import bind
from twicefit.formulas.model.hypotheses import parse_hypothesis

CELLS = {name: [(i * k) % 37 for i in range(1, 61)] for k, name in enumerate("yxz", 2)}
CELLS |= {"g": list("abc") * 20, "h": list("uuuvv") * 12, "site": [2, 4, 4, 10] * 15}
CELLS |= {"age band": ["18-25", "26 [or] more"] * 30}
(MODEL,) = bind("y ~ x * g + z + h + I(x^2) + poly(z, 2) + C(site) + age band", study(**CELLS))


def read(text):
    return [(c.name, c.null, c.alternative) for c in parse_hypothesis(text, MODEL)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x > 0", ("x", 0, "greater")),
        ("x = 0.1", ("x", 0.1, "two-sided")),
        ("x != -1e-3", ("x", -0.001, "two-sided")),
        ("x == z", ("x - z", 0, "two-sided")),
        ("2*x - z/2 <= 1", ("2 * x - 0.5 * z", 1, "less")),
        ("-2 < x", ("x", -2, "greater")),
        ("0 >= x", ("x", 0, "less")),
        ("(x + z)/3 + 1 = 4 - h", ("1/3 * x + 1/3 * z + h[v]", 3, "two-sided")),
        ("-x:g[b] > 0", ("-x:g[b]", 0, "greater")),
    ],
)
def test_sides_are_collected(text, expected):
    assert read(text) == [expected]


def test_weights_are_the_decimals_typed():
    (combination,) = parse_hypothesis("0.1 * x = z", MODEL)
    assert combination.coefficients == (("x", Fraction(1, 10)), ("z", -1))


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("h[v]", ["hv", "h", "`h[v]`", "h[T.v]", "h['v']"]),
        ("(Intercept)", ["Intercept", "`(Intercept)`"]),
        ("I(x^2)", ["I(x ** 2)"]),
        ("x:g[b]", ["x:gb", "g[b]:x", "gb : x"]),
        ("poly(z, 2)[2]", ["poly(z, 2)2", "poly(z,2)[2]"]),
        ("factor(site)[10]", ["factor(site)10", "C(site)[T.10]", "site[10]"]),
        ("age band[26 [or] more]", ["age band", "`age band`['26 [or] more']"]),
    ],
)
def test_a_coefficient_answers_to_each_of_its_names(name, spellings):
    for spelling in [name, *spellings]:
        assert read(f"{spelling} = 1") == [(name, 1, "two-sided")]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("x = 0, z = 0", ["x", "z"]),
        ("x = 0; z = 0;", ["x", "z"]),
        ("x = z = 0", ["x", "z"]),
        ("x = z = h", ["x - h[v]", "z - h[v]"]),
        ("x = 0, z = 0, x = z", ["x", "z", "x - z"]),
        ("g = 0", ["g[b]", "g[c]"]),
        ("site = 0", ["factor(site)[4]", "factor(site)[10]"]),
        ("poly(z, 2) = g:x = 0", ["poly(z, 2)[1]", "poly(z, 2)[2]", "x:g[b]", "x:g[c]"]),
    ],
)
def test_joint_hypotheses(text, names):
    assert read(text) == [(name, 0, "two-sided") for name in names]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x", "compares nothing"),
        ("", "ends too soon"),
        ("x > 0, z = 0", "only hold equalities"),
        ("0 < x < 1", "only hold equalities"),
        ("g > 0", "only hold equalities"),
        ("x = z, x = 1, z = 2", "contradicts"),
        ("g = 1", "has 2 coefficients"),
        ("x * z = 0", "must be linear"),
        ("1/x = 2", "must be linear"),
        ("x^2 = 0", "as in I(x^2)"),
        ("x/0 = 1", "divides by 0"),
        ("x = x", "No coefficient is left"),
        ("x = 0,5", "compares nothing"),
        ("x = 1e200 * 1e200", "too large"),
        ("g[a] = g[b]", "'a' is the reference level"),
        ("gg[b] = 0", "Did you mean 'g[b]'?"),
        ("x:x = 0", "not a coefficient"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(FormulaError, match=re.escape(message)):
        parse_hypothesis(text, MODEL)
