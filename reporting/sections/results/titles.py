"""What a model is called, over its paper and over its table of coefficients."""

from twicefit.formulas.inference.predictors import Groups, Predictor, Quantity
from twicefit.reporting.document.text import series
from twicefit.reporting.style import apa

from .designs import design_name, is_ancova, is_two_groups
from .voice import Voice

_MOST_IN_NAME = 4
_LONGEST_LIST = 80  # Characters.


def paper_title(voice: Voice) -> str:
    kind = design_name(voice) or ("comparison" if is_two_groups(voice) else None)
    if not kind:
        return model_name(voice)
    factors, covariates = compared_and_adjusted(voice)
    title = f"{kind} of {voice.outcome} by {series(factors)}"
    return f"{title}, adjusting for {series(covariates)}" if covariates else title


def model_name(voice: Voice) -> str:
    if not voice.findings.predictors:
        return voice.mean("outcome") if voice.is_logistic else f"mean of {voice.outcome}"
    kind = "logistic regression" if voice.is_logistic else "regression"
    name = f"{kind} of {voice.outcome} on {series(_predictors(voice))}"
    return f"{name}, with fixed effects for {series(voice.absorbed)}" if voice.absorbed else name


def _predictors(voice: Voice) -> list[str]:
    """Name a few. Of many, name those that the study is about and count the rest."""
    findings = voice.findings
    every = [name for each in findings.predictors for name in _names(voice, each)]
    if len(every) == 2 and any(len(each.topic.parts) == 2 for each in findings.passages):
        return [*every, "their interaction"]
    crossed = [each for each in findings.passages if len(each.topic.parts) > 1]
    if len(crossed) == 1 and crossed[0].is_central and len(crossed[0].topic.parts) == 2:
        pair = [name for each in crossed[0].topic.parts for name in _names(voice, each)]
        if len(pair) == 2 and _is_short(pair):
            return [*pair, "their interaction", _rest(every, pair)]
    products = {
        frozenset(name for variable in term.variables for name in variable.sources)
        for term in findings.model.terms
        if len(term.variables) > 1
    }
    count = sum(len(each) > 1 for each in products)
    interactions = [apa.counted(count, "interaction")] if count else []
    if len(every) <= 2 or _is_short(every):
        return [*every, *interactions]
    central = (p for each in findings.passages if each.is_central for p in each.topic.predictors)
    named = [name for each in dict.fromkeys(central) for name in _names(voice, each)]
    if findings.has_focal and named and len(every) - len(named) > 1 and _is_short(named):
        return [*named, _rest(every, named), *interactions]
    return [apa.counted(len(every), "predictor"), *interactions]


def _rest(every: list[str], named: list[str]) -> str:
    rest = [name for name in every if name not in named]
    is_named = len(rest) == 1 and _is_short(every)
    return rest[0] if is_named else apa.counted(len(every) - len(named), "covariate")


def _names(voice: Voice, predictor: Predictor) -> list[str]:
    if isinstance(predictor, Quantity):
        return [voice.slope_name(predictor)]
    return list(voice.listed([predictor]))


def _is_short(names: list[str]) -> bool:
    return len(names) <= _MOST_IN_NAME and sum(map(len, names)) <= _LONGEST_LIST


def compared_and_adjusted(voice: Voice) -> tuple[list[str], list[str]]:
    """Name the factors of an analysis of variance or covariance, and its covariates."""
    predictors = voice.findings.predictors
    central = [
        p for each in voice.findings.passages if each.is_central for p in each.topic.predictors
    ]
    factors = [each for each in predictors if isinstance(each, Groups)]
    if is_ancova(voice):  # A number is a covariate, however central it is.
        factors = [each for each in factors if each in central] or factors
    others = [each for each in predictors if each not in factors]
    return voice.listed(factors), [name for each in others for name in _names(voice, each)]
