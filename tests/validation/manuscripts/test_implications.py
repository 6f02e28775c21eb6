"""Without data. The right values are from R's pt, pf, pchisq, pnorm and qt, or by hand."""

import numpy as np
import pytest
from scipy import stats

from support.manuscripts import checked, judged, statuses, table


@pytest.mark.parametrize(
    ("right", "old", "new", "told"),
    [
        ("t(28) = 2.20, p = .036", ".036", ".063", "p = .036 to .037"),
        ("F(2, 40) = 4.00, p = .026", ".026", ".006", "p = .026"),
        ("χ²(2) = 4.40, p = .111", ".111", ".011", "would not be significant"),
        ("z = 2.10, p = .036", ".036", ".36", "would be significant"),
        ("r(48) = .30, p = .034", ".034", ".004", "p = .031 to .038"),
        ("b = 4.10, SE = 1.20, t(88) = 3.42", "3.42", "4.32", "t = 3.40 to 3.44"),
        ("b = 4.10, SE = 1.20, t(88) = 3.42", "3.42", "-3.42", "opposite signs"),
        ("b = 4.10, SE = 1.20, t(88) = 3.42, 95% CI [1.72, 6.48]", "6.48", "6.84", "upper limit"),
        ("b = 0.69, OR = 2.00", "2.00", "2.20", "OR = 1.98 to 2.00"),
        ("OR = 2.00, 95% CI [1.00, 4.00]", "2.00", "3.00", "off the middle"),
        ("OR = 2.00, 95% CI [1.60, 2.50], p < .001", "< .001", "= .30", "would be significant"),
        # 100(exp(x) - 1) of 0.2 and of its limits, with an SE of 0.05.
        ("difference = 22.1%, 95% CI [10.6%, 34.9%], t(100) = 4.00", "34.9", "39.4", "upper limit"),
        ("F(2, 97) = 12.13, R² = .20", ".20", ".30", "R² = .20"),
        ("F(2, 97) = 12.13, R² = .20, adjusted R² = .18", ".18", ".15", "adjusted R² = .18"),
        ("F(2, 40) = 4.00, ηp² = .17", ".17", ".27", "partial η² = .17"),
        ("t(28) = 1.03, p = .31", ".31", "-.31", "not a possible value"),
        ("r(48) = .30, p = .034", ".30", "1.30", "not a possible value"),
    ],
)
def test_a_slip_is_told_with_the_right_value(tmp_path, right, old, new, told):
    good, bad = checked(tmp_path, f"It rose, {right}.\n\nIt fell, {right.replace(old, new)}.")
    assert (good["status"], bad["status"]) == ("agrees", "inconsistent")
    assert told in bad["reason"]
    assert bad["where"] == "line 3"


@pytest.mark.parametrize(
    "text",
    [
        "b = 0.03, SE = 0.01, t(50) = 6.90",
        "t(60) = 1.90, p = .031",
        "One-sided, t(60) = 1.90, p = .031",
        "With Bonferroni's correction, t(30) = 2.5, p = .054",
        "With Greenhouse-Geisser's correction, F(2, 40) = 4.0, p = .041",
        "z = -2.75, p = .997",
        "The slope differed from 0.1, b = 0.0810, SE = 0.0078, t(520) = -2.46",
        "By Tukey's method, b = -87.6, SE = 46.4, 95% CI [-196.8, 21.5], t(330) = -1.89",
        "t(30) = 8.0, p = .0001",
        "r(30) = .36, p = .049",
        "β = .30, SE = 1.20, t = 3.1",
        "OR = 1.8, 95% CI [1.2, 2.7]",
        "By the bootstrap, b = .20, SE = .08, 95% CI [.07, .41]",
        "R² = .10, 95% CI [.02, 1.00]",
        "b = 1.00, SE = 0.50, 90% CI [0.18, 1.82]",
        "With robust standard errors, F(2, 97) = 9.00, R² = .20",
        "F(3, 90) = 11.27, p < .001, within R² = .27 (R² = .30 including the fixed effects)",
        "ΔR² = .05, F(1, 96) = 6.40, R² = .25",
        "b = 0.42, SE = 0.20, Wald = 4.4, p = .04",
        "Fs(1, 30) < 1.2, ps > .2",
        "p < 0,05 and OR = 1,340; IC95% 0,980-1,830",
    ],
)
def test_no_false_alarm(text):
    assert "inconsistent" not in statuses(text)


