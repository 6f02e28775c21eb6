"""The reference engine's own reading of hypothetical cases."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.data.table import Column, FactorColumn, NumericColumn
from twicefit.formulas.fit.requests import Point
from twicefit.formulas.language.syntax import Name
from twicefit.formulas.model.records import Model, NewRows
from twicefit.formulas.sample.variables import FactorVariable

from .conditions import RoundedEvaluator


def hypothetical_rows(model: Model, points: Sequence[Point], sample: RoundedEvaluator) -> NewRows:
    """What a point leaves unset is at its mean, or averaged over its levels."""
    numbers, levels = [dict(p.numbers) for p in points], [dict(p.levels) for p in points]
    codes: dict[str, Integers] = {}
    columns: dict[str, Column] = {}
    for variable in model.variables:
        if isinstance(variable, FactorVariable):
            place = {level: code for code, level in enumerate(variable.levels)}
            codes[variable.name] = np.array(
                [place[at[variable.name]] if variable.name in at else len(place) for at in levels]
            )
            continue
        for name in variable.sources:
            column = model.sample.columns[name]
            if isinstance(column, FactorColumn) and column.numbers is None:
                # Text has no mean, so it stands at its first analysed level.
                texts = [at.get(name) or at.get(f"factor({name})") for at in levels]
                first = int(column.codes.min())
                chosen = [first if text is None else column.levels.index(text) for text in texts]
                columns[name] = replace(column, codes=np.array(chosen))
                continue
            values = np.array(
                [at[name] if name in at else sample.mean(Name(name)) for at in numbers]
            )
            columns[name] = _holding(column, values.astype(float))
    return NewRows(n=len(points), columns=columns, codes=codes)


def _holding(column: Column, values: Floats) -> Column:
    if isinstance(column, NumericColumn):
        return replace(column, values=values)
    labels = dict(zip(column.numbers or (), column.levels, strict=True))
    return NumericColumn(name=column.name, values=values, value_labels=labels)
