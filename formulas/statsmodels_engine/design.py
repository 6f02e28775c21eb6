"""The design matrix, in the model's own coding. patsy multiplies out the interactions."""

from collections import Counter, OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import patsy
from numpy.typing import NDArray

from twicefit.formulas.common.arrays import Floats, Integers, runs
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.requests import Combination
from twicefit.formulas.model.bases import Bases
from twicefit.formulas.model.new_rows import evaluator_of, rows_at
from twicefit.formulas.model.records import Model, NewRows, Term
from twicefit.formulas.sample.records import Sample
from twicefit.formulas.sample.variables import FactorVariable, Variable

_BLOCK_CELLS = 2**18
_LEAST_BLOCK_ROWS = 2000
_BATCH_TERMS = 12

_Inputs: TypeAlias = Mapping[Variable, NDArray[Any]]
"""A factor's codes, or a numeric variable's values."""

_bases: WeakKeyDictionary[Sample, Bases] = WeakKeyDictionary()


def design_matrix(model: Model) -> Floats:
    """Return the analysed rows' design, column-major, with the columns of `model.columns`."""
    design = np.empty((model.sample.n, len(model.columns)), order="F")
    fill_design(design, model, slice(None))
    return design


def fill_design(out: Floats, model: Model, rows: slice | Integers) -> None:
    inputs = {
        v: (v.codes if isinstance(v, FactorVariable) else v.values)[rows] for v in model.variables
    }
    _fill(out, model, inputs)


def inputs_at(model: Model, rows: NewRows) -> _Inputs:
    """Return each variable at other rows, with the transforms fixed by the sample."""
    bases = _bases.setdefault(model.sample, Bases(evaluator_of(model.sample)))
    return {
        v: rows.codes[v.name]
        if isinstance(v, FactorVariable)
        else bases.values(v.expression, rows.columns)
        for v in model.variables
    }


def design_at(model: Model, rows: NewRows) -> Floats:
    inputs, design = inputs_at(model, rows), np.empty((rows.n, len(model.columns)), order="F")
    with np.errstate(over="ignore", invalid="ignore"):
        _fill(design, model, inputs)
    if not np.isfinite(design).all():
        raise ModelError("The values asked for are too large to multiply. Choose smaller ones.")
    return design


def combination_rows(model: Model, combinations: Sequence[Combination]) -> Floats:
    """Return the weights that each combination puts on the columns of the design."""
    positions = {column.name: j for j, column in enumerate(model.columns)}
    points = list(dict.fromkeys(point for each in combinations for point, _ in each.points))
    at = dict(zip(points, design_at(model, rows_at(model, points)), strict=True)) if points else {}
    rows = np.zeros((len(combinations), len(positions)))
    for row, each in zip(rows, combinations, strict=True):
        for name, weight in each.coefficients:
            row[positions[name]] += float(weight)
        for point, weight in each.points:
            row += float(weight) * at[point]
        if each.points and model.has_intercept:
            # Weights such as thirds must cancel exactly, or the centres leak into a contrast.
            own = dict(each.coefficients).get(model.columns[0].name, 0)
            row[0] = float(own + sum(weight for _, weight in each.points))
    return rows


def _fill(design: Floats, model: Model, inputs: _Inputs) -> None:
    widths = Counter(column.term for column in model.columns)
    start = 0
    for batch in _batches(model.terms):
        run = {term: widths[term] for term in batch}
        end = start + sum(run.values())
        if _is_product(batch[0]):
            _fill_by_row(design[:, start:end], run, inputs, model.coding)
        else:
            _fill_main_effect(design[:, start:end], batch[0], inputs, model.coding)
        start = end


def has_products(model: Model) -> bool:
    """Say whether patsy must see every row. If not, building a design costs no more than a copy."""
    return any(map(_is_product, model.terms))


def _is_product(term: Term) -> bool:
    return len(term.variables) > 1


def _batches(terms: Sequence[Term]) -> Iterator[list[Term]]:
    """Yield a few products at a time, since patsy writes across the rows; other terms go alone."""
    for is_product, run in groupby(terms, key=_is_product):
        alike, size = list(run), _BATCH_TERMS if is_product else 1
        for start in range(0, len(alike), size):
            yield alike[start : start + size]


def _fill_main_effect(out: Floats, term: Term, inputs: _Inputs, coding: str) -> None:
    """Copy a variable's values, or the coding of each row's level."""
    match term.variables:
        case (FactorVariable() as factor,):
            by_level = _contrast(len(factor.levels), term.every_level[0], coding).matrix
            np.take(by_level.T, inputs[factor].astype(np.intp), axis=1, out=out.T, mode="clip")
        case (variable,):
            out[:] = inputs[variable]
        case _:
            out[:] = 1


def _fill_by_row(out: Floats, widths: Mapping[Term, int], inputs: _Inputs, coding: str) -> None:
    names = {v: f"v{i}" for i, v in enumerate({v for term in widths for v in term.variables})}
    lookups = {variable: patsy.LookupFactor(name) for variable, name in names.items()}
    info = design_info(widths, lookups, coding, [f"c{i}" for i in range(out.shape[1])])
    categories: dict[Variable, Any] = {
        variable: pd.CategoricalDtype(pd.RangeIndex(len(variable.levels) + 1))
        for variable in names
        if isinstance(variable, FactorVariable)
    }
    keep_all = patsy.NAAction(on_NA="raise", NA_types=[])
    # patsy fills a row-major matrix column by column, which is quick only while it is in cache.
    size = max(_BLOCK_CELLS // out.shape[1], _LEAST_BLOCK_ROWS)
    for rows in runs(len(out), size):
        block = {
            name: pd.Categorical.from_codes(inputs[v][rows], dtype=categories[v])
            if v in categories
            else inputs[v][rows]
            for v, name in names.items()
        }
        (out[rows],) = patsy.build_design_matrices([info], block, NA_action=keep_all)


def design_info(
    widths: Mapping[Term, int], lookups: Mapping[Variable, Any], coding: str, names: Sequence[str]
) -> patsy.DesignInfo:
    """Describe the terms to patsy. `lookups` has the patsy factor that gives each variable."""
    infos = {
        lookup: patsy.FactorInfo(lookup, "categorical", {}, categories=range(len(v.levels) + 1))
        if isinstance(v, FactorVariable)
        else patsy.FactorInfo(lookup, "numerical", {}, num_columns=v.values.shape[1])
        for v, lookup in lookups.items()
    }
    codings = OrderedDict()
    for term, width in widths.items():
        factors = [lookups[variable] for variable in term.variables]
        contrasts = {
            lookups[v]: _contrast(len(v.levels), has_every_level, coding)
            for v, has_every_level in zip(term.variables, term.every_level, strict=True)
            if isinstance(v, FactorVariable)
        }
        codings[patsy.Term(factors)] = [patsy.SubtermInfo(factors, contrasts, width)]
    return patsy.DesignInfo(names, infos, codings)


def _contrast(n_levels: int, has_every_level: bool, coding: str) -> patsy.ContrastMatrix:
    """Return a row for each level, and a last row that averages them."""
    matrix = np.eye(n_levels)[:, 0 if has_every_level else 1 :]
    if coding == "sum" and not has_every_level:
        matrix[0] = -1
    matrix = np.asfortranarray(np.vstack([matrix, matrix.mean(axis=0)]))
    return patsy.ContrastMatrix(matrix, [str(i) for i in range(matrix.shape[1])])
