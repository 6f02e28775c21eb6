"""The design matrix, built by patsy from generated names and the model's own coding."""

from collections import OrderedDict
from collections.abc import Mapping
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import patsy

from .arrays import Floats, Integers
from .bases import Bases
from .errors import ModelError
from .model import FactorVariable, Model, NewRows, Sample, Variable
from .new_rows import evaluator_of

_BLOCK_CELLS = 2**18
_LEAST_BLOCK_ROWS = 2048

_bases: WeakKeyDictionary[Sample, Bases] = WeakKeyDictionary()


def design_matrix(model: Model) -> Floats:
    """Return the analysed rows' design, column-major, with the columns of `model.columns`."""
    inputs = {v: v.codes if isinstance(v, FactorVariable) else v.values for v in model.variables}
    return _build(model, inputs, model.sample.n)


def design_at(model: Model, rows: NewRows) -> Floats:
    """Return the design at other rows, with the transforms fixed by the sample."""
    bases = _bases.setdefault(model.sample, Bases(evaluator_of(model.sample)))
    inputs = {
        v: rows.codes[v.name]
        if isinstance(v, FactorVariable)
        else bases.values(v.expression, rows.columns)
        for v in model.variables
    }
    with np.errstate(over="ignore", invalid="ignore"):
        design = _build(model, inputs, rows.n)
    if not np.isfinite(design).all():
        raise ModelError("The values asked for are too large to multiply. Choose smaller ones.")
    return design


def _build(model: Model, inputs: Mapping[Variable, Floats | Integers], n: int) -> Floats:
    if not inputs:
        return np.ones((n, 1), order="F")
    names = {variable: f"v{i}" for i, variable in enumerate(inputs)}
    info = _design_info(model, names)
    categories = {
        variable: pd.CategoricalDtype(range(len(variable.levels) + 1))
        for variable in inputs
        if isinstance(variable, FactorVariable)
    }
    keep_all = patsy.NAAction(on_NA="raise", NA_types=[])
    design = np.empty((n, len(model.columns)), order="F")
    # patsy fills a row-major matrix column by column, which is quick only while it is in cache.
    size = max(_BLOCK_CELLS // len(model.columns), _LEAST_BLOCK_ROWS)
    for start in range(0, n, size):
        rows = slice(start, start + size)
        block = {
            names[v]: pd.Categorical.from_codes(values[rows], dtype=categories[v])
            if v in categories
            else values[rows]
            for v, values in inputs.items()
        }
        (design[rows],) = patsy.build_design_matrices([info], block, NA_action=keep_all)
    return design


def _design_info(model: Model, names: Mapping[Variable, str]) -> patsy.DesignInfo:
    lookups = {variable: patsy.LookupFactor(name) for variable, name in names.items()}
    infos = {
        lookup: patsy.FactorInfo(lookup, "categorical", {}, categories=range(len(v.levels) + 1))
        if isinstance(v, FactorVariable)
        else patsy.FactorInfo(lookup, "numerical", {}, num_columns=v.values.shape[1])
        for v, lookup in lookups.items()
    }
    widths = dict.fromkeys(model.terms, 0)
    for column in model.columns:
        widths[column.term] += 1
    codings = OrderedDict()
    for term in model.terms:
        factors = [lookups[variable] for variable in term.variables]
        contrasts = {
            lookups[v]: _contrast(len(v.levels), has_every_level, model)
            for v, has_every_level in zip(term.variables, term.every_level, strict=True)
            if isinstance(v, FactorVariable)
        }
        codings[patsy.Term(factors)] = [patsy.SubtermInfo(factors, contrasts, widths[term])]
    return patsy.DesignInfo([f"c{i}" for i in range(len(model.columns))], infos, codings)


def _contrast(n_levels: int, has_every_level: bool, model: Model) -> patsy.ContrastMatrix:
    """Return a row for each level, and a last row that averages them."""
    matrix = np.eye(n_levels)[:, 0 if has_every_level else 1 :]
    if model.coding == "sum" and not has_every_level:
        matrix[0] = -1
    matrix = np.vstack([matrix, matrix.mean(axis=0)])
    return patsy.ContrastMatrix(matrix, [str(i) for i in range(matrix.shape[1])])
