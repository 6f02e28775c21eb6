"""Direct and indirect effects against R (mediation.R), and against identities of least squares."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import twicefit
from support.mediations import MEDIATIONS, effects, media, mediate, mediated
from twicefit.formulas.common.errors import CrossCheckError
from twicefit.formulas.statsmodels_engine.derived import StatsmodelsDerivations
from twicefit.formulas.statsmodels_engine.engine import StatsmodelsEngine
from twicefit.validation.reference.derived import ReferenceDerivations

R = json.loads(Path(__file__).with_name("mediation.json").read_text(encoding="utf-8"))


def column(result, key):
    return {term: row[key] for term, row in effects(result).items()}


@pytest.mark.parametrize("name", R["lavaan"])
def test_every_effect_is_lavaans(name):
    for key, expected in R["lavaan"][name].items():
        assert column(mediated(name), key) == pytest.approx(expected, abs=1e-6)


def test_effects_and_interval_are_psychs():
    rows, psych = effects(mediated("basic")), R["psych"]
    found = [rows[term]["estimate"] for term in ("total", "direct", "pmi")]
    assert found == pytest.approx(
        [psych[key] for key in ("total", "direct", "indirect")], rel=1e-11
    )
    indirect = rows["pmi"]
    assert indirect["std_error"] == pytest.approx(psych["std_error"], rel=0.04)
    for end, limit in zip(("conf_low", "conf_high"), psych["limits"], strict=True):
        assert abs(indirect[end] - limit) < 3 * indirect[f"{end}_mc_error"] < 0.03


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("hc3", {"se": "hc3"}),
        ("cr1", {"se": "cr1", "cluster": "age"}),
        ("weights", {"se": "classical", "weights": "age"}),
    ],
)
def test_every_path_has_the_chosen_errors(kind, options):
    result = mediate("basic", **options)
    rows = effects(result) | effects(result, "mediation_paths")
    for term, expected in R["sandwich"][kind].items():
        assert [rows[term]["estimate"], rows[term]["std_error"]] == pytest.approx(
            expected, rel=1e-9
        )


@pytest.mark.parametrize("name", ["parallel", "serial", "four_in_parallel", "three_in_series"])
def test_the_paths_add_up_to_the_regression_without_mediators(name):
    rows = effects(mediate(name, weights="age"))
    assert rows["total"]["method"] == "t"
    parts = [row["estimate"] for row in rows.values() if row["kind"] in ("direct", "indirect")]
    assert sum(parts) == pytest.approx(rows["total"]["estimate"], rel=1e-11)


def test_a_mediator_of_unequal_variance_gets_robust_errors_of_its_own():
    d, e = np.random.default_rng(0).normal(size=(2, 300))
    x = np.repeat([0, 1], [250, 50])
    rows = {"x": x, "m": (m := x + d * (1 + 3 * x)), "y": m + e}
    chosen, robust, classical = (
        twicefit.fit("y ~ x", rows, mediator="m", se=se) for se in (None, "hc3", "classical")
    )
    for like, key, term in [
        (robust, "mediation_paths", "x -> m"),
        (robust, "mediation", "total"),
        (classical, "mediation_paths", "m -> y"),
    ]:
        assert effects(chosen, key)[term] == effects(like, key)[term]
    told = "except for the total effect and the model of m, where unequal variance"
    assert told in " ".join(str(chosen.apa("method")).split())
    assert "HC3" not in str(classical.apa("method"))


def test_the_mediation_alone_is_the_reports():
    assert mediated("serial").mediation().equals(mediated("serial").frame("mediation"))
    with pytest.raises(twicefit.InputError, match="has no mediator"):
        twicefit.fit("reaction ~ cond", media()).mediation()


def test_a_predictors_groups_come_in_their_natural_order():
    rows = media()
    rows["band"] = rows.band.map({"a": "0 mg", "b": "5 mg", "c": "10 mg"})
    totals = [term for term in effects(mediate("factor", rows)) if term.startswith("total")]
    assert totals == ["total | band[5 mg]", "total | band[10 mg]"]


def test_conditional_effects_can_stand_one_sd_from_the_mean():
    result, age = mediate("model_7", probes="sd", se="classical"), media().age
    known = R["lavaan"]["model_7"]["estimate"]
    line = [
        known["pmi | age=24"] + known["index: pmi"] * (age.mean() + k * age.std() - 24)
        for k in (-1, 0, 1)
    ]
    found = [row["estimate"] for row in effects(result).values() if row["kind"] == "indirect"]
    assert found == pytest.approx(line, abs=1e-5)
    told = " ".join(str(result.apa("mediation_effects")).split())
    assert "when age was 18.83," in told
    assert "the mean of age and one SD to each side" in told


def test_a_total_that_is_no_coefficient_is_resampled():
    assert effects(mediated("unlike_covariates"))["total"]["method"] == "percentile"


def test_groups_are_standardized_by_the_outcome_alone():
    row = effects(mediated("basic"))["pmi"]
    assert row["standardized"] == pytest.approx(row["estimate"] / media().reaction.std())


@pytest.mark.parametrize("name", ["simple", "model_7", "model_14", "serial"])
def test_the_mediators_units_change_nothing(name):
    rows = media()
    moved = mediate(name, rows.assign(pmi=1e4 - 250 * rows.pmi), se="classical")
    for key in ("estimate", "conf_low", "conf_high", "standardized"):
        assert column(moved, key) == pytest.approx(column(mediated(name), key), rel=1e-7)


def test_slopes_within_groups_are_the_same_paths_however_they_are_coded():
    nested = twicefit.fit(
        "reaction ~ cond", media(), mediator="pmi ~ factor(gender) / cond", focal="cond"
    )
    crossed = mediated("two_groups_moderate")
    assert column(nested, "estimate") == pytest.approx(column(crossed, "estimate"))


def test_all_models_share_the_rows_that_every_one_can_use():
    rows = media()
    rows.loc[:4, "pmi"], rows.loc[10:12, "age"] = np.nan, np.nan
    result = mediate("model_7", rows)
    assert [each["n"] for each in result.to_dict()["mediation_models"]] == [115, 115]
    assert effects(result) == effects(mediate("model_7", rows.dropna()))


def test_a_mediator_called_total_keeps_a_row_of_its_own():
    rows = media().rename(columns={"pmi": "total"})
    result = twicefit.fit("reaction ~ cond", rows, mediator="total")
    assert list(effects(result)) == ["total", "direct", "`total`"]


def test_two_equal_routes_have_a_contrast_of_zero_and_pass_the_cross_check():
    rows = media()
    swapped = rows.assign(pmi=rows["import"], **{"import": rows.pmi})
    both = {name: [*rows[name], *swapped[name]] for name in rows}
    result = mediate("parallel", both, se="classical")
    assert effects(result)["pmi - import"]["estimate"] == pytest.approx(0, abs=1e-14)
    assert result.to_dict()["cross_check"]["published"] == "statsmodels"


@pytest.mark.parametrize("engine", [StatsmodelsDerivations, ReferenceDerivations])
@pytest.mark.parametrize("is_standardised", [False, True])
@pytest.mark.parametrize("term", ["import -> pmi", "total indirect", "import - pmi"])
def test_a_fault_planted_in_a_product_is_caught(engine, is_standardised, term, monkeypatch):
    right = engine._multiplied

    def wrong(self, request):
        answer = right(self, request)
        is_planted = (request.term, request.is_standardised) == (term, is_standardised)
        if is_planted and len(request.added[0]) > 1:
            return replace(answer, estimate=answer.estimate * (1 + 1e-7))
        return answer

    monkeypatch.setattr(engine, "_multiplied", wrong)
    with pytest.raises(CrossCheckError, match=f"effect {term}"):
        mediate("serial").to_dict()


@pytest.mark.parametrize("name", MEDIATIONS)
def test_a_fault_planted_in_a_mediators_path_is_caught(name, monkeypatch):
    right = StatsmodelsEngine.estimates

    def wrong(self, *arguments):
        return [
            replace(row, estimate=row.estimate * (1 + 1e-7)) if "-> pmi" in row.term else row
            for row in right(self, *arguments)
        ]

    monkeypatch.setattr(StatsmodelsEngine, "estimates", wrong)
    with pytest.raises(CrossCheckError, match="-> pmi"):
        mediate(name).to_dict()
