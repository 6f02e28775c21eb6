"""What follows a test: which slopes hold, where a curve turns, and what a mediation comes to."""

import re

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

import twicefit


def rows(n=120):
    draw = np.random.default_rng(3)
    x, w, e = draw.normal(size=(3, n))
    return pd.DataFrame({"x": x, "w": w, "e": e, "g": np.resize(["p", "q"], n)})


def told(formula, data, key, **options):
    return str(twicefit.fit(formula, data, se="classical", **options).apa(key))


def test_slopes_get_verdicts_where_a_bend_rules_out_the_regions():
    data = rows().assign(y=lambda d: d.x * (0.8 + d.w) + d.w**2 + d.e)
    text = told("y ~ x * w", data, "x:w")
    assert "Johnson" not in text
    assert "The slope differed significantly from 0 only when w was " in text


def test_groups_are_not_probed_along_an_idle_moderator():
    data = rows().assign(y=lambda d: 2 * (d.g == "q") + d.x + d.e)
    text = told("y ~ g * x", data, "g:x", focal="g")
    assert "did not vary significantly" in text
    assert "percentile" not in text


def test_a_turning_point_and_its_interval_share_a_scale():
    data = rows().assign(x=lambda d: 40 + 10 * d.x, y=lambda d: d.e - (d.x - 42) ** 2 / 50)
    text = told("y ~ x + I(x^2)", data, "x", unit={"x": "thousands of dollars"})
    assert "95% CI [$4" in text.partition("peaked when x was $4")[2]


def test_a_control_of_an_analysis_of_covariance_has_a_difference_and_no_b():
    data = rows().assign(arm=np.repeat(["a", "b", "c"], 40), y=lambda d: (d.arm == "c") + d.e)
    text = told("y ~ arm + g", data, "others", focal="arm")
    assert "difference = " in text
    assert "b = " not in text


def test_a_mediation_ends_in_a_verdict_and_tells_opposed_effects():
    data = rows().assign(m=lambda d: d.x + d.w, y=lambda d: d.m - d.x + d.e)
    result = twicefit.fit("y ~ x", data, focal="x", mediator="m", bootstrap=200)
    assert "thus had opposite signs" in str(result.apa("mediation_effects"))
    assert "are consistent with mediation" in str(result.apa("mediation_assumptions"))


def test_a_curves_slopes_and_their_limits_share_a_scale():
    data = rows().assign(y=lambda d: 50 + 20 * d.x - 3 * d.x**2 + d.e)
    text = told("y ~ x + I(x^2)", data, "x", unit={"y": "thousands of dollars", "x": "years"})
    assert re.search(r"the slope per year was \$2\d,\d+, 95% CI \[\$2\d,\d+, \$2\d,\d+\]", text)


def test_a_log_scale_coefficient_names_its_step_where_the_words_take_another():
    data = rows().assign(y=lambda d: np.exp(d.x / 5 + d.e / 9), x=lambda d: 9000 + 2000 * d.x)
    text = told("log(y) ~ x", data, "x", unit={"x": "dollars"})
    assert "; on the log scale, per dollar, b = " in text


def test_an_interval_stands_beside_its_difference():
    data = pd.DataFrame({"g": list("pppqqq"), "y": [11, 12, 13, 1, 2, 3]})
    # 10 ± 2.776 × √(2/3)
    assert "n = 3), difference = −10.00, 95% CI [−12.27, −7.73]" in told("y ~ g", data, "g")


def test_slopes_over_many_groups_are_summed_up():
    data = rows().assign(k=np.resize([1, 2, 3, 4, 5], 120), y=lambda d: d.k * d.x + d.e / 99)
    text = told("y ~ x * factor(k)", data, "x:factor(k)")
    assert re.search(r"ranged from (1\.00|0\.99)\d* .* 1 to (5\.00|4\.99)\d* .* 5\.", text)


def test_a_lower_terms_slope_keeps_its_sign():
    text = told("y ~ x * g", rows().assign(y=lambda d: d.e - 2 * d.x), "x")
    assert re.search(r"lower for each .*, slope = −.*95% CI \[−.*, −.*\], t\(116\) = −", text)


