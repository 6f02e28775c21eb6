"""Tables of a passage's effects: contrasts, simple slopes and simple tests."""

from collections.abc import Sequence

from twicefit.formulas.inference.effects import Effect, Mean
from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.means import Adjustment
from twicefit.formulas.inference.predictors import Groups, Quantity
from twicefit.reporting.document.blocks import Heading, Row, Table
from twicefit.reporting.document.text import Text, Words, as_text, join, say, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.sections.results.curves import slope_unit
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.names import with_unit
from twicefit.reporting.style.notes import limit_headings, limits_note

from .cells import (
    StatisticColumns,
    dash_note,
    df_cell,
    estimate_cells,
    in_shown_order,
    size_cells,
    size_headings,
    test_cells,
    unadjusted_note,
)


def contrasts_table(
    voice: Voice, key: str, contrasts: Sequence[Effect], adjustment: Adjustment | None
) -> Table:
    methods = {
        None: unadjusted_note() if len(contrasts) > 1 else None,
        "tukey": say("Intervals and *p* values are adjusted by Tukey’s method."),
        "holm": say(
            "The *p* values are adjusted by Holm’s method, and the intervals by Bonferroni’s, "
            "which is stricter: an interval can include {null} although its *p* is significant.",
            null="1" if voice.is_logistic else "0",
        ),
    }
    method = methods[adjustment]
    if method and adjustment:
        method = using(method, procedures.ADJUSTMENTS[adjustment])
    first = contrasts[0]
    by = [each.predictor for each in first.at]
    stubs: list[tuple[Words, ...]] = [
        (
            *map(voice.stub, each.at),
            apa.capitalized(" vs. ".join(map(voice.cell, each.between or ()))),
        )
        for each in contrasts
    ]
    centre, held = voice.mean(first.size.scale), voice.held([first.predictor, *by])
    unit = voice.source_unit(first.predictor)
    meaning = "Each difference is the first mean minus the second."
    if first.size.scale == "percent":
        meaning = (
            "Each difference is the first geometric mean minus the second, as a "
            "percentage of the second’s."
        )
    elif voice.is_logistic:
        meaning = "Each odds ratio is the first group’s odds divided by the second’s."
    families = None
    if by and adjustment:
        families = f"The adjustment is made within each value of {series(map(voice.source, by))}."
    return effects_table(
        voice,
        key=key,
        title=f"pairwise comparisons of {centre} by {voice.source(first.predictor)}",
        headings=[*map(voice.heading, by), with_unit("Comparison", unit)],
        stubs=stubs,
        effects=contrasts,
        p_heading=say("Adjusted *p*" if adjustment else "*p*"),
        note=join([meaning, held and "Estimates were computed " + held + ".", method, families]),
    )


def slopes_table(voice: Voice, key: str, slopes: Sequence[Effect]) -> Table:
    """Give simple slopes as coefficients, on the model's own scale."""
    slopes = in_shown_order(slopes)
    subject, moderators = slopes[0].predictor, [each.predictor for each in slopes[0].at]
    name = voice.slope_name(subject)
    tests = StatisticColumns.of([each.row for each in slopes])
    places = voice.slope_places([each.row for each in slopes])
    lone = [as_text(apa.capitalized(name))]
    rows = [
        Row(
            (
                *([*map(voice.stub, each.at)] or lone),
                *estimate_cells(each.row, places),
                *tests.cells(voice, each.row),
            )
        )
        for each in slopes
    ]
    stubs = [Heading(voice.heading(each), align="left") for each in moderators]
    by = f" by {series(map(voice.source, moderators))}" if moderators else ""
    chosen = [at.predictor for at in slopes[0].at if at.percentile or at.sds]
    meaning, own, unit = name, voice.names.unit_of(subject.variables[0]), voice.unit("outcome")
    if own and units.is_multiple(own):
        meaning = with_unit(name, own)
    if scale := units.in_unit(unit):
        meaning += f", {scale}"
    return Table(
        key=key,
        title=apa.title_case(f"simple slopes of {voice.modelled} on {name}{by}"),
        headings=(
            *(stubs or [Heading("Predictor")]),
            *(Heading(say(each)) for each in ("*b*", "*SE*")),
            *limit_headings(voice.findings.level),
            *tests.headings,
            Heading(say("*p*")),
        ),
        rows=tuple(rows),
        note=join(
            [
                voice.percentiles(chosen),
                unadjusted_note() if len(rows) > 1 else None,
                voice.unusual_errors_note,
                dash_note(rows),
                limits_note(say("*b* = slope of {name}", name=meaning)),
            ]
        ),
    )


