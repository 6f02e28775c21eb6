"""Predictions for new cases, in words, a table and a picture."""

import numpy as np

from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.fit.answers import Predictions
from twicefit.formulas.fit.protocols import Inference, is_logistic
from twicefit.formulas.inference.effects import Outcome
from twicefit.formulas.inference.predictions import PredictedCases
from twicefit.formulas.language.syntax import Function, Name
from twicefit.formulas.language.trees import operands
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.reporting.document.blocks import (
    Block,
    Figure,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
)
from twicefit.reporting.document.plots import Axis, Intervals, Panel, Plot
from twicefit.reporting.document.text import Text, Words, cite, join, say, series, styled
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names, with_unit
from twicefit.reporting.style.notes import errors_note, limit_headings, limits_note
from twicefit.reporting.style.units import amount, beside, subject_was

_MOST_IN_PROSE, _MOST_IN_FIGURE, _MOST_IN_TABLE, _MOST_INPUTS = 3, 20, 100, 6


def prediction_blocks(found: PredictedCases, fit: Inference, names: Names) -> tuple[Block, ...]:
    count = len(found.extrapolated)
    sentences: list[Words]
    if count <= _MOST_IN_PROSE:
        sentences = [_sentence(found, i, fit, names) for i in range(count)]
    else:
        outside = int(found.extrapolated.sum())
        reach = "all within the range of the data"
        if outside:
            reach = f"{apa.spelled(outside)} of them by extrapolation beyond the data"
        sentences = [f"Predictions were made for {apa.spelled(count)} new {names.cases}, {reach}."]
    what = "the prediction with its" if count == 1 else "the predictions with their"
    pointer = cite("predictions") + f" gives {what} intervals."
    figure = (
        Paragraph(cite("predictions_figure") + " plots the predictions."),
        _figure(found, fit, names),
    )
    return (
        Paragraph(join([*sentences, pointer]), key="predictions"),
        _table(found, fit, names),
        Section("Plot of the Predictions", figure, is_supplement=True),
    )


def _sentence(found: PredictedCases, i: int, fit: Inference, names: Names) -> Text:
    settings = [
        f"{subject_was(name, unit)} {amount(value, unit)}"
        for name, unit, value in _inputs(found, i, fit, names)
    ]
    where = (
        say("When {settings}", settings=series(settings))
        if 0 < len(settings) <= _MOST_INPUTS
        else f"For new case {i + 1}"
    )
    if np.isnan(found.predictions.estimate[i]):
        return where + say(
            ", the model gives no prediction, because the data hold no such combination."
        )
    centre, name, unit = _predicted(fit, names)
    subject = f", the predicted {centre} {'of ' if is_logistic(fit) else ''}{name} was "
    case = _single_case(found)
    sentences = [where + subject + _sizes(found.predictions, i, fit, unit, case)]
    if found.unlogged and np.isfinite(found.unlogged.pred_high[i]):
        centre, name, unit = _original(fit, names)
        subject = f"This corresponds to a {centre} {name} of "
        sentences.append(subject + _sizes(found.unlogged, i, fit, unit, case))
    if beyond := [names.column(name) for name, flags in found.beyond_range.items() if flags[i]]:
        sentences.append(
            say("This extrapolates beyond the observed range of {columns}.", columns=series(beyond))
        )
    elif found.extrapolated[i]:
        sentences.append(
            say(
                "This is an extrapolation: no analyzed case had so unusual a combination of values."
            )
        )
    return join(sentences)


def _single_case(found: PredictedCases) -> str:
    if found.assumed_weight is None:
        return "a single case"
    if found.assumed_weight == 1:
        return "a single case of weight 1"
    return f"a single case of the mean weight, {apa.significant_digits(found.assumed_weight)}"


def _predicted(fit: Inference, names: Names) -> tuple[str, str, str | None]:
    """Name the centre that the model predicts, what it is the centre of, and the unit."""
    outcome = fit.model.outcome
    if is_logistic(fit):
        return "probability", names.event(outcome), None
    return "mean", names.variable(outcome), names.unit_of(outcome)


def _original(fit: Inference, names: Names) -> tuple[str, str, str | None]:
    """Name the centre that undoing a logarithm gives, what it is the centre of, and the unit."""
    outcome = fit.model.outcome.expression
    original = operands(outcome)[0]
    # Undoing log1p gives the geometric mean of 1 + y, less 1, which is not that of y.
    is_shifted = isinstance(outcome, Function) and outcome.name == "log1p"
    centre = "back-transformed mean" if is_shifted else "geometric mean"
    unit = names.unit(original.column) if isinstance(original, Name) else None
    return centre, names.expression(original), unit


def _sizes(predictions: Predictions, i: int, fit: Inference, unit: str | None, case: str) -> Text:
    """End a sentence with a mean and its intervals."""
    mean, *limits = _shown(predictions, i)
    low, high, *of_case = (beside(each, unit) for each in limits)
    parts = [amount(mean, unit), None if low == high else apa.interval(low, high, fit.level)]
    if not fit.is_perfect and _has_case_interval(fit):
        single = apa.interval(of_case[0], of_case[1], fit.level, "prediction interval")
        parts.append(single + f" for {case}")
    return join(parts, ", ") + "."


def _has_case_interval(fit: Inference) -> bool:
    """One case of a 0/1 outcome is 0 or 1, whatever normal theory says."""
    return Outcome.of(fit.model.outcome).kind != "probability"


