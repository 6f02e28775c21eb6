"""How much of a scatter a figure shows."""

from dataclasses import replace

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.findings.views import View
from twicefit.formulas.fit.answers import Predictions
from twicefit.formulas.inference.predictors import Quantity
from twicefit.formulas.inference.traces import Trace
from twicefit.reporting.document.plots import Band, Layer, Line, Panel, Points
from twicefit.reporting.style import apa

_FEWEST_CASES = 80
_FEWEST_NEAR, _ENOUGH_SUPPORT = 10, 0.65
_THINNEST_BAND = 0.012
"""As a share of the axis. The line hides a thinner one."""


def framed(panel: Panel, *, is_straight: bool = True) -> tuple[Panel, str]:
    """Leave out a few cases that would take up much of an axis, and say so for the note.

    Straight lines end with the cases that are left. A curve is drawn whole, as its far end may
    be a finding.
    """
    total = len(across := _cases(panel, "x"))
    if total < _FEWEST_CASES:
        return panel, ""
    ends = _bulk(across, [], tail=0.01, margin=0.05, least_share=0.5) if is_straight else None
    if ends and not _slope_rests_beyond(across, ends):
        panel = replace(panel, layers=tuple(_between(each, "x", ends) for each in panel.layers))
    fitted = [each.y for each in panel.layers if isinstance(each, Line)]
    fitted += [y for each in panel.layers if isinstance(each, Band) for y in (each.low, each.high)]
    if ends := _bulk(_cases(panel, "y"), fitted, tail=0.025, margin=0.2, least_share=0.5):
        layers = (_between(x, "y", ends) if isinstance(x, Points) else x for x in panel.layers)
        panel = replace(panel, layers=tuple(layers))
    hidden = total - sum(len(each.x) for each in panel.layers if isinstance(each, Points))
    if not hidden:
        return panel, ""
    which = "most extreme one is" if hidden == 1 else f"{apa.spelled(hidden)} most extreme are"
    return panel, f"Of the {apa.count(total)} points, the {which} not shown."


def _slope_rests_beyond(across: Floats, ends: tuple[float, float]) -> bool:
    """A case weighs in a slope as its squared distance from the mean does."""
    far = across[(across < ends[0]) | (across > ends[1])]
    return bool(((far - across.mean()) ** 2).sum() > len(across) * across.var() / 2)


def within_support(view: View, outcome: Floats) -> tuple[View, int]:
    """End the line for a moderator's value where its cases do, and count those shortened.

    A line is left whole if its cases span most of it and the rest stays among the outcomes.
    """
    series = [trace.series for trace in view.traces]
    moderator = series[0] and series[0].predictor
    if not (isinstance(moderator, Quantity) and isinstance(view.along, Quantity)):
        return view, 0
    probes = np.unique([float(each.value) for each in series if each])
    if len(probes) < 2:
        return view, 0
    reach, is_log = float(np.diff(probes).max()) / 2, view.along.shape == "log"
    across = view.along.variables[0].values[:, 0] if is_log else view.along.values

    low, high = outcome.min(), outcome.max()

    def shortened(trace: Trace) -> Trace:
        assert trace.series
        near = across[np.abs(moderator.values - float(trace.series.value)) <= reach]
        if len(near) < _FEWEST_NEAR:
            return trace
        kept = (trace.x >= near.min()) & (trace.x <= near.max())
        beyond = trace.fitted.estimate[~kept]
        is_wild = ((beyond < low) | (beyond > high)).any()
        if kept.sum() < 2 or (kept.mean() > _ENOUGH_SUPPORT and not is_wild):
            return trace
        fitted = Predictions(**{name: each[kept] for name, each in vars(trace.fitted).items()})
        return replace(trace, x=trace.x[kept], fitted=fitted)

    traces = tuple(map(shortened, view.traces))
    return replace(view, traces=traces), sum(each not in view.traces for each in traces)


def hides_bands(panel: Panel) -> bool:
    """Say whether every band is too narrow to show beside its line."""
    widths = [np.nanmax(each.high - each.low) for each in panel.layers if isinstance(each, Band)]
    heights = [each.y for each in panel.layers if isinstance(each, Points | Line) and len(each.y)]
    if not widths:
        return False
    low, high = panel.y.limits or (min(map(np.nanmin, heights)), max(map(np.nanmax, heights)))
    return bool(max(widths) < _THINNEST_BAND * (high - low))


def _cases(panel: Panel, side: str) -> Floats:
    own = [getattr(each, side) for each in panel.layers if isinstance(each, Points)]
    return own[0] if len(own) == 1 else np.concatenate([[], *own])


def _bulk(
    cases: Floats, kept: list[Floats], *, tail: float, margin: float, least_share: float
) -> tuple[float, float] | None:
    """Bound all but the tails, and all that is `kept`, if that is too small a share of the axis."""
    inner = np.concatenate([np.quantile(cases, [tail, 1 - tail]), *kept])
    low, high = float(np.nanmin(inner)), float(np.nanmax(inner))
    least, most = min(low, cases.min()), max(high, cases.max())
    low, high = max(low - margin * (high - low), least), min(high + margin * (high - low), most)
    return (low, high) if 0 < high - low < least_share * (most - least) else None


def _between(layer: Layer, side: str, ends: tuple[float, float]) -> Layer:
    assert isinstance(layer, Points | Line | Band)
    if isinstance(layer, Points):
        inside: Flags = (getattr(layer, side) >= ends[0]) & (getattr(layer, side) <= ends[1])
        return replace(layer, x=layer.x[inside], y=layer.y[inside])
    order = np.argsort(layer.x)
    grid = layer.x[order]
    start, end = np.clip(ends, grid[0], grid[-1])
    x = np.linspace(start, end, len(grid))
    if isinstance(layer, Line):
        return replace(layer, x=x, y=np.interp(x, grid, layer.y[order]))
    low, high = (np.interp(x, grid, each[order]) for each in (layer.low, layer.high))
    return replace(layer, x=x, low=low, high=high)