def probes_table(voice: Voice, key: str, found: Interaction) -> Table:
    focal, first = found.focal, found.effects[0]
    is_curve = isinstance(focal, Quantity) and not focal.has_one_slope
    stubs = []
    for effect in found.effects:
        cells: list[Words] = [*map(voice.stub, effect.at[-len(found.moderators) :])]
        if is_curve:
            cells.append(
                " vs. ".join(map(voice.cell, effect.between))
                if effect.between
                else voice.cell(effect.at[0])
            )
        stubs.append(tuple(cells))
    is_slope = is_curve and not first.between
    if isinstance(focal, Quantity) and is_curve:
        meaning = f"between two values of {voice.source(focal)}"
        note = (
            f"Slopes are in {slope_unit(voice, focal)}."
            if is_slope
            else f"Each estimate is the {voice.change_in(first.size)} {meaning}."
        )
    else:
        note = f"Each estimate is the {voice.change_in(first.size)} {voice.contrast(first)}."
    shown = (*found.moderators, focal) if is_curve else found.moderators
    moderators = series(map(voice.source, found.moderators))
    return effects_table(
        voice,
        key=key,
        title=f"association of {voice.predictor(focal)} with {voice.outcome} by {moderators}",
        headings=list(map(voice.heading, shown)),
        stubs=stubs,
        effects=found.effects,
        p_heading=say("*p*"),
        note=join([note, voice.percentiles(shown), unadjusted_note()]),
        is_slope=is_slope,
    )


def simple_tests_table(voice: Voice, key: str, found: Interaction) -> Table:
    assert isinstance(found.focal, Groups)
    rows = [
        Row(
            (
                *map(voice.stub, each.at),
                df_cell(each.test),
                *test_cells(voice, each.test),
            )
        )
        for each in found.tests
    ]
    name, moderators = voice.predictor(found.focal), series(map(voice.source, found.moderators))
    return Table(
        key=key,
        title=apa.title_case(
            f"tests of differences in {voice.outcome} by {name} at each value of {moderators}"
        ),
        headings=(
            *(Heading(voice.heading(each), align="left") for each in found.moderators),
            Heading(say("*df*"), align="center"),
            Heading(say(apa.test_symbol(found.tests[0].test))),
            Heading(say("*p*")),
        ),
        rows=tuple(rows),
        note=join(
            [
                voice.percentiles(found.moderators),
                unadjusted_note(),
                voice.unusual_errors_note,
                dash_note(rows),
            ]
        ),
    )


def effects_table(
    voice: Voice,
    *,
    key: str,
    title: str,
    headings: Sequence[str],
    stubs: Sequence[tuple[Words, ...]],
    effects: Sequence[Effect],
    p_heading: Text,
    note: Words,
    is_slope: bool = False,
) -> Table:
    size, places = effects[0].size, _decimals(voice, effects)
    unit = None if is_slope or voice.change_unit(size) == "units" else voice.change_unit(size)
    tests = StatisticColumns.of([effect.row for effect in effects])
    rows = [
        Row((*stub, *size_cells(effect.size, places), *tests.cells(voice, effect.row)))
        for stub, effect in zip(stubs, effects, strict=True)
    ]
    return Table(
        key=key,
        title=apa.title_case(title),
        headings=(
            *(Heading(heading, align="left") for heading in headings),
            *size_headings(
                voice, "Slope" if is_slope else voice.comparison(size).capitalize(), size, unit
            ),
            *tests.headings,
            Heading(p_heading),
        ),
        rows=tuple(rows),
        note=join([note, voice.unusual_errors_note, dash_note(rows), limits_note()]),
    )


def _decimals(voice: Voice, entries: Sequence[Effect | Mean]) -> int:
    """Return one precision for a column: what its most precise entry needs."""
    tested = [entry for entry in entries if entry.size.std_error]
    return max(voice.decimals(entry.size) for entry in tested or entries)
