"""Do the residuals bend? RESET, and the next power of each predictor, with no refit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.distributions.tails import f_tail
from twicefit.formulas.language.syntax import Arithmetic, Number, Polynomial, Spline
from twicefit.formulas.language.trees import variable_text
from twicefit.formulas.sample.variables import NumericVariable, Variable

from .grading import SUGGESTIVE, FTest, Grade, chi_square_test, graded, share_test
from .residuals import NEGLIGIBLE, Residuals, inverse_root, is_two_valued

NOTICEABLE_SHARE = 0.005
LARGE_SHARE = 0.02
_OVERWHELMING_SHARE = 0.5
_CORROBORATING = 0.01
_HIGHEST_POWER = 4


@dataclass(frozen=True, kw_only=True)
class Bend:
    """What adding powers of the fitted values, or of one predictor, would do."""

    test: FTest
    share: float
    """Of the residual sum of squares."""
    r_squared: float
    """With the powers added."""
    predictor: str | None = None
    term: str | None = None
    """The power, as it is typed in a formula."""
    replaces: str | None = None
    """The `poly()` term that `term` would take the place of."""
    robust_p_value: float | None = None
    """Allowing for unequal variance or clusters; found only where `test` suggests a bend."""


@dataclass(frozen=True, kw_only=True)
class Linearity:
    verdict: Grade
    reset: Bend | None
    curvature: tuple[Bend, ...]
    """One for each predictor that can bend, the clearest first."""
    culprit: Bend | None
    """The predictor that earns a caution or worse by itself."""
    r_squared: float
    n_out_of_range: int
    """Fitted values beyond the two values of a binary outcome."""


@dataclass(frozen=True, eq=False)
class _Power:
    values: Floats
    exponent: int
    centre: float = 0.0
    scale: float = 1.0

    def fill(self, out: Floats, rows: slice) -> None:
        base = (self.values[rows] - self.centre) * (1 / self.scale)
        np.multiply(base, base, out=out)
        for _ in range(self.exponent - 2):
            out *= base


class _Added:
    """Further columns, and what is left of them once the model's own are taken out."""

    def __init__(self, residuals: Residuals, powers: Sequence[_Power]) -> None:
        self.residuals, self.powers = residuals, powers
        self.overlap = np.zeros((len(powers), residuals.rank))
        gram, scores = np.zeros((len(powers), len(powers))), np.zeros(len(powers))
        for rows in residuals.blocks():
            block = self._block(range(len(powers)), rows)
            self.overlap += block @ residuals.rows.basis[rows]
            gram += block @ block.T
            scores += block @ residuals.unit[rows]
        self.lengths = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))
        self.gram = (gram - self.overlap @ self.overlap.T) / np.outer(self.lengths, self.lengths)
        self.scores = scores / self.lengths

    def bend(self, chosen: list[int], r_squared: float) -> Bend | None:
        effects = self.scores[chosen] @ self._whitening(chosen)
        df, df_error = len(effects), self.residuals.df - len(effects)
        if not df or df_error < 1:
            return None
        share = min(float(effects @ effects) / self.residuals.n, 1.0)
        test = share_test(share, df, df_error)
        return Bend(test=test, share=share, r_squared=r_squared + share * (1 - r_squared))

    def robust_p(self, chosen: list[int]) -> tuple[float, float]:
        """Return the p values of a Wald test (CR1 if clustered, else HC3) and of a score test.

        In a small sample the first rejects too often and the second too seldom.
        """
        residuals, whitening = self.residuals, self._whitening(chosen)
        effects, mapping = self.scores[chosen] @ whitening, whitening.T / self.lengths[chosen]
        df, df_error = len(effects), residuals.df - len(effects)
        clusters = residuals.model.sample.clusters if residuals.fit.errors.is_clustered else None
        scores, null_meat = np.empty((df, residuals.n)), np.zeros((df, df))
        for rows in residuals.blocks():
            explained = self.overlap[chosen] @ residuals.rows.basis[rows].T
            added = mapping @ (self._block(chosen, rows) - explained)
            scores[:, rows] = added * (residuals.unit[rows] - effects @ added)
            null_meat += (added * residuals.unit[rows] ** 2) @ added.T
            if clusters is None:
                remaining = 1 - residuals.rows.leverage[rows] - (added * added).sum(axis=0)
                if (remaining[residuals.is_usable[rows]] < tolerances.FULL_LEVERAGE).any():
                    return 1.0, 1.0  # One row alone makes the bend.
                scores[:, rows] /= np.maximum(remaining, tolerances.FULL_LEVERAGE)
        if clusters is not None:
            groups = len(clusters.levels)
            scores = np.array([np.bincount(clusters.codes, score) for score in scores])
            scores *= math.sqrt(groups / (groups - 1) * (residuals.n - 1) / df_error)
            df_error = groups - 1
        wald, score = (
            float(effects @ np.linalg.solve(meat + NEGLIGIBLE * np.eye(df), effects))
            for meat in (scores @ scores.T, null_meat)
        )
        return f_tail(wald / df, df, df_error)[0], chi_square_test(score, df).p_value

    def _whitening(self, chosen: list[int]) -> Floats:
        return inverse_root(self.gram[np.ix_(chosen, chosen)])

    def _block(self, chosen: Sequence[int], rows: slice) -> Floats:
        block = np.empty((len(chosen), len(self.residuals.unit[rows])))
        for out, j in zip(block, chosen, strict=True):
            self.powers[j].fill(out, rows)
        return self.residuals.weighted(block, rows)


