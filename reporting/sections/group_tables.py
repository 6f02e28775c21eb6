"""Descriptive tables by group: a trial's Table 1, and the outcome in each group."""

from itertools import chain, groupby

from twicefit.formulas.inference.by_group import ByGroup
from twicefit.formulas.inference.descriptives import Descriptives, Group
from twicefit.formulas.inference.overview import Overview, is_event
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable, Variable
from twicefit.reporting.document.blocks import Heading, Row, Table
from twicefit.reporting.document.text import Text, Words, join, say, series, styled
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.possession import having, split_phrase

from .overview_tables import (
    count_rows,
    mean_cells,
    original_label,
    outcome_heading,
    places_for,
)

_MOST_GROUPS_LISTED = 30


def by_group_table(
    described: Overview, split: ByGroup | None, names: Names, note: Words
) -> Table | None:
    if not split or not _is_worth_splitting(split, described):
        return None
    arms, rows = split.arms, []
    # Counts cannot stand under the headings M and SD, so each group then has one column.
    outcome = described.variables[0].name
    events = count_rows([[c for c in a.counts if c.variable.name == outcome] for a in arms], names)
    others = count_rows([[c for c in a.counts if c.variable.name != outcome] for a in arms], names)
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
        level = having(names, split.factor, arm.level) or names.level(split.factor, arm.level)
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
    by = split_phrase(names, split.factor, [arm.level for arm in arms])
    by = by or f"by {names.variable(split.factor)}"
    return Table(
        key="descriptives",
        title=apa.title_case(f"descriptive statistics {by}"),
        headings=tuple(headings),
        rows=(*events, *rows, *others),
        note=join([note, entries if counts else None, lost]),
    )


def _is_worth_splitting(split: ByGroup, described: Overview) -> bool:
    """With nothing but the outcome to show, the Results' own group means say it all."""
    arms = split.arms
    return len(described.quantities) + len(arms[0].counts) > 1 or any(a.n_missing for a in arms)


def shown_groups(model: Model, described: Descriptives) -> dict[Variable, list[Group]]:
    """Return each grouping variable's groups, in the order in which tables show them."""
    variables, shown = {each.name: each for each in model.variables}, {}
    for name, members in groupby(described.groups, key=lambda group: group.variable):
        variable, groups = variables[name], list(members)
        order = variable.display_order if isinstance(variable, FactorVariable) else (0, 1)
        shown[variable] = [groups[i] for i in order]
    return shown


def _level_label(variable: Variable, group: Group, names: Names) -> str:
    return apa.capitalized(names.level(variable, group.level))


def rates_table(model: Model, described: Descriptives, names: Names) -> Table | None:
    """Where there are only groups and an event, count the event in each group."""
    factors = shown_groups(model, described)
    if not is_event(model.outcome) or not 0 < len(factors) == len(model.variables):
        return None
    if len(described.groups) > _MOST_GROUPS_LISTED:
        return None
    rows, is_alone = [], len(factors) == 1
    for factor, groups in factors.items():
        rows += [] if is_alone else [Row((names.heading(factor),))]
        for group in groups:
            cells = (_level_label(factor, group, names), *_rate_cells(group.n, group.mean))
            rows.append(Row(cells, indent=0 if is_alone else 1))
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


def groups_table(model: Model, described: Descriptives, names: Names) -> Table | None:
    places, has_events, rows = places_for(described.moments[0].sd), is_event(model.outcome), []
    for factor, groups in shown_groups(model, described).items():
        if len(groups) > _MOST_GROUPS_LISTED:
            continue
        rows.append(Row((names.heading(factor),)))
        for group in groups:
            cells = [apa.count(group.n), apa.percent(group.share).replace("%", "")]
            if has_events:
                cells.append(apa.percent(group.mean))
            else:
                cells += [apa.fixed(v, places) for v in (group.mean, group.sd) if v is not None]
            rows.append(Row((_level_label(factor, group, names), *cells), indent=1))
    if not rows:
        return None
    outcome = outcome_heading(model.outcome, names)
    of_outcome = [Heading(say(symbol), outcome) for symbol in ("*M*", "*SD*")]
    return Table(
        key="groups",
        title=apa.title_case(
            f"descriptive statistics for {names.variable(model.outcome)} by group"
        ),
        headings=(
            Heading("Group"),
            Heading(say("*n*")),
            Heading("%"),
            *([Heading("%", outcome)] if has_events else of_outcome),
        ),
        rows=tuple(rows),
        note=size_note(model),
    )


def cells_table(model: Model, described: Descriptives, names: Names) -> Table | None:
    """Give the observed cell means of a design whose fixed effects leave it no estimated ones."""
    if not (cells := described.cells):
        return None
    places, rows = places_for(described.moments[0].sd), []
    for levels, group in cells.groups.items():
        stubs = (apa.capitalized(x) for x in map(names.level, cells.factors, levels))
        sizes = (apa.fixed(v, places) for v in (group.mean, group.sd) if v is not None)
        rows.append(Row((*stubs, apa.count(group.n), *sizes)))
    outcome = outcome_heading(model.outcome, names)
    return Table(
        key="cells",
        title=apa.title_case(f"observed means by {series(map(names.variable, cells.factors))}"),
        headings=(
            *(Heading(names.heading(each), align="left") for each in cells.factors),
            Heading(say("*n*")),
            *(Heading(say(symbol), outcome) for symbol in ("*M*", "*SD*")),
        ),
        rows=tuple(rows),
        note=size_note(model),
    )


def size_note(model: Model) -> Text:
    size = apa.stat("*N*", apa.count(model.sample.n)) + "."
    unweighted = "The statistics are unweighted." if model.sample.weights else None
    pooled = "The statistics are not adjusted for the fixed effects." if model.absorbed else None
    return join([size, unweighted, pooled])
