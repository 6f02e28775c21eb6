"""Tables of descriptive statistics and correlations."""

from itertools import groupby

from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.inference.correlation import CorrelationTest
from twicefit.formulas.inference.descriptives import MOST_CORRELATED, Descriptives, Moments
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.reporting.document.blocks import Block, Heading, Paragraph, Row, Table
from twicefit.reporting.document.text import Text, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.correlation import r_statistics, r_value
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.units import amount

_MOST_IN_ONE_TABLE = 5
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"))


def descriptive_blocks(model: Model, described: Descriptives, names: Names) -> list[Block]:
    is_apart = _MOST_IN_ONE_TABLE < len(described.variables) <= MOST_CORRELATED
    has_correlations = bool(described.correlations) and not is_apart
    tables = [_moments_table(model, described, names, with_correlations=has_correlations)]
    contents = [
        "descriptive statistics and correlations" if has_correlations else "descriptive statistics"
    ]
    if is_apart:
        tables.append(_correlation_table(model, described, names))
        contents.append("correlations")
    if described.groups:
        tables.append(_groups_table(model, described, names))
        contents.append("group sizes and means")
    clauses = [
        cite(table.key) + (f" gives {what}" if table is tables[0] else f" {what}")
        for table, what in zip(tables, contents, strict=True)
    ]
    pointer = join(clauses, ", and ") if len(clauses) == 2 else series(clauses)
    text = join([pointer + ".", _correlation_sentence(described, names)])
    return [Paragraph(text, key="descriptives"), *tables]


def mean_and_sd(moments: Moments, yardstick: Moments, unit: str | None) -> Text:
    places = _places(yardstick.sd)
    mean = amount(apa.fixed(moments.mean, places), unit)
    return say("{mean} ({sd})", mean=mean, sd=apa.stat("*SD*", apa.fixed(moments.sd or 0, places)))


def _places(sd: float | None) -> int:
    return apa.decimals_for(sd or 0)


def _correlation_sentence(described: Descriptives, names: Names) -> Text:
    if len(described.variables) != 2 or not described.correlations:
        return Text()
    if described.variables[1].name in described.variables[0].sources:
        return Text()
    test = described.correlations[0, 1]
    first, second = map(names.variable, described.variables)
    is_tested = described.correlations_are_tested
    return say(
        "The correlation between {first} and {second} was {statistics}.",
        first=first,
        second=second,
        statistics=r_statistics(test) if is_tested else apa.stat("*r*", r_value(test.r)),
    )


def _moments_table(
    model: Model, described: Descriptives, names: Names, *, with_correlations: bool
) -> Table:
    count = len(described.variables)
    correlated = range(0 if not with_correlations else count - 1 if count <= MOST_CORRELATED else 1)
    rows = []
    for j, (variable, moments) in enumerate(
        zip(described.variables, described.moments, strict=True)
    ):
        name = (f"{j + 1}. " if len(correlated) > 1 else "") + names.heading(variable)
        column = model.sample.columns.get(variable.name)
        cells = _moment_cells(moments, is_date=isinstance(column, NumericColumn) and column.is_date)
        rows.append(Row((name, *cells, *(_correlation_cell(described, i, j) for i in correlated))))
    headings = [Heading(say(each)) for each in ("Variable", "*M*", "*SD*", "Minimum", "Maximum")]
    if len(correlated) == 1:
        headings.append(Heading(say("*r* with {y}", y=names.variable(model.outcome))))
    else:
        headings += [Heading(str(i + 1), spanner=say("*r*")) for i in correlated]
    return Table(
        key="descriptives",
        title="Descriptive Statistics and Correlations"
        if with_correlations
        else "Descriptive Statistics",
        headings=tuple(headings),
        rows=tuple(rows),
        note=_note(model),
        specific_notes=_star_notes(described) if with_correlations else (),
    )


def _moment_cells(moments: Moments, *, is_date: bool) -> list[str]:
    places = _places(moments.sd)
    sd = "" if moments.sd is None else apa.fixed(moments.sd, places)
    if is_date:
        return [apa.date(moments.mean), f"{sd} days", apa.date(moments.min), apa.date(moments.max)]
    ends = 0 if moments.min.is_integer() and moments.max.is_integer() else places
    mean, low, high = (
        apa.ungrouped(apa.fixed(value, decimals), moments.min, moments.max)
        for value, decimals in [(moments.mean, places), (moments.min, ends), (moments.max, ends)]
    )
    return [mean, sd, low, high]


def _correlation_table(model: Model, described: Descriptives, names: Names) -> Table:
    columns = range(len(described.variables) - 1)
    rows = (
        Row(
            (
                f"{j + 1}. {apa.capitalized(names.variable(variable))}",
                *(_correlation_cell(described, i, j) for i in columns),
            )
        )
        for j, variable in enumerate(described.variables)
    )
    return Table(
        key="correlations",
        title="Pearson Correlations",
        headings=(Heading("Variable"), *(Heading(str(i + 1)) for i in columns)),
        rows=tuple(rows),
        note=_note(model),
        specific_notes=_star_notes(described),
    )


def _correlation_cell(described: Descriptives, i: int, j: int) -> str:
    test = described.correlations.get((i, j))
    if test is None:
        return "—" if i == j else ""
    return apa.bounded(test.r) + (_stars(test) if described.correlations_are_tested else "")


def _stars(test: CorrelationTest) -> str:
    return next(
        (stars for bound, stars in _STARS if test.p_value is not None and test.p_value < bound), ""
    )


def _star_notes(described: Descriptives) -> tuple[Text, ...]:
    used = {
        _stars(test)
        for test in described.correlations.values()
        if described.correlations_are_tested
    }
    keys = [
        stars + apa.stat("*p*", f"< {apa.probability(bound)}") + "."
        for bound, stars in reversed(_STARS)
        if stars in used
    ]
    return (join(keys),) if keys else ()


def _groups_table(model: Model, described: Descriptives, names: Names) -> Table:
    factors = {v.name: v for v in model.variables if isinstance(v, FactorVariable)}
    places, rows = _places(described.moments[0].sd), []
    for name, groups in groupby(described.groups, key=lambda group: group.variable):
        rows.append(Row((names.heading(factors[name]),)))
        for group in groups:
            level = apa.capitalized(names.level(factors[name], group.level))
            sd = "" if group.sd is None else apa.fixed(group.sd, places)
            cells = (
                level,
                apa.count(group.n),
                apa.percent(group.share).replace("%", ""),
                apa.fixed(group.mean, places),
                sd,
            )
            rows.append(Row(cells, indent=1))
    outcome = names.heading(model.outcome)
    return Table(
        key="groups",
        title=apa.title_case(f"group sizes and mean {names.variable(model.outcome)} by group"),
        headings=(
            Heading("Group"),
            Heading(say("*n*")),
            Heading("%"),
            Heading(say("*M*"), outcome),
            Heading(say("*SD*"), outcome),
        ),
        rows=tuple(rows),
        note=_note(model),
    )


def _note(model: Model) -> Text:
    size = apa.stat("*N*", apa.count(model.sample.n)) + "."
    return join([size, "The statistics are unweighted." if model.sample.weights else None])
