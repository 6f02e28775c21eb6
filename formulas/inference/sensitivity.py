"""Does each conclusion survive other standard errors, and the loss of the most influential rows?"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from twicefit.formulas.common.arrays import Integers
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.covariance import CLASSICAL, Covariance, CovarianceKind
from twicefit.formulas.fit.protocols import Inference, LeastSquaresFit

from .effects import exact
from .influence import influence, largest
from .topics import Topic

Variant: TypeAlias = CovarianceKind | Literal["without"]
Shift: TypeAlias = Literal["lost", "gained", "reversed"]

_MOST_ROWS = 5
_ROWS_PER_OMITTED = 20


@dataclass(frozen=True, kw_only=True)
class Retest:
    topic: Topic
    analysis: Variant
    result: Estimate | JointTest
    change: Shift | None
    """What became of its significance."""

    def flat(self) -> dict[str, Any]:
        result = self.result
        is_single = isinstance(result, Estimate)
        return {
            "term": f"{self.topic.name} | {self.analysis}",
            "finding": self.topic.name,
            "analysis": self.analysis,
            "estimate": getattr(result, "estimate", None),
            "std_error": getattr(result, "std_error", None),
            "test": "t" if is_single else "F",
            "statistic": result.statistic,
            "df": result.df,
            "df_error": getattr(result, "df_error", None),
            "p_value": result.p_value,
            "change": self.change,
        }


@dataclass(frozen=True, kw_only=True)
class Sensitivity:
    analyses: tuple[Variant, ...]
    """The reported one first; those that do not exist for this model are left out."""
    omitted_rows: tuple[int, ...]
    retests: tuple[Retest, ...]
    error_ratios: tuple[float, float] | None
    """The least and greatest ratio of a slope's reported SE to its classical one."""


def sensitivity(fit: LeastSquaresFit, topics: Sequence[Topic]) -> Sensitivity | None:
    if fit.is_perfect or not topics:
        return None
    fits: dict[Variant, LeastSquaresFit] = {fit.errors.kind: fit}
    for errors in (CLASSICAL, Covariance("hc3")):
        with suppress(ModelError):
            fits[errors.kind] = fit if errors == fit.errors else fit.with_errors(errors)
    ranked, omitted = _most_influential(fit), np.empty(0, dtype=np.intp)
    for size in sorted({len(ranked), min(len(ranked), 1)} - {0}, reverse=True):
        with suppress(ModelError):
            # A perfect fit has no tests; it arises when the rows were a rare outcome's only events.
            if not (rest := fit.without(ranked[:size])).is_perfect:
                fits["without"], omitted = rest, np.sort(ranked[:size])
                break
    results = {analysis: _results(each, topics) for analysis, each in fits.items()}
    alpha = float(1 - exact(fit.level))
    return Sensitivity(
        analyses=tuple(fits),
        omitted_rows=tuple(fit.model.sample.row_numbers[omitted].tolist()),
        error_ratios=_error_ratios(fit, fits["classical"]),
        retests=tuple(
            Retest(
                topic=topic,
                analysis=analysis,
                result=found[topic],
                change=_change(results[fit.errors.kind][topic], found[topic], alpha),
            )
            for topic in topics
            for analysis, found in results.items()
        ),
    )


def _error_ratios(fit: Inference, classical: Inference) -> tuple[float, float] | None:
    if fit.errors.is_classical:
        return None
    rows = zip(fit.estimable, fit.coefficients(), classical.coefficients(), strict=True)
    ratios = [
        own.std_error / plain.std_error
        for column, own, plain in rows
        if column.term.variables and column.term not in fit.model.cluster_terms
    ]
    return (min(ratios), max(ratios)) if ratios else None


def _most_influential(fit: LeastSquaresFit) -> Integers:
    """Return the rows of largest Cook's distance, the largest first: 1 in 20, and at most 5."""
    distances = np.nan_to_num(influence(fit.rows()).cooks_distance, copy=False)
    size = min(_MOST_ROWS, math.ceil(len(distances) / _ROWS_PER_OMITTED))
    size = min(size, fit.summary().df_residual - 1)
    if size < 1:
        return np.empty(0, dtype=np.intp)
    return largest(distances, size)


def _results(fit: Inference, topics: Sequence[Topic]) -> dict[Topic, Estimate | JointTest]:
    single = [topic for topic in topics if len(topic.hypothesis.tested) == 1]
    rows = dict(zip(single, fit.estimates([t.hypothesis.tested[0] for t in single]), strict=True))
    return {topic: rows.get(topic) or fit.joint(topic.hypothesis) for topic in topics}


def _change(
    before: Estimate | JointTest, after: Estimate | JointTest, alpha: float
) -> Shift | None:
    if before.p_value is None or after.p_value is None:
        return None
    was, now = before.p_value < alpha, after.p_value < alpha
    if was != now:
        return "lost" if was else "gained"
    flips = (before.statistic or 0) * (after.statistic or 0) < 0
    return "reversed" if was and flips else None
