"""Figures as plain data. Sections say what to show; only `drawing` knows matplotlib."""

from dataclasses import dataclass, is_dataclass
from typing import Literal, TypeAlias

import numpy as np

from twicefit.formulas.common.arrays import Floats

MOST_DOTS = 5_000
"""A panel with more points than this shows their density."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Points:
    """Pass every row: a cloud too large for dots is drawn as a density with its extremes kept."""

    x: Floats
    y: Floats
    series: int = 0
    """Layers of one series share a colour, a marker and a dash pattern."""
    label: str | None = None
    """The legend entry."""
    shows_ties: bool = False
    """Cases that coincide are one point, which grows with their number."""
    is_grey: bool = False
    """They belong to no one series, and are plain dots whatever theirs is."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Line:
    x: Floats
    y: Floats
    series: int = 0
    label: str | None = None
    kind: Literal["main", "dashed", "faint"] = "main"
    """NaN breaks a line, so that one layer can hold many."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Band:
    """The area between two curves: a confidence band, or a shaded tail with `low` at 0."""

    x: Floats
    low: Floats
    high: Floats
    series: int = 0
    label: str | None = None
    kind: Literal["light", "strong", "hatched"] = "light"


@dataclass(frozen=True, kw_only=True, eq=False)
class Bars:
    """A histogram that is already counted."""

    edges: Floats
    heights: Floats
    series: int = 0
    label: str | None = None
    kind: Literal["light", "strong"] = "light"


@dataclass(frozen=True, kw_only=True, eq=False)
class Intervals:
    """Estimates with error bars, at positions along the other axis."""

    positions: Floats
    estimates: Floats
    low: Floats
    high: Floats
    horizontal: bool = False
    series: int = 0
    label: str | None = None


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A reference line across the panel, at a value of one axis."""

    axis: Literal["x", "y"]
    at: float
    label: str | None = None
    kind: Literal["main", "dashed", "faint"] = "faint"


@dataclass(frozen=True, kw_only=True, eq=False)
class Tags:
    """Short texts beside points, placed so that they do not overlap."""

    x: Floats
    y: Floats
    texts: tuple[str, ...]


Layer: TypeAlias = Points | Line | Band | Bars | Intervals | Rule | Tags


@dataclass(frozen=True, kw_only=True)
class Axis:
    label: str
    """Plain text in title case, with the unit."""
    categories: tuple[str, ...] | None = None
    """Tick labels at 0, 1, 2, ...; on a vertical axis the first is at the top."""
    limits: tuple[float, float] | None = None
    is_date: bool = False
    """The values are days since 1970-01-01."""
    is_whole: bool = False
    """The variable takes only whole numbers, so no tick may stand between them."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Panel:
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    legend_title: str | None = None
    title: str | None = None
    """What tells it from the other panels."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Box:
    text: str
    place: tuple[float, float] | None = None
    """Across, from 0 at the left margin to 1, and up, in rows as high as the lettering needs.

    A moderator has none, and stands wherever its arrows are clearest.
    """


@dataclass(frozen=True, kw_only=True, eq=False)
class Arrow:
    start: Box
    end: "Box | Arrow"
    """A moderator's arrow ends on the path that it moderates."""
    lines: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Diagram:
    boxes: tuple[Box, ...]
    arrows: tuple[Arrow, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Plot:
    panels: tuple[Panel, ...] = ()
    columns: int = 1
    diagram: Diagram | None = None
    """In place of panels."""
    growth: float = 0
    """Points added to the height of each panel, so that it suits its place on a page."""


def is_alike(one: object, other: object) -> bool:
    """Say whether two plots, or two of their parts, hold the same words and numbers."""
    if one is other:
        return True
    if type(one) is not type(other):
        return False
    if isinstance(one, np.ndarray):
        return np.array_equal(one, np.asarray(other))
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(is_alike, one, other))
    if is_dataclass(one):
        return all(map(is_alike, vars(one).values(), vars(other).values()))
    return one == other
