"""The two diagnostic figures: where the residuals lie, and their shape, spread and influence."""

from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.language.syntax import Name
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable, Variable
from twicefit.reporting.document.blocks import Figure
from twicefit.reporting.document.plots import (
    Axis,
    Band,
    Bars,
    Intervals,
    Line,
    Panel,
    Plot,
    Points,
    Rule,
    Tags,
)
from twicefit.reporting.document.text import Words, join, say
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.validation.assumptions.patterns import (
    MOST_LEVELS,
    MOST_PREDICTORS,
    Patterns,
    Summaries,
    Trend,
)

RESIDUALS, DISTRIBUTION = "residuals", "residual_distribution"

_ZERO = Rule(axis="y", at=0)
_STANDARDIZED = Axis(label="Standardized Residual")


def diagnostic_figures(patterns: Patterns, model: Model, names: Names) -> list[Figure]:
    return [residuals_figure(patterns, model, names), distribution_figure(patterns, model)]


def residuals_figure(patterns: Patterns, model: Model, names: Names) -> Figure:
    y = Axis(label="Weighted Residual" if model.sample.weights else "Residual")
    panels = [_trend_panel(patterns.by_fitted, patterns, Axis(label="Fitted Value"), y)]
    for variable, pattern in patterns.by_predictor.items():
        if isinstance(pattern, Trend):
            x = Axis(label=names.axis(variable), is_date=_is_date(variable, model))
            panels.append(_trend_panel(pattern, patterns, x, y))
        elif isinstance(variable, FactorVariable):
            levels = tuple(names.level(variable, level) for level in variable.levels)
            layers = (_ZERO, Points(x=pattern.x, y=patterns.residuals), _intervals(pattern))
            x = Axis(label=names.axis(variable), categories=levels)
            panels.append(Panel(x=x, y=y, layers=layers))
    if patterns.by_row:
        panels.append(_trend_panel(patterns.by_row, patterns, Axis(label="Row (Time Order)"), y))
    against = ["the fitted values", *map(names.variable, patterns.by_predictor)]
    if patterns.by_row:
        against.append("the row number")
    return Figure(
        key=RESIDUALS,
        title="Residuals Against Fitted Values"
        + (" and Predictors" if patterns.by_predictor else ""),
        plot=in_grid(panels),
        alt=f"Scatterplots of the residuals against {', '.join(against)}, with their local means.",
        note=_residuals_note(patterns),
    )


def in_grid(panels: list[Panel]) -> Plot:
    return Plot(panels=tuple(panels), columns=2 if len(panels) == 4 else min(len(panels), 3))


def normality_figure(patterns: Patterns) -> Figure:
    """The upper half of `distribution_figure`, for a first course."""
    return Figure(
        key=DISTRIBUTION,
        title="Shape of the Residuals",
        plot=Plot(panels=_shape_panels(patterns), columns=2),
        alt="A histogram and a normal Q–Q plot of the standardized residuals.",
        note="Left: a histogram, with a normal curve. Right: a Q–Q plot, in which normal "
        "residuals lie near the line and mostly inside the band.",
    )


def _shape_panels(patterns: Patterns) -> tuple[Panel, Panel]:
    shape = patterns.shape
    histogram = (
        Bars(edges=shape.edges, heights=shape.counts),
        Line(x=shape.curve_x, y=shape.curve_counts, series=1),
    )
    quantiles = (
        Band(x=shape.expected, low=shape.low, high=shape.high, series=1),
        Line(x=shape.expected[[0, -1]], y=shape.expected[[0, -1]], series=1),
        Points(x=shape.expected, y=shape.observed),
    )
    return (
        Panel(x=_STANDARDIZED, y=Axis(label="Count"), layers=histogram),
        Panel(x=Axis(label="Normal Quantile"), y=_STANDARDIZED, layers=quantiles),
    )


def distribution_figure(patterns: Patterns, model: Model) -> Figure:
    shape = patterns.shape
    spread = (Rule(axis="y", at=1), _intervals(patterns.spread))
    tagged = patterns.tagged
    numbers = tuple(map(str, model.sample.row_numbers[tagged]))
    influence = (
        _ZERO,
        Points(x=patterns.leverage, y=patterns.standardized),
        Tags(x=patterns.leverage[tagged], y=patterns.standardized[tagged], texts=numbers),
    )
    spread_axis = Axis(
        label="Standardized Residual SD", limits=(0, 1.15 * max(patterns.spread.high))
    )
    panels = (
        *_shape_panels(patterns),
        Panel(x=Axis(label="Fitted Value"), y=spread_axis, layers=spread),
        Panel(x=Axis(label="Leverage"), y=_STANDARDIZED, layers=influence),
    )
    note = say(
        "Top left: look for a long tail or a second peak beside the normal curve. Top right: look "
        "for a run of points that leaves the pointwise 95% band of this Q–Q plot; a few strays are "
        "usual.{thinned} Bottom left: look for a trend in the *SD* across bins of fitted values "
        "(bars are 95% CIs). Bottom right: look for points far to the right and far from zero; "
        "the most influential carry their row numbers in the data.",
        thinned=" Both tails are drawn in full, and evenly spaced quantiles between them."
        if len(shape.observed) < int(shape.counts.sum())
        else "",
    )
    return Figure(
        key=DISTRIBUTION,
        title="Shape, Spread, and Influence of the Residuals",
        plot=Plot(panels=panels, columns=2),
        alt="Four plots of the standardized residuals: a histogram, a normal Q–Q plot, their "
        "spread by fitted value, and a scatterplot against leverage that names rows "
        f"{', '.join(numbers)}.",
        note=note,
    )


def _trend_panel(trend: Trend, patterns: Patterns, x: Axis, y: Axis) -> Panel:
    means = Line(x=trend.positions, y=trend.means, series=1)
    return Panel(x=x, y=y, layers=(_ZERO, Points(x=trend.x, y=patterns.residuals), means))


def _intervals(bars: Summaries) -> Intervals:
    return Intervals(
        positions=bars.positions, estimates=bars.centres, low=bars.low, high=bars.high, series=1
    )


def _is_date(variable: Variable, model: Model) -> bool:
    if not isinstance(variable.expression, Name):
        return False
    column = model.sample.columns[variable.expression.column]
    return isinstance(column, NumericColumn) and column.is_date


def _residuals_note(patterns: Patterns) -> Words:
    parts: list[Words] = [
        "Look for a curve or a funnel; a sound model leaves a level band around zero. Lines join "
        "the mean residuals of bins of neighboring points."
    ]
    if any(isinstance(pattern, Summaries) for pattern in patterns.by_predictor.values()):
        parts.append(say("For groups, points are spread sideways and bars show *M* ± 1 *SD*."))
    shown = len(patterns.by_predictor)
    if shown == MOST_PREDICTORS < patterns.n_predictors:
        parts.append(
            f"Of the {apa.count(patterns.n_predictors)} predictors, the {shown} with the most "
            "curvature are shown."
        )
    elif shown < patterns.n_predictors:
        parts.append(f"Factors with more than {MOST_LEVELS} levels are not shown.")
    return join(parts)
