"""Does the residuals' spread vary, and does that change the standard errors?"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.covariance import Covariance, CovarianceKind
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.inference.effects import is_significant

from .grading import SUGGESTIVE, ChiSquareTest, FTest, Grade, chi_square_test, graded
from .levene import levene
from .residuals import NEGLIGIBLE, Residuals, inverse_root

NOTICEABLE_SD_RATIO, LARGE_SD_RATIO = 1.25, 2.0
NOTICEABLE_SE_RATIO, LARGE_SE_RATIO = 1.1, 1.2
_FEWEST_IN_A_THIRD, _MOST_ROWS_FOR_THIRDS = 8, 50_000


@dataclass(frozen=True, kw_only=True)
class RobustErrors:
    """The coefficient whose standard error changes most, and the tests that change."""

    errors: CovarianceKind
    term: str
    classical: float
    robust: float
    changed: tuple[str, ...]
    """Coefficients that are significant under one kind of error only."""


@dataclass(frozen=True, kw_only=True)
class EqualVariance:
    verdict: Grade
    breusch_pagan: ChiSquareTest | None = None
    """Koenker's studentized form, on the model's columns."""
    white: ChiSquareTest | None = None
    """Squared standardized residuals on the fitted values and their squares."""
    levene: FTest | None = None
    """Centred on the medians, where all predictors are groups. It has no part in the verdict."""
    is_detected: bool = False
    """Whether either test stands once the leverages are allowed for."""
    sd_ratio: float | None = None
    """Between the fifths of the rows with the widest and the narrowest predicted spread."""
    robust: RobustErrors | None = None
    understated: str | None = None
    """A coefficient that rests on the rows of wider spread, if that alone decided the errors."""
    is_of_one_row: bool = False
    """That wider spread is mostly one row's."""

    @property
    def is_rejected(self) -> bool:
        """By a test that holds its level in small groups."""
        return self.is_detected or self.fails_levene

    @property
    def rejecting(self) -> ChiSquareTest | FTest | None:
        """The most familiar of the tests that reject as they stand."""
        tests = (self.levene, self.breusch_pagan, self.white)
        return next((test for test in tests if test and test.p_value < SUGGESTIVE), None)

    @property
    def fails_levene(self) -> bool:
        return bool(self.levene and self.levene.p_value < SUGGESTIVE)


def check_equal_variance(residuals: Residuals) -> EqualVariance:
    regressions = _Regressions(residuals)
    breusch_pagan, of_standardized, white = regressions.tests()
    if breusch_pagan is None:
        return EqualVariance(verdict="cannot be judged")
    result = EqualVariance(
        verdict="no clear sign", breusch_pagan=breusch_pagan, white=white, levene=levene(residuals)
    )
    if residuals.is_scant:
        return replace(result, verdict="cannot be judged")

    # The allowance is exact for groups but too strict for numeric predictors, so it counts half.
    allowed = _allowing_for_leverage(of_standardized, residuals) / 2
    p_columns = max(breusch_pagan.p_value, allowed)
    # White's test is a second try, and its tail is too heavy when the fitted values are skewed.
    p = min(p_columns, 5 * _allowing_for_leverage(white, residuals))
    if p >= SUGGESTIVE:
        return result
    predicted = regressions.by_columns() if p_columns == p else regressions.by_fitted()
    sd_ratio = _sd_ratio(residuals, predicted)
    is_classical = residuals.fit.errors.is_classical
    robust = robust_errors(residuals.fit) if is_classical else None
    se_ratio = _ratio(robust.robust, robust.classical) if robust else 1.0
    # The spread of a binary outcome always varies, so only its effect on the SEs is news.
    is_wide = sd_ratio >= LARGE_SD_RATIO and not residuals.is_binary
    verdict = graded(
        p,
        is_noticeable=sd_ratio >= NOTICEABLE_SD_RATIO or se_ratio >= NOTICEABLE_SE_RATIO,
        is_large=is_classical and (is_wide or se_ratio >= LARGE_SE_RATIO),
    )
    shown = sd_ratio if math.isfinite(sd_ratio) else None
    return replace(result, verdict=verdict, is_detected=True, sd_ratio=shown, robust=robust)


def has_uneven_thirds(residuals: Residuals) -> bool:
    """Compare thirds of the fitted values, as the eye does. In many rows the tests see as much."""
    if residuals.fitted is None or residuals.n > _MOST_ROWS_FOR_THIRDS:
        return False
    fitted = residuals.fitted[:].round(6)  # Rows of one group tie apart from rounding.
    thirds = np.digitize(fitted, np.quantile(fitted, [1 / 3, 2 / 3]))
    parts = (residuals.unit[thirds == third] for third in range(3))
    sds = [float(each.std(ddof=1)) for each in parts if len(each) >= _FEWEST_IN_A_THIRD]
    return bool(sds) and max(sds) > LARGE_SD_RATIO * min(sds)