def _inputs(
    found: PredictedCases, i: int, fit: Inference, names: Names
) -> list[tuple[str, str | None, str]]:
    """Return the name, unit and value of each input of a case."""
    factors = {v.name: v for v in fit.model.variables if isinstance(v, FactorVariable)}
    shown: list[tuple[str, str | None, str]] = []
    for name, values in found.inputs.items():
        column = fit.model.sample.columns.get(name)
        if factor := factors.get(name):
            shown.append((names.variable(factor), None, names.level(factor, values[i])))
        elif isinstance(column, NumericColumn):
            sampled = column.values[:1000]
            value = apa.ungrouped(
                apa.plain(values[i]), sampled.min(), sampled.max(), names.unit(name)
            )
            value = apa.date(values[i]) if column.is_date else value
            shown.append((names.column(name), names.unit(name), value))
        else:
            shown.append((names.column(name), None, values[i]))
    return shown


def _shown(predictions: Predictions, i: int) -> list[str]:
    """Return the estimate, then the limits of the mean and of a new case, at one precision."""
    error = predictions.std_error[i]
    if np.isnan(error):
        error = (predictions.conf_high[i] - predictions.conf_low[i]) / 4
    spread = (predictions.pred_high[i] - predictions.pred_low[i]) / 4
    is_whole = np.isfinite(spread) and not apa.spread_decimals(spread)
    places = 0 if is_whole else apa.decimals_for(error)
    values = (
        predictions.estimate,
        predictions.conf_low,
        predictions.conf_high,
        predictions.pred_low,
        predictions.pred_high,
    )
    if np.isnan(predictions.pred_low[i]):  # A probability, which must not round to certainty.
        return [apa.proportion(each[i], min(places, 4)) for each in values[:3]]
    return [apa.nonzero(each[i], places) for each in values]


def _table(found: PredictedCases, fit: Inference, names: Names) -> Table:
    count, inputs = len(found.extrapolated), _inputs(found, 0, fit, names)
    has_inputs = len(inputs) <= _MOST_INPUTS
    rows, has_single = [], _has_case_interval(fit)
    tabled, (centre, name, unit) = found.predictions, _predicted(fit, names)
    if found.unlogged and not np.isinf(found.unlogged.pred_high).any():
        tabled, (centre, name, unit) = found.unlogged, _original(fit, names)
    for i in range(min(count, _MOST_IN_TABLE)):
        cells: list[Words] = [str(i + 1) + styled("a" if found.extrapolated[i] else "", "sup")]
        cells += [value for *_, value in _inputs(found, i, fit, names) if has_inputs]
        shown = ["—"] if np.isnan(found.predictions.estimate[i]) else _shown(tabled, i)
        cells += shown if has_single else shown[:3]
        rows.append(Row(tuple(cells)))
    notes = [
        errors_note(fit.errors, fit.model, names, is_perfect=fit.is_perfect),
        "Prediction intervals assume normal errors of equal variance."
        if has_single and not fit.errors.is_classical
        else None,
        f"Where no weight was given, a prediction interval is for {_single_case(found)}."
        if has_single and found.assumed_weight
        else None,
        "A dash marks a combination that the data do not cover."
        if np.isnan(found.predictions.estimate[:_MOST_IN_TABLE]).any()
        else None,
        f"The first {_MOST_IN_TABLE} of {apa.count(count)} cases are shown."
        if count > _MOST_IN_TABLE
        else None,
        limits_note("PI = prediction interval for a single case" if has_single else ""),
    ]
    return Table(
        key="predictions",
        title=apa.title_case(
            f"Predicted {'probability of ' if is_logistic(fit) else ''}{name} for "
            + ("a New Case" if count == 1 else "New Cases")
        ),
        headings=(
            Heading("Case"),
            *(
                Heading(with_unit(apa.capitalized(column), own_unit), align="center")
                for column, own_unit, _ in inputs
                if has_inputs
            ),
            Heading(with_unit(f"Predicted {centre}", unit)),
            *limit_headings(fit.level),
            *(limit_headings(fit.level, "PI") if has_single else ()),
        ),
        rows=tuple(rows),
        note=join(notes),
        specific_notes=(styled("a", "sup") + " An extrapolation beyond the data.",)
        if found.extrapolated[:_MOST_IN_TABLE].any()
        else (),
    )


def _figure(found: PredictedCases, fit: Inference, names: Names) -> Figure:
    each, level = found.predictions, apa.level_percent(fit.level)
    count = min(len(each.estimate), _MOST_IN_FIGURE)
    shown = np.flatnonzero(~np.isnan(each.estimate[:count]))
    has_single = _has_case_interval(fit)
    centre, name, _ = _predicted(fit, names)
    across = (
        apa.title_case(f"{centre} of {name}") if is_logistic(fit) else names.axis(fit.model.outcome)
    )
    kinds = [(f"{centre.title()}, {level} CI", -0.12, each.conf_low, each.conf_high)]
    if has_single:
        kinds.append((f"One Case, {level} PI", 0.12, each.pred_low, each.pred_high))
    layers = tuple(
        Intervals(
            positions=shown.astype(np.float64) + offset,
            estimates=each.estimate[shown],
            low=low[shown],
            high=high[shown],
            horizontal=True,
            series=number,
            label=label,
        )
        for number, (label, offset, low, high) in enumerate(kinds)
    )
    cases = Axis(label="New Case", categories=tuple(str(i + 1) for i in range(count)))
    return Figure(
        key="predictions_figure",
        title="Confidence and Prediction Intervals" if has_single else "Confidence Intervals",
        plot=Plot(panels=(Panel(x=Axis(label=across), y=cases, layers=layers),)),
        alt="Each prediction, with its confidence interval"
        + (" and wider prediction interval." if has_single else "."),
        note=join(
            [
                say(
                    "Points are predictions, and bars are intervals. "
                    "Cases are numbered as in {table}.",
                    table=cite("predictions"),
                ),
                f"The first {count} are shown." if len(each.estimate) > count else None,
            ]
        ),
    )
