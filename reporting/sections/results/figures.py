"""Figures of the findings: lines with bands, means with intervals, or the coefficients."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.findings.views import View
from twicefit.formulas.fit.answers import Predictions
from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.means import Comparison, are_observed
from twicefit.formulas.inference.predictors import Groups, Predictor, Quantity
from twicefit.formulas.inference.traces import Trace
from twicefit.reporting.document.blocks import Figure
from twicefit.reporting.document.plots import (
    Axis,
    Band,
    Bars,
    Intervals,
    Layer,
    Line,
    Panel,
    Plot,
    Points,
    Rule,
)
from twicefit.reporting.document.text import Text, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import axis_label

from .estimate_tables import has_means_table
from .framing import framed, hides_bands
from .voice import Voice

_MOST_UPRIGHT = 6
_MOST_NAMED = 30
_MOST_TIED_VALUES = 40
_CASES_PER_TIED_VALUE = 8
_JITTER = 0.2
_DODGE = 0.5
_GREY_SERIES = 6
_MOST_BANDS = 3
_Steps = tuple[float, float]


def view_figure(voice: Voice, passage: Passage, key: str) -> Figure:
    view = passage.view
    assert view
    scale = "outcome"
    if voice.is_logistic:
        view = _rescaled(view, lambda values: 100 * values)
    elif _is_logged(voice) and isinstance(view.along, Groups):
        scale, log_of_base = "geometric mean", voice.findings.outcome.log_of_base
        view = _rescaled(view, lambda values: np.exp(values * log_of_base))
    first = view.traces[0]
    settings = [*filter(None, [first.series]), *first.panel]
    shown: list[Predictor] = [view.along, *(setting.predictor for setting in settings)]
    order = list(dict.fromkeys(trace.series for trace in view.traces))
    panels, jitter = [], _jitter(view)
    for at, group in groupby(view.traces, key=lambda trace: trace.panel):
        traces = [(order.index(trace.series), trace) for trace in group]
        if isinstance(view.along, Groups):
            panel = _means_panel(voice, view.along, traces, len(order))
        else:
            panel = _lines_panel(voice, view, view.along, traces, jitter)
        where = (f"{_axis_name(voice, s.predictor)}: {apa.title_case(voice.cell(s))}" for s in at)
        panels.append(replace(panel, title="; ".join(where) or None))
    cut = ""
    if len(panels) > 1:
        panels = [_sharing_scale(panel, view.traces) for panel in panels]
    elif isinstance(view.along, Quantity):
        is_straight = view.along.is_straight and not voice.is_logistic
        panels[0], cut = framed(panels[0], is_straight=is_straight)
    is_log = isinstance(view.along, Quantity) and view.along.shape == "log"
    across = voice.slope_name(view.along) if is_log else voice.source(view.along)
    by = series([across, *(voice.source(s.predictor) for s in settings)])
    is_means = isinstance(view.along, Groups)
    is_adjusted = _means_are_adjusted(voice, passage)
    subject = voice.mean(scale, adjusted=is_adjusted) if is_means else voice.outcome
    if voice.is_logistic and not is_means:
        subject = voice.mean("outcome")
    title = f"{subject} by {by}"
    if view.cases_are_adjusted and not is_means:
        others = voice.listed(p for p in voice.findings.predictors if p is not view.along)
        title += f", adjusted for {others[0] if len(others) == 1 else 'the other predictors'}"
    if draws_cells(passage) or (
        isinstance(passage.detail, Comparison) and has_means_table(passage.detail)
    ):
        title = f"plot of {title}"  # Its table has the plain title.
    held = voice.adjustment(shown) if is_means else voice.held(shown)
    if view.without or (is_means and not is_adjusted):
        held = Text()
    drawn = voice.means.capitalize() if is_means else "The fitted values"
    verb = "are" if is_means and voice.is_logistic else "were computed"
    marks = _means_note(voice) if is_means else _lines_note(voice, view, panels, jitter)
    has_intervals = voice.means_have_intervals if is_means else _has_bands(voice, view)
    return Figure(
        key=key,
        title=apa.title_case(title),
        plot=Plot(panels=tuple(panels), columns=min(len(panels), 2)),
        alt=f"{drawn} of {voice.outcome} by {by}. {marks}",
        note=join(
            [
                marks,
                cut,
                held and f"Estimates {verb} " + held + ".",
                voice.percentiles(setting.predictor for setting in settings),
                voice.unusual_errors_note if has_intervals else None,
            ]
        ),
    )


def pointer(voice: Voice, passage: Passage, key: str) -> Text:
    """Cite a passage's figure, with the table of cell means that it draws."""
    view = passage.view
    assert view
    means = ("adjusted " if _means_are_adjusted(voice, passage) else "") + _means(voice)
    if draws_cells(passage):
        table = cite(f"means: {passage.topic.name}")
        return table + " and " + cite(key) + f" give the {means} {by_cell(voice, passage)}."
    if isinstance(view.along, Groups):
        shown = means
    elif view.cases_are_adjusted:
        shown = "adjusted association"
    else:
        is_line = view.along.is_straight and not voice.is_logistic
        shown = f"fitted {'line' if is_line else 'curve'}{'s' if len(view.traces) > 1 else ''}"
    return say("{figure} shows the {shown}.", figure=cite(key), shown=shown)


