"""The table of means, counts and correlations, for one model or for all those of a chapter."""

import re
from collections.abc import Sequence
from itertools import groupby

from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.inference.moments import Moments
from twicefit.formulas.inference.overview import MOST_CORRELATED, Count, Overview
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable, Variable
from twicefit.reporting.document.blocks import Heading, Row, Table
from twicefit.reporting.document.text import Text, Words, cite, join, say
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names, with_unit
from twicefit.reporting.style.nouns import counted_things
from twicefit.reporting.style.stars import stars, stars_note

_MOST_WITH_RANGE = 5
_MOST_IN_ONE_TABLE = 9


def overview_tables(overview: Overview, names: Names, note: Words) -> list[Table]:
    """Return one table, or two if the correlations need their own."""
    count = len(overview.quantities)
    if _MOST_IN_ONE_TABLE < count <= MOST_CORRELATED:
        return [means_table(overview, names, note), correlation_table(overview, names, note)]
    against = overview.quantities[:-1]
    if count > MOST_CORRELATED or count == 2:  # A lone column is for the outcome.
        against = (0,) if overview.quantities[0] == 0 else ()
    return [means_table(overview, names, note, against)]


def tables_sentence(tables: Sequence[Table], scope: str = "") -> Text:
    """Cite the tables by their titles, which hold no words of the user's but the groups."""
    subjects = (str(each.title).removesuffix(scope).lower() for each in tables)
    split = " by .*| for .+ with and without .*"
    clauses = [
        cite(table.key) + " gives the " + re.sub(split, " by group", subject)
        for table, subject in zip(tables, subjects, strict=True)
    ]
    return join(clauses, ", and ") + f"{scope}."


def outcome_heading(outcome: Variable, names: Names) -> str:
    """Where one of a column's two words is counted, say which."""
    if not names.event_level(outcome):
        return names.heading(outcome)
    if value := names.event_and_state(outcome)[1]:
        return f"{names.heading(outcome)}: {value}"
    return apa.capitalized(names.event(outcome))


def places_for(sd: float | None) -> int:
    return apa.spread_decimals(sd or 0)


def mean_cells(
    variable: NumericVariable, moments: Moments, whole: Moments, names: Names
) -> list[str]:
    """Return M and SD, at the precision of the `whole` sample."""
    places = places_for(whole.sd)
    sd = "" if moments.sd is None else apa.fixed(moments.sd, places)
    if _is_date(variable, names):
        return [apa.date(moments.mean), sd and f"{sd} days"]
    unit = names.unit_of(variable)
    return [apa.ungrouped(apa.fixed(moments.mean, places), whole.min, whole.max, unit), sd]


def count_rows(columns: Sequence[Sequence[Count]], names: Names) -> list[Row]:
    """Give "n (%)" for each of `columns`."""
    rows = []
    whole = ([c for each in column for c in (each.rest, each) if c] for column in columns)
    for variable, levels in groupby(zip(*whole, strict=True), lambda each: each[0].variable):
        cells = {
            counts[0].level: [f"{apa.count(c.n)} ({apa.percent(c.share)})" for c in counts]
            for counts in levels
        }
        has_groups = not names.event_level(variable) and names.speaks_for_itself(variable)
        if isinstance(variable, FactorVariable) or has_groups:
            rows.append(Row((names.heading(variable),)))
            for level, own in cells.items():
                rows.append(Row((apa.capitalized(names.level(variable, level)), *own), indent=1))
        else:
            rows.append(Row((outcome_heading(variable, names), *cells["1"])))
    return rows


