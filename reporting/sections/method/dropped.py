"""The cells that had no cases, and the coefficients that could not be estimated."""

from twicefit.formulas.inference.descriptives import Descriptives
from twicefit.reporting.document.text import Text, Words, join, say
from twicefit.reporting.sections.panel import absorbed_columns
from twicefit.reporting.style.groups import as_a_code
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import some_of
from twicefit.validation.crosscheck.checked_logistic import AnyCheckedFit


def aliasing(fit: AnyCheckedFit, described: Descriptives, names: Names) -> Text:
    sentences: list[Words] = []
    if described.empty_cells:
        cells = [
            " with ".join(f"{names.variable(v)} {as_a_code(names.level(v, at))}" for v, at in cell)
            for cell in described.empty_cells
        ]
        sentences.append(
            say(
                "There were no {cases} for {cells}.",
                cases=names.cases,
                cells=some_of(cells, "combination", conjunction="or"),
            )
        )
    aliased, others = list(fit.aliased), "earlier ones"
    if described.panel:
        absorbed, aliased = absorbed_columns(described.panel, aliased, names)
        sentences.append(absorbed)
        others = "the fixed effects and earlier columns"
    if aliased:
        dropped = some_of([names.coefficient(column) for column in aliased], "column")
        if len(aliased) == 1:
            template = (
                "The coefficient of {dropped} could not be estimated, because its column was "
                "constant or a combination of {others}, and it was dropped."
            )
        else:
            template = (
                "The coefficients of {dropped} could not be estimated, because their columns "
                "were constant or combinations of {others}, and they were dropped."
            )
        sentences.append(say(template, dropped=dropped, others=others))
    return join(sentences)