def test_the_ends_of_set_doses_are_not_called_percentiles():
    data = rows().assign(x=np.resize([0, 1, 2, 3, 4], 120), y=lambda d: d.x**2 + d.e)
    assert "percentile" not in told("y ~ x + I(x^2)", data, "x")


def test_separate_slopes_are_told_before_their_figure():
    data = rows().assign(y=lambda d: d.x * (1 + (d.g == "q")) + d.e)
    text = str(twicefit.fit("y ~ x + g", data, se="classical").apa())
    assert text.index("However, the slope of x differed") < text.index("Figure 1 shows")


def test_focal_groups_get_their_slopes_and_no_main_effects():
    data = rows().assign(y=lambda d: d.x * (1 + 2 * (d.g == "q")) + d.e / 999)
    text = told("y ~ g * x", data, "g:x", focal="g")
    assert re.search(r"The simple slopes, .* were (1\.00|0\.99).* and (3\.00|2\.99)", text)
    assert "main effect" not in text
    assert "The slope was steeper" in told("y ~ x * g", data, "x:g")


def test_a_named_two_by_two_interaction_gets_its_size():
    cells = [(a, b, 5 * a * b + e) for a in (0, 1) for b in (0, 1) for e in (-1, 0, 1)]
    text = told("y ~ a * b", pd.DataFrame(cells, columns=["a", "b", "y"]), "a:b", focal="a:b")
    # 5 ± 2.306 × √(4/3)
    assert re.search(r"difference in differences = 5\.00?, 95% CI \[2\.34?, 7\.(7|66)\]", text)


def test_a_coefficient_per_year_is_not_called_a_difference_in_differences():
    cells = [(1978 + 3 * a, b, 5 * a * b + e) for a in (0, 1) for b in (0, 1) for e in (-1, 0, 1)]
    text = told("y ~ a * b", pd.DataFrame(cells, columns=["a", "b", "y"]), "a:b", focal="a:b")
    assert "in differences" not in text


def test_each_of_three_groups_gets_its_path_to_the_mediator():
    data = rows().assign(arm=np.repeat(["a", "b", "c"], 40), m=lambda d: 2 * (d.arm == "c") + d.w)
    data["y"] = data.m + data.e
    result = twicefit.fit("y ~ arm", data, focal="arm", mediator="m", bootstrap=200)
    text = str(result.apa("mediation_design"))
    assert text.count("The mean m ") == 2
    assert "m was positively associated with y" in text


def test_a_coefficient_in_thousands_says_so():
    data = rows().assign(y=lambda d: 2 * d.x + d.e)
    text = told("y ~ x", data, "x", unit={"y": "thousands of dollars"})
    assert re.search(r"\$[12],\d{3} higher .*; in thousands of dollars, b = [12]\.", text)


def test_nothing_is_opposite_to_an_association_that_is_not_significant():
    data = rows().assign(w=lambda d: d.x + d.w / 2)
    # The noise holds nothing of x or w, so x's coefficient is −0.01 exactly.
    design = np.column_stack([np.ones(120), data.x, data.w])
    left = data.e - design @ np.linalg.lstsq(design, data.e, rcond=None)[0]
    text = told(
        "log(y) ~ x + w", data.assign(y=np.exp(data.w - data.x / 100 + left)), "x", focal="x"
    )
    assert "this association was positive and significant, log-scale b = " in text


def test_a_focal_main_effect_has_its_size_though_not_significant():
    cells = [(a, b, a / 2 + e) for a in (0, 1) for b in (0, 1) for e in (-1, 0, 1)]
    text = told("y ~ a * b", pd.DataFrame(cells, columns=["a", "b", "y"]), "a", focal="a")
    # 0.5 ± 2.306 × √(1/3)
    assert "The difference was 0.50, 95% CI [−0.83, 1.83]." in text


def test_predictors_of_one_unit_keep_one_step():
    data = rows().assign(x=lambda d: 100 * d.x, w=lambda d: 100 * d.w)
    data["y"] = 0.12 * data.x + 0.08 * data.w + data.e
    for key in "xw":
        assert "each 100-kg increase" in told("y ~ x + w", data, key, unit={"x": "kg", "w": "kg"})


