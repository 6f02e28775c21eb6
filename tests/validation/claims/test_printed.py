"""Printed numbers and the arithmetic of claims."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twicefit import InputError
from twicefit.validation.claims.arithmetic import expression
from twicefit.validation.claims.printed import printed


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("0.9185", "0.918455", "0.918449"),
        ("0.10", "0.104", "0.106"),
        ("0.000", "1e-159", "0.00051"),
        ("<.001", "0.00096", "0.001"),
        ("≤ .001", "0.001", "0.00101"),
        ("> .999", "0.9991", "0.999"),
        ("= .05**", "0.054", "0.056"),
        ("2.02e-22", "2.0249e-22", "2.0251e-22"),
        ("2.02 × 10⁻²²", "2.0151e-22", "2.0149e-22"),
        ("2.02x10^-22", "2.02e-22", "2.02e-21"),
        ("1,477", "1477.4", "1.477"),
        ("1500", "1500", "1499"),
        ("−.39", "-0.3854", "0.3854"),
        ("14.9%", "0.14854", "14.854"),
        ("0.12", "0.125", "0.1250001"),
        ("0.13", "0.12499999999999997", "0.1249999"),
        ("1000000000000.4", "1000000000000.4", "1000000000000.5"),
    ],
)
def test_a_figure_is_judged_at_its_printed_precision(text, inside, outside):
    assert printed(text).admits(Decimal(inside))
    assert not printed(text).admits(Decimal(outside))


@pytest.mark.parametrize("text", ["", "0,123", "1,47", "1.2.3", "nan", "n.s.", "1e", "9" * 500])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(InputError, match="not a printed number"):
        printed(text)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.floats(-1e6, 1e6), st.integers(0, 6), st.sampled_from(["f", ",f", "e", "%"]))
def test_python_s_own_rounding_reproduces_and_two_units_off_does_not(value, places, form):
    figure = printed(format(value, f"{form[:-1]}.{places}{form[-1]}"))
    unit = Decimal(1).scaleb(figure.value.as_tuple().exponent)
    assert figure.admits(Decimal(value))
    assert not figure.admits(Decimal(value) + 2 * unit)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 + 3 * a.b", 14),
        ("-a.b^2", -16),
        ("2^3^2", 512),
        ("sqrt(a.b) − abs(-.5)", 1.5),
        ('log(exp(a."b"))', 4),
        ("1e-1 * a.'b'", 0.4),
        ("1 / (a.b - 4)", None),
        ("sqrt(-a.b)", None),
        ("9^9^9^9", None),
    ],
)
def test_arithmetic(text, expected):
    result = expression(text).of({("a", "b"): Decimal(4)})
    assert (result and float(result)) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    ["__import__('os')", "open(a)", "a if b else c", "a // 2", "[a]", "a # b", "", "()", "(" * 300],
)
def test_anything_but_arithmetic_is_refused(text):
    with pytest.raises(InputError, match="not arithmetic"):
        expression(text)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0123456789.e+-*/^() ab\"'sqrt,_²٣", max_size=14))
def test_only_our_own_error_comes_out(text):
    for parse in (printed, expression):
        try:
            parsed = parse(text)
        except InputError:
            continue
        if parse is expression:
            value = parsed.of(dict.fromkeys(parsed.paths, Decimal(2)))
            assert value is None or value.is_finite()