def test_truly_rounded_results_are_never_flagged_and_wrong_ones_are():
    generator = np.random.default_rng(1)
    right, wrong = [], []
    for _ in range(300):
        df, places = int(generator.integers(5, 500)), int(generator.integers(1, 5))
        se, t = generator.uniform(0.06, 3), generator.uniform(-3, 3)
        b, p, margin = t * se, 2 * stats.t.sf(abs(t), df), stats.t.isf(0.025, df) * se
        limits = f"95% CI [{b - margin:.{places}f}, {b + margin:.{places}f}]"
        text = f"b = {b:.{places}f}, SE = {se:.{places}f}, {limits}, t({df}) = {t:.2f}, p = "
        right.append(f"{text}{p:.3f}")
        wrong.append(f"{text}{p + 0.02 if p < 0.9 else p - 0.02:.3f}")
    assert statuses("\n\n".join(right)) == ["agrees"] * 300
    found = statuses("\n\n".join(wrong))
    assert "agrees" not in found
    assert found.count("inconsistent") >= 295  # A few happen to fit a one-sided test.


def test_a_correction_excuses_nothing_among_tests_that_are_plainly_uncorrected():
    plain = "t(28) = 2.20, p = .036. " * 3
    text = "Bonferroni's correction was used.\n\nPairwise, {}t(30) = 2.5, p = .054"
    assert statuses(text.format(""))[-1] == "unchecked"
    assert statuses(text.format(plain))[-1] == "inconsistent"


def test_stars_are_held_to_the_table_s_own_key():
    rows = ("Predictor | b | SE | z", r"Age | 0.44\* | 0.20 | 2.20")  # p = .028
    assert statuses(table(*rows, note=r"\*p < .05")) == ["agrees"]
    assert statuses(table(*rows, note=r"\*p < .01")) == ["inconsistent"]


def test_an_analysis_of_variance_adds_up():
    def effect(row):
        rows = ("Source | SS | df | MS | F | p", row, "Error | 80.00 | 40 | 2.00 | | ")
        return judged(table(*rows))[0]

    assert effect("Dose | 16.00 | 2 | 8.00 | 4.00 | .026").status == "agrees"
    slipped = effect("Dose | 16.00 | 2 | 9.00 | 4.00 | .026")
    assert {each.rule for each in slipped.contradictions} == {"mean_sq", "F from mean squares"}


@pytest.mark.parametrize(
    ("method", "result", "status"),
    [
        # With the least ε, pf(9.56, 1, 13) leaves .009.
        ("Greenhouse-Geisser", "F(2, 26) = 9.56, p = .005", "unchecked"),
        ("Greenhouse-Geisser", "F(2, 26) = 9.56, p = .050", "inconsistent"),
        ("Greenhouse-Geisser", "F(3, 8) = 7.35, p = .031", "inconsistent"),
        ("Greenhouse-Geisser", "F(1.4, 18.2) = 9.56, p = .008", "inconsistent"),
        ("Wilcoxon", "z = 2.34, p = .030", "unchecked"),
        ("Wilcoxon", "b = 0.234, SE = 0.100, z = 2.34, p = .030", "inconsistent"),
    ],
)
def test_a_method_excuses_only_what_it_could_have_caused(method, result, status):
    assert statuses(f"We used {method}'s method.\n\nIt rose, {result}.") == [status]


def test_a_correction_is_weighed_against_the_like_tests_of_other_passages():
    plain = "Pairwise, t(28) = 2.20, p = .036.\n\n" * 3
    text = f"Bonferroni's correction was used.\n\n{plain}Pairwise, t(30) = 2.5, p = .054"
    assert statuses(text)[-1] == "inconsistent"
    assert statuses(f"{text}, by Bonferroni's method.")[-1] == "unchecked"
