"""Records and rows as pandas frames."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from twicefit.formulas.data.table import Column, FactorColumn
from twicefit.formulas.fit.protocols import Inference, is_logistic
from twicefit.formulas.inference.influence import influence
from twicefit.formulas.inference.predictions import PredictedCases
from twicefit.formulas.sample.records import Sample

from .output import jsonable


def frame_of(records: Sequence[Any]) -> pd.DataFrame:
    """Return records as rows, with NaN for what is undefined."""
    frame = pd.DataFrame(jsonable(records))
    return frame.astype({name: float for name in frame if frame[name].isna().all()})


def analysed_cases(sample: Sample) -> pd.DataFrame:
    """Return the columns that were used, indexed by row number."""
    used = {name: _values(column) for name, column in sample.columns.items()}
    return pd.DataFrame(used, index=pd.Index(sample.row_numbers, name="row"))


def augmented(fit: Inference) -> pd.DataFrame:
    rows = fit.rows()
    measures = influence(rows)
    added = {
        ".fitted": rows.fitted,
        ".resid": rows.residuals,
        ".hat": rows.leverage,
        ".cooksd": measures.cooks_distance,
        ".std_resid": measures.standardized,
        ".student_resid": measures.studentized,
    }
    if is_logistic(fit):  # Its residuals have no SD to estimate.
        del added[".student_resid"]
    return analysed_cases(fit.model.sample).assign(**added)


def prediction_frame(found: PredictedCases, asked: Any) -> pd.DataFrame:
    """Put the predictions beside their inputs, under the index of the frame that asked."""
    is_aligned = isinstance(asked, pd.DataFrame) and len(asked) == len(found.extrapolated)
    columns = found.columns()
    inputs = {
        f"{name}_input" if name in columns else name: each for name, each in found.inputs.items()
    }
    return pd.DataFrame(inputs | columns, index=asked.index if is_aligned else None)


def _values(column: Column) -> Any:
    if isinstance(column, FactorColumn):
        return pd.Categorical.from_codes(column.codes, pd.Index(column.levels))
    return pd.to_datetime(column.values, unit="D") if column.is_date else column.values
