"""Cut a plot down to what a page can show, so that drawing takes the same time at any n."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from twicefit.formulas.common.arrays import Floats, Integers, runs
from twicefit.reporting.document.plots import (
    MOST_DOTS,
    Axis,
    Band,
    Layer,
    Line,
    Panel,
    Plot,
    Points,
)

DENSITY_NOTE = (
    "Where cases are too many to draw singly, darker shading means more cases; "
    "isolated cases are drawn as points."
)
_COLUMNS, _ROWS = 96, 64  # Under 128, since a bin's number is held in one byte.
_MOST_AROUND_ISOLATED = 4  # In a cell and its eight neighbours.
_STRIPS = 1_500
_CHUNK = 1 << 15  # Small enough for the intermediate arrays to stay in the processor's cache.


@dataclass(frozen=True, kw_only=True, eq=False)
class Cloud(Points):
    """Points counted on a grid; `x` and `y` keep the isolated and the extreme ones."""

    x_edges: Floats
    y_edges: Floats
    counts: Integers


@dataclass(frozen=True)
class _Binned:
    """Finite values on one side of a grid."""

    extremes: Integers
    """The positions of the least and the greatest."""
    edges: Floats
    bins: Integers

    @classmethod
    def of(cls, values: Floats, count: int) -> "_Binned":
        extremes = np.array([values.argmin(), values.argmax()])
        edges = _edges(values[extremes].astype(float), count, is_whole=not (values[:500] % 1).any())
        bins = np.empty(len(values), np.int8)
        per_unit = count / (edges[-1] - edges[0] or 1)
        for chunk in runs(len(values), _CHUNK):
            bins[chunk] = (values[chunk] - edges[0]) * per_unit
        return cls(extremes, edges, bins)


def shows_density(plot: Plot) -> bool:
    return any(_is_crowded(panel, layer) for panel in plot.panels for layer in panel.layers)


def reduced(plot: Plot) -> Plot:
    known: dict[int, _Binned] = {}

    def binned_y(values: Floats) -> _Binned:
        """Bin the residuals once for all the panels that share them."""
        if id(values) not in known:
            known[id(values)] = _Binned.of(values, _ROWS)
        return known[id(values)]

    panels = (
        replace(panel, layers=tuple(_reduced(panel, layer, binned_y) for layer in panel.layers))
        for panel in plot.panels
    )
    return replace(plot, panels=tuple(panels))


def _is_crowded(panel: Panel, layer: Layer) -> bool:
    """A few marked points stay points, even on top of a crowd."""
    sizes = [len(other.x) for other in panel.layers if isinstance(other, Points)]
    return (
        isinstance(layer, Points)
        and sum(sizes) > MOST_DOTS
        and len(layer.x) > MOST_DOTS / (2 * len(sizes))
    )


def _reduced(panel: Panel, layer: Layer, binned_y: Callable[[Floats], _Binned]) -> Layer:
    if isinstance(layer, Points) and _is_crowded(panel, layer):
        shown = _shown(layer, panel.x, panel.y)
        if not len(shown.x):
            return shown
        rows = binned_y(layer.y) if shown is layer else _Binned.of(shown.y, _ROWS)
        return _cloud(shown, _Binned.of(shown.x, _COLUMNS), rows)
    if isinstance(layer, Line) and len(layer.x) > 4 * _STRIPS:
        first, last = _strips(layer.x, layer.y)
        x, y = layer.x, layer.y
        extremes = np.minimum.reduceat(y, first), np.maximum.reduceat(y, first)
        return replace(
            layer,
            x=_woven(x[first], x[first], x[last], x[last]),
            y=_woven(y[first], *extremes, y[last]),
        )
    if isinstance(layer, Band) and len(layer.x) > 4 * _STRIPS:
        first, last = _strips(layer.x, layer.low)
        return replace(
            layer,
            x=_woven(layer.x[first], layer.x[last]),
            low=np.minimum.reduceat(layer.low, first).repeat(2),
            high=np.maximum.reduceat(layer.high, first).repeat(2),
        )
    return layer


def _strips(x: Floats, y: Floats) -> tuple[Integers, Integers]:
    """Return the first and last index of each stretch that stays in one hair-thin strip."""
    strip = x - np.fmin.reduce(x)
    strip = np.floor(strip * (_STRIPS / (np.fmax.reduce(strip) or 1)))
    strip[np.isnan(y) | np.isnan(x)] = -1
    first = np.concatenate([[0], np.flatnonzero(strip[1:] != strip[:-1]) + 1])
    return first, np.append(first[1:], len(x)) - 1


def _woven(*arrays: Floats) -> Floats:
    return np.column_stack(arrays).ravel()


def _shown(points: Points, x_axis: Axis, y_axis: Axis) -> Points:
    shown = np.isfinite(points.x)
    shown &= np.isfinite(points.y)
    for values, axis in ((points.x, x_axis), (points.y, y_axis)):
        if axis.limits:
            shown &= (values >= min(axis.limits)) & (values <= max(axis.limits))
    return points if shown.all() else replace(points, x=points.x[shown], y=points.y[shown])


def _cloud(points: Points, x: _Binned, y: _Binned) -> Cloud:
    def cells(chunk: slice) -> Integers:
        return y.bins[chunk].astype(np.int16) * _COLUMNS + x.bins[chunk]

    chunks, counts = runs(len(x.bins), _CHUNK), np.zeros(_ROWS * _COLUMNS, np.intp)
    for chunk in chunks:
        counts += np.bincount(cells(chunk), minlength=len(counts))
    around = sliding_window_view(np.pad(counts.reshape(_ROWS, _COLUMNS), 1), (3, 3))
    sparse = around.sum(axis=(2, 3)).ravel() <= _MOST_AROUND_ISOLATED
    isolated = [np.flatnonzero(sparse.take(cells(chunk))) + chunk.start for chunk in chunks]
    kept = np.unique(np.concatenate([x.extremes, y.extremes, *isolated]))
    return Cloud(
        x=points.x[kept],
        y=points.y[kept],
        series=points.series,
        label=points.label,
        is_grey=points.is_grey,
        x_edges=x.edges,
        y_edges=y.edges,
        counts=np.where(sparse, 0, counts).reshape(_ROWS, _COLUMNS),
    )


def _edges(values: Floats, count: int, *, is_whole: bool) -> Floats:
    """Centre the outer cells on the extremes, so that no value falls on the last edge."""
    low, high = values.min(), values.max()
    if is_whole and count / 3 <= high - low < 10 * count:
        # Cells that held now one whole number and now two would show as stripes.
        return np.asarray(low - 0.5 + np.ceil((high - low + 1) / count) * np.arange(count + 1))
    step = max((high - low) / (count - 1), 8 * np.spacing(abs(low))) if high > low else 0.01
    return np.asarray(low + step * (np.arange(count + 1) - 0.5))
