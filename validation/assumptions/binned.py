"""Do a logistic model's probabilities match what happened, within bins of like rows?"""

import math
from dataclasses import dataclass

import numpy as np

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.fit.protocols import LogisticFit

from .grading import ChiSquareTest, Grade, chi_square_test, graded
from .residuals import NEGLIGIBLE, inverse_root

NOTICEABLE_MISFIT, LARGE_MISFIT = 0.1, 0.2
"""Root mean square departures, in log odds."""
LEAST_EVENTS = 20
_FEWEST_BINS, _MOST_BINS, _EVENTS_A_BIN = 3, 10, 15
_TWO_SIDED_95 = 1.96


@dataclass(frozen=True, kw_only=True)
class BinnedTest:
    """A score test of a separate intercept for each bin."""

    predictor: str | None
    """None for bins of the predicted probability."""
    n_bins: int
    test: ChiSquareTest | None
    """None where the model fits each bin's total by construction."""
    misfit: float
    """The root mean square departure in log odds, beyond what chance gives."""
    quadratic: ChiSquareTest | None = None
    """A score test of the predictor's square, which sees a smooth bend that bins can miss."""

    def verdict(self, n_tests: int = 1) -> Grade:
        p = self.test.p_value * n_tests if self.test else 1.0
        return graded(
            p, is_noticeable=self.misfit >= NOTICEABLE_MISFIT, is_large=self.misfit >= LARGE_MISFIT
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Bins:
    positions: Floats
    predicted: Floats
    residuals: Floats
    margins: Floats
    """A sound model's mean residual stays within these 19 times in 20."""
    summary: BinnedTest


def binned(fit: LogisticFit, values: Floats, predictor: str | None) -> Bins:
    rows, summary = fit.rows(), fit.summary()
    variances = rows.fitted * (1 - rows.fitted)
    rarer = min(summary.n_events, summary.n - summary.n_events)
    codes = _bin_codes(
        values, variances, min(max(rarer // _EVENTS_A_BIN, _FEWEST_BINS), _MOST_BINS)
    )
    sizes, information = np.bincount(codes), np.bincount(codes, variances)
    test, misfit = _score_test(fit, codes, variances)
    return Bins(
        positions=np.bincount(codes, values) / sizes,
        predicted=np.bincount(codes, rows.fitted) / sizes,
        residuals=np.bincount(codes, rows.residuals) / sizes,
        margins=_TWO_SIDED_95 * np.sqrt(information) / sizes,
        summary=BinnedTest(
            predictor=predictor,
            n_bins=len(sizes),
            test=test,
            misfit=misfit,
            quadratic=_quadratic_test(fit, values, variances) if predictor else None,
        ),
    )


def _bin_codes(values: Floats, variances: Floats, count: int) -> Integers:
    """Give each bin about as much information, so that none rests on a few expected events."""
    # Rounded, so that rows with equal predictors share a bin on every processor.
    rounded = ((values - values.min()) / (np.ptp(values) or 1)).astype(np.float32)
    places = np.unique(rounded, return_inverse=True)[1]
    own = np.bincount(places, variances)
    middles = (np.cumsum(own) - own / 2) / own.sum()
    bins = np.minimum((middles * count + 1e-7).astype(np.intp), count - 1)
    return np.asarray(np.unique(bins, return_inverse=True)[1][places])


def _quadratic_test(fit: LogisticFit, values: Floats, variances: Floats) -> ChiSquareTest | None:
    """None if the model has the square already, or if the rows are not independent."""
    if fit.errors.allows_dependence:
        return None
    rows, added = fit.rows(), ((values - values.mean()) / np.ptp(values)) ** 2 * np.sqrt(variances)
    spanned = np.sum([added[run] @ basis for run, basis in rows.blocks()], axis=0)
    left = added @ added - spanned @ spanned
    if left <= NEGLIGIBLE * (added @ added):
        return None
    return chi_square_test((added @ rows.weighted_residuals) ** 2 / left, 1)


def _score_test(
    fit: LogisticFit, codes: Integers, variances: Floats
) -> tuple[ChiSquareTest | None, float]:
    rows, roots = fit.rows(), np.sqrt(variances)
    lengths = np.sqrt(np.bincount(codes, variances))
    spanned = np.array([np.bincount(codes, roots * column) for column in rows.basis.T]) / lengths
    root = inverse_root(np.eye(len(lengths)) - spanned.T @ spanned)
    scores = np.bincount(codes, rows.residuals) / lengths @ root
    if not len(scores):
        return None, 0.0
    misfit = math.sqrt(max(scores @ scores - len(scores), 0) / variances.sum())
    if fit.errors.is_clustered:
        added = (root / lengths[:, None])[codes] * roots[:, None] - rows.basis @ (spanned @ root)
        clusters = fit.model.sample.clusterings[0].codes
        totals = np.array([np.bincount(clusters, z * rows.weighted_residuals) for z in added.T])
        scores = scores @ inverse_root(totals @ totals.T)
    return (chi_square_test(float(scores @ scores), len(scores)) if len(scores) else None), misfit
