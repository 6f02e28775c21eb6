"""Rows at which to evaluate a model: typed or read for prediction, or hypothetical cases."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.common.errors import DataError, ModelError, nearest, some
from twicefit.formulas.data.rows import at_rows, is_missing, without
from twicefit.formulas.data.table import Column, FactorColumn, NumericColumn, Table
from twicefit.formulas.fit.requests import Point
from twicefit.formulas.language.evaluation import Evaluator, UndefinedError, n_rows, rows_text
from twicefit.formulas.language.levels import known_levels, level_of, value_of
from twicefit.formulas.language.syntax import Name, Polynomial, Spline
from twicefit.formulas.language.trees import number_text
from twicefit.formulas.sample.exclusions import weight_values
from twicefit.formulas.sample.factors import grouping, observed, recode
from twicefit.formulas.sample.preparation import sources_of
from twicefit.formulas.sample.recipes import Recipes, refuse_undefined
from twicefit.formulas.sample.records import Sample
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable

from .records import Model, NewRows

_evaluators: WeakKeyDictionary[Sample, Evaluator] = WeakKeyDictionary()


def evaluator_of(sample: Sample) -> Evaluator:
    """Return the sample's one evaluator, so that its means and SDs are computed once."""
    return _evaluators.setdefault(sample, Evaluator(sample.columns))


def new_rows(model: Model, table: Table) -> NewRows:
    """Read the rows to predict for, which must be complete and use only the model's levels."""
    sample, evaluator = model.sample, evaluator_of(model.sample)
    needed = _sources(model.variables)
    if absent := [name for name in needed if _given(name, table, sample) is None]:
        found = some(map(repr, table.names), most=12)
        raise DataError(
            f"A prediction needs a value of {some(map(repr, absent))}, and the new rows have "
            f"{'only ' + found if found else 'no columns'}. Give every predictor."
        )
    weights = []
    if sample.weights and sample.weights.name in table.names:
        weights.append(sample.weights.name)
    given = {part: None for name in needed for part in _given(name, table, sample) or ()}
    used = list(dict.fromkeys([*(name for name in given if name in table.names), *weights]))
    names = used or list(table.names[:1])  # With no predictor, any column counts the rows.
    known = sample.every_column
    groups = [name for name in names if name not in used or any(known_levels(known[name]))]
    read = table.read(names, categorical=groups)[0] if names else {}
    if not (n := n_rows(read) if read else 0):
        raise DataError("There are no new rows to predict for. Give at least one.")
    columns = {name: _like_with_gaps(known[name], read[name]) for name in used}
    if made := [name for name in given if name not in table.names]:
        recipes = Recipes.of(sample)
        values = recipes.extended(columns, made)
        recipes.check_ranges(values, made)
        for name in made:
            refuse_undefined(repr(name), values[name].is_undefined, new=True)
            columns[name] = values[name].column
    for name in (*needed, *weights):
        _refuse_gaps(columns[name])
    codes = {}
    for variable in model.variables:
        try:
            if isinstance(variable, FactorVariable):
                column = grouping(variable.expression, evaluator, columns)
                codes[variable.name] = _codes(*observed(column), variable.levels, column.name)
            else:
                _check_range(variable, _argument(variable, evaluator, columns), evaluator)
        except UndefinedError as undefined:
            raise undefined.in_rows(variable.name, np.arange(1, n + 1), new=True) from None
    return NewRows(
        n=n,
        columns={name: columns[name] for name in needed},
        codes=codes,
        weights=_weights(columns[weights[0]]) if weights else None,
    )


def input_columns(model: Model) -> set[str]:
    """Return the columns that new rows can use: predictors, what those are made of, and weights."""
    sample = model.sample
    names = set(sample.weights.sources if sample.weights else ())
    unseen = _sources(model.variables)
    while unseen:
        names.update(unseen)
        definitions = [sample.derived[name] for name in unseen if name in sample.derived]
        unseen = list({name for each in definitions for name in sources_of(each)} - names)
    return names


def rows_at(model: Model, points: Sequence[Point]) -> NewRows:
    """Return one row for each hypothetical case.

    Text inside a numeric variable, as in `I(x * (g == "a"))`, has no mean: unless the case sets
    the factor of that column, it stands at its first analysed level.
    """
    evaluator = evaluator_of(model.sample)
    factors = {v.name: v for v in model.variables if isinstance(v, FactorVariable)}
    numbers, levels = [dict(p.numbers) for p in points], [dict(p.levels) for p in points]
    _check_names((name for case in numbers for name in case), model.sample.columns, "columns")
    _check_names((name for case in levels for name in case), factors, "factors")
    codes = {}
    for name, factor in factors.items():
        chosen = [case.get(name) for case in levels]
        places: dict[str | None, int] = {level: i for i, level in enumerate(factor.levels)}
        _check_names(filter(None, chosen), factor.levels, f"levels of {name!r}")
        codes[name] = np.array([places.get(level, len(places)) for level in chosen], dtype=np.intp)
    columns: dict[str, Column] = {}
    for name in _sources(_numeric(model)):
        column = model.sample.columns[name]
        if isinstance(column, FactorColumn) and column.numbers is None:
            first = column.levels[column.codes.min()]
            texts = [case.get(name, case.get(f"factor({name})", first)) for case in levels]
            columns[name] = replace(
                column, codes=recode(np.arange(len(texts)), texts, column.levels)
            )
            continue
        if isinstance(column, FactorColumn):
            labels = dict(zip(column.numbers or (), column.levels, strict=True))
            column = NumericColumn(name=name, values=np.empty(0), value_labels=labels)
        mean = evaluator.mean(Name(name))
        values = np.array([case.get(name, mean) for case in numbers], dtype=np.float64)
        columns[name] = replace(column, values=values)
    for variable in _numeric(model):
        _argument(variable, evaluator, columns)
    return NewRows(n=len(points), columns=columns, codes=codes)


