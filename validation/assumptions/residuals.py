"""What the checks share: a fit's rows in forms that neither units nor offsets can spoil."""

import math
from dataclasses import dataclass

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.deviations import standard_deviation
from twicefit.formulas.fit.answers import Rows
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.inference.influence import influence
from twicefit.formulas.language.syntax import Polynomial, Spline
from twicefit.formulas.language.trees import variable_name
from twicefit.formulas.model.new_rows import evaluator_of
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import NumericVariable, Variable
from twicefit.formulas.statsmodels_engine.absorption import absorption_of

NEGLIGIBLE = 1e-9
"""A sum of squares this small, beside the one that it was subtracted from, is rounding."""

LEAST_DF = 5
"""With fewer residual degrees of freedom, the residuals mirror the design more than the errors."""

_HARMLESS_OFFSET = 100
"""In standard deviations."""


@dataclass(frozen=True, eq=False)
class ZScores:
    """Values that are brought to a mean of 0 and a mean square of 1 as they are looked up."""

    values: Floats
    centre: float
    scale: float

    def __getitem__(self, rows: slice) -> Floats:
        return (self.values[rows] - self.centre) / self.scale


class Residuals:
    def __init__(self, fit: Inference, rows: Rows | None = None) -> None:
        self.fit, self.model, self.rows = fit, fit.model, rows or fit.rows()
        self.n, self.rank = self.rows.shape
        self.df = self.n - self.rank - self.rows.absorbed_rank
        self.is_scant = self.df < LEAST_DF
        self.predictors = _predictors(self.model)
        self.absorption = absorption_of(self.model) if self.model.absorbed else None
        weights = self.model.sample.weights
        self.roots = None if weights is None else np.sqrt(unit_scaled(weights.values[:, 0]))

        self.constant = np.eye(self.rank)[0]
        """The constant column, at length 1, projected on the basis."""
        if not self.model.has_intercept:
            ones = self.weighted(np.ones(self.n))
            parts = [ones[rows] @ basis for rows, basis in self.rows.blocks()]
            self.constant = np.sum(parts, axis=0) / np.linalg.norm(ones)
        self.spans_constant = bool(1 - self.constant @ self.constant < 1e-12)

        self.unit = self.rows.remembered("unit", lambda: unit_scaled(self.rows.weighted_residuals))
        """The weighted residuals, with a mean square of 1."""
        measures = influence(self.rows)
        self.is_usable = ~np.isnan(measures.standardized)
        """False at leverage 1, where the two measures below are set to 0."""
        self.standardized, self.cooks_distance = measures.standardized, measures.cooks_distance
        if not self.is_usable.all():
            self.standardized = np.where(self.is_usable, self.standardized, 0)
            self.cooks_distance = np.where(self.is_usable, self.cooks_distance, 0)

        self.is_binary = is_two_valued(self.model.outcome.values[:, 0])
        self.fitted = self.rows.remembered("fitted", self._fitted_z_scores)
        """None if the fitted values are all equal."""

    def _fitted_z_scores(self) -> ZScores | None:
        outcome, values = self.model.outcome.values[:, 0], self.rows.fitted
        if self.absorption:  # With the effects, each fitted value would hold some of its own error.
            outcome = self.absorption.outcome
            values = outcome - self.rows.residuals
        elif abs(values.mean()) > _HARMLESS_OFFSET * standard_deviation(values):
            values = outcome - outcome.mean() - self.rows.residuals  # The offset has cost digits.
        sd = standard_deviation(values)
        if sd <= 1e-7 * standard_deviation(outcome):
            return None
        return ZScores(values, float(values.mean()), sd * math.sqrt(1 - 1 / self.n))

    def usable(self, values: Floats) -> Floats:
        """Leave out the rows of leverage 1. Where there are none, this makes no copy."""
        return values if self.is_usable.all() else values[self.is_usable]

    def weighted(self, values: Floats, rows: slice = slice(None)) -> Floats:
        return values if self.roots is None else values * self.roots[rows]


def unit_scaled(values: Floats) -> Floats:
    return values / (math.sqrt(values @ values / len(values)) or 1.0)


def is_two_valued(values: Floats) -> bool:
    if len(np.unique(values[:64])) > 2:  # Spares most columns the passes below.
        return False
    return bool(((values == values.min()) | (values == values.max())).all())


def inverse_root(gram: Floats) -> Floats:
    """Return W with W'GW = I, dropping directions that are rounding beside a length of 1."""
    sizes, directions = np.linalg.eigh(gram)
    kept = sizes > NEGLIGIBLE
    return np.asarray(directions[:, kept] / np.sqrt(sizes[kept]))


def _predictors(model: Model) -> dict[Variable, Variable]:
    """Map the first variable made from each column to what it is plotted and squared as.

    So x stands for I(x^2) as well, and poly(x, 2) and bs(x) are mapped to x.
    """
    first: dict[tuple[type, tuple[str, ...]], Variable] = {}
    for variable in model.variables:
        first.setdefault((type(variable), variable.sources), variable)
    return {variable: _unexpanded(variable, model) for variable in first.values()}


def _unexpanded(variable: Variable, model: Model) -> Variable:
    if not isinstance(variable.expression, Polynomial | Spline):
        return variable
    operand = variable.expression.operand
    return NumericVariable(
        name=variable_name(operand),
        expression=operand,
        sources=variable.sources,
        values=evaluator_of(model.sample).values(operand, model.sample.columns)[:, None],
    )
