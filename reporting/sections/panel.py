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


def groups_name(factor: FactorVariable, names: Names) -> str:
    return " × ".join(map(names.column, factor.sources))


def effects_phrase(factors: Sequence[FactorVariable], names: Names) -> str:
    return f"fixed effects for {series(groups_name(each, names) for each in factors)}"


def panel_sentences(analysis: Analysis, names: Names) -> list[Words]:
    panel, sample = analysis.descriptives.panel, analysis.fit.model.sample
    if not panel:
        return []
    counts = (f"{groups_name(f, names)} ({apa.count(len(f.levels))} levels)" for f in panel.factors)
    shape = {None: "", True: ", so the panel was balanced", False: ", and the panel was unbalanced"}
    sizes = say(
        "There were {sizes} observations per {units}{shape}{singletons}.",
        units=groups_name(panel.units, names),
        sizes=" to ".join(
            dict.fromkeys(map(apa.spelled if panel.sizes[1] < 10 else apa.count, panel.sizes))
        ),
        shape=shape[panel.is_balanced] if _is_two_way_panel(panel) else "",
        singletons="" if sample.n_singletons else "; there were no singletons",
    )
    sentences: list[Words] = ["The fixed effects of " + series(counts) + " were absorbed.", sizes]
    absorbed = analysis.fit.model.absorbed
    if analysis.fit.errors.kind == "cr1" and absorbed and absorbed.nested:
        sentences.append(
            "The small-sample correction of clustered errors does not count fixed effects that "
            "are nested in the clusters."
        )
    return sentences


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