def _numeric(model: Model) -> list[NumericVariable]:
    return [variable for variable in model.variables if isinstance(variable, NumericVariable)]


def _sources(variables: Iterable[NumericVariable | FactorVariable]) -> list[str]:
    return list(dict.fromkeys(name for variable in variables for name in variable.sources))


def _check_names(names: Iterable[str], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            remedy = nearest(name, known, kind=kind)
            raise ModelError(f"{name!r} is not among the model's {kind}. {remedy}")


def _given(name: str, table: Table, sample: Sample) -> list[str] | None:
    """Return the columns by way of which the new rows give this one: itself, or its inputs too."""
    if name in table.names:
        return [name]
    if name not in sample.derived:
        return None
    inputs = [_given(source, table, sample) for source in sources_of(sample.derived[name])]
    return None if None in inputs else [name, *(part for each in inputs for part in each or ())]


def _refuse_gaps(column: Column) -> None:
    if (gaps := is_missing(column)).any():
        raise DataError(
            f"{column.name!r} is missing in new {rows_text(np.flatnonzero(gaps) + 1)}. Fill it in, "
            "or remove those rows."
        )


def _like_with_gaps(old: Column, new: Column) -> Column:
    """A defined column can have a value where an input has none."""
    if not (gaps := is_missing(new)).any():
        return _like(old, new)
    if gaps.all():
        return without(at_rows(old, np.zeros(len(gaps), dtype=np.intp)), gaps)
    filled = at_rows(new, np.where(gaps, gaps.argmin(), np.arange(len(gaps))))
    return without(_like(old, filled), gaps)


def _like(old: Column, new: Column) -> Column:
    """Give a new, complete column the type, levels and labels that it has in the sample."""
    if isinstance(old, NumericColumn) and isinstance(new, NumericColumn):
        if old.is_date == new.is_date:
            return replace(old, values=new.values)
        raise DataError(
            f"{old.name!r} holds {'dates' if old.is_date else 'numbers'} in the data, but not in "
            "the new rows. Write them in the same way."
        )
    texts, codes = observed(new)
    if isinstance(old, FactorColumn):
        levels = [level_of(old, text) for text in texts]
        return replace(old, codes=_codes(levels, codes, old.levels, old.name))
    values = [value_of(old, text) for text in texts]
    if isinstance(new, FactorColumn) and new.numbers:
        coded = dict(zip(new.levels, new.numbers, strict=True))
        values = [coded[t] if v is None else v for t, v in zip(texts, values, strict=True)]
    if None in values:
        text, rows = texts[values.index(None)], np.flatnonzero(codes == values.index(None)) + 1
        labels = nearest(text, known_levels(old), kind="labels") if old.value_labels else ""
        raise DataError(
            f"{old.name!r} is {text!r} in new {rows_text(rows)}, which is not a "
            f"{'date' if old.is_date else 'number'}. {labels or 'Correct it.'}"
        )
    return replace(old, values=np.array(values, dtype=np.float64)[codes])


def _codes(texts: Sequence[str], codes: Integers, levels: Sequence[str], name: str) -> Integers:
    recoded = recode(codes, texts, levels)
    if (is_unknown := recoded < 0).any():
        code = codes[is_unknown.argmax()]
        raise DataError(
            f"{name!r} is {texts[code]!r} in new {rows_text(np.flatnonzero(codes == code) + 1)}, "
            "which is not a level of the analysed rows. "
            + nearest(texts[code], levels, kind="levels")
        )
    return recoded


def _argument(
    variable: NumericVariable, evaluator: Evaluator, columns: Mapping[str, Column]
) -> Floats:
    """Return a variable's values, or those that its basis is computed from."""
    expression = variable.expression
    if isinstance(expression, Polynomial | Spline):
        expression = expression.operand
    return evaluator.values(expression, columns)


def _check_range(variable: NumericVariable, values: Floats, evaluator: Evaluator) -> None:
    if not isinstance(variable.expression, Spline):
        return
    fitted = _argument(variable, evaluator, evaluator.sample)
    low, high = fitted.min(), fitted.max()
    if (is_outside := (values < low) | (values > high)).any():
        raise ModelError(
            f"{variable.name} is defined from {number_text(low)} to {number_text(high)}, the range "
            f"of the data, and is outside it in new {rows_text(np.flatnonzero(is_outside) + 1)}. "
            "Predict within that range."
        )


def _weights(column: Column) -> Floats:
    values = weight_values(column)
    if not values.all():
        rows = rows_text(np.flatnonzero(values == 0) + 1)
        raise DataError(
            f"The weights, {column.name!r}, are 0 in new {rows}, where a prediction interval "
            "would have no ends. Give positive weights."
        )
    return values
