"""What every figure of a finding does alike: name its axes and series, and set series apart."""

from collections.abc import Sequence

from twicefit.formulas.inference.predictors import Groups, Quantity
from twicefit.formulas.inference.traces import Trace
from twicefit.reporting.document.plots import Axis
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import axis_label

MOST_NAMED = 30
DODGE = 0.5


def series_label(voice: Voice, trace: Trace) -> str | None:
    return apa.title_case(voice.cell(trace.series)) if trace.series else None


def axis_name(voice: Voice, predictor: Groups | Quantity) -> str:
    return axis_label(voice.source(predictor), voice.source_unit(predictor))


def outcome_axis(voice: Voice, *, is_adjusted: bool = False) -> Axis:
    if voice.is_logistic:
        return Axis(label=axis_label(voice.mean("outcome"), "%"))
    return Axis(
        label=("Adjusted " if is_adjusted else "") + voice.names.axis(voice.findings.model.outcome)
    )


def legend_title(voice: Voice, traces: Sequence[tuple[int, Trace]]) -> str | None:
    setting = traces[0][1].series
    return axis_name(voice, setting.predictor) if setting else None


def dodge(number: int, n_series: int) -> float:
    """Set series side by side, as a share of the distance between neighbouring positions."""
    return DODGE * (number - (n_series - 1) / 2) / n_series
