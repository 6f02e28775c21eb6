"""The power curve, and the picture of the null and alternative distributions."""

import numpy as np

from twicefit.formulas.calculators.power import PowerAnalysis
from twicefit.reporting.document.plots import Axis, Band, Layer, Line, Panel, Plot, Points, Rule
from twicefit.reporting.sections import null_plot


def power_curve(analysis: PowerAnalysis, across: str) -> Plot:
    x, power = analysis.curve()
    at = analysis.n if analysis.varies_n else analysis.size
    layers = (
        Rule(axis="y", at=analysis.power),
        Rule(axis="x", at=at),
        Line(x=x, y=power),
        Points(x=np.array([float(at)]), y=np.array([analysis.power])),
    )
    up = Axis(label="Power", limits=(0, 1.03))
    return Plot(panels=(Panel(x=Axis(label=across), y=up, layers=layers),))


def null_and_alternative(analysis: PowerAnalysis) -> Plot:
    test, n = analysis.effect.test, analysis.n
    null, critical = test.null(n), test.critical_value(n)
    centre, spread = test.typical(analysis.f, n)
    reach = max(null_plot.natural_reach(null), 1.15 * abs(critical))
    start = 0.0 if null.symbol == "F" else min(-reach, centre - 4 * spread)
    end = max(reach, centre + 4 * spread)
    marks = [np.linspace(start, end, 301), null_plot.bulk(null), [critical, -critical]]
    x = np.unique(np.concatenate([*marks, centre + spread * np.linspace(-4, 4, 101)]))
    x = x[(x > 0) | (null.symbol != "F")]
    under_null, under_effect = null.density(x), test.density(x, analysis.f, n)
    layers: list[Layer] = []
    for order, (low, high) in enumerate(null_plot.regions(critical, test.alternative, start, end)):
        part = (x >= low) & (x <= high)
        floor = np.zeros(part.sum())
        power, alpha = (None, None) if order else ("Power", "α")
        layers += [
            Band(x=x[part], low=floor, high=under_effect[part], series=1, label=power),
            Band(x=x[part], low=floor, high=under_null[part], kind="strong", label=alpha),
        ]
    layers += [
        Line(x=x, y=under_null, label="Null"),
        Line(x=x, y=under_effect, series=1, label="Alternative"),
        *null_plot.critical_rules(critical, test.alternative),
    ]
    across = Axis(label=null_plot.axis_label(null), limits=(start, end))
    up = Axis(label="Density", limits=(0, 1.3 * null_plot.peak(null)))
    return Plot(panels=(Panel(x=across, y=up, layers=tuple(layers)),))
