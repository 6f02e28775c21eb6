"""Means with their intervals, group by group."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from twicefit.formulas.inference.predictors import Groups
from twicefit.formulas.inference.traces import Trace
from twicefit.reporting.document.plots import Axis, Intervals, Layer, Line, Panel
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import axis_label

from .axes import MOST_NAMED, axis_name, dodge, legend_title, series_label

_MOST_UPRIGHT = 6


def is_logged(voice: Voice) -> bool:
    return voice.findings.outcome.kind == "log"


def means_name(voice: Voice) -> str:
    return "geometric means" if is_logged(voice) else voice.means


def means_note(voice: Voice, *, has_errors: bool) -> str:
    has_bars = voice.means_have_intervals and not voice.findings.is_perfect
    bars = f", and bars are their {voice.ci}s" if has_bars else ""
    if has_bars and has_errors:
        bars = ", and bars extend one standard error on either side"
        bars += " on the log scale" if is_logged(voice) else ""
    if has_bars and voice.findings.errors.is_classical and not voice.is_logistic:
        bars += ", based on the pooled variance"
    return f"Points are estimated {means_name(voice)}{bars}."


def means_panel(
    voice: Voice,
    along: Groups,
    traces: Sequence[tuple[int, Trace]],
    n_series: int,
    *,
    is_adjusted: bool,
) -> Panel:
    shown = along.shown_levels
    places = np.array([shown.index(level) for level in along.levels])
    labels = tuple(apa.title_case(voice.names.level(along.variable, x)) for x in shown)
    is_named = len(labels) <= MOST_NAMED
    horizontal = is_named and len(labels) > _MOST_UPRIGHT
    spread = 1 if horizontal else min(n_series / 5, 1)  # Just enough to keep upright bars apart.
    layers: list[Layer] = []
    for number, trace in traces:
        fitted = trace.fitted
        kept = np.flatnonzero(np.isfinite(fitted.estimate))
        positions = places[trace.x[kept].astype(int)] + spread * dodge(number, n_series)
        if not is_named:
            kept = kept[np.argsort(fitted.estimate[kept], kind="stable")]
            positions = np.arange(1.0, len(kept) + 1)
        if n_series > 1 and not horizontal:  # Lines that are not parallel show an interaction.
            layers.append(
                Line(
                    x=positions,
                    y=fitted.estimate[kept],
                    series=number,
                    label=series_label(voice, trace),
                )
            )
        layers.append(
            Intervals(
                positions=positions,
                estimates=fitted.estimate[kept],
                low=(fitted.conf_low if voice.means_have_intervals else fitted.estimate)[kept],
                high=(fitted.conf_high if voice.means_have_intervals else fitted.estimate)[kept],
                horizontal=horizontal,
                series=number,
                label=series_label(voice, trace),
            )
        )
    name = axis_name(voice, along)
    levels = (
        Axis(label=name, categories=labels) if is_named else Axis(label=f"{name}, Ranked by Mean")
    )
    centre = "geometric mean" if is_logged(voice) else "outcome"
    unit = "%" if voice.is_logistic else voice.unit(centre)
    means = Axis(label=axis_label(voice.mean(centre, adjusted=is_adjusted), unit))
    if voice.is_logistic:  # A scale that began above 0 would exaggerate the ratio of two risks.
        top = max(float(np.nanmax(trace.fitted.conf_high)) for _, trace in traces)
        means = replace(means, limits=(0, min(1.1 * top, 100)))
    return Panel(
        x=means if horizontal else levels,
        y=levels if horizontal else means,
        layers=tuple(layers),
        legend_title=legend_title(voice, traces),
    )
