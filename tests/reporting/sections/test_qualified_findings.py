"""Findings that hold only so far, or that something else in the paper would seem to contradict."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import twicefit
from twicefit.reporting.document.assembly import walk
from twicefit.reporting.document.blocks import Figure

NOISE = np.random.default_rng(1).normal(size=(4, 240))


def fit(formula, data, **options):
    return twicefit.fit(formula, data, style="paper", as_is=True, **{"se": "classical"} | options)


@pytest.mark.parametrize("blocks", ["| block", "+ factor(block)"])
@pytest.mark.parametrize(("gap", "order"), [(5, ("red", "blue")), (-7, ("blue", "red"))])
def test_a_qualified_main_effect_has_a_direction_with_or_without_means(blocks, gap, order):
    rows = pd.DataFrame(
        {
            "block": np.repeat(np.arange(12), 4),
            "soil": np.resize(["dry", "dry", "wet", "wet"], 48),
            "light": np.resize(["blue", "red"], 48),
        }
    )
    rows["y"] = NOISE[0, :48] + (rows.light == "red") * (gap + 3 * (rows.soil == "wet"))
    told = "Averaged over soil, the mean was higher in the {} group than in the {} group."
    assert told.format(*order) in fit(f"y ~ soil * light {blocks}", rows).apa()


def test_a_region_within_the_shared_range_has_no_share_of_all_the_cases():
    group = np.repeat(["a", "b"], 120)
    x = np.resize(np.linspace(0, 10, 120), 240)

    def text(x):
        rows = {"x": x, "g": group, "y": NOISE[0] + (group == "b") * (x - 7)}
        return fit("y ~ x * g", rows, unit={"x": "days"}).apa()

    assert "% of the cases)" in text(x)
    shifted = text(x + 5 * (group == "b"))
    assert "days, within the range that both groups cover (5 to 10 days)." in shifted
    assert "% of the cases)" not in shifted
    apart = text(x + 8.5 * (group == "b"))
    assert "at every value of x that both groups cover (8.5 to 10.0 days)." in apart


@pytest.fixture(scope="module")
def two_curves():
    age = np.linspace(-2, 2, 240)
    dose = np.resize([-2, 2, -1, 1, 0, 0, 1, -1, 2, -2], 240)
    y = 2 * age**2 + 0.5 * dose**2 + 0.5 * NOISE[1] + 0.5 * NOISE[0]
    return {"age": age, "dose": dose, "sleep": NOISE[1], "y": y}


@pytest.mark.parametrize("name", ["age", "dose"])
def test_a_null_slope_beside_curvature_is_only_a_null_linear_association(two_curves, name):
    text = fit("y ~ age + dose + sleep", two_curves, focal=name).apa(name)
    assert f"the linear association between {name} and y was not statistically" in text


def test_so_is_that_of_a_covariate(two_curves):
    text = fit("y ~ age + sleep", two_curves, focal="sleep").apa("others")
    assert "y was not significantly associated with age (as a linear term), b = " in text


def test_a_reversal_that_leaves_no_direction_gives_the_earlier_one():
    # Alone, x rises with y through z; beside z, its slope is exactly −1, or −0.02.
    z, x = NOISE[0], NOISE[0] + 0.5 * NOISE[1]
    design = np.column_stack([np.ones(240), x, z])
    error = NOISE[2] - design @ np.linalg.lstsq(design, NOISE[2], rcond=None)[0]

    def text(slope):
        rows = {"x": x, "z": z, "y": slope * x + 3 * z + error}
        return fit("y ~ x + z", rows, focal="x").apa("x")

    assert "for z, this association was significant in the opposite direction, b = " in text(-1)
    assert "for z, this association was positive and significant, b = " in text(-0.02)


def test_a_slope_that_emerges_is_said_to_have_had_the_other_sign_only_if_it_had():
    z, x = NOISE[0], NOISE[0] + NOISE[1]
    cancelling = -np.var(x, ddof=1) / np.cov(x, z)[0, 1]  # It makes the plain slope of x zero.
    error = NOISE[2] - np.polyval(np.polyfit(x, NOISE[2], 1), x)

    def text(share):
        rows = {"x": x, "z": z, "y": x + share * cancelling * z + error}
        return fit("y ~ x + z", rows, focal="x").apa("x")

    assert "this association was not significant and had the opposite sign, b = −" in text(1.05)
    assert "this association was not significant, b = 0." in text(0.95)


@pytest.mark.parametrize(("level", "is_told"), [(0.9, True), (0.95, False), (0.99, True)])
def test_a_marginal_effect_is_left_out_where_it_would_contradict_the_odds_ratio(level, is_told):
    # statsmodels' Logit: p = .070 for the slope, and .029 for its average marginal effect.
    draw = np.random.default_rng(21)
    x = draw.normal(size=40).round(1)
    y = (draw.random(40) < 1 / (1 + np.exp(-0.7 * x))).astype(int)
    text = fit("y ~ x", {"x": x, "y": y}, family="binomial", level=level).apa("x")
    assert ("average marginal effect" in text) == is_told


def test_a_logistic_moderation_is_told_in_odds_ratios():
    x, w, group = NOISE[0], NOISE[1], np.resize(["boys", "girls"], 240)

    def text(formula, slope):
        rows = {"x": x, "w": w, "g": group, "y": (slope * x + NOISE[2] > 0).astype(int)}
        return fit(formula, rows, family="binomial").apa()

    crossing = text("y ~ x * w", w)
    assert "The odds ratio for x was higher at higher values of w." in crossing
    assert "the odds ratio for x was significantly below 1 when w was below −0." in crossing
    by_group = text("y ~ x * g", np.where(group == "girls", 2, 0.5))
    assert "The association was stronger for girls than for boys." in by_group


def test_a_null_path_from_groups_lies_between_them():
    rows = {
        "g": np.resize(["boys", "girls"], 240),
        "m": np.repeat(NOISE[0, :120], 2),
        "y": NOISE[1],
    }
    text = fit("y ~ g", rows, mediator="m", bootstrap=200).apa("mediation_design")
    assert "The mean m did not differ significantly between girls and boys, b = " in text


def test_crossed_factors_under_fixed_effects_are_drawn_as_the_model_has_them():
    rows = pd.DataFrame(
        {
            "block": np.repeat(np.arange(12), 4),
            "soil": np.resize(["dry", "dry", "wet", "wet"], 48),
            "light": np.resize(["blue", "red"], 48),
        }
    ).drop([0, 4, 9])
    rows["y"] = NOISE[0, :45] + rows.block + 4 * (rows.light == "red") * (rows.soil == "wet")
    result = fit("y ~ soil * light | block", rows)
    assert "Figure 1 shows the means." in result.apa()
    dummies = smf.ols("y ~ soil * light + C(block)", rows).fit()
    expected = [
        dummies.predict(rows.assign(soil=soil, light=light)).mean()
        for soil in ("dry", "wet")
        for light in ("blue", "red")
    ]
    traces = result.analysis.findings.passages[0].view.traces
    assert [mean for each in traces for mean in each.fitted.estimate] == pytest.approx(expected)
    (figure,) = (each for each in walk(result.document.blocks) if isinstance(each, Figure))
    assert str(figure.note) == "Points are estimated means."


@pytest.mark.parametrize(("in_blue", "is_told"), [(-1, True), (2, False)])
def test_a_main_effect_needs_its_own_direction_if_its_simple_effects_disagree(in_blue, is_told):
    soil, light = np.repeat(["dry", "wet"], 120), np.resize(["blue", "red"], 240)
    y = NOISE[0] + (soil == "wet") * np.where(light == "blue", in_blue, 4)
    text = fit("y ~ soil * light", {"soil": soil, "light": light, "y": y}).apa()
    told = "Averaged over light, the mean was higher in the wet group than in the dry group."
    assert (told in text) == is_told


@pytest.mark.parametrize("kind", ["slope", "groups"])
@pytest.mark.parametrize(("turn", "is_steady"), [(0.2, False), (-3, True)])
def test_no_trend_is_told_along_a_moderator_that_turns(kind, turn, is_steady):
    w = np.linspace(-2, 2, 240)
    x = NOISE[1] if kind == "slope" else np.resize([0, 1], 240)
    rows = {"x": x, "w": w, "y": x * (3 + (w - turn) ** 2) + NOISE[0]}
    text = fit("y ~ x * (w + I(w^2))", rows, focal="x").apa()
    assert ("at higher values of w." in text or "at lower values of w." in text) == is_steady


def test_a_null_slope_at_the_mean_is_given_as_any_other_slope():
    x, w = NOISE[0], np.resize([-2, -1, 0, 1, 2], 240)
    text = fit("y ~ x * w", {"x": x, "w": w, "y": (x - x.mean()) * w + NOISE[2]}).apa()
    assert "between w and y was not statistically significant, slope = " in text


def test_a_bound_is_not_rounded_to_a_value_whose_cases_it_counts():
    x, w = NOISE[0], np.resize([-2, -1, 0, 1, 2], 240)
    text = fit("y ~ x * w", {"x": x, "w": w, "y": x * w + NOISE[2]}).apa()
    assert re.search(r"below 0\.0[1-4] \(60% of the cases\)", text)  # Three of the five values.


def test_a_main_effect_that_equal_weights_undo_is_not_both_affirmed_and_denied():
    cells = [("dry", "blue", 100, 0), ("dry", "red", 100, 0.6), ("wet", "blue", 4, 0)]
    cells.append(("wet", "red", 4, -0.4))
    rows = pd.DataFrame(
        [(soil, light, y + (-1) ** i) for soil, light, n, y in cells for i in range(n)],
        columns=["soil", "light", "y"],
    )
    text = fit("y ~ soil * light", rows).apa("light")
    assert text.startswith("The main effect of light was significant, F(1, 204) = ")
    assert "However, with the dry and wet groups weighted equally, the mean y did not" in text


def test_a_group_with_an_empty_cell_is_said_to_have_no_adjusted_mean():
    rows = pd.DataFrame(
        {
            "job": np.repeat(["clerks", "cooks", "managers"], 80),
            "sex": np.resize(["men", "women"], 240),
            "y": NOISE[0] + np.repeat([0, 1, 2], 80),
        }
    )
    told = "No adjusted mean could be estimated for cooks."
    assert told in fit("y ~ job * sex", rows.query("job != 'cooks' or sex == 'men'")).apa()
    assert "could be estimated" not in fit("y ~ job * sex", rows).apa()


def test_a_list_of_pairs_names_the_cases_once():
    rows = {"pet": np.repeat(["a", "b", "c"], 80), "y": NOISE[0] + np.repeat([0, 1, 2], 80)}
    label = {"pet[a]": "with a cat", "pet[b]": "with a dog", "pet[c]": "with a horse"}
    text = fit("y ~ pet", rows, label=label, cases="adults").apa("pet")
    pairs = text.partition("In Tukey-adjusted comparisons")[2]
    assert (pairs.count("for adults with"), pairs.count("for those with")) == (1, 5)


def test_three_groups_get_their_order_and_no_steepest_slope_that_prints_as_a_tie():
    x, kind = np.tile(NOISE[1, :80], 3), np.repeat(["cooks", "clerks", "nurses"], 80)
    error = np.tile(NOISE[0, :80], 3)  # The same in each group, so the slopes differ as set.

    def text(second):
        y = np.repeat([1, 9, 5], 80) + np.repeat([3, second, 1], 80) * x + error
        return fit("y ~ x * job", {"x": x, "job": kind, "y": y}).apa()

    assert "The slope was steepest for cooks and flattest for nurses." in text(2)
    assert "The slope was flattest for nurses." in text(3 - 1e-7)
    assert "p < .001; it was highest for clerks and lowest for cooks." in text(2)


@pytest.mark.parametrize(("sign", "told"), [(1, "higher"), (-1, "more negative")])
def test_a_negative_indirect_effect_that_grows_is_not_called_lower(sign, told):
    x, w = NOISE[0], np.resize([1, 2, 3], 240)
    m = x * w + NOISE[1]
    rows = {"x": x, "w": w, "m": m, "y": sign * m + NOISE[2]}
    result = fit("y ~ x + w", rows, focal="x", mediator="m ~ x * w", bootstrap=200)
    assert f"through m was {told} at higher values of w" in result.apa("mediation_effects")


def test_null_direct_and_total_effects_share_a_sentence():
    rows = {"x": np.resize([0, 1, 2], 240), "m": np.repeat(NOISE[0, :80], 3)}
    rows["y"] = np.repeat(NOISE[1, :80], 3)  # Neither varies with x at all.
    text = fit("y ~ x", rows, mediator="m", bootstrap=200).apa("mediation_effects")
    assert "p > .999, and neither was the total effect, b = " in text
