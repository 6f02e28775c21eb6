"""What further powers would add to a fit, from its factorisation and with no refit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.distributions.tails import f_tail
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.statsmodels_engine.added_columns import last_columns_test

from .grading import CONVINCING, FTest, chi_square_test, share_test
from .residuals import NEGLIGIBLE, Residuals, inverse_root

Shape: TypeAlias = Literal["steepens", "flattens", "peaks", "dips"]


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
    exponent: int | None = None
    term: str | None = None
    """The power, as it is typed in a formula."""
    replaces: str | None = None
    """The `poly()` term that `term` would take the place of."""
    shape: Shape | None = None
    """Of the curve with a significant square, as the predictor rises."""
    robust_p_value: float | None = None
    """Allowing for unequal variance or clusters; found only where `test` suggests a bend."""

    @property
    def is_convincing(self) -> bool:
        return bool(self.reported_test and self.reported_test.p_value < CONVINCING)


@dataclass(frozen=True, eq=False)
class Power:
    values: Floats
    exponent: int
    centre: float = 0.0
    scale: float = 1.0

    def fill(self, out: Floats, rows: slice) -> None:
        base = (self.values[rows] - self.centre) * (1 / self.scale)
        np.multiply(base, base, out=out)
        for _ in range(self.exponent - 2):
            out *= base


class AddedPowers:
    """Further columns, and what is left of them once the model's own are taken out."""

    def __init__(self, residuals: Residuals, powers: Sequence[Power]) -> None:
        self.residuals, self.powers = residuals, powers
        self._within = [_within(power, residuals) for power in powers if residuals.absorption]
        self.overlap = np.zeros((len(powers), residuals.rank))
        gram, scores = np.zeros((len(powers), len(powers))), np.zeros(len(powers))
        for rows, basis in residuals.rows.blocks():
            block = self._block(range(len(powers)), rows)
            self.overlap += block @ basis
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

    def slopes(self, j: int, column: int, at: Floats) -> Floats:
        """Return the slopes of an estimable column `at` some values, with its square, power `j`."""
        residuals, power = self.residuals, self.powers[j]
        rows, length = residuals.rows, self.lengths[j]
        # The powers have the weights at a mean square of 1, and the basis has them as they are.
        given = rows.weighted_residuals @ residuals.unit / residuals.n
        effect = self.scores[j] / self.gram[j, j] / length
        taken = given * effect * (rows.to_coefficients[column] @ self.overlap[j])
        linear = residuals.fit.coefficients()[column].estimate - taken
        bend = 2 * self._sigma * effect / power.scale**2
        return np.asarray(linear + bend * (at - power.centre))

    def slopes_apart(self, j: int, column: int, split: float) -> tuple[float, float]:
        """Return the slopes of the cases up to a value and from it on, net of the other terms."""
        residuals, values = self.residuals, self.powers[j].values
        effects = self.scores[[j]] @ self._whitening([j])
        taken = np.concatenate([effects @ added for _, _, added in self._orthonormal([j])])
        roots, offsets = residuals.weighted(np.ones(residuals.n)), values - split
        # A parabola's rise is the run times its slope halfway.
        curve = offsets * self.slopes(j, column, split + offsets / 2)
        heights = curve + self._sigma * (residuals.unit - taken) / roots
        below, above = (
            float(np.polyfit(offsets[side], heights[side], 1, w=roots[side])[0])
            for side in (offsets <= 0, offsets >= 0)
        )
        return below, above

    @property
    def _sigma(self) -> float:
        """What takes `unit` to the outcome's units, with the weights at a mean of 1."""
        residuals = self.residuals
        return float(residuals.weighted(residuals.rows.residuals) @ residuals.unit / residuals.n)

    def robust_test(self, chosen: list[int], errors: Covariance) -> FTest | None:
        """Return the Wald test of the further columns; None if the errors cannot support one."""
        residuals, effects = self.residuals, self.scores[chosen] @ self._whitening(chosen)

        def blocks() -> Iterator[tuple[slice, Floats, Floats]]:
            for rows, basis, added in self._orthonormal(chosen):
                yield rows, np.hstack([basis, added.T]), residuals.unit[rows] - effects @ added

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
        for rows, _, added in self._orthonormal(chosen):
            meat += (added * unit[rows] ** 2) @ added.T
        score = float(effects @ np.linalg.solve(meat, effects))
        return chi_square_test(score, len(effects)).p_value

    def rests_on_one_row(self, chosen: list[int]) -> bool:
        leverage, is_usable = self.residuals.rows.leverage, self.residuals.is_usable
        for rows, _, added in self._orthonormal(chosen):
            remaining = 1 - leverage[rows] - (added * added).sum(axis=0)
            if (remaining[is_usable[rows]] < tolerances.FULL_LEVERAGE).any():
                return True
        return False

    def _orthonormal(self, chosen: list[int]) -> Iterator[tuple[slice, Floats, Floats]]:
        """Yield the model's basis, and the further columns, transposed and orthonormal to it."""
        mapping = self._whitening(chosen).T / self.lengths[chosen]
        for rows, basis in self.residuals.rows.blocks():
            explained = self.overlap[chosen] @ basis.T
            yield rows, basis, mapping @ (self._block(chosen, rows) - explained)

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


def _within(power: Power, residuals: Residuals) -> Floats:
    assert residuals.absorption
    column = np.empty(residuals.n)
    power.fill(column, slice(None))
    return residuals.absorption.within(column)
