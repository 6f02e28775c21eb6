"""Plots as matplotlib figures and as pictures. Importing this package imports nothing heavy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from twicefit.reporting.document.plots import Plot


@dataclass(frozen=True)
class Picture:
    """A plot, or as much of it as fits on a page."""

    png: bytes
    width: float
    height: float
    """In inches, at which size its text is 8 to 14 points."""
    missing: frozenset[str]
    """The characters that no installed font has."""


def draw(plot: Plot) -> Figure:
    """Return the plot as a figure, without touching pyplot or matplotlib's settings."""
    from .canvas import figure
    from .fonts import warn_of_missing
    from .reduction import reduced

    drawn, missing = figure(reduced(plot))
    warn_of_missing(missing)
    return drawn
