"""The range of an axis and its ticks: few, round, and written out in full."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count, pairwise
from typing import Any, Literal

import numpy as np
from matplotlib import dates
from matplotlib.ticker import MaxNLocator

from twicefit.reporting.document.plots import (
    Band,
    Bars,
    Intervals,
    Layer,
    Line,
    Panel,
    Points,
    Rule,
    Tags,
)
from twicefit.reporting.style import apa

from . import lettering
from .reduction import Cloud

_MARGIN = 0.05
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST_DAY, _LAST_DAY = -719_000, 2_930_000  # Within Python's years 1 to 9999.
_SECOND = 1 / 86_400
# For ticks that are years, months, days, hours, minutes and seconds apart.
_DATE_FORMATS = [
    *("%Y", "%b\n%Y", "%b %d\n%Y"),
    *("%H:%M\n%b %d, %Y", "%H:%M\n%b %d, %Y", "%H:%M:%S\n%b %d, %Y"),
]


@dataclass(frozen=True)
class AxisScale:
    limits: tuple[float, float]
    ticks: list[float]
    labels: list[str]
    is_turned: bool = False
    """Whether the labels stand on end for lack of room."""

    def share(self, value: float) -> float:
        return (value - self.limits[0]) / (self.limits[1] - self.limits[0])


def scale(panel: Panel, side: Literal["x", "y"], room: float) -> AxisScale:
    """Return the scale of an axis that is about `room` points long."""
    axis = getattr(panel, side)
    if axis.categories:
        return _categories(axis.categories, axis.limits, side, room)
    limits = (
        axis.limits if axis.limits and axis.limits[0] != axis.limits[1] else _range(panel, side)
    )
    low, high = sorted(limits)
    if axis.is_date:
        return AxisScale(limits, *_dates(low, high, room))
    heights = [layer.heights for layer in panel.layers if isinstance(layer, Bars)]
    has_counts = bool(heights) and high > 1 and not any((h % 1).any() for h in heights)
    whole = axis.is_whole or (side == "y" and has_counts)
    # A year has no unit, and is seldom an outcome.
    is_of_years = (
        "(" not in axis.label
        and (side == "x" or "Year" in axis.label)
        and low > 1000
        and high < 2500
    )
    for most in range(max(5, min(8, int(room / 22))), 2, -1):
        ticks, labels = _numbers(low, high, most, whole)
        if is_of_years:
            labels = [label.replace(",", "") for label in labels]
        if side == "y" or len(ticks) < 2:
            return AxisScale(limits, ticks, labels)
        spacing = (ticks[1] - ticks[0]) / (high - low) * room
        stride = math.ceil((max(map(lettering.width, labels)) + 8) / spacing)
        if stride == 1:
            break
    kept = slice(ticks.index(0) % stride if 0 in ticks else 0, None, stride)
    return AxisScale(limits, ticks[kept], labels[kept])


def _values(layer: Layer, side: str) -> list[np.typing.ArrayLike]:
    match layer:
        case Points() | Line() | Tags():
            return [getattr(layer, side)]
        case Band():
            return [layer.x] if side == "x" else [layer.low, layer.high]
        case Bars():
            return [layer.edges] if side == "x" else [layer.heights, 0]
        case Intervals():
            is_along = layer.horizontal == (side == "x")
            return [layer.estimates, layer.low, layer.high] if is_along else [layer.positions]
        case Rule():
            return [layer.at] if layer.axis == side else []


def _range(panel: Panel, side: str) -> tuple[float, float]:
    arrays = [np.ravel(values) for layer in panel.layers for values in _values(layer, side)]
    values = np.concatenate([[], *arrays])
    values = values[np.isfinite(values)]
    if not len(values):
        return 0, 1
    low, high = float(values.min()), float(values.max())
    is_flat = high - low <= 1e-13 * abs(high)
    margin = (abs(high) * _MARGIN or 1) if is_flat else (high - low) * _MARGIN
    kinds = {type(layer) for layer in panel.layers}
    if side == "y" and low == 0 and kinds & {Bars, Band} and not kinds & {Points, Cloud}:
        return 0, high + margin  # Bars and shaded tails stand on the axis.
    margin *= 2 if Tags in kinds and side == "y" else 1
    return low - margin, high + margin


def _numbers(low: float, high: float, most: int, whole: bool) -> tuple[list[float], list[str]]:
    # Dividing out the magnitude keeps the locator from taking a tiny range for an empty one.
    unit = 1 if whole else 10.0 ** math.floor(math.log10(high - low))
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole)
    found = np.asarray(locator.tick_values(low / unit, high / unit)) * unit
    step = float(f"{found[1] - found[0]:.2g}")
    decimals = next(d for d in range(-300, 330) if round(step, d) == step)
    ticks = [round(float(t), decimals) for t in found if low - step / 1e6 <= t <= high + step / 1e6]
    if decimals > 6:
        return ticks, [apa.plain(tick, 15) for tick in ticks]
    if 1e6 <= step < 1e12:
        size, word = (1e6, "million") if max(-low, high) < 1e9 else (1e9, "billion")
        return ticks, [f"{apa.plain(tick / size, 15)} {word}" if tick else "0" for tick in ticks]
    return ticks, [apa.fixed(tick, max(decimals, 0)) for tick in ticks]


def _dates(low: float, high: float, room: float) -> tuple[list[float], list[str]]:
    first, last = np.clip([low, high], _FIRST_DAY, _LAST_DAY).tolist()
    last = max(last, first + 4 * _SECOND)  # Ticks are at least a second apart.
    untyped: Any = dates  # matplotlib has no annotations for this module.
    locator = untyped.AutoDateLocator(UTC, minticks=3, maxticks=8)
    found = locator.tick_values(_EPOCH + timedelta(first), _EPOCH + timedelta(last))
    formatter = untyped.ConciseDateFormatter(
        locator, UTC, _DATE_FORMATS, zero_formats=_DATE_FORMATS
    )
    days = np.subtract(found, untyped.date2num(_EPOCH))  # The user may have set another epoch.
    named = zip(days.tolist(), formatter.format_ticks(found), strict=True)
    labels = {day: label for day, label in named if low <= day <= high}
    for stride in count(1):
        ticks = list(labels)[::stride]
        shown = _without_repeats([labels[tick] for tick in ticks])
        widths = np.array([lettering.width(label) + 8 for label in shown])
        if all(np.diff(ticks) / (high - low) * room >= (widths[:-1] + widths[1:]) / 2):
            break
    return ticks, shown


def _without_repeats(labels: list[str]) -> list[str]:
    """Keep a second line, such as the year, only where it changes. A blank keeps the baseline."""
    shown, previous = [], None
    for label in labels:
        first, newline, second = label.partition("\n")
        shown.append(first + newline if second == previous else label)
        previous = second
    return shown


def _categories(
    names: tuple[str, ...], limits: tuple[float, float] | None, side: str, room: float
) -> AxisScale:
    low, high = sorted(limits or (-0.5, len(names) - 0.5))
    shown = [index for index in range(len(names)) if low <= index <= high]
    if side == "y":
        labels = [lettering.wrapped(names[index], room) for index in shown]
        return AxisScale((high, low), [*shown], labels)
    slot = room / (high - low)
    longest = [min(70, max(map(lettering.width, names[i].split()), default=0)) for i in shown]
    labels = [lettering.wrapped(names[i], max([slot - 5, *longest]) + 0.01) for i in shown]
    widths = [0, *map(lettering.width, labels), 0]
    if all(one + other <= 2 * (slot - 3) for one, other in pairwise(widths)):
        return AxisScale((low, high), [*shown], labels)
    line = lettering.height("x")
    shown = shown[:: math.ceil(line / slot)]
    lines = min(3, int(slot / line))
    labels = [
        lettering.wrapped(names[i], 100, most_lines=lines)
        if lines > 1
        else lettering.wrapped(names[i], 65, most_lines=2).replace("\n", " ")
        for i in shown
    ]
    return AxisScale((low, high), [*shown], labels, is_turned=True)
