"""What was fitted: the kind of model, its terms and steps, and how they were coded."""

from collections.abc import Sequence

from twicefit.formulas.inference.overview import as_groups, is_event
from twicefit.formulas.language.syntax import Function
from twicefit.formulas.language.trees import layers
from twicefit.formulas.model.records import Model, Term
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.reporting.document.species import SPECIES
from twicefit.reporting.document.text import Text, Words, join, say, series
from twicefit.reporting.sections.mediation import mediation_method
from twicefit.reporting.sections.mediation.wording import PathWording
from twicefit.reporting.sections.panel import effects_phrase
from twicefit.reporting.sections.references import MEDIATION
from twicefit.reporting.sections.results.designs import (
    amounts_to_ancova,
    design_name,
    is_two_groups,
)
from twicefit.reporting.sections.results.titles import compared_and_adjusted
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import semicolons, sentence, some_of, the
from twicefit.reporting.style.terms import listed_terms
from twicefit.validation.analysis import Analysis
from twicefit.validation.crosscheck.checked_logistic import AnyCheckedFit

from .logistic import event_sentence

_MOST_TERMS = 12
_NATURAL_LOGS = ("log", "log1p")


def estimator(fit: AnyCheckedFit, names: Names) -> tuple[str, str]:
    """Return the kind of model, and how it was fitted."""
    if fit.family == "binomial":
        return "logistic regression", "maximum likelihood"
    method = "ordinary least squares"
    if weights := fit.model.sample.weights:
        method = f"weighted least squares, with {the(names.variable(weights))} as precision weights"
    return "linear regression", method


def predictors(model: Model, names: Names) -> Text:
    effects = effects_phrase(model.absorbed_factors, names)
    return _terms(model.terms, names) + (f", with {effects}" if model.absorbed else "")


def _terms(terms: Sequence[Term], names: Names) -> Text:
    return some_of(listed_terms(terms, names), "term", _MOST_TERMS)


def logarithms(models: Sequence[Model]) -> str:
    variables = (each for model in models for each in (model.outcome, *model.variables))
    parts = (part for each in variables for layer in layers(each.expression) for part in layer)
    is_logged = any(isinstance(part, Function) and part.name in _NATURAL_LOGS for part in parts)
    return "“Log” denotes the natural logarithm." if is_logged else ""


def mediation_aim(analysis: Analysis, names: Names) -> Text:
    if not analysis.mediation:
        return Text()
    found = analysis.mediation.decomposition
    return say(
        "The analysis tested whether {mediators} mediated the association between {x} and {y}.",
        mediators=series(the(names.variable(each)) for each in found.mediators),
        x=the(PathWording(analysis.mediation, names).predictor),
        y=the(names.variable(analysis.fit.model.outcome)),
    )


def mediation_sentences(analysis: Analysis, names: Names) -> Text:
    if not analysis.mediation:
        return Text()
    rule = "An indirect effect was judged significant if its interval excluded zero"
    return mediation_method(analysis.mediation, names) + f" {rule} ({MEDIATION.citation})."


def is_t_test(fit: AnyCheckedFit, voice: Voice) -> bool:
    return (
        is_two_groups(voice) and not fit.errors.allows_dependence and not fit.model.sample.weights
    )


def _t_test(fit: AnyCheckedFit, voice: Voice) -> Text:
    """With robust errors it is neither Student's nor Welch's, whose df a reader would expect."""
    groups, names = voice.findings.predictors[0], voice.names
    opening = "The two groups were compared by linear regression"
    if fit.errors.is_classical:
        opening = "An independent-samples *t* test, assuming equal variances, was conducted"
    return say(
        opening + ", with {outcome} as the outcome and {groups} as the grouping variable.",
        outcome=the(names.variable(fit.model.outcome)),
        groups=the(voice.predictor(groups)),
    )