def _is_logged(voice: Voice) -> bool:
    return voice.findings.outcome.kind == "log"


def _means(voice: Voice) -> str:
    return "geometric means" if _is_logged(voice) else voice.means


def _means_are_adjusted(voice: Voice, passage: Passage) -> bool:
    detail = passage.detail
    means = detail.means if isinstance(detail, Comparison | Interaction) else passage.means
    return bool(voice.held(passage.topic.predictors)) and not are_observed(means)


def by_cell(voice: Voice, passage: Passage) -> str:
    return f"for each combination of {series(map(voice.predictor, passage.topic.parts))}"


def draws_cells(passage: Passage) -> bool:
    """Say whether a passage has both a table and a figure of its means in the paper."""
    has_table = isinstance(passage.detail, Interaction) and bool(passage.detail.means)
    return has_table and passage.is_central and bool(passage.view and passage.view.is_featured)


def _rescaled(view: View, convert: Callable[[Floats], Floats]) -> View:
    """Show the outcome as the text does: in percent, or as geometric means."""

    def converted(trace: Trace) -> Trace:
        fitted = Predictions(**{name: convert(each) for name, each in vars(trace.fitted).items()})
        cases = trace.cases and (trace.cases[0], convert(trace.cases[1]))
        return replace(trace, fitted=fitted, cases=cases)

    return replace(view, traces=tuple(map(converted, view.traces)))


def _sharing_scale(panel: Panel, traces: Sequence[Trace]) -> Panel:
    """Give the outcome the same axis in every panel, so that heights can be compared."""
    ends = np.concatenate([(t.fitted.conf_low, t.fitted.conf_high) for t in traces], axis=1)
    low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
    limits = (low - (high - low) / 20, high + (high - low) / 20)
    if panel.y.categories:
        return replace(panel, x=replace(panel.x, limits=limits))
    return replace(panel, y=replace(panel.y, limits=limits))


def _has_bands(voice: Voice, view: View) -> bool:
    is_crowded = len({trace.series for trace in view.traces}) > _MOST_BANDS
    return voice.means_have_intervals and not view.without and not is_crowded


def _has_prediction_band(voice: Voice, view: View) -> bool:
    """One band serves all cases only if they share a variance and are not just 0 or 1."""
    findings = voice.findings
    is_even = findings.errors.is_classical and not findings.model.sample.weights
    is_smooth = findings.outcome.kind not in ("probability", "log odds") and not findings.is_perfect
    first, *others = view.traces
    if others or first.series or view.without or view.cases_are_adjusted:
        return False
    # Limits below 0 for a price or a count would only distract.
    is_impossible = (first.fitted.pred_low < 0).any() and first.cases and first.cases[1].min() >= 0
    return is_even and is_smooth and not is_impossible


def _means_note(voice: Voice) -> str:
    has_bars = voice.means_have_intervals and not voice.findings.is_perfect
    bars = f", and bars are their {voice.ci}s" if has_bars else ""
    if has_bars and voice.findings.errors.is_classical and not voice.is_logistic:
        bars += ", based on the pooled variance"
    return f"Points are estimated {_means(voice)}{bars}."


def _lines_note(voice: Voice, view: View, panels: Sequence[Panel], jitter: _Steps) -> str:
    is_several = len(view.traces) > 1
    one = "probability" if voice.is_logistic else "mean"
    note = f"Lines are fitted {voice.means}" if is_several else f"The line is the fitted {one}"
    if view.has_separate_slopes:
        note += " from a model with a slope for each group"
    if view.without:
        note += f" from the model without {series(map(voice.names.term, view.without))}"
    elif _has_bands(voice, view) and not voice.findings.is_perfect:
        note += (
            f", and bands are their {voice.ci}s"
            if is_several
            else f", and the band is its {voice.ci}"
        )
        note += " (too narrow to be seen)" if all(map(hides_bands, panels)) else ""
    if _has_prediction_band(voice, view):
        level = apa.level_percent(voice.findings.level)
        note += f"; dashed lines bound the {level} prediction interval for a single case"
    if not any(trace.cases for trace in view.traces):
        return f"{note}."
    points = "partial residuals" if view.cases_are_adjusted else "the observed values"
    offset = ", jittered to reduce overlap" if any(jitter) else ""
    return f"{note}. Points are {points}{offset}."


