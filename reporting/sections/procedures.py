"""The Method's account of further procedures. It names one only if the Results report it."""

import re
from collections.abc import Sequence

from twicefit.reporting.document.text import Text, Words, join, say
from twicefit.validation.analysis import Analysis

from . import references as works
from .assumptions.paragraph import is_judged

_BY_SIGN = {
    r"R² [=<>] [\d.]+, [\d.]+% CI": "The interval for *R*² was based on the noncentral *F* "
    "distribution.",
    r"Tukey[’-]": f"Pairwise comparisons were adjusted by Tukey’s method ({works.TUKEY.citation}).",
    r"Holm[’-]": f"Comparisons of groups were adjusted by Holm’s method ({works.HOLM.citation}).",
    r"Johnson–Neyman": "Regions of significance were found by the Johnson–Neyman technique "
    f"({works.REGIONS.citation}).",
}
"""Each sentence, by what shows in the Results that its procedure was used."""


def procedure_sentences(analyses: Sequence[Analysis], results: str) -> Text:
    """`results` is the wording of the Results as they are handed in."""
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
            say(
                "Outliers were cases whose studentized residuals had a Bonferroni-adjusted *p* "
                "below .01."
            )
        )
    return join(sentences)
