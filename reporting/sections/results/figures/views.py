"""The figure of a finding: its panels, title and note, and the sentence that cites it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.findings.views import View
from twicefit.formulas.fit.answers import Predictions
from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.means import Comparison, are_observed
from twicefit.formulas.inference.predictors import Groups, Predictor, Quantity
from twicefit.formulas.inference.traces import Trace
from twicefit.reporting.document.blocks import Figure
from twicefit.reporting.document.plots import Panel, Plot
from twicefit.reporting.document.text import Text, cite, join, say, series
from twicefit.reporting.sections.results.tables.means import has_means_table, has_tiny_cell
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa
from twicefit.reporting.style.possession import split_phrase
from twicefit.reporting.style.prose import the

from .axes import axis_name
from .framing import framed, within_support
from .lines import has_bands, jitter_steps, lines_note, lines_panel
from .means import is_logged, means_name, means_note, means_panel


def view_figure(voice: Voice, passage: Passage, key: str) -> Figure:
    view = passage.view
    assert view
    view, n_short = within_support(view, voice.findings.model.outcome.values)
    scale, detail = "outcome", passage.detail
    cells = (
        detail.means if isinstance(detail, Interaction) and isinstance(view.along, Groups) else ()
    )
    if has_errors := has_tiny_cell(voice, cells):
        view = _with_standard_errors(view)
    if voice.is_logistic:
        view = _rescaled(view, lambda values: 100 * values)
    elif is_logged(voice) and isinstance(view.along, Groups):
        scale, log_of_base = "geometric mean", voice.findings.outcome.log_of_base
        view = _rescaled(view, lambda values: np.exp(values * log_of_base))
    first = view.traces[0]
    settings = [*filter(None, [first.series]), *first.panel]
    shown: list[Predictor] = [view.along, *(setting.predictor for setting in settings)]
    lines = dict.fromkeys(trace.series for trace in view.traces)
    order = sorted(lines, key=lambda setting: setting.place if setting else 0)
    panels, jitter = [], jitter_steps(view)
    is_adjusted = _means_are_adjusted(voice, passage)
    for at, group in groupby(view.traces, key=lambda trace: trace.panel):
        traces = sorted(((order.index(each.series), each) for each in group), key=itemgetter(0))
        if isinstance(view.along, Groups):
            panel = means_panel(voice, view.along, traces, len(order), is_adjusted=is_adjusted)
        else:
            panel = lines_panel(voice, view, view.along, traces, jitter)
        where = (f"{axis_name(voice, s.predictor)}: {apa.title_case(voice.cell(s))}" for s in at)
        panels.append(replace(panel, title="; ".join(where) or None))
    cut = ""
    if len(panels) > 1:
        panels = [_sharing_scale(panel, view.traces) for panel in panels]
    elif isinstance(view.along, Quantity):
        is_straight = view.along.is_straight and not voice.is_logistic
        panels[0], cut = framed(panels[0], is_straight=is_straight)
    is_log = isinstance(view.along, Quantity) and view.along.shape == "log"
    across = voice.slope_name(view.along) if is_log else voice.source(view.along)
    by = series([across, *(voice.source(s.predictor) for s in settings)])
    is_means = isinstance(view.along, Groups)
    if draws_cells(passage) and set(shown) == set(passage.topic.parts):
        by = series(map(voice.source, passage.topic.parts))  # In the table's order.
    subject = voice.mean(scale, adjusted=is_adjusted) if is_means else voice.outcome
    if voice.is_logistic and not is_means:
        subject = voice.mean("outcome", adjusted=bool(voice.held(shown)) and not view.without)
    split = ""
    if isinstance(view.along, Groups) and not settings:
        split = split_phrase(voice.names, view.along.variable, list(view.along.levels))
    title = f"{subject} {split or f'by {by}'}"
    if view.cases_are_adjusted and not is_means:
        others = voice.listed(p for p in voice.findings.predictors if p not in shown)
        title += f", adjusted for {others[0] if len(others) == 1 else 'the other predictors'}"
    if draws_cells(passage) or (
        isinstance(passage.detail, Comparison) and has_means_table(passage.detail)
    ):
        title = f"{subject} as a function of {by}"  # Its table has the plain title.
    is_averaged = voice.is_logistic and (is_means or first.is_averaged)
    held = voice.adjustment(shown) if is_averaged else voice.held(shown)
    if view.without or (is_means and not is_adjusted):
        held = Text()
    drawn = voice.means.capitalize() if is_means else "The fitted values"
    verb = "are" if is_averaged else "were computed"
    if voice.is_logistic and not is_averaged:
        verb += " on the log-odds scale,"
    marks = (
        means_note(voice, has_errors=has_errors)
        if is_means
        else lines_note(voice, view, panels, jitter)
    )
    has_intervals = voice.means_have_intervals if is_means else has_bands(voice, view)
    return Figure(
        key=key,
        title=apa.title_case(title),
        plot=Plot(panels=tuple(panels), columns=min(len(panels), 2)),
        alt=f"{drawn} of {voice.outcome} by {by}. {marks}",
        note=join(
            [
                marks,
                _shortened_note(voice, shown[1], n_short) if n_short else "",
                cut,
                held and f"Estimates {verb} " + held + ".",
                voice.percentiles(setting.predictor for setting in settings),
                voice.unusual_errors_note if has_intervals else None,
            ]
        ),
    )


def pointer(voice: Voice, passage: Passage, key: str) -> Text:
    """Cite a passage's figure, with the table of cell means that it draws."""
    view = passage.view
    assert view
    means = ("adjusted " if _means_are_adjusted(voice, passage) else "") + means_name(voice)
    if draws_cells(passage):
        table = cite(f"means: {passage.topic.name}")
        return table + " and " + cite(key) + f" give the {means} {by_cell(voice, passage)}."
    if isinstance(view.along, Groups):
        shown = means
    elif view.cases_are_adjusted and len(view.traces) == 1:
        shown = "adjusted association"
    else:
        is_line = view.along.is_straight and not voice.is_logistic
        shown = f"fitted {'line' if is_line else 'curve'}{'s' if len(view.traces) > 1 else ''}"
    return say("{figure} shows the {shown}.", figure=cite(key), shown=shown)


