"""The Method's account of further procedures. It names one only if the Results report it."""

import re
from collections.abc import Sequence

from twicefit.reporting.document.text import Text, Words, join, say, series
from twicefit.reporting.style.marks import unmarked
from twicefit.validation.analysis import Analysis

from . import references as works
from .assumptions.paragraph import is_judged

_BY_SIGN = {
    r"R² [=<>] [\d.]+, [\d.]+% CI": "The interval for *R*² was based on the noncentral *F* "
    "distribution.",
    r"Tukey[’-]": f"Pairwise comparisons were adjusted by Tukey’s method ({works.TUKEY.citation}).",
    r"Holm[’-]": f"Comparisons of groups were adjusted by Holm’s method ({works.HOLM.citation}).",
    r"Johnson–Neyman": "Regions of significance were found by the Johnson–Neyman method "
    f"({works.REGIONS.citation}).",
}
"""Each sentence, by what shows in the Results that its procedure was used."""
_FLAGGED = "without any case that the diagnostics flagged"
_REFITS = {
    r"With HC3 |with HC3 errors|outcomes with HC3": "with heteroscedasticity-consistent (HC3) "
    f"standard errors ({works.ROBUST.citation})",
    r"[Ww]ith CR2 errors": "with CR2 standard errors",
    r"[Ww]ith errors clustered on": "with standard errors clustered on blocks of time",
    r"retained; without|flagged cases|outlying or influential": _FLAGGED,
    r"most influential case\b": "without the most influential case",
    r"most influential cases": "without the cases of largest Cook’s distance",
    r"most influential (?!case)(\w+)": r"without the most influential \1",
}
"""The same for the sensitivity analyses."""


def procedure_sentences(analyses: Sequence[Analysis], results: str) -> Text:
    """`results` is the wording of the Results as they are handed in."""
    results = unmarked(results)
    sentences: list[Words] = [say(s) for sign, s in _BY_SIGN.items() if re.search(sign, results)]
    if any(each.permutation for each in analyses):
        sentences.append(f"Permutation tests were also run ({works.PERMUTATION.citation}).")
    if any(each.bootstrap for each in analyses):
        sentences.append(f"Bootstrap intervals were also computed ({works.BOOTSTRAP.citation}).")
    if any(is_judged(each.assessment) for each in analyses):
        how = "with regression diagnostics"
        if all(each.mediation for each in analyses):
            how = "for the regression of the outcome"
        sentences.append(f"Assumptions were checked {how} ({works.DIAGNOSTICS.citation}).")
    if re.search(r"(was an outlier|were outliers)", results):
        sentences.append(
            "Outliers were identified by sequential Bonferroni-adjusted tests of the studentized "
            "residuals (α = .01)."
        )
    signs = ((re.search(sign, results), way) for sign, way in _REFITS.items())
    if ways := [found.expand(way) for found, way in signs if found]:
        sentences.append("To assess sensitivity, the analysis was repeated " + series(ways) + ".")
    return join(sentences)
