"""The table of a passage's means, observed and adjusted."""

from collections.abc import Sequence
from dataclasses import replace
from math import comb

from twicefit.formulas.inference.effects import Mean
from twicefit.formulas.inference.means import Comparison, are_observed
from twicefit.formulas.inference.predictors import Groups
from twicefit.reporting.document.blocks import Heading, Row, Table
from twicefit.reporting.document.text import Words, join, say, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa
from twicefit.reporting.style.notes import limits_note
from twicefit.reporting.style.prose import sentence

from .cells import DASH, dash_note, in_shown_order, size_cells, size_headings
from .letters import shared_letters

MOST_MEANS_IN_PROSE = 4
_MOST_MEANS_IN_A_TABLE = 60
_MOST_PAIRS_LISTED = 21
_TINY_CELL = 3


def has_means_table(found: Comparison) -> bool:
    return MOST_MEANS_IN_PROSE < len(found.means) <= _MOST_MEANS_IN_A_TABLE


def has_tiny_cell(voice: Voice, means: Sequence[Mean]) -> bool:
    """Without a pooled variance, the interval of a cell's two or three cases says nothing."""
    is_pooled = voice.findings.errors.is_classical or voice.is_logistic
    cells = [each for each in means if each.observed_sd is not None]
    return not is_pooled and any(each.n <= _TINY_CELL for each in cells)


def with_letters(voice: Voice, table: Table, found: Comparison) -> Table | None:
    """Mark the means with their comparisons, where a row for each pair would overfill a page."""
    contrasts = found.contrasts or ()
    is_complete = len(contrasts) == comb(len(found.means), 2)
    if len(contrasts) <= _MOST_PAIRS_LISTED or not (is_complete and found.adjustment):
        return None
    if voice.is_logistic or any(each.row.p_value is None for each in contrasts):
        return None
    ranked = [mean.at[0] for mean in sorted(found.means, key=lambda mean: mean.size.value)]
    differing = (c.between for c in contrasts if c.between and voice.is_significant(c.row))
    if not (letters := shared_letters(ranked, differing)):
        return None
    rows = (
        Row((*row.cells, letters[mean.at[0]]))
        for row, mean in zip(table.rows, in_shown_order(found.means), strict=True)
    )
    key = say(
        "Groups that share a letter did not differ significantly after {method}’s adjustment.",
        method=found.adjustment.capitalize(),
    )
    return replace(
        table,
        headings=(*table.headings, Heading("Grouping", align="center")),
        rows=tuple(rows),
        note=join([using(key, procedures.ADJUSTMENTS[found.adjustment]), table.note]),
    )


def means_table(voice: Voice, key: str, means: Sequence[Mean], *, has_limits: bool = True) -> Table:
    factors = [setting.predictor for setting in means[0].at]
    scale, places, held = means[0].size.scale, voice.mean_decimals(means), voice.adjustment(factors)
    has_spreads = any(mean.observed_sd is not None for mean in means)
    is_adjusted = not are_observed(means) if has_spreads else bool(held)
    has_counts = all(isinstance(each, Groups) for each in factors)
    spread_places = max(voice.outcome_decimals(mean.observed_sd or 0.0) for mean in means)
    if has_spreads:
        places = spread_places = max(places, spread_places)
    n_sizes = 1 if not voice.means_have_intervals else None if has_limits else -2
    own = []
    if has_spreads:
        own = ["observed_mean", "observed_sd"] if is_adjusted else ["observed_sd"]
    rows = []
    for mean in in_shown_order(means):
        observed = [
            DASH if (value := getattr(mean, name)) is None else apa.fixed(value, spread_places)
            for name in own
        ]
        cells: list[Words] = [*map(voice.stub, mean.at)] or ["All"]
        if has_counts:
            cells.append(apa.count(mean.n))
        if mean.n_events is not None:
            cells.append(apa.count(mean.n_events))
        centre, *rest = size_cells(mean.size, places)[:n_sizes]
        cells += [*observed, centre, *rest] if is_adjusted else [centre, *observed, *rest]
        rows.append(Row(tuple(cells)))
    symbol = "Geometric mean" if scale == "geometric mean" else say("*M*")
    if is_adjusted and has_spreads:
        symbol = say("Adjusted *M*")
    if voice.is_logistic:
        symbol = "Probability"
    counts = [Heading(say("*n*"))] if has_counts else []
    if means[0].n_events is not None:
        counts.append(Heading("Events"))
    first, *others = size_headings(voice, symbol, means[0].size, voice.unit(scale))[:n_sizes]
    if not has_spreads:
        sizes = [first, *others]
    elif is_adjusted:
        sizes = [*(Heading(say(each), "Observed") for each in ("*M*", "*SD*")), first, *others]
    else:
        sizes = [first, Heading(say("*SD*")), *others]
    stubs = [Heading(voice.heading(each), align="left") for each in factors] or [Heading("Cases")]
    centre = f"adjusted {voice.mean(scale)}" if is_adjusted else voice.mean(scale)
    by = f" by {series(map(voice.source, factors))}" if factors else ""
    return Table(
        key=key,
        title=apa.title_case(centre + by),
        headings=(*stubs, *counts, *sizes),
        rows=tuple(rows),
        note=join(
            [
                sentence(f"adjusted {voice.means} are estimated from the model", held)
                if is_adjusted
                else None,
                say("*SE*s and CIs are based on the pooled variance.")
                if has_spreads and not n_sizes and voice.findings.errors.is_classical
                else None,
                voice.unusual_errors_note if voice.means_have_intervals else None,
                dash_note(rows),
                None if n_sizes else limits_note(),
            ]
        ),
    )
