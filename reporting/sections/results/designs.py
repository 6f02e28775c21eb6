"""Which kind of analysis a model is, which decides the tables that its paper needs."""

from twicefit.formulas.findings import Findings
from twicefit.formulas.inference.curves import Curve
from twicefit.formulas.inference.differences_in_differences import DifferenceInDifferences
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.means import Comparison
from twicefit.formulas.inference.predictors import Groups
from twicefit.formulas.sample.variables import FactorVariable

from .voice import Voice

_MOST_IN_A_DESIGN = 4


def repeats_finding(voice: Voice) -> bool:
    """Say whether the overall F is the one that the only passage prints, as in a one-way ANOVA."""
    findings = voice.findings
    if voice.has_covariates or not findings.passages or not findings.model.is_centred:
        return False
    only = findings.passages[0].detail
    if isinstance(only, Effect):  # F is then the square of t, but a likelihood ratio is not of z.
        return findings.summary.df_model == 1 and not voice.is_logistic
    return isinstance(only, Comparison | Curve | DifferenceInDifferences)


def is_factorial_design(findings: Findings) -> bool:
    return any(each.topic.is_factorial and not each.topic.absorbed for each in findings.passages)


def is_anova(voice: Voice) -> bool:
    """Its finding lies in its tests, means and contrasts, and not in the dummies' coefficients."""
    findings = voice.findings
    has_only_groups = all(isinstance(each, Groups) for each in findings.predictors)
    is_design = voice.has_terms_table and is_factorial_design(findings)
    is_one_way = repeats_finding(voice) and isinstance(findings.passages[0].detail, Comparison)
    return (
        (is_design or is_one_way or _compares_adjusted_groups(voice))
        and has_only_groups
        and not voice.absorbed
        and not voice.is_logistic
    )


def is_two_groups(voice: Voice) -> bool:
    """It is a t test: the groups' means and their difference say all that the model holds."""
    findings = voice.findings
    is_alone = (
        not voice.has_covariates and len(findings.steps) == 1 and findings.model.has_intercept
    )
    return is_alone and any(each.cohens_d for each in findings.passages)


def is_ancova(voice: Voice) -> bool:
    findings = voice.findings
    crossed = [
        p for each in findings.passages if len(each.topic.parts) > 1 for p in each.topic.parts
    ]
    is_factorial = (
        bool(crossed)
        and all(isinstance(each.variables[0], FactorVariable) for each in crossed)
        and _is_small_design(voice)
    )
    return (is_factorial or _compares_adjusted_groups(voice)) and not is_anova(voice)


def amounts_to_ancova(voice: Voice) -> bool:
    """One factor is compared at equal covariates, though the Results are a regression's."""
    findings = voice.findings
    return (
        any(each.equal_slopes and each.is_central for each in findings.passages)
        and sum(isinstance(each, Groups) for each in findings.predictors) == 1
        and all(len(term.variables) < 2 for term in findings.model.terms)
        and _is_small_design(voice)
    )


def design_name(voice: Voice) -> str | None:
    """Name a model whose Results are those of an analysis of variance or covariance."""
    if is_anova(voice):
        return "analysis of variance"
    return "analysis of covariance" if is_ancova(voice) else None


def has_no_coefficient_table(voice: Voice) -> bool:
    """The paper gives the test of each term in its place."""
    return is_anova(voice) or is_ancova(voice)


def _compares_adjusted_groups(voice: Voice) -> bool:
    """Its dummies would repeat the pairwise contrasts, with p values that are not adjusted."""
    findings = voice.findings
    central = [each.detail for each in findings.passages if each.is_central]
    compared = [each for each in central if isinstance(each, Comparison) and each.contrasts]
    return (
        bool(compared)
        and (compared == central if findings.has_focal else len(findings.passages) == 2)
        and _is_small_design(voice)
    )


def _is_small_design(voice: Voice) -> bool:
    findings = voice.findings
    is_regression = len(findings.steps) > 1 or voice.absorbed or voice.is_logistic
    return (
        voice.has_terms_table
        and not is_regression
        and len(findings.predictors) <= _MOST_IN_A_DESIGN
    )
