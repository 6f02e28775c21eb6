"""A test's null distribution, with the p value shaded and the critical values marked."""

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.choices import Alternative
from twicefit.formulas.distributions.central import Distribution
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.reporting.document.plots import Axis, Band, Layer, Line, Panel, Plot, Rule
from twicefit.reporting.document.text import Text, say
from twicefit.reporting.style import apa

_FARTHEST = 3
"""How many times its natural width a curve may be stretched to show the statistic."""


def shaded_t(estimate: Estimate, alpha: float) -> Plot:
    """Picture a t test. Where there is no statistic, only the critical values are marked."""
    null = Distribution("z") if estimate.distribution == "z" else Distribution("t", (estimate.df,))
    return shaded(null, estimate.statistic, estimate.alternative, alpha)


def shaded_f(test: JointTest, alpha: float) -> Plot:
    df = (test.df, test.df_error) if test.distribution == "F" else (test.df,)
    return shaded(Distribution(test.distribution, df), test.statistic, "greater", alpha)


def shading_note(alpha: float) -> Text:
    """Return the figure note that explains a test's picture."""
    return say(
        "The curve is the distribution of the statistic if the null hypothesis is true. The area "
        "beyond the observed value, shaded where it is large enough to see, is the *p* value. "
        "Dashed lines mark where rejection begins at {alpha}.",
        alpha=apa.stat("α", apa.probability(alpha)),
    )


def shaded(
    distribution: Distribution, value: float | None, side: Alternative, alpha: float | None = None
) -> Plot:
    """Shade the area beyond `value`; with `alpha`, mark the critical values as well."""
    critical = None if alpha is None else distribution.critical_value(alpha, side)
    reach = max(natural_reach(distribution), 1.15 * abs(critical or 0))
    in_view = value is not None and abs(value) <= _FARTHEST * reach
    if in_view:
        reach = max(reach, 1.15 * abs(value or 0))
    start = 0.0 if distribution.is_positive else -reach
    x = np.union1d(np.linspace(start, reach, 401), bulk(distribution))
    x = x[(x > 0) | (not distribution.is_positive)]
    layers: list[Layer] = [Line(x=x, y=distribution.density(x))]
    if value is not None:
        name = f"{distribution.symbol} = {apa.nonzero(value)}"
        for low, high in regions(value, side, start, reach):
            part = np.union1d(x[(x > low) & (x < high)], [low, high])
            height = distribution.density(part)
            layers.insert(0, Band(x=part, low=np.zeros_like(part), high=height, kind="strong"))
        if in_view:
            layers.append(Rule(axis="x", at=value, label=name, kind="main"))
    if critical is not None:
        layers += critical_rules(critical, side)
    label = axis_label(distribution)
    if value is not None and not in_view:
        label += f"; {name} Is Off the Scale"
    across = Axis(label=label, limits=(start, reach))
    up = Axis(label="Density", limits=(0, 1.3 * peak(distribution)))
    return Plot(panels=(Panel(x=across, y=up, layers=tuple(layers)),))


def regions(value: float, side: Alternative, start: float, end: float) -> list[tuple[float, float]]:
    """Return the stretches of the axis that lie beyond `value`."""
    if side == "two-sided":
        stretches = [(start, -abs(value)), (abs(value), end)]
    else:
        stretches = [(start, min(value, end)) if side == "less" else (max(value, start), end)]
    return [(low, high) for low, high in stretches if low < high]


def critical_rules(critical: float, side: Alternative) -> list[Rule]:
    shown = apa.nonzero(critical)
    label = f"Critical Values, ±{shown}" if side == "two-sided" else f"Critical Value, {shown}"
    mirrored = [Rule(axis="x", at=-critical, kind="dashed")] if side == "two-sided" else []
    return [Rule(axis="x", at=critical, label=label, kind="dashed"), *mirrored]


def axis_label(distribution: Distribution) -> str:
    df = ", ".join(apa.plain(df).replace(",", "") for df in distribution.df)
    return f"{distribution.symbol}({df})" if df else distribution.symbol


def natural_reach(distribution: Distribution) -> float:
    """Return how far the curve is worth drawing; heavy tails are cut short."""
    if distribution.is_positive:
        return min(distribution.upper_quantile(0.002), 3 * distribution.upper_quantile(0.2))
    return min(distribution.upper_quantile(0.0001), 6)


def bulk(distribution: Distribution) -> Floats:
    """Return points that keep the peak smooth however wide the axis is."""
    reach = natural_reach(distribution)
    low = distribution.lower_quantile(0.0001) if distribution.is_positive else -reach
    return np.linspace(low, reach, 201)


def peak(distribution: Distribution) -> float:
    """Return the height to show; F with one numerator df rises without bound at 0."""
    x = bulk(distribution)
    if distribution.is_positive and distribution.df[0] < 2:
        x = x[x > distribution.lower_quantile(0.25)]
    return float(distribution.density(x).max())