def _means_are_adjusted(voice: Voice, passage: Passage) -> bool:
    detail = passage.detail
    means = detail.means if isinstance(detail, Comparison | Interaction) else passage.means
    return bool(voice.held(passage.topic.predictors)) and not are_observed(means)


def by_cell(voice: Voice, passage: Passage) -> str:
    return f"for each combination of {series(map(voice.predictor, passage.topic.parts))}"


def draws_cells(passage: Passage) -> bool:
    """Say whether a passage has both a table and a figure of its means in the paper."""
    has_table = isinstance(passage.detail, Interaction) and bool(passage.detail.means)
    return has_table and passage.is_central and bool(passage.view and passage.view.is_featured)


def _rescaled(view: View, convert: Callable[[Floats], Floats]) -> View:
    """Show the outcome as the text does: in percent, or as geometric means."""

    def converted(trace: Trace) -> Trace:
        fitted = Predictions(**{name: convert(each) for name, each in vars(trace.fitted).items()})
        cases = trace.cases and (trace.cases[0], convert(trace.cases[1]))
        return replace(trace, fitted=fitted, cases=cases)

    return replace(view, traces=tuple(map(converted, view.traces)))


def _shortened_note(voice: Voice, moderator: Predictor, count: int) -> str:
    name = the(voice.predictor(moderator))
    subject = "lines stop" if count > 1 else "line stops"
    return f"The shorter {subject} at the last case with a similar value of {name}."


def _with_standard_errors(view: View) -> View:
    """Let the bars reach one standard error, in place of the interval's limits."""

    def shortened(fitted: Predictions) -> Predictions:
        low, high = fitted.estimate - fitted.std_error, fitted.estimate + fitted.std_error
        return replace(fitted, conf_low=low, conf_high=high)

    return replace(view, traces=tuple(replace(t, fitted=shortened(t.fitted)) for t in view.traces))


def _sharing_scale(panel: Panel, traces: Sequence[Trace]) -> Panel:
    """Give the outcome the same axis in every panel, so that heights can be compared."""
    ends = np.concatenate([(t.fitted.conf_low, t.fitted.conf_high) for t in traces], axis=1)
    low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
    limits = (low - (high - low) / 20, high + (high - low) / 20)
    if panel.y.categories:
        return replace(panel, x=replace(panel.x, limits=limits))
    return replace(panel, y=replace(panel.y, limits=limits))
