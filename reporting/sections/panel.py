"""What the Method says of absorbed fixed effects."""

from collections.abc import Sequence

from twicefit.formulas.inference.panel import AbsorbedGroups
from twicefit.formulas.model.records import DesignColumn
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.reporting.document.text import Text, Words, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import some_of
from twicefit.validation.analysis import Analysis

from .references import FIXED_EFFECTS


def groups_name(factor: FactorVariable, names: Names) -> str:
    return " × ".join(map(names.column, factor.sources))


def effects_phrase(factors: Sequence[FactorVariable], names: Names) -> str:
    return f"fixed effects for {series(groups_name(each, names) for each in factors)}"


def size_range(extremes: tuple[int, int]) -> str:
    shown = map(apa.spelled if extremes[1] < 10 else apa.count, extremes)
    return " to ".join(dict.fromkeys(shown))


def panel_sentences(analysis: Analysis, names: Names) -> list[Words]:
    panel = analysis.descriptives.panel
    if not panel:
        return []
    counts = series(
        f"{groups_name(f, names)} ({apa.counted(len(f.levels), 'level')})" for f in panel.factors
    )
    sizes = f"{size_range(panel.sizes)} observations per {groups_name(panel.units, names)}"
    opening = "There were"
    if panel.is_balanced is not None and _is_two_way_panel(panel):
        opening = f"The panel was {'balanced' if panel.is_balanced else 'unbalanced'}, with"
    return [
        f"Fixed effects for {counts} were absorbed ({FIXED_EFFECTS.citation}).",
        f"{opening} {sizes}.",
    ]


def nesting_sentence(analyses: Sequence[Analysis]) -> str:
    fits = [each.fit for each in analyses if each.fit.errors.kind == "cr1"]
    if not any(fit.model.absorbed and fit.model.absorbed.nested for fit in fits):
        return ""
    return "The small-sample correction did not count fixed effects nested in the clusters."


def _is_two_way_panel(panel: AbsorbedGroups) -> bool:
    """Units with more rows than the second factor has levels are not seen once a period."""
    return panel.sizes[1] <= min(len(each.levels) for each in panel.factors)


def absorbed_columns(
    panel: AbsorbedGroups, aliased: Sequence[DesignColumn], names: Names
) -> tuple[Text, list[DesignColumn]]:
    """Name the dropped columns that one factor's effects absorb, and return the others."""
    by_factor: dict[FactorVariable, list[DesignColumn]] = {}
    others = []
    for column in aliased:
        within = {panel.constant_within.get(variable) for variable in column.term.variables}
        if len(within) == 1 and (factor := within.pop()):
            by_factor.setdefault(factor, []).append(column)
        else:
            others.append(column)
    sentences = []
    for factor, columns in by_factor.items():
        terms = list(dict.fromkeys(names.term(column.term) for column in columns))
        template = "The fixed effects absorb {terms}, which did not vary within {groups}."
        sentences.append(
            say(template, terms=some_of(terms, "term"), groups=groups_name(factor, names))
        )
    return join(sentences), others
