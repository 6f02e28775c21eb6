"""Findings against car, emmeans and sandwich. answers.R made the data and the answers."""

import json
from pathlib import Path

import pandas as pd
import pytest

from support.results_models import results

ANSWERS = json.loads(Path(__file__).with_name("answers.json").read_text(encoding="utf-8"))
DATA = pd.DataFrame(ANSWERS["data"])


def numbers(formula, case, **options):
    errors, weights = case.get("errors", "classical"), "w" if case["weights"] else None
    return results(formula, DATA, errors=errors, weights=weights, **options).findings.numbers()


def assert_same(ours, theirs, *, rel=1e-8, ignoring=()):
    for one, other in zip(ours, theirs, strict=True):
        found = one if isinstance(one, dict) else vars(one)
        expected = {name: value for name, value in other.items() if name not in ignoring}
        assert {name: found[name] for name in expected} == pytest.approx(expected, rel=rel)


@pytest.mark.parametrize("case", ANSWERS["terms"], ids=lambda c: f"{c['formula']} {c['type']}")
def test_term_tests(case):
    tests = numbers(case["formula"], case, test_type=case["type"])["terms"]
    assert [test.term for test in tests] == [row["term"] for row in case["rows"]]
    assert_same(tests, case["rows"], ignoring=("term",))


@pytest.mark.parametrize("case", ANSWERS["probes"], ids=lambda case: case["errors"])
class TestProbes:
    def test_adjusted_means_and_tukey(self, case):
        found = numbers("y ~ g + log(x) + h", case)
        assert_same(found["adjusted_means"], case["means"], ignoring=("statistic", "p_value"))
        assert_same(found["contrasts"], case["tukey"], rel=1e-4)  # The accuracy of R's qtukey.

    def test_holm(self, case):
        assert_same(
            numbers("y ~ g + log(x) + h", case, contrasts="holm")["contrasts"], case["holm"]
        )

    def test_two_factors(self, case):
        found = numbers("y ~ g * h + x", case)
        cells = [mean for mean in found["adjusted_means"] if ", " in mean["term"]]
        assert_same(cells, case["cells"], ignoring=("statistic", "p_value"))
        assert_same(found["simple_slopes"], case["simple_differences"])

    @pytest.mark.parametrize("formula", ["y ~ x * g + z", "y ~ g / x + z", "y ~ 0 + g + g:x + z"])
    def test_slopes_by_group_under_any_coding(self, case, formula):
        assert_same(numbers(formula, case)["simple_slopes"], case["group_slopes"])

    @pytest.mark.parametrize("formula", ["y ~ x * z + h", "y ~ x + z + I(x * z) + h"])
    def test_simple_slopes_and_regions(self, case, formula):
        found = numbers(formula, case)
        assert_same(found["simple_slopes"][:3], case["simple_slopes"])
        bounds = [region["low"] for region in found["johnson_neyman"][1:]]
        assert bounds == pytest.approx(case["bounds"], rel=1e-9)
        assert bounds

    def test_three_way(self, case):
        assert_same(numbers("y ~ x * g * h", case)["simple_slopes"], case["three_way"])

    @pytest.mark.parametrize("curve", ["x + I(x^2)", "poly(x, 2)", "scale(x) + I((x - 3)^2)"])
    def test_quadratic_in_any_spelling(self, case, curve):
        found = numbers(f"y ~ {curve} + g", case)
        assert_same(found["curves"], case["curve"])
        assert_same(found["turning_points"], case["peak"])

    def test_step(self, case):
        assert_same(numbers("y ~ x + I(x^2)", case, then=["g"])["steps"][1:], case["step"])


@pytest.mark.parametrize("case", ANSWERS["sizes"], ids=["plain", "weighted"])
def test_effect_sizes_and_the_fit_without_influential_rows(case):
    found = numbers("y ~ x + z + h", case)
    assert_same(found["effect_sizes"][1:], case["rows"])
    assert list(found["residual_quartiles"].values()) == pytest.approx(case["quartiles"])
    assert found["sensitivity_omitted_rows"] == case["omitted"]
    assert_same([r for r in found["sensitivity"] if r["analysis"] == "without"], case["without"])