def check_linearity(residuals: Residuals) -> Linearity:
    r_squared = residuals.fit.summary().r_squared
    powers, of_fitted = _next_powers(residuals), _powers_of_fitted(residuals)
    added = _Added(residuals, [*powers.values(), *of_fitted])
    reset_columns = list(range(len(powers), len(added.powers)))
    reset, verdict = _judged(added.bend(reset_columns, r_squared), added, reset_columns, 2)

    found = sorted(_curvature(added, powers, r_squared), key=lambda entry: -entry[0].share)
    curvature, culprit = [bend for bend, _, _ in found], None
    # A wild row can put a false bend ahead of a true one, so look a little past the first.
    for place, (bend, source, j) in enumerate(found[:3]):
        confirmed, own = _judged(bend, source, [j], 2 * len(found))
        if confirmed and own != "no clear sign":
            culprit = curvature[place] = confirmed
            verdict = "problem" if "problem" in (own, verdict) else own
            break
        curvature[place] = confirmed or bend

    out_of_range = _count_out_of_range(residuals) if residuals.is_binary else 0
    return Linearity(
        verdict="cannot be judged" if residuals.is_scant else verdict,
        reset=reset,
        curvature=tuple(curvature),
        culprit=culprit,
        r_squared=r_squared,
        n_out_of_range=out_of_range,
    )


def _judged(
    bend: Bend | None, added: _Added, chosen: list[int], n_tests: int
) -> tuple[Bend | None, Grade]:
    """Unequal variance fools the plain test, so the robust one must agree with it."""
    if not bend or bend.test.p_value * n_tests >= SUGGESTIVE or bend.share < NOTICEABLE_SHARE:
        return bend, "no clear sign"
    robust_p, score_p = added.robust_p(chosen)
    p = max(bend.test.p_value * n_tests, robust_p)
    # The score test cannot reach its level in a handful of rows, however plain the curve.
    is_large = bend.share >= (LARGE_SHARE if score_p < _CORROBORATING else _OVERWHELMING_SHARE)
    verdict = graded(p, is_noticeable=True, is_large=is_large)
    return replace(bend, robust_p_value=robust_p), verdict


def _curvature(
    added: _Added, powers: dict[Variable, _Power], r_squared: float
) -> list[tuple[Bend, _Added, int]]:
    """Test each power; where the model has it already, under whatever name, try the next."""
    found, higher = [], {}
    for j, (variable, power) in enumerate(powers.items()):
        if bend := added.bend([j], r_squared):
            found.append((_named(bend, variable, power.exponent, added.residuals), added, j))
        elif power.exponent < _HIGHEST_POWER:
            higher[variable] = replace(power, exponent=power.exponent + 1)
    if higher:
        found += _curvature(_Added(added.residuals, list(higher.values())), higher, r_squared)
    return found


def _named(bend: Bend, variable: Variable, exponent: int, residuals: Residuals) -> Bend:
    expression, bend = variable.expression, replace(bend, predictor=variable.name)
    if isinstance(expression, Polynomial):
        term = variable_text(replace(expression, degree=exponent))
        name = residuals.predictors[variable].name
        return replace(bend, predictor=name, term=term, replaces=variable_text(expression))
    return replace(bend, term=variable_text(Arithmetic("^", expression, Number(exponent))))


def _next_powers(residuals: Residuals) -> dict[Variable, _Power]:
    alone = {term.variables[0] for term in residuals.model.terms if len(term.variables) == 1}
    powers = {}
    for variable, predictor in residuals.predictors.items():
        expression = variable.expression
        if not isinstance(predictor, NumericVariable) or isinstance(expression, Spline):
            continue
        values = predictor.values[:, 0]
        if is_two_valued(values):
            continue
        # Centring keeps digits, and changes nothing if the lower powers are in the model.
        centre = float(values.mean()) if residuals.spans_constant and variable in alone else 0.0
        exponent = expression.degree + 1 if isinstance(expression, Polynomial) else 2
        scale = max(values.max() - centre, centre - values.min())
        powers[variable] = _Power(values, exponent, centre, scale)
    return powers


def _powers_of_fitted(residuals: Residuals) -> list[_Power]:
    if residuals.fitted is None:
        return []
    fitted = residuals.fitted if residuals.spans_constant else residuals.rows.fitted
    scale = max(fitted.max(), -fitted.min())
    return [_Power(fitted, exponent, scale=scale) for exponent in (2, 3)]


def _count_out_of_range(residuals: Residuals) -> int:
    outcome = residuals.model.outcome.values
    low, high = outcome.min(), outcome.max()
    beyond = np.abs(residuals.rows.fitted - (low + high) / 2) > (high - low) * (0.5 + NEGLIGIBLE)
    return int(np.count_nonzero(beyond))
