"""Table 1 of one model, and the further descriptive tables of its Appendix."""

from collections.abc import Iterator
from dataclasses import replace

from twicefit.formulas.inference.descriptives import Descriptives
from twicefit.formulas.inference.moments import Moments
from twicefit.formulas.inference.overview import is_counted, is_event
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.reporting.document.blocks import Block, Paragraph, Section
from twicefit.reporting.document.text import Text, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.correlation import r_interval, r_value
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.nouns import centre_of
from twicefit.reporting.style.prose import the
from twicefit.reporting.style.units import amount, beside, decimals_in, was

from .group_tables import (
    by_group_table,
    cells_table,
    groups_table,
    rates_table,
    shown_groups,
    size_note,
)
from .overview_tables import (
    mean_cells,
    means_table,
    overview_tables,
    places_for,
    range_cells,
    tables_sentence,
)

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
    elif rates := rates_table(model, described, names):
        tables, further = [rates], [replace(tables[0], key="overall")]
    if cells := cells_table(model, described, names):
        assert described.cells
        if len(described.cells.factors) == len(model.variables):  # Nothing else is to describe.
            tables, further = [cells], [*tables, *further]
        else:
            tables.append(cells)
    counts_exclusions = split and model.sample.n_missing
    groups = groups_table(model, described, names)
    if groups_are_told and described.quantities == (0,) and not (counts_exclusions or cells):
        tables, further = [], [*tables, *further]
        opening = _overall_sentence(model, described, names)
        if groups and _has_factor_apart(model):
            opening += " " + cite(groups.key) + " gives the descriptive statistics by group."
            tables, groups = [groups], None
    else:
        moderators = () if split else _moderator_means(model, described, names)
        opening = join([tables_sentence(tables), opening, *moderators])
    further += filter(None, [groups])
    blocks: list[Block] = [Paragraph(opening, key="descriptives"), *tables]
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


def _has_factor_apart(model: Model) -> bool:
    """Say whether a factor is crossed with no other, and so is in no table of cell means."""
    crossed = {each for term in model.terms if len(term.variables) > 1 for each in term.variables}
    return len(model.variables) > 1 and not crossed.issuperset(model.variables)


def mean_and_sd(moments: Moments, yardstick: Moments, unit: str | None) -> Text:
    return _with_sd(moments.mean, moments.sd or 0, places_for(yardstick.sd), unit)


def _with_sd(mean: float, sd: float, places: int, unit: str | None) -> Text:
    places = decimals_in(unit, places)
    spread = apa.stat("*SD*", beside(apa.fixed(sd, places), unit))
    return say("{mean} ({sd})", mean=amount(apa.fixed(mean, places), unit), sd=spread)


def _overall_sentence(model: Model, described: Descriptives, names: Names) -> Text:
    moments, unit = described.moments[0], names.unit_of(model.outcome)
    low, high = range_cells(model.outcome, moments, names)
    mean, sd = mean_cells(model.outcome, moments, moments, names)
    if fewest := decimals_in(unit, 0):  # The unit is multiplied out, which uses up decimals.
        places, ends = decimals_in(unit, places_for(moments.sd)), (moments.min, moments.max)
        mean, sd = (apa.fixed(each, places) for each in (moments.mean, moments.sd or 0))
        are_whole = all(end.is_integer() for end in ends)
        low, high = (apa.fixed(end, fewest if are_whole else places) for end in ends)
    bare, full = beside(low, unit), amount(low, unit)
    centre = centre_of(names.variable(model.outcome))
    return say(
        "Overall, the {centre} {was} {mean} ({sd}), and values ranged from {low} to {high}.",
        centre=centre,
        was=was(centre),
        mean=amount(mean, unit),
        sd=apa.stat("*SD*", beside(sd, unit)),
        low=bare if full.startswith(f"{bare} ") else full,
        high=amount(high, unit),
    )


def _moderator_means(model: Model, described: Descriptives, names: Names) -> Iterator[Text]:
    """Describe the groups whose slopes are compared, for which the findings give no means."""
    terms = (term.variables for term in model.terms if len(term.variables) > 1)
    products = (each for each in terms if not all(map(is_counted, each)))
    factors = dict.fromkeys(v for each in products for v in each if isinstance(v, FactorVariable))
    for factor in () if is_event(model.outcome) else factors:
        groups = shown_groups(model, described)[factor]
        if len(groups) > _MOST_GROUPS_IN_PROSE or any(group.sd is None for group in groups):
            continue
        places, unit = places_for(described.moments[0].sd), names.unit_of(model.outcome)
        means = [
            _with_sd(group.mean, group.sd or 0, places, unit)
            + f" {names.where(factor, group.level)}"
            for group in groups
        ]
        centre = centre_of(names.variable(model.outcome))
        yield say("The observed {y} {was} {means}.", y=centre, was=was(centre), means=series(means))


def _correlation_sentence(described: Descriptives, names: Names) -> Text:
    if len(described.quantities) != 2 or described.counts:
        return Text()
    test = described.correlation(*described.quantities)
    if test is None:
        return Text()
    first, second = (names.variable(described.variables[i]) for i in described.quantities)
    shown = [apa.stat("*r*", r_value(test.r))]
    if described.correlations_are_tested:  # Its t is the slope's, which the findings give.
        shown.append(r_interval(test))
        if test.p_value is not None:
            shown.append(apa.stat("*p*", apa.p_value(test.p_value, apa.alpha_of(test.level))))
    return say(
        "The correlation between {first} and {second} was {statistics}.",
        first=the(first),
        second=the(second),
        statistics=join(shown, ", "),
    )
