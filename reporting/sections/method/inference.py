"""How the estimates were tested: dependence among cases, standard errors and α."""

from collections.abc import Collection, Sequence

from twicefit.reporting.document.text import Procedure, Text, Words, join, say
from twicefit.reporting.sections import procedures
from twicefit.reporting.sections.mediation.wording import PathWording
from twicefit.reporting.sections.panel import nesting_sentence, size_range
from twicefit.reporting.sections.references import ROBUST, with_source
from twicefit.reporting.sections.results.designs import is_anova
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.sections.standard_errors import reason_for_errors
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.standard_errors import errors_phrase
from twicefit.validation.analysis import Analysis

from .model import is_t_test


def time_order(analysis: Analysis, names: Names) -> str:
    checks = analysis.assessment.checks
    is_series = checks and checks.independence.durbin_watson.p_value is not None
    return f"The {names.cases} were treated as a time series." if is_series else ""


def cluster_sizes(analysis: Analysis, names: Names) -> str:
    clusters, extremes = analysis.fit.model.sample.clusters, analysis.descriptives.cluster_sizes
    panel = analysis.descriptives.panel
    if not clusters or not extremes or (panel and panel.units.sources == clusters.sources):
        return ""
    return f"There were {size_range(extremes)} {names.cases} per {names.variable(clusters)}."


def inference(analysis: Analysis, voice: Voice, used: Collection[Procedure]) -> Text:
    if analysis.fit.is_perfect:
        return say("The model fitted every case exactly, so there are no tests or intervals.")
    # The sentence before gives an indirect effect's bootstrap error.
    subject = "Other standard errors" if analysis.mediation else "Standard errors"
    errors = f"{subject} were " + errors_and_reason(analysis, voice.names) + "."
    if analysis.fit.errors.is_classical and (is_anova(voice) or is_t_test(analysis.fit, voice)):
        errors = Text()
    tests = testing(alpha(analysis.fit.level), [analysis], used)
    if len(analysis.fit.model.columns) <= 2 and not analysis.tests:
        tests = "Tests were two-sided, with " + alpha(analysis.fit.level) + "."
    return join([errors, nesting_sentence([analysis]), tests])


def errors_and_reason(analysis: Analysis, names: Names) -> Text:
    fit = analysis.fit
    named = with_source(errors_phrase(fit.errors, fit.model, names), fit.errors)
    exception = PathWording(analysis.mediation, names).other_errors() if analysis.mediation else ""
    if exception:
        exception += f" ({ROBUST.citation})"
    return join([named, reason_for_errors(analysis), exception], ", ")


def alpha(level: float) -> Text:
    return apa.stat("α", apa.probability(apa.alpha_of(level)))


def testing(alphas: Words, analyses: Sequence[Analysis], used: Collection[Procedure]) -> Text:
    """Allow for exceptions only where the paper may have some."""
    adjusted = (*procedures.ADJUSTMENTS.values(), procedures.OUTLIERS)
    has_exceptions = any(each in used for each in adjusted) or any(
        each.tests or each.permutation for each in analyses
    )
    return say(
        "{tests} were two-sided, with {alphas}, and not adjusted for multiple testing.",
        tests="Unless stated otherwise, tests" if has_exceptions else "Tests",
        alphas=alphas,
    )
