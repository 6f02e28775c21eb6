"""A logistic model's two diagnostic figures: binned residuals, and calibration with influence."""

import numpy as np

from twicefit.reporting.document.blocks import Figure
from twicefit.reporting.document.plots import (
    Axis,
    Band,
    Intervals,
    Line,
    Panel,
    Plot,
    Points,
    Rule,
    Tags,
)
from twicefit.reporting.document.text import join
from twicefit.reporting.style.names import Names
from twicefit.validation.assumptions.binned import Bins
from twicefit.validation.assumptions.logistic import LogisticAssessment

from .figures import RESIDUALS, in_grid

BINNED, CALIBRATION = RESIDUALS, "calibration_plot"

_MOST_PREDICTORS = 5
_ZERO = Rule(axis="y", at=0)
_PREDICTED = Axis(label="Predicted Probability")


def logistic_figures(assessment: LogisticAssessment, names: Names) -> list[Figure]:
    return [_binned_figure(assessment, names), _calibration_figure(assessment)]


def _binned_figure(assessment: LogisticAssessment, names: Names) -> Figure:
    shown = assessment.by_predictor[:_MOST_PREDICTORS]
    panels = [_binned_panel(assessment.calibration, _PREDICTED)]
    for bins in shown:
        variable = assessment.predictors[str(bins.summary.predictor)]
        is_date = names.is_date(variable.name)
        panels.append(_binned_panel(bins, Axis(label=names.axis(variable), is_date=is_date)))
    is_cut = len(shown) < len(assessment.by_predictor)
    return Figure(
        key=BINNED,
        title="Binned Residuals",
        plot=in_grid(panels),
        alt="The mean residual in bins of the predicted probability and of each numeric predictor.",
        note=join(
            [
                "Each point is a bin’s observed rate less its mean predicted probability. Look for "
                "a curve; in a sound model, about 19 points in 20 lie inside the band.",
                "The predictors that fit worst are shown." if is_cut else None,
            ]
        ),
    )


def _binned_panel(bins: Bins, across: Axis) -> Panel:
    band = Band(x=bins.positions, low=-bins.margins, high=bins.margins, series=1)
    layers = (band, _ZERO, Points(x=bins.positions, y=bins.residuals))
    return Panel(x=across, y=Axis(label="Mean Residual"), layers=layers)


def _calibration_figure(assessment: LogisticAssessment) -> Figure:
    bins, tagged = assessment.calibration, assessment.tagged
    observed = bins.predicted + bins.residuals
    low, high = (np.clip(observed + side * bins.margins, 0, 1) for side in (-1, 1))
    ends = np.array([low.min(), high.max()])
    calibration = (
        Line(x=ends, y=ends, series=1, kind="dashed"),
        Intervals(positions=bins.predicted, estimates=observed, low=low, high=high),
    )
    numbers = tuple(map(str, assessment.model.sample.row_numbers[tagged]))
    leverage, residuals = assessment.leverage, assessment.standardized
    influence = (
        _ZERO,
        Points(x=leverage, y=residuals),
        Tags(x=leverage[tagged], y=residuals[tagged], texts=numbers),
    )
    panels = (
        Panel(x=_PREDICTED, y=Axis(label="Observed Rate"), layers=calibration),
        Panel(
            x=Axis(label="Leverage"),
            y=Axis(label="Standardized Pearson Residual"),
            layers=influence,
        ),
    )
    return Figure(
        key=CALIBRATION,
        title="Calibration and Influence",
        plot=Plot(panels=panels, columns=2),
        alt="Observed against predicted rates, and a scatterplot of residuals against leverage "
        f"that names rows {', '.join(numbers)}.",
        note="Left: in a sound model, about 19 bars in 20 reach the dashed line. Right: look for "
        "points far to the right and far from zero; the most influential carry their row numbers "
        "in the data.",
    )
