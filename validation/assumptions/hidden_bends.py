"""Curves that the flagged rows hide. A far row blunts the robust test of an added square."""

from collections.abc import Iterator
from dataclasses import replace

from twicefit.formulas.common.arrays import Integers
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.inference.added_products import with_squares

from .added_powers import Bend
from .assessment import Assessment
from .grading import CONVINCING, SUGGESTIVE, FTest
from .linearity import MOST_TRIED, NOTICEABLE_SHARE


def hidden_bends(assessment: Assessment, fit: Inference, omitted: Integers) -> Iterator[Bend]:
    """Retest, without the `omitted` rows, the squares that only the classical test asks for."""
    check = assessment.checks and assessment.checks.linearity
    if not (check and check.verdict == "no clear sign" and len(omitted)):
        return
    for bend in check.curvature[:MOST_TRIED]:
        if bend.exponent != 2 or bend.test.p_value >= SUGGESTIVE or bend.share < NOTICEABLE_SHARE:
            continue
        if found := with_squares(fit, [assessment.predictors[str(bend.predictor)]], omitted):
            test = found[1]
            if test.p_value is not None and test.p_value < CONVINCING:
                reported = FTest(
                    statistic=test.statistic,
                    df=1,
                    df_error=test.df_error or 0,
                    p_value=test.p_value,
                )
                yield replace(bend, reported_test=reported)
