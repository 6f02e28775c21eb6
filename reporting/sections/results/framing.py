"""How much of a scatter its vertical axis shows."""

from dataclasses import replace

import numpy as np

from twicefit.reporting.document.plots import Band, Line, Panel, Points
from twicefit.reporting.style import apa

_FEWEST_CASES = 80
_TAIL = 0.025
_MARGIN = 0.2
_WORST_STRETCH = 2.0
_THINNEST_BAND = 0.012
"""As a share of the axis. The line hides a thinner one."""


def framed(panel: Panel) -> tuple[Panel, str]:
    """Cut the axis where a few far cases would flatten the lines, and say so for the note."""
    clouds = [layer.y for layer in panel.layers if isinstance(layer, Points)]
    total = sum(map(len, clouds))
    if total < _FEWEST_CASES:
        return panel, ""
    cases = np.concatenate(clouds)
    fitted = [layer.y for layer in panel.layers if isinstance(layer, Line)]
    fitted += [
        y for layer in panel.layers if isinstance(layer, Band) for y in (layer.low, layer.high)
    ]
    kept = np.concatenate([np.quantile(cases, [_TAIL, 1 - _TAIL]), *fitted])
    low, high = float(np.nanmin(kept)), float(np.nanmax(kept))
    span, least, most = high - low, min(low, cases.min()), max(high, cases.max())
    low, high = (
        max(low - _MARGIN * span, least - span / 20),
        min(high + _MARGIN * span, most + span / 20),
    )
    if not span or most - least < _WORST_STRETCH * (high - low):
        return panel, ""
    hidden = int(np.count_nonzero((cases < low) | (cases > high)))
    verb = "is" if hidden == 1 else "are"
    note = (
        f"Of the {apa.count(total)} points, {apa.spelled(hidden)} {verb} outside the range of the "
        "vertical axis and not shown."
    )
    return replace(panel, y=replace(panel.y, limits=(low, high))), note


def hides_bands(panel: Panel) -> bool:
    """Say whether every band is too narrow to show beside its line."""
    widths = [np.nanmax(each.high - each.low) for each in panel.layers if isinstance(each, Band)]
    heights = [each.y for each in panel.layers if isinstance(each, Points | Line) and len(each.y)]
    if not widths:
        return False
    low, high = panel.y.limits or (min(map(np.nanmin, heights)), max(map(np.nanmax, heights)))
    return bool(max(widths) < _THINNEST_BAND * (high - low))
