"""The headings and notes that many tables share."""

from twicefit.formulas.choices import StandardErrors
from twicefit.formulas.model import Model

from . import apa
from .document import Heading
from .names import Names
from .text import Text, Words, as_text, join, say


def limit_headings(level: float, kind: str = "CI") -> tuple[Heading, Heading]:
    spanner = f"{apa.level_percent(level)} {kind}"
    return Heading(say("*LL*"), spanner), Heading(say("*UL*"), spanner)


def limits_note(*others: Words) -> Text:
    ours = say("CI = confidence interval; *LL* = lower limit; *UL* = upper limit.")
    return join([*others, ours], "; ")


def errors_phrase(errors: StandardErrors, model: Model, names: Names) -> Text:
    """Return what follows "standard errors are"."""
    if errors == "cluster" and (clusters := model.sample.clusters):
        return say(
            "clustered by {name} (CR1; {count} clusters, {df} *df*)",
            name=names.variable(clusters),
            count=apa.count(len(clusters.levels)),
            df=len(clusters.levels) - 1,
        )
    robust = f"heteroscedasticity-consistent ({errors.upper()})"
    return as_text(errors if errors == "classical" else robust)


def errors_note(errors: StandardErrors, model: Model, names: Names, *, is_perfect: bool) -> Text:
    weights = model.sample.weights
    weighted = f"Estimates are weighted by {names.variable(weights)}." if weights else ""
    if is_perfect:
        return join([weighted, "The fit is exact, so there are no intervals or tests."])
    return join([weighted, "Standard errors are " + errors_phrase(errors, model, names) + "."])
