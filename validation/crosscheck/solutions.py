"""Both engines' solutions of one model, with their decisions on rank reconciled."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Integers
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.common.memo import Remembering
from twicefit.formulas.common.progress import announce
from twicefit.formulas.fit.answers import Rows
from twicefit.formulas.fit.covariance import CLASSICAL
from twicefit.formulas.model.records import Model
from twicefit.formulas.statsmodels_engine.least_squares import LeastSquares
from twicefit.formulas.statsmodels_engine.standard_design import StandardDesign
from twicefit.validation.reference.design import Design
from twicefit.validation.reference.linear import LinearFunctions
from twicefit.validation.reference.solution import Solution

from .agreement import AGREEING_DIGITS, disagreement
from .together import together

_BORDERLINE = 100 * tolerances.ALIASING


@dataclass(frozen=True, eq=False)
class Solutions(Remembering):
    first: LeastSquares
    reference: Solution
    borderline: str | None
    """The column, if any, on whose rank only the reference engine could be sure."""

    def rows(self) -> Rows:
        """Return the first engine's rows, unless rounding could have spoilt them."""

        def sounder() -> Rows:
            rounding = LinearFunctions(self.reference, CLASSICAL).rounding
            is_sound = rounding < 100 * 10.0**-AGREEING_DIGITS
            return (self.first if is_sound else self.reference).rows()

        return self.remembered("rows", sounder)

    def without(self, positions: Integers) -> Solutions:
        lost = np.setdiff1d(positions, self.reference.omitted)
        omitted, design = np.union1d(self.reference.omitted, lost), self.first.design
        first, reference = together(
            design.model,
            lambda: LeastSquares(design.without(omitted), omitted),
            lambda: self.reference.without(lost),
        )
        if reference is None:
            raise ModelError("Without those rows, some coefficients cannot be estimated.")
        if reference.total_length <= tolerances.ALIASING**2:
            raise ModelError("Without those rows, the outcome does not vary.")
        return _reconciled(first, reference)


def solve(model: Model) -> Solutions:
    announce("Fitting the model twice")
    return _reconciled(
        *together(
            model,
            lambda: LeastSquares(StandardDesign(model)),
            lambda: Solution.of(Design(model)),
        )
    )


def _reconciled(first: LeastSquares, reference: Solution) -> Solutions:
    """Compare the engines' decisions on rank; the reference settles one that is within rounding."""
    model = reference.design.model
    names = [*(column.name for column in model.columns), model.outcome.name]
    disputed = sorted(set(first.kept) ^ set(reference.kept))
    if first.is_perfect != reference.is_perfect:
        disputed.append(len(names) - 1)
    if not disputed:
        return Solutions(first, reference, None)
    j = disputed[0]
    by_first = first.decided.independence[j] / reference.design.fragility[: j + 1].max()
    if max(by_first, reference.independence[j]) > _BORDERLINE:
        verdicts = [
            f"rank {each.rank} and a perfect fit" if each.is_perfect else f"rank {each.rank}"
            for each in (first, reference)
        ]
        raise disagreement(f"the rank of the design, at {names[j]}", *verdicts)
    settled = replace(first.decided, kept=reference.kept, is_perfect=reference.is_perfect)
    return Solutions(LeastSquares(first.design, first.omitted, settled), reference, names[j])
