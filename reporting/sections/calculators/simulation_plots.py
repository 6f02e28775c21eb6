"""A simulation's figures: histograms of the estimates, and the first samples' intervals."""

from typing import Literal

import numpy as np

from twicefit.formulas.calculators.simulation import SampleSize, Simulation
from twicefit.formulas.calculators.tallies import Spread
from twicefit.reporting.document.blocks import Figure
from twicefit.reporting.document.plots import Axis, Bars, Intervals, Layer, Panel, Plot, Rule
from twicefit.reporting.document.text import join
from twicefit.reporting.style import apa

_MOST_ZOOM = 6
"""Panels share an axis, to show the narrowing, unless their widths differ by more than this."""


def figures(simulation: Simulation) -> list[Figure]:
    tested = [size for size in simulation.sizes if size.coverage]
    intervals = [_intervals(simulation, tested[0])] if tested else []
    return [_histograms(simulation, "slope"), _histograms(simulation, "intercept"), *intervals]


def _histograms(simulation: Simulation, name: Literal["slope", "intercept"]) -> Figure:
    spreads: list[Spread] = [getattr(size, name) for size in simulation.sizes]
    low, high = min(s.edges[0] for s in spreads), max(s.edges[-1] for s in spreads)
    shared = all(high - low <= _MOST_ZOOM * (s.edges[-1] - s.edges[0]) for s in spreads)
    panels = tuple(
        Panel(
            x=Axis(
                label=f"{name.title()} (n = {apa.count(size.n)})",
                limits=(low, high) if shared else None,
            ),
            y=Axis(label="Samples"),
            layers=(
                Bars(edges=spread.edges, heights=spread.counts),
                Rule(axis="x", at=getattr(simulation.population, name), kind="dashed"),
            ),
        )
        for size, spread in zip(simulation.sizes, spreads, strict=True)
    )
    outside = sum(spread.outside for spread in spreads)
    return Figure(
        key=f"{name}s",
        title=f"Sampling Distribution of the {name.title()}",
        plot=Plot(panels=panels, columns=min(len(panels), 2)),
        alt=f"A histogram of the simulated {name}s for each sample size.",
        note=join(
            [
                f"The dashed line is the true {name}.",
                None if shared else "The horizontal scales differ.",
                f"The bars leave out {apa.counted(outside, 'extreme value')}." if outside else None,
            ]
        ),
    )


def _intervals(simulation: Simulation, size: SampleSize) -> Figure:
    first, truth = size.first_samples, simulation.population.slope
    order = np.arange(1.0, len(first.slope) + 1)
    layers: list[Layer] = [
        Intervals(
            positions=order[chosen],
            estimates=first.slope[chosen],
            low=first.conf_low[chosen],
            high=first.conf_high[chosen],
            series=series,
            label=label,
        )
        for series, (chosen, label) in enumerate(
            [(first.covers, "Covers"), (~first.covers, "Misses")]
        )
        if chosen.any()
    ]
    layers.append(Rule(axis="y", at=truth, kind="dashed"))
    level, missed = apa.level_percent(simulation.options.level), int((~first.covers).sum())
    count = f"{apa.spelled(missed) if missed else 'none'} of the {len(order)} intervals"
    return Figure(
        key="intervals",
        title=f"Confidence Intervals From the First Samples of {apa.count(size.n)}",
        plot=Plot(
            panels=(Panel(x=Axis(label="Sample"), y=Axis(label="Slope"), layers=tuple(layers)),)
        ),
        alt=f"Each sample's slope with its {level} CI; {count} missed the true slope.",
        note=f"Bars are {level} CIs. The dashed line is the true slope, which {count} missed.",
    )
