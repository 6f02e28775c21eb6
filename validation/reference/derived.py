"""The reference engine's functions of estimates, in decimals of 40 digits."""

import math
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from typing import Any

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.memo import Memo
from twicefit.formulas.fit import derivations as asked
from twicefit.formulas.fit.answers import LeastSquaresSummary, Predictions
from twicefit.formulas.fit.derivations import Beta, Derivation, Product, Root, Shares, Size
from twicefit.formulas.sample.variables import FactorVariable, Variable

from .design import Design

_PRECISE = Context(prec=40)
_BASES = {"log": Decimal(1).exp(_PRECISE), "log2": Decimal(2), "log10": Decimal(10)}


class ReferenceDerivations:
    def __init__(self, design: Design) -> None:
        self._design = design
        self._spreads = Memo(self._spreads_and_fragility)

    def answer(self, request: Derivation[Any]) -> Any:
        match request:
            case asked.Rescaling():
                with localcontext(_PRECISE):
                    return _rescaled(request)
            case asked.Unlogging():
                return _unlogged(request)
            case asked.SharesOfTest(test, summary):
                return _shares(Fraction(test.sum_sq), summary)
            case asked.SharesOfCoefficient(t, summary):
                mean_square = Fraction(summary.ss_error) / summary.df_residual
                return _shares(Fraction(t) ** 2 * mean_square, summary)
            case asked.Standardising():
                return self._standardised(request)
            case asked.Solving():
                return _root(request)
            case asked.Multiplying():
                with localcontext(_PRECISE):
                    return self._multiplied(request)
        raise TypeError(f"{request} has no answer")

    def fragility(self, request: Derivation[Any]) -> float:
        """About how many rounding errors of the data float64 would leave in the answer."""
        outcome = self._design.model.outcome
        match request:
            case asked.Standardising(column):
                variables = [column.term.variables[0], outcome]
            case asked.Multiplying(is_standardised=True):
                variables = [request.per_sd_of or outcome, outcome]
            case _:
                return 1.0
        return sum(self._spreads(variable)[1] for variable in variables)

    def _multiplied(self, request: asked.Multiplying) -> Product:
        total = variance = Decimal(0)
        for place, paths in enumerate(request.added + request.subtracted):
            value, spread = Decimal(1), Decimal(0)
            for path in paths:
                slope = Decimal(path.estimate)
                spread = spread * slope**2 + (value * Decimal(path.std_error)) ** 2
                value *= slope
            total += value if place < len(request.added) else -value
            variance += spread
        ratio = Decimal(1)
        if request.is_standardised:
            ratio /= self._standard_deviation(self._design.model.outcome)
        if request.per_sd_of:
            ratio *= self._standard_deviation(request.per_sd_of)
        return Product(estimate=float(total * ratio), std_error=float(variance.sqrt() * ratio))

    def _standard_deviation(self, variable: Variable) -> Decimal:
        (length,), _ = self._spreads(variable)
        sample = self._design.model.sample
        mean_weight = math.fsum(sample.weights.values[:, 0]) / sample.n if sample.weights else 1
        return Decimal(length) / (Decimal(mean_weight) * (sample.n - 1)).sqrt()

    def _standardised(self, request: asked.Standardising) -> Beta:
        column, row = request.column, request.row
        spreads, _ = self._spreads(column.term.variables[0])
        (outcome,), _ = self._spreads(self._design.model.outcome)
        value, low, high = (
            None if each is None else each / outcome * spreads[column.parts[0]]
            for each in (row.estimate, row.conf_low, row.conf_high)
        )
        return Beta(value=value or 0.0, low=low, high=high)

    def _spreads_and_fragility(self, variable: Variable) -> tuple[list[float], float]:
        """Return the length of each column's weighted deviations: its SD, but for a factor."""
        roots = self._design.root_weights
        weights = None if roots is None else np.square(roots.floats())
        if isinstance(variable, FactorVariable):
            totals = np.bincount(self._design.codes[variable.name], weights)
            whole = math.fsum(totals)
            spreads = [math.sqrt(total * (1 - total / whole)) for total in totals.tolist()]
            return spreads, whole / max(whole - totals.max(), whole * 1e-16)
        spreads, fragility = [], 1.0
        for values in self._design.basis_of(variable):
            centre = float(np.average(values.wide.high, weights=weights))
            deviations: Floats = values.wide.high - centre
            if values.wide.low is not None:
                deviations += values.wide.low
            deviations -= np.average(deviations, weights=weights)
            length = math.sqrt(
                deviations @ (deviations if weights is None else deviations * weights)
            )
            total = len(deviations) if weights is None else weights.sum()
            spreads.append(length * float(values.unit))
            offset = abs(centre) * math.sqrt(total) / (length or 1)
            fragility = max(fragility, values.fragility * (1 + offset))
        return spreads, fragility


