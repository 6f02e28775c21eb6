"""Predictions for new cases, in words, a table and a picture."""

import numpy as np

from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.forecasts import Forecasts
from twicefit.formulas.model import FactorVariable
from twicefit.formulas.questions import Fit
from twicefit.formulas.records import Predictions

from . import apa
from .document import Block, Figure, Heading, Paragraph, Row, Table
from .names import Names
from .plots import Axis, Intervals, Panel, Plot
from .questions import errors_note, limit_headings
from .text import Text, Words, cite, join, say, series, styled

_MOST_IN_PROSE, _MOST_IN_FIGURE, _MOST_IN_TABLE, _MOST_INPUTS = 3, 20, 100, 6


def prediction_blocks(found: Forecasts, fit: Fit, names: Names) -> tuple[Block, ...]:
    count = len(found.extrapolated)
    if count <= _MOST_IN_PROSE:
        sentences = [_sentence(found, i, fit, names) for i in range(count)]
    else:
        outside = int(found.extrapolated.sum())
        sentences = [
            say(
                "Predictions were made for {count} new {cases}, of which {outside} outside the "
                "data and so {are}.",
                count=apa.spelled(count),
                cases=names.cases,
                outside="one lay" if outside == 1 else f"{apa.spelled(outside)} lay",
                are="is an extrapolation" if outside == 1 else "are extrapolations",
            )
            if outside
            else say(
                "Predictions were made for {count} new {cases}, all within the range of the data.",
                count=apa.spelled(count),
                cases=names.cases,
            )
        ]
    pointer = say(
        "{table} and {figure} show both kinds of interval.",
        table=cite("predictions"),
        figure=cite("predictions_figure"),
    )
    return (
        Paragraph(join([*sentences, pointer]), key="predictions"),
        _table(found, fit, names),
        _figure(found, fit, names),
    )


def _sentence(found: Forecasts, i: int, fit: Fit, names: Names) -> Text:
    settings = [f"{name} = {value}" for name, value in _inputs(found, i, fit, names).items()]
    where = (
        say("For {settings}", settings=series(settings))
        if 0 < len(settings) <= _MOST_INPUTS
        else f"For new case {i + 1}"
    )
    if np.isnan(found.predictions.estimate[i]):
        return where + say(
            ", the model gives no prediction, because the data hold no such combination."
        )
    outcome = names.variable(fit.model.outcome)
    mean, low, high, least, most = _shown(found.predictions, i)
    text = where + say(", the predicted mean of {outcome} was {mean}", outcome=outcome, mean=mean)
    if not fit.is_perfect:
        text += say(
            ", {interval}; a single new case would be expected in the {prediction}",
            interval=apa.interval(low, high, fit.level),
            prediction=apa.interval(least, most, fit.level, "prediction interval"),
        )
    sentences = [text + "."]
    if found.unlogged and np.isfinite(found.unlogged.pred_high[i]):
        mean, low, high, least, most = _shown(found.unlogged, i)
        sentences.append(
            say(
                "On the original scale, that is a median of {mean}, {interval}, {prediction}.",
                mean=mean,
                interval=apa.interval(low, high, fit.level),
                prediction=apa.interval(least, most, fit.level, "prediction interval"),
            )
        )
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


def _inputs(found: Forecasts, i: int, fit: Fit, names: Names) -> dict[str, str]:
    factors = {v.name: v for v in fit.model.variables if isinstance(v, FactorVariable)}
    shown = {}
    for name, values in found.inputs.items():
        column = fit.model.sample.columns.get(name)
        if name in factors:
            shown[names.variable(factors[name])] = names.level(factors[name], values[i])
        elif isinstance(column, NumericColumn):
            shown[names.column(name)] = (
                apa.date(values[i]) if column.is_date else apa.plain(values[i])
            )
        else:
            shown[names.column(name)] = values[i]
    return shown


def _shown(predictions: Predictions, i: int) -> list[str]:
    """Return the estimate, then the limits of the mean and of a new case, at one precision."""
    error = predictions.std_error[i]
    places = apa.decimals_for(
        (predictions.conf_high[i] - predictions.conf_low[i]) / 4 if np.isnan(error) else error
    )
    values = (
        predictions.estimate,
        predictions.conf_low,
        predictions.conf_high,
        predictions.pred_low,
        predictions.pred_high,
    )
    return [apa.nonzero(each[i], places) for each in values]


def _table(found: Forecasts, fit: Fit, names: Names) -> Table:
    count, inputs = len(found.extrapolated), _inputs(found, 0, fit, names)
    has_inputs = len(inputs) <= _MOST_INPUTS
    rows = []
    for i in range(min(count, _MOST_IN_TABLE)):
        cells: list[Words] = [str(i + 1) + styled("a" * bool(found.extrapolated[i]), "sup")]
        cells += _inputs(found, i, fit, names).values() if has_inputs else ()
        cells += ["—"] if np.isnan(found.predictions.estimate[i]) else _shown(found.predictions, i)
        rows.append(Row(tuple(cells)))
    level = apa.level_percent(fit.level)
    notes = [
        errors_note(fit),
        "Prediction intervals assume normal errors of equal variance."
        if fit.errors != "classical"
        else None,
        "Prediction intervals are for a case of weight 1 where no weight was given."
        if found.assumes_unit_weight
        else None,
        "A dash marks a combination that the data do not cover."
        if np.isnan(found.predictions.estimate[:_MOST_IN_TABLE]).any()
        else None,
        f"The first {_MOST_IN_TABLE} of {apa.count(count)} cases are shown; the JSON report holds "
        "all."
        if count > _MOST_IN_TABLE
        else None,
        say(
            "CI = confidence interval for the mean; PI = prediction interval for one case; *LL* "
            "= lower limit; *UL* = upper limit."
        ),
    ]
    return Table(
        key="predictions",
        title=apa.title_case(f"Predicted {names.variable(fit.model.outcome)} for New Cases"),
        headings=(
            Heading("Case"),
            *(Heading(apa.capitalized(name), align="center") for name in inputs if has_inputs),
            Heading("Prediction"),
            *limit_headings(f"{level} CI"),
            *limit_headings(f"{level} PI"),
        ),
        rows=tuple(rows),
        note=join(notes),
        specific_notes=(styled("a", "sup") + " An extrapolation beyond the data.",)
        if found.extrapolated[:_MOST_IN_TABLE].any()
        else (),
    )


def _figure(found: Forecasts, fit: Fit, names: Names) -> Figure:
    each, level = found.predictions, apa.level_percent(fit.level)
    count = min(len(each.estimate), _MOST_IN_FIGURE)
    shown = np.flatnonzero(~np.isnan(each.estimate[:count]))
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
        for number, (label, offset, low, high) in enumerate(
            [
                (f"Mean, {level} CI", -0.12, each.conf_low, each.conf_high),
                (f"One Case, {level} PI", 0.12, each.pred_low, each.pred_high),
            ]
        )
    )
    cases = Axis(label="New Case", categories=tuple(str(i + 1) for i in range(count)))
    return Figure(
        key="predictions_figure",
        title="Confidence and Prediction Intervals",
        plot=Plot(
            panels=(Panel(x=Axis(label=names.axis(fit.model.outcome)), y=cases, layers=layers),)
        ),
        alt="Each prediction, with its confidence interval and wider prediction interval.",
        note=join(
            [
                say("Cases are numbered as in {table}.", table=cite("predictions")),
                f"The first {count} are shown." if len(each.estimate) > count else None,
            ]
        ),
    )
