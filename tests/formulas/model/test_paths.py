"""How --mediator is read, and which mediations are refused."""

import numpy as np
import pytest

import twicefit
from support.mediations import effects, media
from twicefit.formulas.common.errors import InputError
from twicefit.formulas.common.questions import OpenQuestionsError
from twicefit.formulas.model.paths import specify_paths


def formulas(formula, mediators, columns=("y", "x", "w", "z", "m", "k"), **options):
    paths = specify_paths(formula, columns, mediators, **options)
    return [s.text for each in (*paths.mediators, paths.outcome) for s in each.formula.steps]


@pytest.mark.parametrize(
    ("formula", "mediators", "expected"),
    [
        ("y ~ x", ["m"], ["m ~ x", "y ~ x + m"]),
        ("y ~ m + x", ["m"], ["m ~ x", "y ~ m + x"]),
        ("y ~ x + m * w", ["m"], ["m ~ x + w", "y ~ x + m + w + m:w"]),
        ("y ~ x * w", ["m"], ["m ~ x + w + x:w", "y ~ x + w + m + x:w"]),
        ("y ~ x + z", ["m ~ x"], ["m ~ x", "y ~ x + z + m"]),
        ("y ~ x", ["k ~ m", "m"], ["m ~ x", "k ~ m", "y ~ x + m + k"]),
        ("y ~ log(x)", ["sqrt(m)"], ["sqrt(m) ~ log(x)", "y ~ log(x) + sqrt(m)"]),
        ("y ~ . - k", ["m"], ["m ~ x + w + z", "y ~ x + w + z + m"]),
    ],
)
def test_the_models(formula, mediators, expected):
    assert formulas(formula, mediators, focal=["x"]) == expected


def test_mediators_are_the_last_of_hierarchical_steps():
    found = formulas("y ~ z", ["m"], then=["x"], focal=["x"])
    assert found == ["m ~ z + x", "y ~ z", "y ~ z + x", "y ~ z + x + m"]


@pytest.mark.parametrize("name", ["self esteem", "a~b", "m (1-7)", "1"])
def test_a_bare_column_needs_no_backticks(name):
    assert formulas("y ~ x", [name], ("y", "x", name))[0] == f"`{name}` ~ x"


def test_an_unclear_predictor_is_asked_for_and_each_answer_works():
    with pytest.raises(OpenQuestionsError) as stop:
        twicefit.fit("reaction ~ cond + age", media(), mediator="pmi")
    (question,) = stop.value.questions
    results = [
        twicefit.fit("reaction ~ cond + age", media(), mediator="pmi", **choice.options)
        for choice in question.choices
    ]
    assert [r.to_dict()["mediation_method"]["predictor"] for r in results] == ["cond", "age"]


def test_a_focal_mediator_or_interaction_is_not_the_predictor():
    assert specify_paths("y ~ x * w", "yxwm", ["m"], focal=["m", "x:w", "w"]).predictor == "w"


@pytest.mark.parametrize(
    ("predictor", "focal"),
    [("center(age)", "center(age)"), ("log(age + 1)", "log(age+1)"), ("age", "`age`"),
     ("band", "band[b]")],
)  # fmt: skip
def test_the_focal_predictor_may_be_spelled_as_for_any_model(predictor, focal):
    result = twicefit.fit(f"reaction ~ cond + {predictor}", media(), mediator="pmi", focal=focal)
    assert ("band" if predictor == "band" else "age") in (
        result.to_dict()["mediation_method"]["predictor"]
    )


def test_a_reference_level_reaches_every_model_that_has_its_factor():
    result = twicefit.fit(
        "reaction ~ band",
        media(),
        mediator="pmi ~ band * gender",
        focal="band",
        reference={"band": "c", "gender": 2},
    )
    assert "index: pmi | band[a], gender=1 - gender=2" in effects(result)


@pytest.mark.parametrize(
    ("formula", "mediators", "options", "cause"),
    [
        ("reaction ~ cond", ["pim"], {}, "'pim' is not a column. Did you mean 'pmi'"),
        ("reaction ~ cond", ["pmi,import"], {}, "its own --mediator"),
        ("reaction ~ cond", ["pmi ~ cnd"], {}, "Did you mean 'cond'"),
        ("reaction ~ cond", ["reaction"], {}, "is the outcome"),
        ("log(reaction) ~ cond", ["reaction"], {}, "is the outcome"),
        ("reaction ~ cond", ["pmi", "log(pmi)"], {}, "twice"),
        ("reaction ~ cond", ["band"], {}, "'band' is a factor"),
        ("reaction ~ cond", ["gender"], {}, "only two values"),
        ("reaction ~ cond", ["I(pmi > 5)"], {}, "is a factor"),
        ("reaction ~ cond", ["import"], {"reference": {"import": 1}}, "is a factor"),
        ("reaction ~ cond", ["cond"], {}, "No predictor leads"),
        ("reaction ~ cond + age", ["age"], {"focal": "age"}, "'age' is both"),
        ("reaction ~ 1", ["pmi"], {}, "No predictor leads"),
        ("reaction ~ cond", ["pmi ~ cond + reaction"], {}, "circle"),
        ("reaction ~ cond", ["pmi ~ cond + k1", "k1 ~ cond + pmi"], {}, "circle: "),
        ("reaction ~ cond + age", ["pmi ~ age"], {"focal": "cond"}, "predicts no mediator"),
        ("reaction ~ cond", ["pmi", "k1 ~ age"], {"focal": "cond"}, "No path leads"),
        ("reaction ~ pmi", ["pmi ~ cond"], {}, "no direct path"),
        ("reaction ~ 0 + cond", ["pmi"], {}, "no intercept"),
        ("reaction ~ cond * pmi", ["pmi"], {}, "a mediator interacts"),
        ("reaction ~ cond + I(pmi^2)", ["pmi"], {}, "also enters as"),
        ("reaction ~ age + I(age^2)", ["pmi"], {"focal": "age"}, "also enters as"),
        ("reaction ~ cond + I(cond * age)", ["pmi"], {"focal": "cond"}, "also enters as"),
        ("reaction ~ poly(age, 2)", ["pmi"], {}, "is a curve"),
        ("reaction ~ cond * age * gender", ["pmi"], {"focal": "cond"}, "one moderator"),
        ("reaction ~ cond * age + I(cond * 1)", ["pmi"], {"focal": "cond"}, "also enters as"),
        ("reaction ~ factor(age)", ["pmi"], {}, "17 levels"),
        ("reaction ~ cond + copy", ["pmi ~ cond"], {}, "cannot be estimated"),
        ("reaction ~ import + age", ["sum"], {"focal": "age"}, "fits every row exactly"),
        ("reaction ~ cond", ["pmi"], {"cluster": ["row", "seat"]}, "two ways"),
        ("reaction ~ cond", ["pmi"], {"se": "hac", "ordered": True}, "order of the rows"),
        ("reaction ~ cond", ["pmi"], {"bootstrap": 0}, "whole number from 40"),
        ("reaction ~ rare", ["pmi"], {"se": "classical"}, "could not estimate every path"),
        ("reaction ~ cond", ["pmi"] * 11, {}, "limit is 10"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(formula, mediators, options, cause):
    rows = media()
    rows = rows.assign(copy=2 * rows.pmi, sum=rows["import"] + rows.age)
    rows["row"], rows["seat"] = np.divmod(rows.index, 11)
    rows["rare"] = np.where(rows.index == 0, "one", "rest")
    with pytest.raises(InputError, match=cause):
        twicefit.fit(formula, rows, mediator=mediators, **options).to_dict()
