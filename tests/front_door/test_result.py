import pandas as pd
import pytest

import twicefit
from support.command import PENGUINS

MODEL = "body_mass_g ~ flipper_length_mm + sex"


@pytest.fixture(scope="module")
def result():
    labels = {"body_mass_g": "body mass (g)", "flipper_length_mm": "flipper length (mm)"}
    return twicefit.fit(MODEL, PENGUINS, label=labels, cases="penguins")


def test_excluded_rows_are_accounted_for(result):
    # Counted in the file: 11 rows lack sex, and two of them lack everything.
    assert result.apa("cases").startswith(
        "Of 344 penguins, 11 (3.2%) were excluded for missing data on sex (some of them also "
        "lacked body mass or flipper length), leaving N = 333."
    )


def test_descriptives_match_pandas(result):
    complete = pd.read_csv(PENGUINS).dropna()
    mass, by_sex = result.frame("descriptives").iloc[0], result.frame("groups")
    assert (mass["mean"], mass["sd"]) == pytest.approx(
        complete["body_mass_g"].agg(["mean", "std"]).tolist()
    )
    assert by_sex["sd"].tolist() == pytest.approx(
        complete.groupby("sex")["body_mass_g"].std().tolist()
    )
    r = complete["body_mass_g"].corr(complete["flipper_length_mm"])
    assert result.correlations()["r"].item() == pytest.approx(r)


def test_descriptives_keep_their_digits_far_from_zero():
    y = [1000000000000.3, 1000000000000.4, 1000000000000.5]
    assert twicefit.fit("y ~ 1", {"y": y}).frame("descriptives")["sd"].item() == pytest.approx(
        0.1, rel=1e-13
    )


def test_correlations_are_not_tested_when_rows_are_dependent():
    clustered = twicefit.fit(MODEL, PENGUINS, cluster="island")
    assert "p_value" not in clustered.correlations()
    assert "*" not in clustered.table("descriptives")


def test_parts_can_be_had_alone(result):
    assert result.statistic("model").startswith("F(2, 330) = 684.80, p < .001")
    assert "<table" in result.table("coefficients").html()
    assert "*F*(2, 330)" in result.apa("model").markdown()
    assert result.figure("finding").axes[0].get_xlabel() == "Flipper Length (mm)"
    assert "<table" in result._repr_html_()
    assert "An independent refit agreed" in result.apa("summary")
    with pytest.raises(twicefit.InputError, match="Did you mean 'coefficients'"):
        result.table("coeficients")


@pytest.mark.parametrize(
    ("hypothesis", "opening"),
    [
        (
            "flipper_length_mm = 45",
            "The coefficient of flipper length did not differ significantly from 45, b = 46.98",
        ),
        (
            "flipper_length_mm < 45",
            "In a one-sided test, the coefficient of flipper length was not significantly less "
            "than 45",
        ),
        (
            "flipper_length_mm = 30",
            "The coefficient of flipper length was significantly greater than 30",
        ),
        ("flipper_length_mm = 45, sex = 350", "For the coefficients, the joint hypothesis that"),
    ],
)
def test_hypothesis_wording(result, hypothesis, opening):
    assert result.test(hypothesis).apa().startswith(opening)


def test_hypothesis_equals_a_refit_with_the_null_subtracted(result):
    moved = twicefit.fit(
        "I(body_mass_g - 45 * flipper_length_mm) ~ flipper_length_mm + sex", PENGUINS
    )
    assert result.test("flipper_length_mm = 45").p_value == pytest.approx(
        moved.tidy()["p_value"][1]
    )


def test_later_questions_leave_the_result_as_it_was(result):
    before = result.to_dict()
    result.test("sex > 0"), result.predict({"flipper_length_mm": 200, "sex": "male"})
    assert result.permute(99, seed=1).tidy()["p_value"].tolist() == [0.01, 0.01]
    assert result.to_dict() == before


def test_prediction_flags_a_combination_that_no_case_resembles():
    data = pd.DataFrame(
        {"a": range(20), "b": [i + i % 3 for i in range(20)], "y": [i % 7 for i in range(20)]}
    )
    predicted = twicefit.fit("y ~ a + b", data).predict({"a": [10, 1], "b": [11, 18]})
    assert predicted["extrapolated"].tolist() == [False, True]


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"levle": 0.9}, "Did you mean 'level'?"),
        ({"level": "high"}, "must be a finite number"),
        ({"permute": 9.5}, "must be a whole number"),
        ({"label": "mass"}, "names and values"),
        ({"se": "robust"}, "'hc3'"),
    ],
)
def test_bad_keywords_are_refused(options, remedy):
    with pytest.raises(twicefit.InputError, match=remedy):
        twicefit.fit(MODEL, PENGUINS, **options)


def test_a_note_gives_the_fit_and_leaves_the_overall_test_to_the_text():
    assert "N = 333. R² = .81, adjusted R² = .80. Standard errors" in " ".join(
        twicefit.fit(MODEL, PENGUINS, se="hc3").table("coefficients").split()
    )
