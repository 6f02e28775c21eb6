"""Look-ups and printed statistics against R and against worked textbook exercises."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from twicefit import InputError, OutputError, dist, summary
from twicefit.formulas.inference.correlation import correlation_test
from twicefit.reporting.style.correlation import r_statistics

R = json.loads((Path(__file__).parent / "r_answers.json").read_text(encoding="utf-8"))
TABLE = R["regression"]["table"]
STRESS = {
    "variables": ["stress", "sleep", "age"],
    "means": [17.62, 6.81, 41.2],
    "sds": [4.34, 0.95, 9.6],
    "correlations": [[-0.37], [-0.03, 0.02]],
    "n": 120,
    "outcome": "stress",
}


@pytest.mark.parametrize(
    ("given", "key", "expected"),  # R's pt, qt, qnorm, pf and qf.
    [
        ({"distribution": "t", "value": -2.7, "df": 198}, "lower_tail", 0.003767051496),
        ({"distribution": "t", "value": 0.53, "df": 38}, "two_sided", 0.5991953474),
        ({"distribution": "t", "p": 0.005, "tail": "lower", "df": 198}, "value", -2.600887278),
        ({"distribution": "t", "p": 0.0005, "tail": "upper", "df": 23}, "value", 3.767626804),
        ({"distribution": "normal", "p": 0.05, "tail": "two-sided"}, "value", 1.959963985),
        ({"distribution": "F", "value": 3, "df1": 2, "df2": 13}, "lower_tail", 0.9151340682),
        ({"distribution": "F", "p": 0.25, "tail": "lower", "df1": 2, "df2": 2}, "value", 1 / 3),
    ],
)
def test_look_ups(given, key, expected):
    assert dist(**given).to_dict()[key] == pytest.approx(expected, rel=1e-9)


def test_a_tail_that_underflows_is_still_shown():
    table = dist("t", 60, df=5000).table("tails")
    assert "2.63 × 10⁻⁵⁹¹" in table  # mpmath gives log10 p = -590.5797065.
    assert "> .9999999" in table


@pytest.mark.parametrize(
    ("given", "expected"),  # Exercises of van den Berg and of Butts, recomputed in 40 digits.
    [
        ({"b": 1.893, "se": 0.267, "n": 28}, {"df": 26, "p_value": 1.57548191113e-7}),
        (
            {"b": 0.009, "se": 0.001, "n": 25, "alternative": "greater"},
            {"p_value": 2.68396655538e-9, "conf_high": None},
        ),
        ({"b": 0.0925, "se": 0.0075, "n": 19, "level": 0.9}, {"conf_low": 0.0794529495544}),
        ({"b": 18.13, "se": 2.6, "n": 90, "predictors": 2}, {"critical_value": 1.98760828159}),
        ({"b": 0.3, "se": 0.1, "n": 102, "null": 0.1}, {"p_value": 0.0482121787311}),
        ({"b": 0.05, "se": 0.1, "normal": True}, {"margin": 0.195996398454, "df": None}),
        ({"r": -0.385, "n": 100}, {"statistic": -4.12963171721, "p_value": 7.64756800605e-5}),
    ],
)
def test_textbook_exercises(given, expected):
    numbers = summary(**given).to_dict()
    assert {key: numbers[key] for key in expected} == {
        key: value and pytest.approx(value, rel=1e-10, abs=0) for key, value in expected.items()
    }


def test_the_sentence_for_a_coefficient():
    assert summary(b=1, se=0.5, n=102).apa().strip() == (
        "In a two-sided test at α = .05, the coefficient was significantly different from zero, "
        "b = 1.00, SE = 0.50, 95% CI [0.01, 1.99], t(100) = 2.00, p = .048 (see Table 1 and "
        "Figure 1)."
    )


@pytest.mark.parametrize("case", R["correlations"])
def test_a_correlation_matches_cor_test(case):
    numbers = summary(**case["given"]).to_dict()
    found = [numbers[key] for key in ("statistic", "p_value", "conf_low", "conf_high")]
    assert found == pytest.approx(case["expected"], rel=1e-11)


def test_an_interval_that_disagrees_with_the_test_is_explained():
    # At n = 10, t rejects from r = .632, while Fisher's interval excludes 0 from r = .630.
    assert "approximate" in summary(r=0.631, n=10).apa()
    assert "approximate" not in summary(r=0.7, n=10).apa()


@pytest.mark.parametrize(
    ("r", "n", "text"),  # With one df, r = .5 is an angle of 30° and p = 1 - 30/90.
    [(-1, 10, "r = −1.00"), (0.5, 2, "r = .50"), (0.5, 3, "r = .50, t(1) = 0.58, p = .667")],
)
def test_a_correlation_says_only_what_is_defined(r, n, text):
    assert str(r_statistics(correlation_test(r, n))) == text


def test_moments_give_the_regression_of_the_data():
    numbers, expected = summary(**TABLE, outcome="y").to_dict(), R["regression"]
    keys = ["estimate", "std_error", "statistic", "p_value", "conf_low", "conf_high"]
    rows = pd.DataFrame(numbers["coefficients"])
    np.testing.assert_allclose(rows[keys], expected["coefficients"], rtol=1e-10)
    np.testing.assert_allclose(rows["beta"][1:], expected["betas"], rtol=1e-10)
    assert [t["sum_sq"] for t in numbers["terms"]] == pytest.approx(expected["sums_of_squares"])
    assert {key: numbers["fit"][key] for key in expected["fit"]} == pytest.approx(expected["fit"])
    assert numbers["formula"] == "y ~ a + b + c"


def test_every_layout_of_the_matrix_gives_the_same_fit():
    full, names = TABLE["correlations"], TABLE["variables"]
    shuffled = pd.DataFrame(full, names, names).iloc[::-1, [2, 0, 3, 1]]
    triangles = [[row[: i + extra] for i, row in enumerate(full)] for extra in (0, 1)]
    for matrix in [*triangles, triangles[0][1:], np.array(full), shuffled]:
        numbers = summary(**TABLE | {"correlations": matrix}, formula="y ~ c + a").to_dict()
        found = [row["estimate"] for row in numbers["coefficients"]]
        assert found == pytest.approx(R["regression"]["smaller"], rel=1e-11)


@pytest.mark.parametrize(
    "text",
    [
        "Variable,M,SD,1,2,3\n1. stress,17.62,4.34,—,,\n2. sleep,6.81,0.95,−.37**,—,\n"
        "3. age,41.2,9.6,-.03,.02,—\n",
        "Table 1\n\nVariable,n,Mean,Std. Dev.,1.,2.\nstress,120,17.62,4.34,(.85),\n"
        "sleep,120,6.81,0.95,–.37,(.91)\nage,120,41.2,9.6,-.03,.02\nNote. ** p < .01\n",
        "Variable;M;SD;1;2;3\nstress;17,62;4,34;1;-0,37**;-0,03\nsleep;6,81;0,95;;1;0,02\n"
        "age;41,2;9,6;;;1\n",
        "name\tage\tstress\tsleep\tM\tSD\nstress\t-.03\t1\t-.37\t17.62\t4.34\n"
        "sleep\t.02\t-.37\t1\t6.81\t.95\nage\t1\t-.03\t.02\t41.2\t9.6\n",
    ],
    ids=["apa", "reliabilities", "upper-with-commas", "full-by-name"],
)
def test_a_table_as_a_paper_prints_it(tmp_path, text):
    path = tmp_path / "table.md"
    path.write_text(text, encoding="utf-8")
    result, how_made = summary(path, n=120, outcome="stress"), {"data": None, "options": None}
    assert result.to_dict() | how_made == summary(**STRESS).to_dict() | how_made
    assert "Rounding in the inputs" in result.apa("accuracy")
    with pytest.raises(OutputError):
        result.report(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("V,M,1\na,1,\nb,2,.3\n", "headed SD"),
        ("V,M,SD,1,2\na,1,1,,\nb,2,1,.3,\nc,2,1,.1,\n", "'c' has no correlation with 'b'"),
        ("V,M,SD,1,2\na,1,1,,.4\nb,2,1,.3,\n", "two correlations"),
        ("V,M,SD,1\na,1,1,\nb,2,1,ns\n", "holds 'ns'"),
        ("V,M,SD,1,2,3\na,1,1,1,,\nb,2,1,.3,1,\nTotal,3,1,.2,.2,1\n", "--rows 3 if it is data"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, text, message):
    (tmp_path / "table.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        summary(tmp_path / "table.csv", n=50, outcome="a")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"correlations": [[0.9], [0.9, -0.9]]}, "No data could have"),
        ({"correlations": [[0.3], [0.3, 1]]}, "'sleep' and 'age' determine one another"),
        ({"correlations": [[0.6], [0.8, 0]]}, "determine one another"),
        ({"correlations": [[37], [0.1, 0.1]]}, "outside -1 to 1"),
        ({"correlations": [[1, 0.1, 0], [0.2, 1, 0], [0, 0, 1]]}, "differs across"),
        ({"correlations": [0.1, 0.2, 0.3]}, "do not fit 3 variables"),
        ({"correlations": None}, "lacks correlations"),
        ({"sds": [1, 0, 1]}, "SD of 'sleep'"),
        ({"means": [1, 2]}, "3 variables but 2 means"),
        ({"means": [1, 2, float("nan")]}, "finite number"),
        ({"variables": ["stress", "a", "a"]}, "Two variables"),
        ({"n": 3}, "from 4"),
        ({"outcome": "stres"}, "Did you mean 'stress'"),
        ({"formula": "stress ~ age"}, "not both"),
        ({"outcome": None, "formula": "stress ~ age * sleep"}, "needs the data"),
        ({"outcome": None, "formula": "stress ~ log(age)"}, "needs the data"),
        ({"outcome": None, "formula": "stress ~ age - 1"}, "needs the data"),
        ({"outcome": None, "formula": "stress ~ 1"}, "needs the data"),
        ({"b": 1}, "b cannot be used"),
    ],
)
def test_impossible_moments_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        summary(**STRESS | change)


@pytest.mark.parametrize(
    ("function", "given", "message"),
    [
        (summary, {}, "nothing to test"),
        (summary, {"b": 1, "n": 9}, "se is missing"),
        (summary, {"b": 1, "se": 1}, "set normal"),
        (summary, {"b": 1, "se": 1, "n": 2}, "error df"),
        (summary, {"b": 1, "se": 1, "n": 9.5}, "whole number"),
        (summary, {"b": "1", "se": 1, "n": 9}, "finite number"),
        (summary, {"b": 1, "se": 1, "n": 10**400}, "whole number"),
        (summary, {"r": 0.3, "n": 9, "level": 95}, "such as 0.95"),
        (summary, {"r": 0.3, "n": 9, "null": 0.2}, "null cannot be used"),
        (summary, {"r": 0.3, "n": 9, "sheet": "a"}, "sheet cannot be used"),
        (summary, {"r": 0.3, "n": 9, "levle": 0.9}, "Did you mean 'level'"),
        (summary, {"r": 0.3, "n": 9, "alternative": "two.sided"}, "one of 'two-sided'"),
        (dist, {"distribution": "t", "value": 1}, "df is missing"),
        (dist, {"distribution": "t", "df": 5, "p": 0.05}, "either tail"),
        (dist, {"distribution": "normal", "value": 1, "p": 0.05}, "not both"),
        (dist, {"distribution": "normal", "p": 0, "tail": "upper"}, "p cannot be 0"),
        (dist, {"distribution": "F", "value": 1, "df": 5}, "takes df1 and df2"),
        (dist, {"distribution": "F", "value": -1, "df1": 1, "df2": 1}, "0 or more"),
        (dist, {"distribution": "F", "p": 1e-300, "df1": 1, "df2": 1}, "too extreme"),
    ],
)
def test_bad_arguments_get_a_remedy(function, given, message):
    with pytest.raises(InputError, match=message):
        function(**given)
