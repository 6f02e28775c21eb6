"""The headings and notes that many tables share."""

from collections.abc import Sequence

from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.model.records import Model
from twicefit.reporting.document.blocks import Heading
from twicefit.reporting.document.text import Text, Words, join, say

from . import apa, units
from .names import Names
from .nouns import the
from .standard_errors import errors_phrase


def limit_headings(level: float, kind: str = "CI") -> tuple[Heading, Heading]:
    spanner = say(f"{apa.level_percent(level)} {kind}")
    return Heading(say("*LL*"), spanner), Heading(say("*UL*"), spanner)


def limits_note(*others: Words) -> Text:
    ours = say("CI = confidence interval; *LL* = lower limit; *UL* = upper limit.")
    return join([*others, ours], "; ")


def scale_note(models: Sequence[Model], names: Names) -> Text:
    """The text multiplies out a unit such as thousands, and coefficients keep it."""
    outcomes = {
        names.variable(each.outcome): names.unit_of(each.outcome) or ""
        for each in models
        if each.family != "binomial"
    }
    is_alone = len({each.outcome.name for each in models}) == 1
    return join(
        f"Coefficients{'' if is_alone else f' predicting {the(name)}'} are in {unit}."
        for name, unit in outcomes.items()
        if units.is_multiple(unit)
    )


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
