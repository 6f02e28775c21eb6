"""The columns of numeric variables, at the sample's rows or at new ones."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import ModelError, some
from twicefit.formulas.data.table import Column
from twicefit.formulas.language.evaluation import Evaluator, UndefinedError
from twicefit.formulas.language.syntax import Expression, Polynomial, Spline
from twicefit.formulas.language.trees import number_text, variable_name


def width(expression: Expression) -> int:
    if isinstance(expression, Spline):
        return expression.df or expression.degree + len(expression.knots)
    return expression.degree if isinstance(expression, Polynomial) else 1


def with_knots(spline: Spline, evaluator: Evaluator) -> Spline:
    """Put the knots that `df` implies at quantiles of the sample, as R does."""
    x = evaluator.values(spline.operand, evaluator.sample)
    _require_distinct(x, 2, spline)
    knots = spline.knots
    if spline.df:
        shares = np.linspace(0, 1, spline.df - spline.degree + 2)[1:-1]
        knots = tuple(np.quantile(x, shares).tolist())
    ends = float(x.min()), float(x.max())
    if not np.less([ends[0], *knots], [*knots, ends[1]]).all():
        raise ModelError(
            f"The knots of {variable_name(spline)} ({some(map(number_text, knots))}) must differ "
            f"and lie inside the data's range, {' to '.join(map(number_text, ends))}. Lower df, or "
            "give other knots."
        )
    return replace(spline, knots=knots)


class Bases:
    """Evaluates numeric variables, remembering what each transform learns from the sample."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._learned: dict[Expression, partial[Floats]] = {}

    def values(self, expression: Expression, columns: Mapping[str, Column]) -> Floats:
        """Return n x width values."""
        if not isinstance(expression, Polynomial | Spline):
            return self._evaluator.values(expression, columns)[:, np.newaxis]
        x = self._evaluator.values(expression.operand, columns)
        with np.errstate(all="ignore"):
            if expression not in self._learned:
                self._learned[expression] = self._learn(expression)
            values = self._learned[expression](x)
        if not (is_finite := np.isfinite(values)).all():
            raise UndefinedError(expression, np.flatnonzero(~is_finite.all(axis=1)))
        return values

    def _learn(self, basis: Polynomial | Spline) -> partial[Floats]:
        if isinstance(basis, Polynomial) and basis.raw:
            return partial(_powers, basis.degree)
        x = self._evaluator.values(basis.operand, self._evaluator.sample)
        if isinstance(basis, Spline):
            knots = np.pad([x.min(), *basis.knots, x.max()], basis.degree, mode="edge")
            return partial(_splines, knots, basis.degree)
        _require_distinct(x, basis.degree + 1, basis)
        mean, sd = self._evaluator.moments(basis.operand)
        return partial(_orthonormal, _recurrence(x, mean, sd, basis.degree))


@dataclass(frozen=True)
class _Recurrence:
    """Arnoldi's: z times column j is the sum, over i up to j + 1, of steps[i, j] times column i."""

    mean: float
    sd: float
    constant: float
    steps: Floats


def _recurrence(x: Floats, mean: float, sd: float, degree: int) -> _Recurrence:
    z = (x - mean) / sd
    columns = np.full((degree + 1, len(x)), len(x) ** -0.5)
    steps = np.zeros((degree + 1, degree))
    for j in range(degree):
        column = z * columns[j]
        for _ in range(2):  # The second pass removes what rounding left in the first.
            overlaps = columns[: j + 1] @ column
            column -= overlaps @ columns[: j + 1]
            steps[: j + 1, j] += overlaps
        steps[j + 1, j] = np.sqrt(column @ column)
        columns[j + 1] = column / steps[j + 1, j]
    return _Recurrence(mean, sd, len(x) ** -0.5, steps)


def _orthonormal(recurrence: _Recurrence, x: Floats) -> Floats:
    z, steps = (x - recurrence.mean) / recurrence.sd, recurrence.steps
    columns = np.full((len(steps), len(x)), recurrence.constant)
    for j in range(len(steps) - 1):
        columns[j + 1] = (z * columns[j] - steps[: j + 1, j] @ columns[: j + 1]) / steps[j + 1, j]
    return columns[1:].T


def _powers(degree: int, x: Floats) -> Floats:
    return np.array([x**power for power in range(1, degree + 1)]).T


def _splines(knots: Floats, degree: int, x: Floats) -> Floats:
    from scipy.interpolate import BSpline

    basis = BSpline.design_matrix(x, knots, degree, extrapolate=True)
    return np.asarray(basis.toarray(order="F")[:, 1:], dtype=np.float64)


def _require_distinct(x: Floats, least: int, basis: Polynomial | Spline) -> None:
    if len(np.unique(x[:1000])) < least and (found := len(np.unique(x))) < least:
        raise ModelError(
            f"{variable_name(basis)} needs {least} different values of "
            f"{variable_name(basis.operand)!r}, and the analysed rows have {found}. Lower the "
            "degree, or remove the term."
        )
