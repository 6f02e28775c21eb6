"""The pipeline's two stages."""

import pytest

import twicefit
from support.resampled import survey
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.model.binding import bind
from twicefit.validation import analysis
from twicefit.validation.analysis import analyse
from twicefit.validation.analysis_options import AnalysisOptions


def staged(**options):
    return analyse(bind("y ~ x + z", open_table(survey())), AnalysisOptions(**options))


def calls_of(name, monkeypatch):
    calls, original = [], getattr(analysis, name)

    def counted(*args, **keywords):
        calls.append(args)
        return original(*args, **keywords)

    monkeypatch.setattr(analysis, name, counted)
    return calls


def test_a_mistaken_hypothesis_is_refused_in_the_first_stage():
    with pytest.raises(twicefit.InputError, match="nope"):
        staged(hypotheses=("nope = 0",))


def test_own_questions_are_answered_at_once_and_only_once(monkeypatch):
    calls = [calls_of(name, monkeypatch) for name in ("run_test", "predict_cases", "find")]
    result = twicefit.fit("y ~ x", survey(), test=["x = 1"], predict=["x=2"])
    assert list(map(len, calls)) == [1, 1, 0]
    assert len(result.to_dict()["tests"]) == len(result.to_dict()["predictions"]) == 1
    assert list(map(len, calls)) == [1, 1, 1]


def test_kept_answers_count_in_the_cross_check():
    plain, asked = staged().complete, staged(hypotheses=("x = z",)).complete
    assert asked.cross_check.compared > plain.cross_check.compared


def test_own_questions_are_answered_again_when_the_other_engine_is_published(monkeypatch):
    original = analysis.describe

    def losing_digits(fit, *rest, **named):
        fit.agreement.note("a late quantity", 5)
        return original(fit, *rest, **named)

    monkeypatch.setattr(analysis, "describe", losing_digits)
    calls = calls_of("run_test", monkeypatch)
    begun = staged(hypotheses=("x = z",))
    assert begun.fit.published == "statsmodels"
    assert begun.complete.cross_check.published == "reference"
    assert len(calls) == 2


def test_the_anova_frame_has_a_textbook_s_order_of_columns():
    assert list(twicefit.fit("y ~ x", survey()).anova())[:3] == ["term", "sum_sq", "df"]


def test_the_json_counts_the_exclusions_in_order():
    rows = survey()
    rows.loc[[0, 1], "x"], rows.loc[[1, 2, 3, 4], "w"] = float("nan"), 0
    assert twicefit.fit("y ~ x", rows, weights="w").to_dict()["exclusions"] == [
        {"reason": "missing values", "n": 2},
        {"reason": "zero weight", "n": 3},
    ]