def _label(voice: Voice, trace: Trace) -> str | None:
    return apa.title_case(voice.cell(trace.series)) if trace.series else None


def _axis_name(voice: Voice, predictor: Groups | Quantity) -> str:
    return axis_label(voice.source(predictor), voice.source_unit(predictor))


def _outcome_axis(voice: Voice, *, is_adjusted: bool = False) -> Axis:
    if voice.is_logistic:
        return Axis(label=axis_label(voice.mean("outcome"), "%"))
    return Axis(
        label=("Adjusted " if is_adjusted else "") + voice.names.axis(voice.findings.model.outcome)
    )


def _legend(voice: Voice, traces: Sequence[tuple[int, Trace]]) -> str | None:
    setting = traces[0][1].series
    return _axis_name(voice, setting.predictor) if setting else None


def _dodge(number: int, n_series: int) -> float:
    """Set series side by side, as a share of the distance between neighbouring positions."""
    return _DODGE * (number - (n_series - 1) / 2) / n_series


def _step(values: Floats) -> float:
    """Return the distance between values that are so few that cases hide each other, or else 0."""
    distinct = np.unique(values)
    is_crowded = 1 < len(distinct) <= min(_MOST_TIED_VALUES, len(values) / _CASES_PER_TIED_VALUE)
    return float(np.median(np.diff(distinct))) if is_crowded else 0.0


def _jitter(view: View) -> _Steps:
    """Return the steps of the two axes, if the horizontal one has few values, as ratings do."""
    if not (cases := [trace.cases for trace in view.traces if trace.cases]):
        return 0.0, 0.0
    across = _step(np.concatenate([x for x, _ in cases]))
    return across, across and _step(np.concatenate([y for _, y in cases]))


def _jittered(points: Points, steps: _Steps, place: int, n_groups: int) -> Points:
    """Spread tied cases out, each group in its own `place` beside the value."""
    across, up = steps
    if not across:
        return points
    sideways, upward = np.random.default_rng(points.series).uniform(-0.5, 0.5, (2, len(points.x)))
    x = points.x + across * (_dodge(place, n_groups) + _DODGE / n_groups * sideways)
    return replace(points, x=x, y=points.y + up * _JITTER * upward)


def _lines_panel(
    voice: Voice, view: View, along: Quantity, traces: Sequence[tuple[int, Trace]], jitter: _Steps
) -> Panel:
    def layers() -> Iterator[Layer]:
        with_cases = [(number, trace, trace.cases) for number, trace in traces if trace.cases]
        for i, (number, trace, cases) in enumerate(with_cases):
            is_own = not trace.series or isinstance(trace.series.predictor, Groups)
            points = Points(x=cases[0], y=cases[1], series=_GREY_SERIES)
            if is_own:
                points = replace(points, series=number, label=_label(voice, trace))
            yield _jittered(points, jitter, i, len(with_cases))
        for number, trace in traces:
            x, fitted = trace.x, trace.fitted
            if _has_bands(voice, view):
                yield Band(x=x, low=fitted.conf_low, high=fitted.conf_high, series=number)
            yield Line(x=x, y=fitted.estimate, series=number, label=_label(voice, trace))
            if _has_prediction_band(voice, view):
                yield from (
                    Line(x=x, y=y, kind="dashed") for y in (fitted.pred_low, fitted.pred_high)
                )

    across = Axis(label=_axis_name(voice, along), is_date=along.is_date)
    if along.shape == "log":
        across = Axis(label=voice.names.axis(along.variables[0]))
    return Panel(
        x=across,
        y=_outcome_axis(voice, is_adjusted=view.cases_are_adjusted),
        layers=tuple(layers()),
        legend_title=_legend(voice, traces),
    )


