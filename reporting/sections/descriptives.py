"""Table 1 of one model, and the further descriptive tables of its Appendix."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby

from twicefit.formulas.inference.by_group import ByGroup
from twicefit.formulas.inference.descriptives import Descriptives
from twicefit.formulas.inference.moments import Moments
from twicefit.formulas.inference.overview import Overview, is_event
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.reporting.document.blocks import Block, Heading, Paragraph, Row, Section, Table
from twicefit.reporting.document.text import Text, Words, cite, join, say, series, styled
from twicefit.reporting.style import apa
from twicefit.reporting.style.correlation import r_interval, r_value
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.nouns import centre_of
from twicefit.reporting.style.prose import the
from twicefit.reporting.style.units import amount, beside, was

from .overview_tables import (
    count_rows,
    mean_cells,
    means_table,
    original_label,
    outcome_heading,
    overview_tables,
    places_for,
    range_cells,
    tables_sentence,
)

_MOST_GROUPS_LISTED = 30
_MOST_GROUPS_IN_PROSE = 4


def descriptive_blocks(
    model: Model, described: Descriptives, names: Names, *, groups_are_told: bool = False
) -> list[Block]:
    """Where the findings give each group's size and mean, Table 1 would only repeat them."""
    note = size_note(model)
    # Beside a curve, or a weighted or within-group slope, a plain correlation would mislead.
    is_plain = not (model.absorbed or model.sample.weights) and len(model.columns) <= 2
    opening = _correlation_sentence(described, names) if is_plain else Text()
    tables = [means_table(described, names, note)]
    if not opening:
        tables = overview_tables(described, names, note)
    further = []
    if split := by_group_table(described, described.by_group, names, note):
        tables, further = [split], [replace(tables[0], key="overall"), *tables[1:]]
    elif rates := _rates_table(model, described, names):
        tables, further = [rates], [replace(tables[0], key="overall")]
    counts_exclusions = split and model.sample.n_missing
    if groups_are_told and described.quantities == (0,) and not counts_exclusions:
        tables, further = [], [*tables, *further]
        opening = _overall_sentence(model, described, names)
    if tables and not split:
        opening = join([opening, *_moderator_means(model, described, names)])
    further += filter(None, [_groups_table(model, described, names)])
    text = join([tables_sentence(tables) if tables else None, opening])
    blocks: list[Block] = [Paragraph(text, key="descriptives"), *tables]
    if further:
        pointer = say(
            "For more on the variables, see {tables}.", tables=series(cite(t.key) for t in further)
        )
        blocks.append(
            Section(
                "Further Descriptive Statistics", (Paragraph(pointer), *further), is_supplement=True
            )
        )
    return blocks


def mean_and_sd(moments: Moments, yardstick: Moments, unit: str | None) -> Text:
    return _with_sd(moments.mean, moments.sd or 0, places_for(yardstick.sd), unit)


def _with_sd(mean: float, sd: float, places: int, unit: str | None) -> Text:
    spread = apa.stat("*SD*", beside(apa.fixed(sd, places), unit))
    return say("{mean} ({sd})", mean=amount(apa.fixed(mean, places), unit), sd=spread)


def _overall_sentence(model: Model, described: Descriptives, names: Names) -> Text:
    moments, unit = described.moments[0], names.unit_of(model.outcome)
    low, high = range_cells(model.outcome, moments, names)
    mean, sd = mean_cells(model.outcome, moments, moments, names)
    centre = centre_of(names.variable(model.outcome))
    return say(
        "Overall, the {centre} {was} {mean} ({sd}), and values ranged from {low} to {high}.",
        centre=centre,
        was=was(centre),
        mean=amount(mean, unit),
        sd=apa.stat("*SD*", beside(sd, unit)),
        low=low if amount(low, unit).startswith(f"{low} ") else amount(low, unit),
        high=amount(high, unit),
    )


def _moderator_means(model: Model, described: Descriptives, names: Names) -> Iterator[Text]:
    """Describe the groups whose slopes are compared, for which the findings give no means."""
    products = (term.variables for term in model.terms if len(term.variables) > 1)
    factors = dict.fromkeys(v for each in products for v in each if isinstance(v, FactorVariable))
    for factor in () if is_event(model.outcome) else factors:
        groups = [group for group in described.groups if group.variable == factor.name]
        if len(groups) > _MOST_GROUPS_IN_PROSE or any(group.sd is None for group in groups):
            continue
        places, unit = places_for(described.moments[0].sd), names.unit_of(model.outcome)
        means = [
            _with_sd(group.mean, group.sd or 0, places, unit)
            + f" {names.where(factor, group.level)}"
            for group in (groups[i] for i in factor.display_order)
        ]
        centre = centre_of(names.variable(model.outcome))
        yield say("The observed {y} {was} {means}.", y=centre, was=was(centre), means=series(means))


def _is_worth_splitting(split: ByGroup, described: Overview) -> bool:
    """With nothing but the outcome to show, the Results' own group means say it all."""
    arms = split.arms
    return len(described.quantities) + len(arms[0].counts) > 1 or any(a.n_missing for a in arms)


def _correlation_sentence(described: Descriptives, names: Names) -> Text:
    if len(described.quantities) != 2 or described.counts:
        return Text()
    test = described.correlation(*described.quantities)
    if test is None:
        return Text()
    first, second = (names.variable(described.variables[i]) for i in described.quantities)
    shown = [apa.stat("*r*", r_value(test.r))]
    # Its test is the slope's, which the findings give.
    shown += [r_interval(test)] if described.correlations_are_tested else []
    return say(
        "The correlation between {first} and {second} was {statistics}.",
        first=the(first),
        second=the(second),
        statistics=join(shown, ", "),
    )


