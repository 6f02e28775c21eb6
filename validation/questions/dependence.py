"""The question whether rows are independent, where the data say that they are not."""

from twicefit.formulas.common.questions import Choice, Question
from twicefit.formulas.data.table import Table
from twicefit.validation.assumptions.grading import SUGGESTIVE
from twicefit.validation.assumptions.independence import find_dependence
from twicefit.validation.assumptions.panels import LastingShocks, find_lasting_shocks
from twicefit.validation.assumptions.repeats import Repeats
from twicefit.validation.assumptions.residuals import Residuals
from twicefit.validation.assumptions.serial import TimeSeries


def dependence_question(residuals: Residuals, table: Table) -> Question | None:
    if residuals.is_scant:
        return None
    repeats, series = find_dependence(residuals, table)
    evidence, choices = [], []
    if shocks := find_lasting_shocks(residuals):
        evidence.append(_of_shocks(shocks))
        meaning = f"what befalls one {shocks.column!r} can last, as is usual in a panel"
        choices.append(Choice(meaning, {"cluster": [shocks.column]}))
    if repeats and repeats.verdict == "problem":
        evidence.append(_of_repeats(repeats))
        meaning = f"rows with the same {repeats.column!r} come from one person, place or group"
        choices.append(Choice(meaning, {"cluster": [repeats.column]}))
    if series and series.correlation.verdict == "problem":
        evidence.append(_of_series(series))
        options = {**series.sorting, "ordered": True}
        choices.append(Choice("the rows follow one another in time", options))
    if not choices:
        return None
    choices.append(Choice("the rows are independent", {"se": "classical"}))
    # HC3 does not exist at leverage 1, and a logistic model's probabilities fix its variances.
    if residuals.is_usable.all() and residuals.model.family == "gaussian":
        meaning = "they are independent, but their variance may differ"
        choices.append(Choice(meaning, {"se": "hc3"}))
    return Question(" ".join([*evidence, "Are the rows independent?"]), tuple(choices))


def _of_shocks(shocks: LastingShocks) -> str:
    return (
        f"Rows with the same {shocks.column!r} have related residuals, even with its fixed effects "
        "removed. Ignoring that would probably make standard errors too small."
    )


def _of_repeats(repeats: Repeats) -> str:
    if repeats.test.p_value >= SUGGESTIVE:
        return (
            f"{repeats.n_rows:,} rows share {repeats.n_groups:,} values of {repeats.column!r}, and "
            "are laid out as repeated measures: one predictor is constant for each value, and "
            "another runs through its rows. Ignoring that could make intervals too narrow."
        )
    return (
        f"{repeats.n_rows:,} rows share {repeats.n_groups:,} values of {repeats.column!r}, and "
        "those with the same value have like residuals (intraclass correlation "
        f"{repeats.intraclass_correlation:.2f}). Ignoring that would make standard errors "
        f"{repeats.errors_are}."
    )


def _of_series(series: TimeSeries) -> str:
    correlation = series.correlation.autocorrelation
    return (
        f"In the order of {' and '.join(map(repr, series.columns))}, each residual is correlated "
        f"with the one before (autocorrelation {correlation:.2f}). Ignoring that would probably "
        f"make standard errors too {'small' if correlation > 0 else 'large'}."
    )
