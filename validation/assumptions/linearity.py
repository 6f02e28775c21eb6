"""Do the residuals bend? RESET, and the next power of each predictor, with no refit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.distributions.tails import f_tail
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.language.syntax import Arithmetic, Number, Polynomial, Spline
from twicefit.formulas.language.trees import variable_text
from twicefit.formulas.sample.variables import NumericVariable, Variable
from twicefit.formulas.statsmodels_engine.added_columns import last_columns_test

from .grading import SUGGESTIVE, FTest, Grade, chi_square_test, graded, share_test
from .residuals import NEGLIGIBLE, Residuals, inverse_root, is_two_valued

NOTICEABLE_SHARE = 0.005
LARGE_SHARE = 0.02
_OVERWHELMING_SHARE = 0.5
_CORROBORATING = 0.01
_HIGHEST_POWER = 4
_HC3 = Covariance("hc3")


@dataclass(frozen=True, kw_only=True)
class Bend:
    """What adding powers of the fitted values, or of one predictor, would do."""

    test: FTest
    """The classical one, which screens the candidates."""
    reported_test: FTest | None = None
    """Under the fit's own errors, for the few bends that a report may name."""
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
        self._within = [_within(power, residuals) for power in powers if residuals.absorption]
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

    def robust_test(self, chosen: list[int], errors: Covariance) -> FTest | None:
        """Return the Wald test of the further columns; None if the errors cannot support one."""
        residuals, effects = self.residuals, self.scores[chosen] @ self._whitening(chosen)

        def blocks() -> Iterator[tuple[slice, Floats, Floats]]:
            for rows, added in self._orthonormal(chosen):
                basis = np.hstack([residuals.rows.basis[rows], added.T])
                yield rows, basis, residuals.unit[rows] - effects @ added

        found = last_columns_test(
            errors,
            blocks(),
            residuals.rank + len(effects),
            residuals.model.sample,
            effects,
            residuals.absorption,
        )
        if found is None:
            return None
        f, df_error = found
        p = f_tail(f, len(effects), df_error)[0]
        return FTest(statistic=f, df=len(effects), df_error=df_error, p_value=p)

    def score_p(self, chosen: list[int]) -> float:
        """In a small sample a robust Wald test rejects too often, and this one too seldom."""
        effects, unit = self.scores[chosen] @ self._whitening(chosen), self.residuals.unit
        meat = NEGLIGIBLE * np.eye(len(effects))
        for rows, added in self._orthonormal(chosen):
            meat += (added * unit[rows] ** 2) @ added.T
        score = float(effects @ np.linalg.solve(meat, effects))
        return chi_square_test(score, len(effects)).p_value

    def rests_on_one_row(self, chosen: list[int]) -> bool:
        leverage, is_usable = self.residuals.rows.leverage, self.residuals.is_usable
        for rows, added in self._orthonormal(chosen):
            remaining = 1 - leverage[rows] - (added * added).sum(axis=0)
            if (remaining[is_usable[rows]] < tolerances.FULL_LEVERAGE).any():
                return True
        return False

    def _orthonormal(self, chosen: list[int]) -> Iterator[tuple[slice, Floats]]:
        """Yield the further columns, transposed, made orthonormal to the model's own."""
        mapping = self._whitening(chosen).T / self.lengths[chosen]
        for rows in self.residuals.blocks():
            explained = self.overlap[chosen] @ self.residuals.rows.basis[rows].T
            yield rows, mapping @ (self._block(chosen, rows) - explained)

    def _whitening(self, chosen: list[int]) -> Floats:
        return inverse_root(self.gram[np.ix_(chosen, chosen)])

    def _block(self, chosen: Sequence[int], rows: slice) -> Floats:
        block = np.empty((len(chosen), len(self.residuals.unit[rows])))
        for out, j in zip(block, chosen, strict=True):
            if self._within:
                out[:] = self._within[j][rows]
            else:
                self.powers[j].fill(out, rows)
        return self.residuals.weighted(block, rows)


def _within(power: _Power, residuals: Residuals) -> Floats:
    assert residuals.absorption
    column = np.empty(residuals.n)
    power.fill(column, slice(None))
    return residuals.absorption.within(column)


def check_linearity(residuals: Residuals) -> Linearity:
    r_squared = residuals.fit.least_squares().summary().r_squared
    powers, of_fitted = _next_powers(residuals), _powers_of_fitted(residuals)
    added = _Added(residuals, [*powers.values(), *of_fitted])
    reset_columns = list(range(len(powers), len(added.powers)))
    reset, verdict = _judged(
        added.bend(reset_columns, r_squared), added, reset_columns, 2, is_named=True
    )

    # Rounded, so that the formula's order settles a tie on every processor.
    found = sorted(
        _curvature(added, powers, r_squared), key=lambda entry: -round(entry[0].share, 10)
    )
    curvature, culprit = [bend for bend, _, _ in found], None
    # A wild row can put a false bend ahead of a true one, so look a little past the first.
    for place, (bend, source, j) in enumerate(found[:3]):
        confirmed, own = _judged(bend, source, [j], 2 * len(found), is_named=place == 0)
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
    bend: Bend | None, added: _Added, chosen: list[int], n_tests: int, *, is_named: bool
) -> tuple[Bend | None, Grade]:
    """Unequal variance fools the plain test, so the robust one must agree with it."""
    if not bend:
        return None, "no clear sign"
    errors = added.residuals.fit.errors
    if bend.test.p_value * n_tests >= SUGGESTIVE or bend.share < NOTICEABLE_SHARE:
        return (_with_reported(bend, added, chosen) if is_named else bend), "no clear sign"
    bend, robust_p, score_p = _with_reported(bend, added, chosen), 1.0, 1.0
    if errors.allows_dependence:
        robust = bend.reported_test
    else:
        robust = None if added.rests_on_one_row(chosen) else added.robust_test(chosen, _HC3)
    if robust:
        robust_p, score_p = robust.p_value, added.score_p(chosen)
    p = max(bend.test.p_value * n_tests, robust_p)
    # The score test cannot reach its level in a handful of rows, however plain the curve.
    is_large = bend.share >= (LARGE_SHARE if score_p < _CORROBORATING else _OVERWHELMING_SHARE)
    verdict = graded(p, is_noticeable=True, is_large=is_large)
    return replace(bend, robust_p_value=robust_p), verdict


def _with_reported(bend: Bend, added: _Added, chosen: list[int]) -> Bend:
    errors = added.residuals.fit.errors
    test = bend.test if errors.is_classical else added.robust_test(chosen, errors)
    return replace(bend, reported_test=test)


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
        has_constant = residuals.spans_constant or residuals.absorption
        centre = float(values.mean()) if has_constant and variable in alone else 0.0
        exponent = expression.degree + 1 if isinstance(expression, Polynomial) else 2
        scale = max(values.max() - centre, centre - values.min())
        powers[variable] = _Power(values, exponent, centre, scale)
    return powers


def _powers_of_fitted(residuals: Residuals) -> list[_Power]:
    if residuals.fitted is None or residuals.absorption:
        return []
    fitted = residuals.fitted if residuals.spans_constant else residuals.rows.fitted
    scale = max(fitted.max(), -fitted.min())
    return [_Power(fitted, exponent, scale=scale) for exponent in (2, 3)]


def _count_out_of_range(residuals: Residuals) -> int:
    outcome = residuals.model.outcome.values
    low, high = outcome.min(), outcome.max()
    beyond = np.abs(residuals.rows.fitted - (low + high) / 2) > (high - low) * (0.5 + NEGLIGIBLE)
    return int(np.count_nonzero(beyond))