def by_group_table(
    described: Overview, split: ByGroup | None, names: Names, note: Words
) -> Table | None:
    if not split or not _is_worth_splitting(split, described):
        return None
    arms, rows = split.arms, []
    # Counts cannot stand under the headings M and SD, so each group then has one column.
    outcome = described.variables[:1]
    events = count_rows([[c for c in arm.counts if c.variable in outcome] for arm in arms], names)
    others = count_rows([[c for c in a.counts if c.variable not in outcome] for a in arms], names)
    counts = events or others
    for i in arms[0].moments:
        variable, whole = described.variables[i], described.moments[i]
        pairs = [mean_cells(variable, arm.moments[i], whole, names) for arm in arms]
        if counts:
            pairs = [[f"{mean} ({sd})" if sd else mean] for mean, sd in pairs]
        if i in described.quantities:
            rows.append(Row((names.heading(variable), *chain(*pairs))))
        else:
            rows.append(Row((original_label(variable, names), *chain(*pairs)), indent=1))
    headings = [Heading("Variable")]
    for arm in arms:
        level = names.level(split.factor, arm.level)
        if level.isdigit():
            level = names.group(split.factor, arm.level)[1]
        level = apa.capitalized(level)
        group = f"{level} " + styled("(" + apa.stat("*n*", apa.count(arm.n)) + ")", "nobreak")
        if counts:
            headings.append(Heading(group, align="center"))
        else:
            headings += [Heading(say("*M*"), group), Heading(say("*SD*"), group)]
    entries = say("Entries are *M* (*SD*) or *n* (%)." if rows else "Entries are *n* (%).")
    lost: Words = ""
    if any(arm.n_missing for arm in arms):
        lost = say(
            "The number excluded for missing data was {counts}.",
            counts=series(
                f"{apa.count(arm.n_missing or 0)} (of {apa.count(arm.n + (arm.n_missing or 0))}) "
                + names.where(split.factor, arm.level)
                for arm in arms
            ),
        )
    return Table(
        key="descriptives",
        title=apa.title_case(f"descriptive statistics by {names.variable(split.factor)}"),
        headings=tuple(headings),
        rows=(*events, *rows, *others),
        note=join([note, entries if counts else None, lost]),
    )


def _rates_table(model: Model, described: Descriptives, names: Names) -> Table | None:
    """Where there are only factors and an event, count the event in each group."""
    factors = {v.name: v for v in model.variables if isinstance(v, FactorVariable)}
    if not is_event(model.outcome) or not 0 < len(factors) == len(model.variables):
        return None
    if len(described.groups) > _MOST_GROUPS_LISTED:
        return None
    rows, is_alone = [], len(factors) == 1
    for name, members in groupby(described.groups, key=lambda group: group.variable):
        factor, groups = factors[name], list(members)
        rows += [] if is_alone else [Row((names.heading(factor),))]
        for group in (groups[i] for i in factor.display_order):
            label = apa.capitalized(names.level(factor, group.level))
            rows.append(
                Row((label, *_rate_cells(group.n, group.mean)), indent=0 if is_alone else 1)
            )
    rows.append(Row(("Total", *_rate_cells(model.sample.n, described.moments[0].mean))))
    outcome = outcome_heading(model.outcome, names)
    by = names.variable(model.variables[0]) if is_alone else "group"
    return Table(
        key="descriptives",
        title=apa.title_case(f"observed rates by {by}"),
        headings=(
            Heading(names.heading(model.variables[0]) if is_alone else "Group"),
            Heading(say("Total *n*")),
            Heading(say("*n*"), outcome),
            Heading("%", outcome),
        ),
        rows=tuple(rows),
        note=join([size_note(model), "Percentages are of the row’s total."]),
    )


def _rate_cells(n: int, rate: float) -> tuple[str, str, str]:
    return apa.count(n), apa.count(round(n * rate)), apa.percent(rate).replace("%", "")


def _groups_table(model: Model, described: Descriptives, names: Names) -> Table | None:
    factors = {v.name: v for v in model.variables if isinstance(v, FactorVariable)}
    places, has_events, rows = places_for(described.moments[0].sd), is_event(model.outcome), []
    for name, members in groupby(described.groups, key=lambda group: group.variable):
        factor, groups = factors[name], list(members)
        if len(groups) > _MOST_GROUPS_LISTED:
            continue
        rows.append(Row((names.heading(factor),)))
        for group in (groups[i] for i in factor.display_order):
            cells = [apa.count(group.n), apa.percent(group.share).replace("%", "")]
            if has_events:
                cells.append(apa.percent(group.mean))
            else:
                cells += [apa.fixed(v, places) for v in (group.mean, group.sd) if v is not None]
            rows.append(Row((apa.capitalized(names.level(factor, group.level)), *cells), indent=1))
    if not rows:
        return None
    outcome = outcome_heading(model.outcome, names)
    of_outcome = [Heading(say(symbol), outcome) for symbol in ("*M*", "*SD*")]
    return Table(
        key="groups",
        title=apa.title_case(f"group sizes and {names.variable(model.outcome)} by group"),
        headings=(
            Heading("Group"),
            Heading(say("*n*")),
            Heading("%"),
            *([Heading("%", outcome)] if has_events else of_outcome),
        ),
        rows=tuple(rows),
        note=size_note(model),
    )


def size_note(model: Model) -> Text:
    size = apa.stat("*N*", apa.count(model.sample.n)) + "."
    unweighted = "The statistics are unweighted." if model.sample.weights else None
    pooled = "The statistics are not adjusted for the fixed effects." if model.absorbed else None
    return join([size, unweighted, pooled])
