"""One overview for several models of the same data, whose rows and variables may differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.model.focal import variable_named
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable, Variable

from .by_group import ByGroup, split_by
from .correlation import CorrelationTest
from .moments import correlation_of, moments_of, moments_of_one
from .overview import (
    MOST_CORRELATED,
    Overview,
    are_ordinary,
    as_modelled,
    counts_of,
    is_counted,
    is_event,
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Pooled(Overview):
    """Each variable is described in the rows that any model analysed with it."""

    n: int
    """The rows that are in at least one model."""
    is_complete: bool
    """Every variable is described in all of them."""
    by_group: ByGroup | None = None
    """By the first focal factor that all the rows have."""

    def numbers(self) -> dict[str, Any]:
        split = self.by_group.numbers() if self.by_group else []
        return {"n": self.n, **super().numbers(), "by_group": split}


def pool(
    fits: Sequence[Inference], focal: Sequence[Sequence[str]], *, beside: Sequence[Inference] = ()
) -> Pooled:
    """List the outcomes first, and correlate each pair in the rows that have both.

    `focal` are each model's focal terms, and `beside` the further fits of mediations.
    """
    models = [fit.model for fit in fits]
    rows = np.unique(np.concatenate([model.sample.row_numbers for model in models]))
    uses: dict[str, list[tuple[Variable, Integers]]] = {m.outcome.name: [] for m in models}
    for model in models:
        places = np.searchsorted(rows, model.sample.row_numbers)
        for variable in as_modelled(model):
            uses.setdefault(variable.name, []).append((variable, places))
    joined = [_joined(each, len(rows)) for each in uses.values()]
    measured = [(v, cells) for v, cells in joined if isinstance(v, NumericVariable)]
    measured = [(v, cells) for v, cells in measured if not is_event(v)]
    pairs = combinations(range(len(measured)), 2)
    tests = {
        (i, j): _correlation(measured[i], measured[j], fits[0].level)
        for i, j in pairs
        if i == 0 or len(measured) <= MOST_CORRELATED
    }
    pooled = Pooled(
        n=len(rows),
        is_complete=not any(np.isnan(cells).any() for _, cells in joined),
        variables=tuple(variable for variable, _ in measured),
        moments=tuple(moments_of_one(variable) for variable, _ in measured),
        quantities=tuple(range(len(measured))),
        counts=tuple(count for v, _ in joined if is_counted(v) for count in counts_of(v)),
        correlations={pair: test for pair, test in tests.items() if test},
        correlations_are_tested=are_ordinary([*fits, *beside]),
    )
    recorded = {v.name: ~np.isnan(cells) for v, cells in joined if np.isnan(cells).any()}
    whole = {v.name: v for v, _ in joined if v.name not in recorded}
    splits = (
        split_by(
            whole[factor.name], pooled, model if model.sample.n == len(rows) else None, recorded
        )
        for model, terms in zip(models, focal, strict=True)
        if terms and (factor := variable_named(terms[0], model)) and factor.name in whole
    )
    return replace(pooled, by_group=next(filter(None, splits), None))


def _joined(uses: Sequence[tuple[Variable, Integers]], n: int) -> tuple[Variable, Floats]:
    """Return a variable in all the rows that have it, and its values or codes with NaN elsewhere.

    A model in which the name stands for other values, as `scale(y)` can, adds no rows.
    """
    first, cells = uses[0][0], np.full(n, np.nan)
    factors = [each for each, _ in uses if isinstance(each, FactorVariable)]
    levels = list(dict.fromkeys(each.levels[i] for each in factors for i in each.display_order))
    positions = {level: position for position, level in enumerate(levels)}
    for variable, places in (use for use in uses if type(use[0]) is type(first)):
        if isinstance(variable, FactorVariable):
            values = np.array([positions[level] for level in variable.levels], float)
            values = values[variable.codes]
        else:
            values = variable.values[:, 0]
        if (np.isnan(cells[places]) | (cells[places] == values)).all():
            cells[places] = values
    known = cells[~np.isnan(cells)]
    if isinstance(first, NumericVariable):
        return replace(first, values=known[:, None]), cells
    present, codes = np.unique(known.astype(np.intp), return_inverse=True)
    shown = tuple(levels[code] for code in present)
    return replace(first, levels=shown, codes=codes, shown_levels=None), cells


def _correlation(
    first: tuple[NumericVariable, Floats], second: tuple[NumericVariable, Floats], level: float
) -> CorrelationTest | None:
    has_both = ~(np.isnan(first[1]) | np.isnan(second[1]))
    if (n := int(has_both.sum())) < 3:
        return None
    pair = [replace(each, values=cells[has_both, None]) for each, cells in (first, second)]
    return correlation_of(moments_of(pair)[1], (0, 1), n, level)
