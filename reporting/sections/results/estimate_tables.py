"""The tables that belong to one passage: means, contrasts, simple slopes and simple tests."""

from collections.abc import Sequence
from dataclasses import dataclass

from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.inference.effects import Effect, Mean
from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.means import Adjustment, Comparison, are_observed
from twicefit.formulas.inference.predictors import Groups, Quantity
from twicefit.reporting.document.blocks import Heading, Row, Table
from twicefit.reporting.document.text import Text, Words, as_text, join, say, series, styled, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.style import apa
from twicefit.reporting.style.marks import unmarked
from twicefit.reporting.style.names import with_unit
from twicefit.reporting.style.notes import limit_headings, limits_note
from twicefit.reporting.style.prose import sentence

from .curves import slope_unit
from .voice import Voice

DASH = "—"
MOST_MEANS_IN_PROSE = 4
_MOST_MEANS_IN_A_TABLE = 60


def test_cells(voice: Voice, test: Estimate | JointTest) -> tuple[str, str]:
    if test.statistic is None or test.p_value is None:
        return DASH, DASH
    return apa.fixed(test.statistic), apa.p_value(test.p_value, voice.alpha)


def df_cell(test: JointTest) -> Text:
    return styled(apa.test_degrees(test), "nobreak")


@dataclass(frozen=True)
class StatisticColumns:
    """Where a table of estimates has its df: in the heading if all rows agree, else in a column."""

    name: str
    has_df_column: bool = False
    has_fractions: bool = False

    @classmethod
    def of(cls, rows: Sequence[Estimate]) -> "StatisticColumns":
        if len(shown := {unmarked(apa.degrees(row.df)) for row in rows}) > 1:
            return cls("*t*", has_df_column=True, has_fractions=any("." in df for df in shown))
        return cls(apa.test_name(rows[0]))

    @property
    def headings(self) -> list[Heading]:
        statistic = Heading(say(self.name))
        return [statistic, Heading(say("*df*"))] if self.has_df_column else [statistic]

    def cells(self, voice: Voice, row: Estimate) -> list[str]:
        """Return the cells under `headings`, and then p."""
        statistic, p = test_cells(voice, row)
        df = apa.degrees(row.df)
        if self.has_fractions and df.isdigit():
            df += ".00"
        return [statistic, df, p] if self.has_df_column else [statistic, p]


def dash_note(rows: Sequence[Row]) -> str:
    has_dash = any(DASH in row.cells[1:] for row in rows)
    return "A dash marks a value that the data cannot give." if has_dash else ""


def has_means_table(found: Comparison) -> bool:
    return MOST_MEANS_IN_PROSE < len(found.means) <= _MOST_MEANS_IN_A_TABLE


def means_table(voice: Voice, key: str, means: Sequence[Mean]) -> Table:
    factors = [setting.predictor for setting in means[0].at]
    scale, places, held = means[0].size.scale, voice.mean_decimals(means), voice.adjustment(factors)
    has_spreads = any(mean.observed_sd is not None for mean in means)
    is_adjusted = not are_observed(means) if has_spreads else bool(held)
    has_counts = all(isinstance(each, Groups) for each in factors)
    spread_places = max(voice.outcome_decimals(mean.observed_sd or 0.0) for mean in means)
    if has_spreads:
        places = spread_places = max(places, spread_places)
    n_sizes = None if voice.means_have_intervals else 1
    own = []
    if has_spreads:
        own = ["observed_mean", "observed_sd"] if is_adjusted else ["observed_sd"]
    rows = []
    for mean in means:
        observed = [
            DASH if (value := getattr(mean, name)) is None else apa.fixed(value, spread_places)
            for name in own
        ]
        cells: list[Words] = [*map(voice.stub, mean.at)] or ["All"]
        if has_counts:
            cells.append(apa.count(mean.n))
        if mean.n_events is not None:
            cells.append(apa.count(mean.n_events))
        centre, *rest = _size_cells(mean.size, places)[:n_sizes]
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
    first, *others = _size_headings(voice, symbol, means[0].size, voice.unit(scale))[:n_sizes]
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
                limits_note() if voice.means_have_intervals else None,
            ]
        ),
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
    meaning = "Each difference is that of the first group from the second."
    if first.size.scale == "outcome":
        meaning = "Each difference is the first group’s mean minus the second’s."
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
    subject, moderators = slopes[0].predictor, [each.predictor for each in slopes[0].at]
    name = voice.slope_name(subject)
    tests = StatisticColumns.of([each.row for each in slopes])
    decimals = apa.column_decimals([each.row for each in slopes])
    lone = [as_text(apa.capitalized(name))]
    rows = [
        Row(
            (
                *([*map(voice.stub, each.at)] or lone),
                *estimate_cells(each.row, places),
                *tests.cells(voice, each.row),
            )
        )
        for each, places in zip(slopes, decimals, strict=True)
    ]
    stubs = [Heading(voice.heading(each), align="left") for each in moderators]
    by = f" by {series(map(voice.source, moderators))}" if moderators else ""
    chosen = [at.predictor for at in slopes[0].at if at.percentile or at.sds]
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
                limits_note(say("*b* = slope of {name}", name=name)),
            ]
        ),
    )


def estimate_cells(row: Estimate, places: int) -> list[str]:
    """Return an estimate, its SE and its limits."""
    limits = (DASH, DASH) if row.statistic is None else apa.limits(row, places)
    return [apa.estimate(row, places), apa.fixed(row.std_error, places), *limits]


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


def unadjusted_note() -> Text:
    return sentence(say("the *p* values are not adjusted for multiple testing"))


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
        Row((*stub, *_size_cells(effect.size, places), *tests.cells(voice, effect.row)))
        for stub, effect in zip(stubs, effects, strict=True)
    ]
    return Table(
        key=key,
        title=apa.title_case(title),
        headings=(
            *(Heading(heading, align="left") for heading in headings),
            *_size_headings(
                voice, "Slope" if is_slope else voice.comparison(size).capitalize(), size, unit
            ),
            *tests.headings,
            Heading(p_heading),
        ),
        rows=tuple(rows),
        note=join([note, voice.unusual_errors_note, dash_note(rows), limits_note()]),
    )


def _has_error(size: Size) -> bool:
    """A back-transformed interval is not symmetric, so no SE goes with it."""
    return size.scale not in ("percent", "geometric mean", "ratio", "probability")


def _size_headings(voice: Voice, name: Words, size: Size, unit: str | None) -> list[Heading]:
    error = [Heading(say("*SE*"))] if _has_error(size) else []
    return [Heading(name + with_unit("", unit)), *error, *limit_headings(voice.findings.level)]


def _decimals(voice: Voice, entries: Sequence[Effect | Mean]) -> int:
    """Return one precision for a column: what its most precise entry needs."""
    tested = [entry for entry in entries if entry.size.std_error]
    return max(voice.decimals(entry.size) for entry in tested or entries)


def _size_cells(size: Size, places: int) -> list[str]:
    error = [apa.fixed(size.std_error, places)] if _has_error(size) else []
    limits = [DASH if end is None else apa.nonzero(end, places) for end in (size.low, size.high)]
    return [apa.fixed(size.value, places), *error, *limits]
