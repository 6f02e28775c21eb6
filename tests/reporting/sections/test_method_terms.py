"""The Method names the outcome, the predictors and their interactions in words."""

import numpy as np
import pytest

import twicefit

_LABELS = {"y": "spending on food", "a": "age", "b": "pay", "c": "rent", "d": "debt"}


def _method(formula, label=_LABELS, **options):
    random = np.random.default_rng(3)
    data = {name: random.normal(size=120) for name in "yabcd"}
    data["won"] = random.integers(0, 2, 120)
    return twicefit.fit(formula, data, label=label, se="classical", **options).apa("analysis")


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("a", "predictor was age"),
        ("a * b", "predictors were age, pay, and their interaction"),
        ("c + a * b", "predictors were age, pay, their interaction, and rent"),
        ("a * b * c", "predictors were age, pay, rent, and all their interactions"),
        ("(a + b + c)^2", "predictors were age, pay, rent, and all their two-way interactions"),
        (
            "a * b * c + d",
            "predictors were age, pay, rent, debt, and all interactions among age, pay, and rent",
        ),
        (
            "a * (b + c)",
            "predictors were age, pay, rent, and the interactions of age with pay and rent",
        ),
        (
            "a * (b + c + d)",
            "predictors were age, pay, rent, debt, and the interactions of age with each of the "
            "others",
        ),
        (
            "a * b + c * d",
            "predictors were age, pay, rent, debt, the interaction between age and pay, and the "
            "interaction between rent and debt",
        ),
    ],
)
def test_interactions_are_listed_exactly_and_briefly(terms, expected):
    assert _method(f"y ~ {terms}").startswith(
        "A linear regression was fitted by ordinary least squares. The outcome was spending on "
        f"food, and the {expected}."
    )


def test_a_logistic_model_names_its_event_once():
    assert _method("won ~ a", {"won": "winning"}, family="binomial").startswith(
        "A logistic regression was fitted by maximum likelihood. The model estimated the odds of "
        "winning (coded 1). The predictor was a."
    )


def test_steps_name_the_predictors():
    assert _method("y ~ a + b", then=["a:b"]).startswith(
        "A hierarchical linear regression was fitted by ordinary least squares. The outcome was "
        "spending on food. The predictors were entered as follows: age and pay in Step 1; the "
        "interaction between age and pay in Step 2."
    )
