"""Figures for a model with no finding to draw: its coefficients, or the outcome itself."""

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.reporting.document.blocks import Figure
from twicefit.reporting.document.plots import Axis, Bars, Intervals, Panel, Plot, Rule
from twicefit.reporting.document.text import join
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa

from .axes import MOST_NAMED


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
    shown = rows[:MOST_NAMED]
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
