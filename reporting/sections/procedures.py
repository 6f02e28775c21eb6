"""The Method's account of further procedures. It names one only if the Results report it.

A sentence or note that reports a procedure is marked with `using`.
"""

from collections.abc import Collection, Sequence

from twicefit.reporting.document.text import Procedure, Text, Words, join, say, series
from twicefit.reporting.style import apa
from twicefit.validation.analysis import Analysis
from twicefit.validation.assumptions.outliers import OUTLYING

from . import references as works

AVERAGED_PROBABILITIES = Procedure(
    "Differences in probability were averaged over the sample, with intervals by the delta method."
)
R_SQUARED_INTERVAL = Procedure(
    say("The interval for *R*² was based on the noncentral *F* distribution.")
)
TERM_TESTS = {
    kind: Procedure(f"Terms were assessed with Type {'I' * kind} tests.") for kind in (1, 2, 3)
}
ADJUSTMENTS = {
    "tukey": Procedure(
        f"Pairwise comparisons were adjusted by Tukey’s method (see {works.TUKEY.citation})."
    ),
    "holm": Procedure(
        f"Pairwise comparisons were adjusted by Holm’s method ({works.HOLM.citation})."
    ),
}
EQUAL_SLOPES = Procedure(
    "Homogeneity of slopes was tested by adding group-by-covariate interactions to the model."
)
EQUAL_SLOPE = Procedure(
    "Homogeneity of slopes was tested by adding the group-by-covariate interaction to the model."
)
REGIONS = Procedure(
    f"Regions of significance were found by the Johnson–Neyman method ({works.REGIONS.citation})."
)
PERMUTATION = Procedure(f"Permutation tests were also run ({works.PERMUTATION.citation}).")
BOOTSTRAP = Procedure(f"Bootstrap intervals were also computed ({works.BOOTSTRAP.citation}).")
DIAGNOSTICS = Procedure(
    f"Assumptions were checked with regression diagnostics ({works.DIAGNOSTICS.citation})."
)
ROBUST_CURVATURE = Procedure(
    "Tests for curvature added polynomial terms and used the same kind of standard errors as the "
    "model."
)
LEVENE = Procedure("Levene’s test of equal variances was centered on the medians.")
OUTLIERS = Procedure(
    "Outliers were identified by sequential Bonferroni-adjusted tests of the studentized "
    "residuals (" + apa.stat("α", apa.probability(OUTLYING)) + ")."
)
INFLUENCE = Procedure(
    "Influence was judged by Cook’s distance and by how far a case moved the estimates and tests."
)
_IN_ORDER = (
    *TERM_TESTS.values(),
    AVERAGED_PROBABILITIES,
    R_SQUARED_INTERVAL,
    *ADJUSTMENTS.values(),
    EQUAL_SLOPE,
    EQUAL_SLOPES,
    REGIONS,
    PERMUTATION,
    BOOTSTRAP,
    DIAGNOSTICS,
    ROBUST_CURVATURE,
    LEVENE,
    OUTLIERS,
    INFLUENCE,
)


def refit(way: str) -> Procedure:
    """`way` completes "the analysis was repeated ..."."""
    return Procedure(way, is_refit=True)


WITH_HC3 = refit(
    f"with heteroscedasticity-consistent (HC3) standard errors ({works.ROBUST.citation})"
)
WITH_SQUARES = refit("with added quadratic terms")
WITH_SQUARE = refit("with an added quadratic term")
WITHOUT_FLAGGED = refit("without outlying or influential cases")
_PLURALS = {EQUAL_SLOPE: EQUAL_SLOPES, WITH_SQUARE: WITH_SQUARES}


def procedure_sentences(analyses: Sequence[Analysis], used: Collection[Procedure]) -> Text:
    """Those that are not listed here come last, in the order in which they were used."""
    used = [each for each in used if _PLURALS.get(each) not in used]
    known = [each for each in _IN_ORDER if each in used]
    others = [each for each in used if each not in known]
    if any(map(_reports_hc3, analyses)):  # The Method has introduced them.
        others = [refit("with HC3 standard errors") if x == WITH_HC3 else x for x in others]
    sentences: list[Words] = [each.account for each in (*known, *others) if not each.is_refit]
    if ways := [each.account for each in others if each.is_refit]:
        sentences.append("To assess sensitivity, the analysis was repeated " + series(ways) + ".")
    return join(sentences)


def _reports_hc3(analysis: Analysis) -> bool:
    paths = analysis.mediation.decomposition.other_errors if analysis.mediation else ()
    return any(fit.errors.kind == "hc3" for fit in (analysis.fit, *paths))
