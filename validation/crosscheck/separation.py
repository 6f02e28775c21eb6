"""Why a logistic model has no finite estimates: the predictor to blame, and what to do."""

from collections.abc import Iterator

import numpy as np

from twicefit.formulas.common.errors import ModelError, some
from twicefit.formulas.inference.predictors import two_values
from twicefit.formulas.language.evaluation import rows_text
from twicefit.formulas.language.trees import number_text
from twicefit.formulas.model.records import Model, Term
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable
from twicefit.validation.reference.irls import DivergenceError
from twicefit.validation.reference.solution import Solution

_OTHER_METHODS = "use Firth's penalized or an exact logistic regression, which twicefit lacks"
_ROUNDED_MOVE = 1e-6
_FEW_ROWS = 2
_LEAST_PULL = 1e-3


def no_estimates(linear: Solution, divergence: DivergenceError) -> ModelError:
    model, moves = linear.design.model, divergence.moves
    for term in (term for term in model.terms if term.variables):
        if cause := _pure_cells(model, term) or _threshold(model, term):
            return ModelError(cause)
    terms = some(repr(term.name) for term in _heading_off(linear, divergence))
    moved = np.flatnonzero(np.abs(moves) > _ROUNDED_MOVE * np.abs(moves).max())
    if 0 < len(moved) <= _FEW_ROWS < len(moves) / 10:
        return ModelError(
            f"The logistic model did not converge: its estimates for {terms} hang on "
            f"{rows_text(model.sample.row_numbers[moved])}, which it predicts with certainty. "
            "Check for an extreme value or a group of one, take a logarithm, or use fewer terms."
        )
    if len(moved) and (moves[moved] > 0).all():
        count = len(moved)
        return ModelError(
            f"The outcome is separated by {terms}: together they predict {count:,} of the "
            f"{len(moves):,} rows with certainty, so the odds ratios have no finite estimates. "
            f"Use fewer terms, check for extreme values, or {_OTHER_METHODS}."
        )
    return ModelError(
        f"The logistic model did not converge: the estimates for {terms} kept growing, as when a "
        "value is extreme or the outcome is almost separated. Check those values, take a "
        "logarithm, or use fewer terms."
    )


def _pure_cells(model: Model, term: Term) -> str | None:
    """Find groups with a coefficient of their own, in which the outcome never varies."""
    labels, codes = [], []
    for variable in term.variables:
        if isinstance(variable, FactorVariable):
            labels.append(variable.levels)
            codes.append(variable.codes)
        elif variable.values.shape[1] == 1 and (pair := two_values(variable.values[:, 0])):
            labels.append(tuple(map(number_text, pair)))
            codes.append((variable.values[:, 0] == pair[1]).astype(np.intp))
        else:
            return None
    shape = [len(each) for each in labels]
    cells = np.ravel_multi_index(codes, shape)
    sizes, events = np.bincount(cells), np.bincount(cells, model.outcome.values[:, 0])
    pure = np.flatnonzero((sizes > 0) & ((events == 0) | (events == sizes)))
    if not len(pure):
        return None

    def described(cell: int) -> str:
        places = zip(labels, np.unravel_index(cell, shape), strict=True)
        level = " with ".join(repr(levels[place]) for levels, place in places)
        return f"{int(events[cell]):,} of {sizes[cell]:,} rows at {level}"

    remedy = "Leave out that term"
    if len(shape) > 1:
        remedy = "Leave out that interaction, merge levels"
    elif shape[0] > 2:
        remedy = "Merge such a level with another, leave its rows out with --where"
    return (
        f"The outcome is separated by {term.name!r}: the event occurs in "
        f"{some(map(described, pure.tolist()), most=4)}, so an odds ratio would be 0 or infinite. "
        f"{remedy}, or {_OTHER_METHODS}."
    )


def _threshold(model: Model, term: Term) -> str | None:
    variable, *others = term.variables
    if others or not isinstance(variable, NumericVariable):
        return None
    values, is_event = variable.values[:, 0], model.outcome.values[:, 0] == 1
    if variable.values.shape[1] > 1 or values.min() == values.max():
        return None
    for sign, side, other in ((1, "more", "less"), (-1, "less", "more")):
        least, most = (sign * values[is_event]).min(), (sign * values[~is_event]).max()
        if least >= most:
            return (
                f"The outcome is separated by {term.name!r}: it is {sign * least:g} or {side} "
                f"in every row with the event, and {sign * most:g} or {other} in every other, so "
                "its odds ratio has no finite estimate. If the outcome was defined from it, leave "
                f"it out; otherwise report that threshold, or {_OTHER_METHODS}."
            )
    return None


def _heading_off(linear: Solution, divergence: DivergenceError) -> Iterator[Term]:
    """Yield the terms whose coefficients were still moving, in their least-squares SEs."""
    mapping, model = linear.rows().to_coefficients, linear.design.model
    pulls = np.abs(mapping @ divergence.step) / np.sqrt(np.square(mapping).sum(axis=1))
    moving = np.flatnonzero(pulls >= _LEAST_PULL * pulls.max())
    terms = dict.fromkeys(model.columns[linear.kept[place]].term for place in moving)
    return (term for term in terms if term.variables)