def test_pairs_that_a_cited_table_gives_are_only_named():
    cells = [(g, 9 * (g == "s") + e) for g in "pqrs" for e in (-1, 0, 1)]
    text = told("y ~ g", pd.DataFrame(cells, columns=["g", "y"]), "g")
    named = text.partition("three of the six pairwise differences were significant")[2]
    assert "The mean was higher" in named
    assert "CI" not in named


def test_an_interaction_is_told_where_every_difference_has_one_verdict():
    cells = [(a, b, a * (5 + 5 * b) + e) for a in (0, 1) for b in (0, 1) for e in (-1, 0, 1)]
    labels = {"b[0]": "women", "b[1]": "men"}
    text = told("y ~ a * b", pd.DataFrame(cells, columns=["a", "b", "y"]), "a:b", label=labels)
    assert "The difference was larger among men than among women." in text
    assert "at each level of b:" not in text


def test_a_rare_count_takes_no_step_below_one():
    data = rows().assign(k=[1, 1, 2] + [0] * 117, y=lambda d: 5 * d.k + d.e)
    assert "for each additional fall," in told("y ~ k", data, "k", label={"k": "number of falls"})


def test_no_odds_ratio_is_given_for_a_unit_far_beyond_the_data():
    data = rows().assign(y=lambda d: (d.x + d.e > 0) * 1, x=lambda d: 1 + d.x / 100)
    text = str(twicefit.fit("y ~ x", data, family="binomial").apa("x"))
    assert text.count("OR = ") == 1


def test_a_null_finding_that_rests_on_one_case_says_so_at_once():
    data = rows(40).assign(y=lambda d: d.x + d.e)
    data.loc[0, ["x", "y"]] = 9, -4
    text = str(twicefit.fit("y ~ x", data, se="hc3", style="paper").apa())
    caveat = "As reported below, the association with x was significant in a sensitivity analysis."
    assert text.index(caveat) < text.index("The model accounted")


def test_a_logged_predictor_is_named_so_beside_its_interaction():
    data = rows().assign(x=lambda d: np.exp(d.x), y=lambda d: np.exp(d.e))
    assert "between log x and log y" in told("log(y) ~ log(x) * g", data, "log(x):g")


def test_an_earlier_steps_finding_has_its_size_if_there_is_no_other():
    data = rows().assign(y=lambda d: d.x + d.e, v=np.resize([1, 2, 3, 4, 5], 120))
    text = str(twicefit.fit("y ~ x", data, then="w + v", se="classical", style="paper").apa())
    assert "higher for each 1-unit increase in x, b = " in text


def test_two_predictors_that_hide_each_other_are_tested_together():
    data = rows(40).assign(w=lambda d: d.x + d.w / 20, y=lambda d: d.x + d.e)
    expected = smf.ols("y ~ x + w", data).fit()
    assert (expected.pvalues.iloc[1:] > 0.05).all()
    text = told("y ~ x + w", data, "masking")
    assert f"but together they were, F(2, 37) = {expected.fvalue:.2f}," in text
    apart = twicefit.fit("y ~ x + w", rows().assign(y=lambda d: d.e), se="classical")
    assert "together" not in str(apart.apa())


def test_an_opening_that_governs_several_findings_names_none_of_them():
    data = rows().assign(y=lambda d: d.x + d.w + 2 * (d.g == "q") + d.e)
    assert told("y ~ x + w + g", data, "x").startswith("Adjusting for the other predictors,")


def test_a_curve_says_that_it_flattens():
    data = rows().assign(y=lambda d: 9 * d.x - d.x**2 + d.e)
    text = told("y ~ x + I(x^2)", data, "x")
    assert "the fitted curve rose with increasing x, but less steeply at higher values." in text


def test_a_main_effect_claims_no_difference_at_each_level():
    cells = [(a, b, b * (0.1 + 9 * a) + e) for a in (0, 1) for b in (0, 1) for e in (-1, 0, 1)]
    text = told("y ~ a * b", pd.DataFrame(cells, columns=["a", "b", "y"]), "a:b")
    assert "Averaged over a, the mean was higher" in text
