"""Predictions for new cases, with extrapolation flagged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.fit.answers import Predictions
from twicefit.formulas.fit.derivations import Unlogging
from twicefit.formulas.fit.protocols import Inference, is_logistic
from twicefit.formulas.language.syntax import Function
from twicefit.formulas.model.records import Model, NewRows
from twicefit.formulas.sample.variables import FactorVariable

_LOGARITHMS = ("log", "log2", "log10", "log1p")


@dataclass(frozen=True, kw_only=True, eq=False)
class PredictedCases:
    inputs: Mapping[str, NDArray[Any]]
    """Each predictor's values: numbers by data column, levels by factor."""
    predictions: Predictions
    unlogged: Predictions | None
    """The same on the outcome's own scale, if it is a logarithm; there are no SEs on that scale."""
    beyond_range: Mapping[str, Flags]
    extrapolated: Flags
    """Beyond a predictor's range, or further from the centre of the data than any analysed case."""
    assumed_weight: float | None
    """Of a new case that has none, in a weighted fit."""
    has_case_intervals: bool

    def columns(self) -> dict[str, NDArray[Any]]:
        found = {field.name: getattr(self.predictions, field.name) for field in fields(Predictions)}
        if not self.has_case_intervals:
            del found["pred_low"], found["pred_high"]
        if self.unlogged:
            found |= {
                f"{name}_unlogged": getattr(self.unlogged, name)
                for name in found
                if name != "std_error"
            }
        return {**found, "extrapolated": self.extrapolated}

    def numbers(self) -> list[dict[str, Any]]:
        inputs, columns = _records(self.inputs), _records(self.columns())
        weight = {"assumed_weight": self.assumed_weight}
        return [
            {"at": inputs[i] if inputs else {}, **row, **weight} for i, row in enumerate(columns)
        ]


def predict_cases(
    fit: Inference, batches: Sequence[NewRows], *, legacy: bool = False
) -> PredictedCases:
    """A case without a weight gets the analysed cases' mean weight, or with `legacy` 1."""
    model, weight = fit.model, None
    if model.sample.weights and any(rows.weights is None for rows in batches):
        weight = 1.0 if legacy else float(model.sample.weights.values.mean())
        batches = [
            replace(rows, weights=np.full(rows.n, weight)) if rows.weights is None else rows
            for rows in batches
        ]
    answers = [vars(fit.predict(rows)) for rows in batches]
    predictions = Predictions(**_joined(answers))
    inputs = _joined([_inputs(model, rows) for rows in batches])
    beyond_range = {
        name: (values < column.values.min()) | (values > column.values.max())
        for name, values in inputs.items()
        if values.dtype.kind == "f"
        and isinstance(column := model.sample.columns[name], NumericColumn)
    }
    return PredictedCases(
        inputs=inputs,
        predictions=predictions,
        unlogged=_unlogged(fit, predictions),
        beyond_range=beyond_range,
        extrapolated=np.logical_or.reduce(
            [_is_remote(fit, batches, predictions.std_error), *beyond_range.values()]
        ),
        assumed_weight=weight,
        has_case_intervals=not is_logistic(fit),
    )


def _inputs(model: Model, rows: NewRows) -> dict[str, NDArray[Any]]:
    inputs: dict[str, NDArray[Any]] = {}
    for variable in model.variables:
        if isinstance(variable, FactorVariable):
            inputs[variable.name] = np.array(variable.levels, dtype=object)[
                rows.codes[variable.name]
            ]
            continue
        for column in (rows.columns[name] for name in variable.sources):
            inputs[column.name] = (
                column.values
                if isinstance(column, NumericColumn)
                else np.array(column.levels, dtype=object)[column.codes]
            )
    return inputs


def _is_remote(fit: Inference, batches: Sequence[NewRows], errors: Floats) -> Flags:
    """Flag rows whose leverage would exceed every analysed row's."""
    plain, weights = fit.least_squares(), fit.model.sample.weights
    if not fit.errors.is_classical or is_logistic(fit):
        errors = np.concatenate([plain.predict(rows).std_error for rows in batches])
    leverage = plain.rows().leverage / (1 if weights is None else weights.values[:, 0])
    return np.asarray(errors**2 > plain.summary().sigma ** 2 * leverage.max() * (1 + 1e-6))


def _unlogged(fit: Inference, predictions: Predictions) -> Predictions | None:
    outcome = fit.model.outcome.expression
    if is_logistic(fit) or not isinstance(outcome, Function) or outcome.name not in _LOGARITHMS:
        return None
    return fit.derive(Unlogging(predictions, outcome.name))


def _joined(parts: Sequence[Mapping[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _records(columns: Mapping[str, NDArray[Any]]) -> list[dict[str, Any]]:
    rows = zip(*(values.tolist() for values in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]