def _design(fit: AnyCheckedFit, voice: Voice, name: str) -> Text:
    """Describe a comparison of groups by the name under which readers know it."""
    model, names = fit.model, voice.names
    factors, covariates = compared_and_adjusted(voice)
    further = listed_terms(
        [term for term in model.terms if names.term(term) not in (*factors, *covariates)], names
    )
    subject = f"an {name}"
    if len(model.terms) == 2 ** len(model.variables) and not covariates:
        kind = "one-way" if len(factors) == 1 else f"{apa.spelled(len(factors))}-way factorial"
        subject, further = f"a {kind} {name}", []
    roles = [
        f"the {role}{'s were' if len(own) > 1 else ' was'} {series(map(the, own))}"
        for role, own in (
            ("outcome", [names.variable(model.outcome)]),
            ("factor", factors),
            ("covariate", covariates),
        )
        if own
    ]
    manner = f" by {estimator(fit, names)[1]}" if model.sample.weights else ""
    clauses = join(roles, ", and ") if len(roles) == 2 else semicolons(roles)
    included = sentence(f"the model also included {series(further)}") if further else None
    return join([sentence(f"{subject} was conducted{manner}"), sentence(clauses), included])


def estimation(fit: AnyCheckedFit, voice: Voice) -> Text:
    if is_t_test(fit, voice):
        return _t_test(fit, voice)
    if name := design_name(voice):
        return _design(fit, voice, name)
    model, names = fit.model, voice.names
    kind, method = estimator(fit, names)
    outcome, event = the(names.variable(model.outcome)), event_sentence(model, names)
    if not model.variables:
        mean = f"probability of {names.event(model.outcome)}" if event else f"mean of {outcome}"
        clause = f"the {mean} was estimated by {method}, in a model with only an intercept"
        return join([sentence(clause), event])
    entered = _steps(voice)
    subject = f"a hierarchical {kind}" if entered else f"a {kind}"
    if not (model.has_intercept or model.absorbed):
        subject += " with no intercept"
    elif amounts_to_ancova(voice):
        subject += ", equivalent to a one-way analysis of covariance,"
    # Labels come last in their clauses, where no length and no "on" or "of" of theirs can confuse.
    roles: list[Words] = [] if event else [f"the outcome was {outcome}"]
    if not entered:
        is_one = len(listed_terms(model.terms, names)) == len(model.variables) == 1
        roles.append(f"the predictor{' was' if is_one else 's were'} " + _terms(model.terms, names))
    fitted = sentence(f"{subject} was fitted by {method}")
    return join([fitted, event, sentence(join(roles, ", and ")), entered])


def _steps(voice: Voice) -> Text:
    parts = [
        _terms(step.added, voice.names) + f" in Step {number}"
        for number, step in enumerate(voice.findings.steps, 1)
        if step.added
    ]
    if len(parts) < 2:
        return Text()
    return "The predictors were entered as follows: " + join(parts, "; ") + "."


def coding(models: Sequence[Model], names: Names) -> Text:
    """A factor whose reference differs between models is left to the labels of their tables."""
    contrasted: dict[str, set[str]] = {}
    for model, term in ((each, term) for each in models for term in each.terms):
        for variable, is_full in zip(term.variables, term.every_level, strict=True):
            v = as_groups(variable, model) if names.speaks_for_itself(variable) else variable
            is_factor = isinstance(v, FactorVariable)
            if is_full or not (is_factor or (is_event(v) and names.speaks_for_itself(v))):
                continue
            reference = names.level(v, v.levels[0] if isinstance(v, FactorVariable) else "0")
            # That "yes" is compared with "no", or "male" with "female", needs no saying.
            if reference.lower() != "no" and not names.is_indicator(v):
                shown = reference if SPECIES.fullmatch(reference) else f"“{reference}”"
                contrasted.setdefault(names.variable(v), set()).add(shown)
    references = {the(name): min(own) for name, own in contrasted.items() if len(own) == 1}
    if len(references) > 1:
        listed = series(f"{level} for {name}" for name, level in references.items())
        return "The reference categories were " + listed + "."
    return join(f"The reference category for {name} was {x}." for name, x in references.items())
