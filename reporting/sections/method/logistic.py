"""What the Method and the cross-check say of a logistic model."""

from twicefit.formulas.findings import Findings
from twicefit.formulas.language.syntax import Condition
from twicefit.formulas.model.records import Model
from twicefit.reporting.document.text import Text, say
from twicefit.reporting.style.names import Names


def event_sentence(model: Model, names: Names) -> Text:
    """Name the event by its value in the data, so that no label can hide which it is."""
    if model.family != "binomial":
        return Text()
    outcome, level = model.outcome, names.event_level(model.outcome)
    if not level and isinstance(outcome.expression, Condition):
        rule, name = names.expression(outcome.expression), names.variable(outcome)
        event = rule if name == rule else f"{names.event(outcome)} ({rule})"
        return say("The modeled event was {event}.", event=event)
    event, state = names.event_and_state(outcome)
    if state:
        return say(
            "The modeled event was the category “{state}” of {name}.", state=state, name=event
        )
    code = f"“{level}”" if level and not level.isdigit() else level or "1"
    is_plain = level and level.isalpha() and level.lower() in f"{event} yes true".lower().split()
    return say(
        "The model estimated the odds {event}{coding}.",
        event=names.event_phrases(outcome).complement,
        coding="" if is_plain else f" (coded {code})",
    )


def logistic_inference(findings: Findings) -> Text:
    if findings.model.family != "binomial":
        return Text()
    tests = "Wald tests and intervals were used throughout."
    if findings.errors.is_classical:
        tests = "Coefficients were assessed with Wald *z* tests and intervals"
        tests += (
            ", and models were compared with likelihood-ratio tests."
            if findings.model.variables
            else "."
        )
    return say(tests)


def logistic_scope() -> Text:
    return say(
        "For a logistic model, statsmodels’ GLM supplied the estimates, their model-based "
        "covariance and the likelihood. From these, twicefit worked out any robust covariance, "
        "the fits without a term, the average probabilities and the AUC. The reference engine "
        "iterated its own weighted least squares, in ordinary precision on its exact design, with "
        "its own normal and χ² distributions, and the engines were compared on all of those."
    )