def _means_panel(
    voice: Voice, along: Groups, traces: Sequence[tuple[int, Trace]], n_series: int
) -> Panel:
    shown = getattr(along.variable, "shown_levels", None) or along.levels
    places = np.array([shown.index(level) for level in along.levels])
    labels = tuple(apa.capitalized(voice.names.level(along.variable, x)) for x in shown)
    is_named = len(labels) <= _MOST_NAMED
    horizontal = is_named and len(labels) > _MOST_UPRIGHT
    layers: list[Layer] = []
    for number, trace in traces:
        fitted = trace.fitted
        kept = np.flatnonzero(np.isfinite(fitted.estimate))
        positions = places[trace.x[kept].astype(int)] + _dodge(number, n_series)
        if not is_named:
            kept = kept[np.argsort(fitted.estimate[kept], kind="stable")]
            positions = np.arange(1.0, len(kept) + 1)
        if n_series > 1 and not horizontal:  # Lines that are not parallel show an interaction.
            layers.append(
                Line(
                    x=positions, y=fitted.estimate[kept], series=number, label=_label(voice, trace)
                )
            )
        layers.append(
            Intervals(
                positions=positions,
                estimates=fitted.estimate[kept],
                low=(fitted.conf_low if voice.means_have_intervals else fitted.estimate)[kept],
                high=(fitted.conf_high if voice.means_have_intervals else fitted.estimate)[kept],
                horizontal=horizontal,
                series=number,
                label=_label(voice, trace),
            )
        )
    name = _axis_name(voice, along)
    levels = (
        Axis(label=name, categories=labels) if is_named else Axis(label=f"{name}, Ranked by Mean")
    )
    means = _outcome_axis(voice)
    if _is_logged(voice):
        original = voice.names.expression(voice.original)
        means = Axis(label=axis_label(original, voice.unit("geometric mean")))
    if voice.is_logistic:  # A scale that began above 0 would exaggerate the ratio of two risks.
        top = max(float(np.nanmax(trace.fitted.conf_high)) for _, trace in traces)
        means = replace(means, limits=(0, min(1.1 * top, 100)))
    return Panel(
        x=means if horizontal else levels,
        y=levels if horizontal else means,
        layers=tuple(layers),
        legend_title=_legend(voice, traces),
    )


def coefficient_figure(voice: Voice, key: str = "finding") -> Figure | None:
    """Plot the β's; where no coefficient has one, plot the b's."""
    if voice.is_logistic:
        return None  # Odds ratios in different units cannot be compared by eye.
    step = voice.findings.steps[-1]
    every = zip(step.columns, step.coefficients, step.effect_sizes, strict=True)
    entries = [entry for entry in every if entry[0] not in voice.findings.withheld[-1]]
    rows = [(c, (e.beta, e.beta_low, e.beta_high)) for c, _, e in entries if e.beta is not None]
    kind, symbol = ("standardized", "β") if rows else ("unstandardized", "b")
    slopes = [(c, (r.estimate, r.conf_low, r.conf_high)) for c, r, _ in entries if c.term.variables]
    if not (rows := rows or slopes):
        return None
    shown = rows[:_MOST_NAMED]
    values: Floats = np.array([numbers for _, numbers in shown], dtype=np.float64)
    values = np.where(np.isnan(values), values[:, :1], values)
    intervals = Intervals(
        positions=np.arange(len(shown), dtype=np.float64),
        estimates=values[:, 0],
        low=values[:, 1],
        high=values[:, 2],
        horizontal=True,
    )
    labels = tuple(apa.capitalized(voice.names.coefficient(column)) for column, _ in shown)
    marks = f"Points are {kind} coefficients"
    marks += "." if voice.findings.is_perfect else f", and bars are their {voice.ci}s."
    fewer = (
        f"Only {len(shown)} of the {len(slopes):,} are shown." if len(shown) < len(slopes) else ""
    )
    panel = Panel(
        x=Axis(label=f"{kind.title()} Coefficient ({symbol})"),
        y=Axis(label="Predictor", categories=labels),
        layers=(Rule(axis="x", at=0.0), intervals),
    )
    return Figure(
        key=key,
        title=apa.title_case(f"{kind} coefficients for {voice.outcome}"),
        plot=Plot(panels=(panel,)),
        alt=f"A plot of the coefficients for {voice.outcome}, beside a line at zero. {marks}",
        note=join([marks, "The vertical line marks zero.", fewer, voice.unusual_errors_note]),
    )


def mean_figure(voice: Voice, histogram: tuple[Floats, Floats]) -> Figure:
    heights, edges = histogram
    row = voice.findings.steps[-1].coefficients[0]
    limits = [end for end in (row.conf_low, row.conf_high) if end is not None]
    panel = Panel(
        x=Axis(label=voice.names.axis(voice.findings.model.outcome)),
        y=Axis(label=apa.title_case(f"number of {voice.names.cases}")),
        layers=(
            Bars(edges=edges, heights=heights),
            Rule(axis="x", at=row.estimate, kind="main"),
            *(Rule(axis="x", at=end, kind="dashed") for end in limits),
        ),
    )
    marks = f"The solid line marks the mean, and dashed lines mark its {voice.ci}."
    return Figure(
        key="finding",
        title=apa.title_case(f"distribution of {voice.outcome}"),
        plot=Plot(panels=(panel,)),
        alt=f"A histogram of {voice.outcome}. {marks}",
        note=join([marks, voice.unusual_errors_note]),
    )
