"""The first engine's functions of estimates, for which statsmodels has no method."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.deviations import standard_deviation
from twicefit.formulas.common.memo import Memo
from twicefit.formulas.fit import derivations as asked
from twicefit.formulas.fit.answers import LeastSquaresSummary, Predictions
from twicefit.formulas.fit.derivations import Beta, Derivation, Product, Root, Shares, Size
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable, Variable

_LOG_OF_BASE = {"log": 1.0, "log2": math.log(2), "log10": math.log(10)}
_INVERSES: dict[str, Callable[[Floats], Floats]] = {
    "log": np.exp,
    "log2": np.exp2,
    "log10": lambda values: 10.0**values,
    "log1p": np.expm1,
}


class StatsmodelsDerivations:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._spreads = Memo(self._standard_deviations)

    def answer(self, request: Derivation[Any]) -> Any:
        match request:
            case asked.Rescaling():
                return _rescaled(request)
            case asked.Unlogging():
                return _unlogged(request)
            case asked.SharesOfTest(test, summary):
                return _shares(test.sum_sq, summary)
            case asked.SharesOfCoefficient(t, summary):
                return _shares((t * summary.sigma) ** 2, summary)
            case asked.Standardising():
                return self._standardised(request)
            case asked.Solving():
                return _root(request)
            case asked.Multiplying():
                return self._multiplied(request)
        raise TypeError(f"{request} has no answer")

    def _multiplied(self, request: asked.Multiplying) -> Product:
        total, errors = 0.0, []
        for sign, products in ((1, request.added), (-1, request.subtracted)):
            for paths in products:
                slopes = [path.estimate for path in paths]
                total += sign * math.prod(slopes)
                errors += [
                    path.std_error * math.prod(slopes[:i] + slopes[i + 1 :])
                    for i, path in enumerate(paths)
                ]
        ratio = 1.0
        if request.is_standardised:
            ratio /= float(self._spreads(self._model.outcome)[0])
        if request.per_sd_of:
            ratio *= float(self._spreads(request.per_sd_of)[0])
        return Product(estimate=total * ratio, std_error=math.hypot(*errors) * ratio)

    def _standardised(self, request: asked.Standardising) -> Beta:
        (variable,), (part,), row = request.column.term.variables, request.column.parts, request.row
        ratio = float(self._spreads(variable)[part] / self._spreads(self._model.outcome)[0])
        low, high = (None if end is None else end * ratio for end in (row.conf_low, row.conf_high))
        return Beta(value=row.estimate * ratio, low=low, high=high)

    def _standard_deviations(self, variable: Variable) -> Floats:
        """Return the SD of each of a variable's columns, or of each level's dummy."""
        sample = self._model.sample
        weights = None if sample.weights is None else sample.weights.values[:, 0]
        if not isinstance(variable, FactorVariable):
            return np.array([standard_deviation(each, weights) for each in variable.values.T])
        totals = np.bincount(variable.codes, weights)
        variances = totals / totals.sum() * (1 - totals / totals.sum())
        return np.asarray(np.sqrt(variances * sample.n / (sample.n - 1)))


def _rescaled(request: asked.Rescaling) -> Size:
    row, scale, factor = request.row, request.scale, request.step
    if scale == "percentage points":
        factor *= 100
    if request.logarithm:
        factor *= _LOG_OF_BASE[request.logarithm]
    value, error = row.estimate * factor, row.std_error * abs(factor)
    ends = sorted(end * factor for end in (row.conf_low, row.conf_high) if end is not None)
    if scale == "probability":
        error *= 100 * float(expit(value) * expit(-value))
        value, *ends = (100 * expit([value, *ends])).tolist()
    elif scale in ("geometric mean", "ratio"):
        value, error, ends = math.exp(value), math.exp(value) * error, [math.exp(e) for e in ends]
    elif scale == "percent":
        error *= 100 * math.exp(value)
        value, ends = 100 * math.expm1(value), [100 * math.expm1(end) for end in ends]
    low, high = ends or (None, None)
    return Size(scale=scale, value=value, low=low, high=high, std_error=error)


def _unlogged(request: asked.Unlogging) -> Predictions:
    inverse, logged = _INVERSES[request.logarithm], request.predictions
    with np.errstate(over="ignore"):
        values = {name: inverse(each) for name, each in vars(logged).items()}
    return Predictions(**values | {"std_error": np.full_like(logged.std_error, np.nan)})


def _shares(sum_sq: float, summary: LeastSquaresSummary) -> Shares:
    error = summary.ss_error
    return Shares(
        sr_squared=min(sum_sq / summary.ss_total, 1.0),
        partial_eta_squared=sum_sq / (sum_sq + error) if error else None,
        f_squared=sum_sq / error if error else None,
    )


def _root(request: asked.Solving) -> Root:
    height, slope = request.height, request.slope.estimate
    heights = [end for end in (height.conf_low, height.conf_high) if end is not None]
    low, high = sorted(request.near - end / slope for end in heights) or (None, None)
    return Root(
        estimate=request.near - height.estimate / slope,
        std_error=height.std_error / abs(slope),
        conf_low=low,
        conf_high=high,
    )
