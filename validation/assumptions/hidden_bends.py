"""Curves that the flagged rows hide or make. A far row blunts the robust test of a square."""

from collections.abc import Iterator
from dataclasses import replace

from twicefit.formulas.common.arrays import Integers
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.inference.added_products import with_squares

from .added_powers import Bend
from .assessment import Assessment
from .grading import CONVINCING, SUGGESTIVE, FTest
from .linearity import MOST_TRIED, NOTICEABLE_SHARE
from .outliers import NOTICEABLE_COOK


def hidden_bends(assessment: Assessment, fit: Inference, omitted: Integers) -> Iterator[Bend]:
    """Retest, without the `omitted` rows, the squares that only the classical test asks for."""
    check = assessment.checks and assessment.checks.linearity
    if not (check and check.verdict == "no clear sign" and len(omitted)):
        return
    for bend in check.curvature[:MOST_TRIED]:
        if bend.exponent != 2 or bend.test.p_value >= SUGGESTIVE or bend.share < NOTICEABLE_SHARE:
            continue
        if (again := _retested(bend, assessment, fit, omitted)) and again.p_value < CONVINCING:
            yield replace(bend, reported_test=again, shape=None)  # That was the shape with them.


def faded_bends(assessment: Assessment, fit: Inference, omitted: Integers) -> Iterator[Bend]:
    """Find the significant squares that are not so without the `omitted`, influential rows."""
    checks = assessment.checks
    if not (checks and len(omitted)):
        return
    if checks.influence.max_cooks_distance < NOTICEABLE_COOK and not checks.influence.far_leverage:
        return
    for bend in checks.linearity.curvature[:MOST_TRIED]:
        if bend.exponent != 2 or not bend.reported_test or bend.reported_test.p_value >= SUGGESTIVE:
            continue
        if (again := _retested(bend, assessment, fit, omitted)) and again.p_value >= SUGGESTIVE:
            yield replace(bend, reported_test=again)


def _retested(
    bend: Bend, assessment: Assessment, fit: Inference, omitted: Integers
) -> FTest | None:
    found = with_squares(fit, [assessment.predictors[str(bend.predictor)]], omitted)
    if not found or (test := found[1]).p_value is None:
        return None
    return FTest(statistic=test.statistic, df=1, df_error=test.df_error or 0, p_value=test.p_value)