def _rescaled(request: asked.Rescaling) -> Size:
    row, step = request.row, Decimal(request.step)
    base = _BASES[request.logarithm] if request.logarithm else None

    def carried(value: float) -> Decimal:
        moved = Decimal(value) * step
        if request.scale == "probability":
            return 100 / (1 + (-moved).exp())
        if base is None:
            return moved * 100 if request.scale == "percentage points" else moved
        if request.scale in ("geometric mean", "ratio"):
            return base**moved
        # Subtracting 1 would take as many digits as the exponent has leading zeros.
        with localcontext(prec=_PRECISE.prec - min(moved.adjusted(), 0)):
            return 100 * (base**moved - 1)

    steepness = abs(step) * (100 if request.scale.startswith("percent") else 1)
    if request.scale == "probability":
        steepness = carried(row.estimate) * carried(-row.estimate) / 100
    if base is not None:
        steepness *= base ** (Decimal(row.estimate) * step) * base.ln()
    ends = [float(carried(end)) for end in (row.conf_low, row.conf_high) if end is not None]
    return Size(
        scale=request.scale,
        value=float(carried(row.estimate)),
        low=min(ends, default=None),
        high=max(ends, default=None),
        std_error=float(steepness * Decimal(row.std_error)),
    )


def _unlogged(request: asked.Unlogging) -> Predictions:
    def undone(logs: Floats) -> Floats:
        with np.errstate(over="ignore"):
            if request.logarithm == "log1p":
                return np.asarray(2 * np.sinh(logs / 2) * np.exp(logs / 2))
            return np.power(float(_BASES[request.logarithm]), logs)

    logged = request.predictions
    return Predictions(
        estimate=undone(logged.estimate),
        std_error=np.full(len(logged.estimate), np.nan),
        conf_low=undone(logged.conf_low),
        conf_high=undone(logged.conf_high),
        pred_low=undone(logged.pred_low),
        pred_high=undone(logged.pred_high),
    )


def _shares(sum_sq: Fraction, summary: LeastSquaresSummary) -> Shares:
    of_total = min(float(sum_sq / Fraction(summary.ss_total)), 1.0)
    if not summary.ss_error:
        return Shares(sr_squared=of_total, partial_eta_squared=None, f_squared=None)
    f_squared = sum_sq / Fraction(summary.ss_error)
    return Shares(
        sr_squared=of_total,
        partial_eta_squared=float(f_squared / (1 + f_squared)),
        f_squared=float(f_squared),
    )


def _root(request: asked.Solving) -> Root:
    height, slope = request.height, Fraction(request.slope.estimate)
    root = Fraction(request.near) - Fraction(height.estimate) / slope
    margin = None
    if height.conf_low is not None and height.conf_high is not None:
        margin = (Fraction(height.conf_high) - Fraction(height.conf_low)) / 2 / abs(slope)
    return Root(
        estimate=float(root),
        std_error=float(Fraction(height.std_error) / abs(slope)),
        conf_low=None if margin is None else float(root - margin),
        conf_high=None if margin is None else float(root + margin),
    )
