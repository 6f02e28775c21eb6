"""Draw each kind of layer. Series differ in marker and dashes as well as colour."""

import math
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path

from twicefit.formulas.common.arrays import Floats
from twicefit.reporting.document.plots import Band, Bars, Intervals, Line, Points, Rule

from .reduction import Cloud

_INKS = ("#12365c", "#b8480a", "#177a5b", "#8a3f8f", "#8c6d00", "#2f86c0", "#555555")
_TINTS = ("#4d7ba8", "#e08a45", "#45a585", "#b277b6", "#c2a22e", "#6db4e3", "#888888")
_WIDEST_PILE = 11  # Points. A wider one would reach past the axis.
_MARKERS = "os^Dv<>PX"
_DASHES = ((), (6, 2), (1.2, 1.4), (6, 1.6, 1.2, 1.6), (10, 2), (4, 1.4, 1, 1.4, 1, 1.4))
_LINES: dict[str, dict[str, Any]] = {
    "main": {"linewidth": 1.5, "zorder": 4},
    "dashed": {"linewidth": 1, "dashes": (3.5, 2.5), "zorder": 4},
    "faint": {"linewidth": 0.7, "dashes": (), "color": "#8c8c8c", "zorder": 3},
}


def add(axes: Axes, layer: Points | Line | Band | Bars | Intervals | Rule, crowd: int) -> Artist:
    """Draw a layer in a panel of `crowd` points, and return its symbol for the legend."""
    series = 0 if isinstance(layer, Rule) else layer.series
    ink, tint = _INKS[series % len(_INKS)], _TINTS[series % len(_TINTS)]
    marker = _MARKERS[series % len(_MARKERS)]
    match layer:
        case Points(is_grey=True):
            return _points(axes, layer, _TINTS[-1], _MARKERS[0], crowd)
        case Points():
            return _points(axes, layer, tint, marker, crowd)
        case Line():
            style = {"color": ink, "dashes": _DASHES[series % len(_DASHES)], **_LINES[layer.kind]}
            return axes.add_artist(Line2D(layer.x, layer.y, **style))
        case Rule():
            style = {"color": "black", **_LINES[layer.kind]}
            if layer.axis == "x":
                rule = Line2D([layer.at] * 2, [0, 1], transform=axes.get_xaxis_transform(), **style)
            else:
                rule = Line2D([0, 1], [layer.at] * 2, transform=axes.get_yaxis_transform(), **style)
            return axes.add_artist(rule)
        case Band():
            style = {"facecolor": (ink, 0.55) if layer.kind == "strong" else (tint, 0.25)}
            if layer.kind == "hatched":
                style = {"facecolor": "none", "hatch": "////", "edgecolor": ink}
            axes.add_artist(PathPatch(_area(layer), linewidth=0, zorder=2.5, **style))
            return Rectangle((0, 0), 1, 1, linewidth=0, **style)
        case Bars():
            fill = (ink, 0.9) if layer.kind == "strong" else (tint, 0.45)
            style = {"facecolor": fill, "edgecolor": "white"}
            style["linewidth"] = 0.5 if len(layer.heights) <= 80 else 0
            axes.add_artist(PathPatch(_bars(layer), zorder=1, **style))
            return Rectangle((0, 0), 1, 1, **style)
        case Intervals():
            return _intervals(axes, layer, ink, marker)


def _points(axes: Axes, layer: Points, tint: str, marker: str, crowd: int) -> Artist:
    # Points get smaller and paler from 30 to 3,000 of them, unless they are a marked few.
    crowding = min(1, max(0, math.log10(max(min(crowd, 20 * len(layer.x)), 1) / 30) / 2))
    if isinstance(layer, Cloud):
        crowding = 1
        shade = np.log(np.maximum(layer.counts.ravel(), 1)) / math.log(max(layer.counts.max(), 2))
        colours = np.tile(to_rgba(tint), (len(shade), 1))
        colours[:, 3] = np.where(layer.counts.ravel(), 0.35 + 0.65 * shade**1.5, 0)
        corners = np.stack(np.meshgrid(layer.x_edges, layer.y_edges), axis=-1)
        mesh = QuadMesh(corners, facecolors=colours, antialiased=False, linewidths=0, zorder=1.5)
        axes.add_collection(mesh, autolim=False)
    size = (4.6 - 2.4 * crowding) * (1 if marker in "o^v<>PX" else 0.88)
    style: dict[str, Any] = {"linestyle": "", "marker": marker, "color": tint, "markeredgewidth": 0}
    alpha = 0.9 - 0.4 * crowding
    for x, y, width in _piles(layer, size) if layer.shows_ties else [(layer.x, layer.y, size)]:
        dots = Line2D(x, y, markersize=width, alpha=alpha, zorder=2, **style)
        axes.add_artist(dots).set_clip_on(not layer.shows_ties)
    return Line2D([], [], markersize=5, **style)


def _piles(layer: Points, size: float) -> list[tuple[Floats, Floats, float]]:
    """Group the places by their number of cases, each of which adds the same area."""
    places, counts = np.unique(layer.x + 1j * layer.y, return_counts=True)
    added = min(size**2, _WIDEST_PILE**2 / counts.max(initial=1))
    return [
        (places[counts == n].real, places[counts == n].imag, math.sqrt(size**2 + added * (n - 1)))
        for n in np.unique(counts)
    ]


def _area(band: Band) -> Path:
    """Outline each stretch that has no gap."""
    whole = np.isfinite(band.x) & np.isfinite(band.low) & np.isfinite(band.high)
    ends = np.flatnonzero(np.diff(whole, prepend=False, append=False)).reshape(-1, 2)
    lower, upper = np.column_stack([band.x, band.low]), np.column_stack([band.x, band.high])
    outlines = (np.vstack([lower[a:b], upper[a:b][::-1], lower[a]]) for a, b in ends)
    return Path.make_compound_path(*(Path(outline, closed=True) for outline in outlines))


def _bars(bars: Bars) -> Path:
    left, right, floor = bars.edges[:-1], bars.edges[1:], np.zeros(len(bars.heights))
    corners = np.array([[left, floor], [left, bars.heights], [right, bars.heights], [right, floor]])
    return Path.make_compound_path_from_polys(corners.transpose(2, 0, 1)[bars.heights > 0])


def _intervals(axes: Axes, layer: Intervals, ink: str, marker: str) -> Artist:
    def line(across: Floats, along: Floats, **style: Any) -> Artist:
        x, y = (along, across) if layer.horizontal else (across, along)
        return axes.add_artist(Line2D(x, y, color=ink, zorder=5, **style))

    # The open end of a one-sided interval runs off the panel.
    least, most = sorted(axes.get_xlim() if layer.horizontal else axes.get_ylim())
    ends = np.column_stack([layer.low, layer.high, np.full(len(layer.low), np.nan)]).ravel()
    ends = np.clip(ends, 2 * least - most, 2 * most - least)
    cap = "|" if layer.horizontal else "_"
    # The caps are wider than the estimate's marker, so that a short interval still shows.
    line(np.repeat(layer.positions, 3), ends, linewidth=1.2, marker=cap, markersize=8)
    return line(layer.positions, layer.estimates, linestyle="", marker=marker, markersize=5)
