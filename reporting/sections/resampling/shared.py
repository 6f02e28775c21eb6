"""Wording and layout that both kinds of resampling use."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.model.records import Model
from twicefit.reporting.document.blocks import Block, Figure, Paragraph, Section, Table
from twicefit.reporting.document.plots import Axis, Bars, Panel, Plot, Rule
from twicefit.reporting.document.text import Text, Words, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names

MOST_SENTENCES = 3
"""With more results than this, the text sums up and leaves the numbers to the table."""
MOST_PANELS = 4
DASH = "—"

_MOST_NAMES = 5
_NUDGE = 1e-10


def labels(model: Model, names: Names) -> dict[str, str]:
    """Name every term and design column in running text."""
    terms = {term.name: names.term(term) for term in model.terms}
    return terms | {column.name: names.coefficient(column) for column in model.columns}


def listed(items: Sequence[str]) -> Text:
    """
    >>> str(listed(list("abcdefg")))
    'a, b, c, d, and three others'
    """
    if len(items) > _MOST_NAMES:
        shown = _MOST_NAMES - 1
        return series([*items[:shown], f"{apa.spelled(len(items) - shown)} others"])
    return series(items)


def passage(
    sentences: Sequence[Words], table: Table, figure: Figure | None, *, key: str, is_apart: bool
) -> tuple[Block, ...]:
    """End the sentences, the last of which points to the table and has no full stop yet.

    With `is_apart` the figure is a supplement, as a paper has no room for it and a course does.
    """
    text = join(sentences)
    if figure is None:
        return Paragraph(text + ".", key=key), table
    shows = say(
        "{figure} shows the {kind} distribution{s}.",
        figure=cite(figure.key),
        kind="null" if key == "permutation" else key,
        s="s" if len(figure.plot.panels) > 1 else "",
    )
    if is_apart:
        supplement = Section(figure.title, (Paragraph(shows), figure), is_supplement=True)
        return Paragraph(text + ".", key=key), table, supplement
    return Paragraph(text + ", and " + shows, key=key), table, figure


def conditional_note(model: Model) -> str:
    if all(len(term.variables) < 2 for term in model.terms):
        return ""
    return (
        "The coefficient of a predictor that is part of an interaction applies where the other "
        "parts are 0 or at their reference level. "
    )


def histogram(
    draws: Floats,
    limits: tuple[float, float],
    *,
    shade: Literal["within", "beyond"],
    rules: Sequence[Rule],
    axis: str,
    legend: str,
) -> Panel:
    """Count the draws in bars that end at both limits, so that no bar is shaded in part.

    Stray draws, and rules far from the draws, are left off the scale.
    """
    low, high = np.quantile(draws, [0.01, 0.99], method="nearest").tolist()
    span = high - low or float(np.ptp(draws)) or 1.0
    start, end = max(draws.min(), low - span / 2), min(draws.max(), high + span / 2)
    # Draws that tie with a limit are shaded, and those midway share one bar.
    left, right = np.add(
        limits, _NUDGE * span * np.array([-2, 1] if shade == "within" else [1, -2])
    )
    shaded = ((left < draws) & (draws < right)) == (shade == "within")
    width, origin = span / min(max(math.sqrt(len(draws)), 8), 36), start
    if width < right - left < 4 * span:
        width, origin = (right - left) / (2 * math.ceil((right - left) / width / 2)), right
    steps = math.floor((start - origin) / width), math.floor((end - origin) / width) + 2
    edges = origin + width * np.arange(*steps, dtype=float)
    near = [rule for rule in rules if low - span <= rule.at <= high + span]
    if rules and not near:
        axis += f" ({rules[0].label} Off the Scale)"
    layers: tuple[Bars | Rule, ...] = (
        Bars(edges=edges, heights=np.histogram(draws, edges)[0].astype(float)),
        Bars(
            edges=edges,
            heights=np.histogram(draws[shaded], edges)[0].astype(float),
            kind="strong",
            label=legend if shaded.any() else None,
        ),
        *near,
    )
    return Panel(x=Axis(label=axis), y=Axis(label="Count"), layers=layers)


def grid(panels: Sequence[Panel]) -> Plot:
    return Plot(panels=tuple(panels), columns=min(len(panels), 2))


def omissions(plot: Plot, count: int, available: int) -> str:
    """Say what a figure leaves out, given the draws in a panel and the results that have any."""
    notes = []
    if available > len(plot.panels):
        shown = apa.spelled(len(plot.panels))
        notes.append(f"The first {shown} of {apa.spelled(available)} results are shown.")
    bars = [panel.layers[0] for panel in plot.panels]
    if any(isinstance(each, Bars) and each.heights.sum() < count for each in bars):
        notes.append("A few far values lie off the scale.")
    return " ".join(notes)