def means_table(
    overview: Overview, names: Names, note: Words, against: Sequence[int] = ()
) -> Table:
    """`against` are the variables that get a column of correlations."""
    has_range = len(against) + (2 if overview.counts else 0) < _MOST_WITH_RANGE
    has_sizes = len({overview.moments[i].n for i in overview.quantities}) > 1
    are_whole = all(_has_whole_ends(each) for each in overview.moments)

    def cells(i: int) -> list[str]:
        variable, moments = overview.variables[i], overview.moments[i]
        size = [apa.count(moments.n)] if has_sizes else [""] if overview.counts else []
        ends = range_cells(variable, moments, names, are_whole=are_whole) if has_range else []
        return [*size, *mean_cells(variable, moments, moments, names), *ends]

    symbols = ["*n* (%)"] if overview.counts else ["*n*"] if has_sizes else []
    if overview.quantities:
        symbols += ["*M*", "*SD*", "Minimum", "Maximum"] if has_range else ["*M*", "*SD*"]
    rows = []
    sources = [overview.untransformed(j) for j in overview.quantities]
    for place, j in enumerate(overview.quantities):
        label = (f"{place + 1}. " if len(against) > 1 else "") + names.heading(
            overview.variables[j]
        )
        correlations = [_correlation_cell(overview, i, j) for i in against[: place + 1]]
        rows.append(Row((label, *cells(j), *correlations)))
        if (source := sources[place]) is not None and source not in sources[:place]:
            label = original_label(overview.variables[source], names)
            rows.append(Row((label, *cells(source)), indent=1))
    outcome = [c for c in overview.counts if c.variable in overview.variables[:1]]
    others = [c for c in overview.counts if c not in outcome]
    rows = [*count_rows([outcome], names), *rows, *count_rows([others], names)]
    headings = [Heading("Variable"), *(Heading(say(symbol)) for symbol in symbols)]
    if len(against) == 1:
        first = names.variable(overview.variables[against[0]])
        headings.append(Heading(say("*r* with {first}", first=first)))
    else:
        headings += [Heading(str(place + 1), spanner=say("*r*")) for place in range(len(against))]
    has_several = bool(against) and len(overview.quantities) > 2
    return Table(
        key="descriptives",
        title="Descriptive Statistics" + (" and Correlations" if has_several else ""),
        headings=tuple(headings),
        rows=tuple(rows),
        note=join([note, _untested(overview) if against else None]),
        specific_notes=stars_note(rows),
    )


def _untested(overview: Overview) -> str:
    subject = "Correlations are" if len(overview.quantities) > 2 else "The correlation is"
    return "" if overview.correlations_are_tested else f"{subject} descriptive only."


def original_label(variable: NumericVariable, names: Names) -> str:
    return with_unit("Original scale", names.unit_of(variable))


def _is_date(variable: NumericVariable, names: Names) -> bool:
    column = names.columns.get(variable.name)
    return isinstance(column, NumericColumn) and column.is_date


def _has_whole_ends(moments: Moments) -> bool:
    return moments.min.is_integer() and moments.max.is_integer()


def range_cells(
    variable: NumericVariable, moments: Moments, names: Names, *, are_whole: bool = True
) -> list[str]:
    """Counts have no decimals, nor have other whole numbers if their whole column is whole."""
    ends = (moments.min, moments.max)
    if _is_date(variable, names):
        return [apa.date(end) for end in ends]
    unit = names.unit_of(variable)
    is_count = (counted_things(name := names.variable(variable), unit) or name) != name
    is_bare = _has_whole_ends(moments) and (are_whole or is_count or apa.are_years(*ends, unit))
    places = 0 if is_bare else places_for(moments.sd)
    return [apa.ungrouped(apa.nonzero(end, places), *ends, unit) for end in ends]


def correlation_table(overview: Overview, names: Names, note: Words) -> Table:
    against = overview.quantities[:-1]
    rows = [
        Row(
            (
                f"{place + 1}. {apa.capitalized(names.variable(overview.variables[j]))}",
                *(_correlation_cell(overview, i, j) for i in against[: place + 1]),
            )
        )
        for place, j in enumerate(overview.quantities)
    ]
    return Table(
        key="correlations",
        title="Correlations Among the Variables",
        headings=(Heading("Variable"), *(Heading(str(i + 1)) for i in range(len(against)))),
        rows=tuple(rows),
        note=join([note, _untested(overview)]),
        specific_notes=stars_note(rows),
    )


def _correlation_cell(overview: Overview, i: int, j: int) -> str:
    test = overview.correlation(i, j)
    if test is None:
        return "—" if i == j else ""
    return apa.bounded(test.r) + (stars(test.p_value) if overview.correlations_are_tested else "")
