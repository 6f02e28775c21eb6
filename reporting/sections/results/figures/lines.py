"""Fitted lines or curves, with their bands, over the cases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.findings.views import View
from twicefit.formulas.inference.predictors import Groups, Quantity
from twicefit.formulas.inference.traces import Trace
from twicefit.reporting.document.plots import MOST_DOTS, Axis, Band, Layer, Line, Panel, Points
from twicefit.reporting.document.text import series
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa

from .axes import DODGE, axis_name, dodge, legend_title, outcome_axis, series_label
from .framing import hides_bands

_MOST_TIED_VALUES = 40
_MOST_STRIPES = 11
_CASES_PER_TIED_VALUE = 8
_LEAST_PILE, _LEAST_PILE_SHARE = 5, 0.02
_JITTER = 0.4
_MOST_BANDS = 3
_Steps = tuple[float, float]


def has_bands(voice: Voice, view: View) -> bool:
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


def lines_note(voice: Voice, view: View, panels: Sequence[Panel], jitter: _Steps) -> str:
    is_several = len(view.traces) > 1
    one = "probability" if voice.is_logistic else "mean"
    note = f"Lines are fitted {voice.means}" if is_several else f"The line is the fitted {one}"
    if view.has_separate_slopes:
        note += " from a model with a slope for each group"
    if view.without:
        note += f" from the model without {series(map(voice.names.term, view.without))}"
    elif has_bands(voice, view) and not voice.findings.is_perfect:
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
    if any(isinstance(x, Points) and x.shows_ties for panel in panels for x in panel.layers):
        offset = f"; larger points stand for more {voice.names.cases} with the same values"
    return f"{note}. Points are {points}{offset}."


def _step(values: Floats, most: int = _MOST_TIED_VALUES) -> float:
    """Return the distance between values that are so few that cases hide each other, or else 0."""
    if len(np.unique(values[:1000])) > most:  # This spares sorting them all.
        return 0.0
    distinct = np.unique(values)
    is_crowded = 1 < len(distinct) <= min(most, len(values) / _CASES_PER_TIED_VALUE)
    return float(np.median(np.diff(distinct))) if is_crowded else 0.0


def jitter_steps(view: View) -> _Steps:
    """Return the step of each axis that has few values, as ratings do."""
    if not (cases := [trace.cases for trace in view.traces if trace.cases]):
        return 0.0, 0.0
    across, up = (np.concatenate(each) for each in zip(*cases, strict=True))
    sideways = _step(across)
    upward = _step(up, _MOST_TIED_VALUES if sideways else _MOST_STRIPES)
    # Two or three values lie so far apart that a share of their distance would be a cloud.
    return sideways, upward and min(upward, float(np.ptp(up)) / 6)


def _has_piles(view: View) -> bool:
    """Say whether one dot would hide many cases, as at the ends of two long rating scales."""
    cases = [trace.cases for trace in view.traces if trace.cases]
    total = sum(len(x) for x, _ in cases)
    if total > MOST_DOTS:
        return False
    piles = (np.unique(x + 1j * y, return_counts=True)[1].max(initial=0) for x, y in cases)
    return any(pile >= max(_LEAST_PILE, _LEAST_PILE_SHARE * total) for pile in piles)


def _is_whole(along: Quantity) -> bool:
    """Over a wide range the ticks are whole in any case, and the values need not be read."""
    low, high = along.limits
    return high - low < _MOST_TIED_VALUES and not (along.values % 1).any()


def _jittered(points: Points, steps: _Steps, place: int, n_groups: int) -> Points:
    """Spread tied cases out, each group in its own `place` beside the value."""
    across, up = steps
    if not (across or up):
        return points
    sideways, upward = np.random.default_rng(points.series).uniform(-0.5, 0.5, (2, len(points.x)))
    x = points.x + across * (dodge(place, n_groups) + DODGE / n_groups * sideways)
    return replace(points, x=x, y=points.y + up * _JITTER * upward)


def lines_panel(
    voice: Voice, view: View, along: Quantity, traces: Sequence[tuple[int, Trace]], jitter: _Steps
) -> Panel:
    def layers() -> Iterator[Layer]:
        with_cases = [(number, trace, trace.cases) for number, trace in traces if trace.cases]
        shows_ties = not any(jitter) and _has_piles(view)
        for i, (number, trace, cases) in enumerate(with_cases):
            is_own = not trace.series or isinstance(trace.series.predictor, Groups)
            points = Points(x=cases[0], y=cases[1], is_grey=not is_own, shows_ties=shows_ties)
            if is_own:
                points = replace(points, series=number, label=series_label(voice, trace))
            yield _jittered(points, jitter, i, len(with_cases))
        for number, trace in traces:
            x, fitted = trace.x, trace.fitted
            if has_bands(voice, view):
                yield Band(x=x, low=fitted.conf_low, high=fitted.conf_high, series=number)
            yield Line(x=x, y=fitted.estimate, series=number, label=series_label(voice, trace))
            if _has_prediction_band(voice, view):
                yield from (
                    Line(x=x, y=y, kind="dashed") for y in (fitted.pred_low, fitted.pred_high)
                )

    across = Axis(label=axis_name(voice, along), is_date=along.is_date, is_whole=_is_whole(along))
    if along.shape == "log":
        across = Axis(label=voice.names.axis(along.variables[0]))
    return Panel(
        x=across,
        y=outcome_axis(voice, is_adjusted=view.cases_are_adjusted),
        layers=tuple(layers()),
        legend_title=legend_title(voice, traces),
    )
