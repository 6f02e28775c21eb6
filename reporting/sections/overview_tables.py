"""The table of means, counts and correlations, for one model or for all those of a chapter."""

from collections.abc import Sequence
from itertools import groupby

from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.inference.overview import MOST_CORRELATED, Count, Moments, Overview
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable, Variable
from twicefit.reporting.document.blocks import Heading, Row, Table
from twicefit.reporting.document.text import Text, Words, cite, join, say
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.stars import stars, stars_note

_MOST_WITH_RANGE = 5
_MOST_IN_ONE_TABLE = 9


def overview_tables(overview: Overview, names: Names, note: Words) -> list[Table]:
    """Return one table, or two if the correlations need their own."""
    count = len(overview.quantities)
    if _MOST_IN_ONE_TABLE < count <= MOST_CORRELATED:
        return [_table(overview, (), names, note), _correlation_table(overview, names, note)]
    against = overview.quantities[:-1]
    if count > MOST_CORRELATED:
        against = (0,) if overview.quantities[0] == 0 else ()
    return [_table(overview, against, names, note)]


def tables_sentence(tables: Sequence[Table], scope: str = "") -> Text:
    first, *second = tables
    what = "descriptive statistics"
    if str(first.title).endswith("Correlations"):
        what += " and correlations"
    elif any(heading.spanner for heading in first.headings):
        what += " by group"
    clauses = [cite(first.key) + f" gives {what}", *(cite(t.key) + " correlations" for t in second)]
    return join(clauses, ", and ") + f"{scope}."


def outcome_heading(outcome: Variable, names: Names) -> str:
    """Where one of a column's two words is counted, say which."""
    return (
        apa.capitalized(names.event(outcome))
        if names.event_level(outcome)
        else names.heading(outcome)
    )


def places_for(sd: float | None) -> int:
    return apa.decimals_for(sd or 0)


def mean_cells(
    variable: NumericVariable, moments: Moments, whole: Moments, names: Names
) -> list[str]:
    """Return M and SD, at the precision of the `whole` sample."""
    places = places_for(whole.sd)
    sd = "" if moments.sd is None else apa.fixed(moments.sd, places)
    if _is_date(variable, names):
        return [apa.date(moments.mean), sd and f"{sd} days"]
    return [apa.ungrouped(apa.fixed(moments.mean, places), whole.min, whole.max), sd]


def count_rows(columns: Sequence[Sequence[Count]], names: Names, *, has_heading: bool) -> list[Row]:
    """Give n and % for each of `columns`, under a row that says so if M and SD stand above."""
    rows = []
    if has_heading and columns[0]:
        symbols = [say(symbol) for _ in columns for symbol in ("*n*", "%")]
        rows.append(Row(("", *symbols), has_rule=True))
    for variable, levels in groupby(zip(*columns, strict=True), lambda each: each[0].variable):
        if isinstance(variable, FactorVariable):
            rows.append(Row((names.heading(variable),)))
        for counts in levels:
            cells = [
                cell for count in counts for cell in (apa.count(count.n), apa.percent(count.share))
            ]
            if isinstance(variable, FactorVariable):
                level = apa.capitalized(names.level(variable, counts[0].level))
                rows.append(Row((level, *cells), indent=1))
            else:
                name = (
                    names.event(variable)
                    if names.event_level(variable)
                    else names.part(variable, 0)
                )
                rows.append(Row((apa.capitalized(name), *cells)))
    return rows


def _table(overview: Overview, against: Sequence[int], names: Names, note: Words) -> Table:
    has_range = len(against) < _MOST_WITH_RANGE and bool(overview.quantities)
    has_sizes = len({overview.moments[i].n for i in overview.quantities}) > 1

    def cells(i: int) -> list[str]:
        variable, moments = overview.variables[i], overview.moments[i]
        size = [apa.count(moments.n)] if has_sizes else []
        ends = _range_cells(variable, moments, names) if has_range else []
        return [*size, *mean_cells(variable, moments, moments, names), *ends]

    rows = []
    for place, j in enumerate(overview.quantities):
        number = f"{place + 1}. " if len(against) > 1 else ""
        correlations = [_correlation_cell(overview, i, j) for i in against[: place + 1]]
        rows.append(Row((number + names.heading(overview.variables[j]), *cells(j), *correlations)))
        if (source := _untransformed(overview, j)) is not None:
            unit = names.unit_of(overview.variables[source])
            label = f"Original scale ({unit})" if unit else "Original scale"
            rows.append(Row((label, *cells(source)), indent=1))
    symbols = ["*n*"] if has_sizes else []
    symbols += ["*M*", "*SD*"] if rows else ["*n*", "%"]
    symbols += ["Minimum", "Maximum"] if has_range else []
    headings = [Heading("Variable"), *(Heading(say(symbol)) for symbol in symbols)]
    if len(against) == 1:
        first = names.variable(overview.variables[against[0]])
        headings.append(Heading(say("*r* with {first}", first=first)))
    else:
        headings += [Heading(str(place + 1), spanner=say("*r*")) for place in range(len(against))]
    rows += count_rows([overview.counts], names, has_heading=bool(rows))
    return Table(
        key="descriptives",
        title="Descriptive Statistics and Correlations" if against else "Descriptive Statistics",
        headings=tuple(headings),
        rows=tuple(rows),
        note=note,
        specific_notes=stars_note(rows),
    )


def _untransformed(overview: Overview, position: int) -> int | None:
    """Find the one column that a variable was made from, unless that has a row of its own."""
    sources = overview.variables[position].sources
    found = (i for i, variable in enumerate(overview.variables) if (variable.name,) == sources)
    return next((i for i in found if i not in overview.quantities), None)


def _is_date(variable: NumericVariable, names: Names) -> bool:
    column = names.columns.get(variable.name)
    return isinstance(column, NumericColumn) and column.is_date


def _range_cells(variable: NumericVariable, moments: Moments, names: Names) -> list[str]:
    ends = (moments.min, moments.max)
    if _is_date(variable, names):
        return [apa.date(end) for end in ends]
    places = 0 if all(end.is_integer() for end in ends) else places_for(moments.sd)
    return [apa.ungrouped(apa.fixed(end, places), *ends) for end in ends]


def _correlation_table(overview: Overview, names: Names, note: Words) -> Table:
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
        title="Pearson Correlations",
        headings=(Heading("Variable"), *(Heading(str(i + 1)) for i in range(len(against)))),
        rows=tuple(rows),
        note=note,
        specific_notes=stars_note(rows),
    )


def _correlation_cell(overview: Overview, i: int, j: int) -> str:
    test = overview.correlation(i, j)
    if test is None:
        return "—" if i == j else ""
    return apa.bounded(test.r) + (stars(test.p_value) if overview.correlations_are_tested else "")
