"""The headings and notes that many tables share."""

from collections.abc import Sequence

from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.model.records import Model
from twicefit.reporting.document.blocks import Heading
from twicefit.reporting.document.text import Text, Words, join, say

from . import apa, units
from .names import Names
from .nouns import the
from .prose import sentence
from .standard_errors import errors_phrase


def limit_headings(level: float, kind: str = "CI") -> tuple[Heading, Heading]:
    spanner = say(f"{apa.level_percent(level)} {kind}")
    return Heading(say("*LL*"), spanner), Heading(say("*UL*"), spanner)


def limits_note(*others: Words) -> Text:
    ours = say("CI = confidence interval; *LL* = lower limit; *UL* = upper limit.")
    return join([*others, ours], "; ")


def scale_note(models: Sequence[Model], names: Names, *, only_multiples: bool = False) -> Text:
    """The text multiplies out thousands and tells small sums in cents; coefficients do neither."""
    outcomes = {
        names.variable(each.outcome): names.unit_of(each.outcome) or ""
        for each in models
        if each.family != "binomial"
    }
    is_alone = len({each.outcome.name for each in models}) == 1
    return join(
        f"Coefficients{'' if is_alone else f' predicting {the(name)}'} are {units.in_unit(unit)}."
        for name, unit in outcomes.items()
        if (units.is_multiple(unit) if only_multiples else units.in_unit(unit))
    )


def analysed_scale(model: Model, names: Names) -> Text:
    """Name a unit that the text multiplies out, for a paper that gives no coefficients."""
    name, unit = names.variable(model.outcome), names.unit_of(model.outcome)
    if not (unit and units.is_multiple(unit)):
        return Text()
    return sentence(f"{the(name)} {units.was(name)} analyzed in {unit}")


def errors_note(
    errors: Covariance, model: Model, names: Names, *, is_perfect: bool, but: Words = ""
) -> Text:
    weights = model.sample.weights
    weighted = f"Estimates are weighted by {names.variable(weights)}." if weights else ""
    if is_perfect:
        return join([weighted, "The fit is exact, so there are no intervals or tests."])
    return join(
        [
            weighted,
            "Standard errors are " + join([errors_phrase(errors, model, names), but], ", ") + ".",
        ]
    )