class _Regressions:
    """The regressions of the squared residuals, summed up in one pass over the rows.

    Those on the model's unweighted columns miss spread that is widest at both ends or in the
    middle. The one on the fitted values and their squares finds it.
    """

    def __init__(self, residuals: Residuals) -> None:
        self._residuals, n, rank = residuals, residuals.n, residuals.rank
        unit, standardized = residuals.unit, residuals.standardized
        means = unit @ unit / n, standardized @ standardized / (residuals.is_usable.sum() or 1)
        gram, sums = np.zeros((rank, rank)), np.zeros(rank)
        on_columns, products = np.zeros((2, rank)), np.zeros((4, 4))
        # Four series: squared residuals, plain and standardized; fitted values, and their squares.
        for rows, block in self._blocks():
            squares = unit[rows] ** 2 - means[0], standardized[rows] ** 2 - means[1]
            stack = np.array([*squares, *self._of_fitted(rows)])
            stack[1] *= residuals.is_usable[rows]
            on_columns += stack[:2] @ block
            products += stack @ stack.T
            if residuals.roots is not None:
                gram, sums = gram + block.T @ block, sums + block.sum(axis=0)
        if residuals.roots is None:
            gram, sums = np.eye(rank), residuals.constant * math.sqrt(n)
        lengths = np.sqrt(gram.diagonal())
        centred = (gram - np.outer(sums, sums) / n) / np.outer(lengths, lengths)
        self._to_columns = inverse_root(centred) / lengths[:, None]
        self._to_fitted = inverse_root(products[2:, 2:] / n) / math.sqrt(n)
        self._effects = [*(on_columns @ self._to_columns), products[1, 2:] @ self._to_fitted]
        self._variances = products.diagonal()[[0, 1, 1]] / n

    def tests(self) -> list[ChiSquareTest | None]:
        """Return n R² on the columns, plain and standardized, and then on the fitted values."""
        return list(map(_n_r_squared, self._effects, self._variances))

    def by_columns(self) -> Floats:
        """Predict the squared standardized residuals, but for a constant."""
        slopes = self._to_columns @ self._effects[1]
        return np.concatenate([block @ slopes for _, block in self._blocks()])

    def by_fitted(self) -> Floats:
        return np.asarray(self._to_fitted @ self._effects[2] @ self._of_fitted(slice(None)))

    def _of_fitted(self, rows: slice) -> Floats:
        if (fitted := self._residuals.fitted) is None:
            return np.zeros((2, len(self._residuals.unit[rows])))
        scores = fitted[rows]
        return np.array([scores, scores * scores - 1])

    def _blocks(self) -> Iterator[tuple[slice, Floats]]:
        roots = self._residuals.roots
        for rows, basis in self._residuals.rows.blocks():
            yield rows, basis if roots is None else basis / roots[rows, None]


def _n_r_squared(effects: Floats, variance: float) -> ChiSquareTest | None:
    if not len(effects):
        return None
    statistic = float(effects @ effects / variance) if variance > NEGLIGIBLE else 0.0
    return chi_square_test(statistic, len(effects))


def _allowing_for_leverage(test: ChiSquareTest | None, residuals: Residuals) -> float:
    """Residuals in a small group mirror one another, which inflates n R² by 1 / (1 - leverage)."""
    if test is None:
        return 1.0
    leverage = residuals.usable(residuals.rows.leverage)
    typical = float(leverage @ leverage / (leverage.sum() or 1))
    return chi_square_test(test.statistic * (1 - typical), test.df).p_value


def _sd_ratio(residuals: Residuals, predicted: Floats) -> float:
    predicted = residuals.usable(predicted)
    standardized = residuals.usable(residuals.standardized)
    low, high = np.quantile(predicted, [0.2, 0.8])
    # Rows of one group tie apart from rounding, and stay together.
    middle, slack = predicted.mean(), 1e-6 * predicted.std()
    narrow = standardized[predicted <= min(low, middle) + slack]
    wide = standardized[predicted >= max(high, middle) - slack]
    return math.sqrt(_ratio(wide @ wide / len(wide), narrow @ narrow / len(narrow)))


def _ratio(a: float, b: float) -> float:
    """Return the larger over the smaller."""
    return float(max(a, b) / min(a, b)) if min(a, b) > NEGLIGIBLE * max(a, b) else math.inf


def robust_errors(fit: Inference) -> RobustErrors | None:
    # HC3 does not exist where a row has leverage 1, and neither does where a group is constant.
    for errors in (Covariance("hc3"), Covariance("hc1")):
        with suppress(ModelError):
            return compare_errors(fit, fit.with_errors(errors))
    return None


def compare_errors(fit: Inference, robust: Inference, term: str | None = None) -> RobustErrors:
    """`term` is the coefficient to quote, if not the one whose standard error changes most."""
    pairs = list(zip(fit.coefficients(), robust.coefficients(), strict=True))
    if fit.model.has_intercept:
        pairs = pairs[1:]
    quoted = [pair for pair in pairs if pair[0].term == term] or pairs
    before, after = max(quoted, key=lambda pair: _ratio(pair[0].std_error, pair[1].std_error))
    return RobustErrors(
        errors=robust.errors.kind,
        term=before.term,
        classical=before.std_error,
        robust=after.std_error,
        changed=tuple(
            a.term
            for a, b in pairs
            if a.p_value is not None
            and b.p_value is not None
            and is_significant(a, fit.level) != is_significant(b, fit.level)
        ),
    )
