"""Refuse a design that is too large to build, or too large for its rows."""

from collections.abc import Iterable, Mapping, Sequence
from math import prod

import numpy as np

from twicefit.formulas.common.errors import ModelError, some
from twicefit.formulas.language.limits import (
    MAX_ABSORBED_CELLS,
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_SMALL_LEVELS,
)
from twicefit.formulas.language.terms import Formula
from twicefit.formulas.language.trees import variable_name
from twicefit.formulas.sample.records import Sample
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable, Variable

from .bases import width
from .fixed_effects import FixedEffects, n_levels
from .records import Term


def check_size(
    formula: Formula,
    flags: Sequence[tuple[bool, ...]],
    factors: Mapping[int, FactorVariable],
    sample: Sample,
    absorbed: FixedEffects | None,
) -> None:
    terms, n = formula.steps[-1].terms, sample.n
    sizes = [
        prod(
            _factor_width(factors[p], is_full) if p in factors else width(formula.variables[p])
            for p, is_full in zip(term, flag, strict=True)
        )
        for term, flag in zip(terms, flags, strict=True)
    ]
    total, largest = sum(sizes), max(sizes)
    culprit = ":".join(variable_name(formula.variables[p]) for p in terms[sizes.index(largest)])
    share = f" ({_count(largest)} of them for {culprit[:80]!r})" if 1 < largest > total // 3 else ""
    if total > MAX_COLUMNS:
        raise ModelError(
            f"The model has {_count(total)} design columns{share}, and the limit is "
            f"{MAX_COLUMNS:,}. Use fewer interactions, or factors with fewer levels."
        )
    if absorbed:
        _check_effects(absorbed)
    if n * total > (limit := MAX_ABSORBED_CELLS if absorbed else MAX_CELLS):
        raise ModelError(
            f"The design has {n:,} rows and {total:,} columns{share}, and the limit is "
            f"{limit:,} cells. Use fewer rows or terms."
        )
    if total < n:
        return
    # Empty cells, as in nested factors, cost no degrees of freedom.
    most = 0
    for term, size in zip(terms, sizes, strict=True):
        cells = set(zip(*(factors[p].codes.tolist() for p in term if p in factors), strict=True))
        each = prod(width(formula.variables[p]) for p in term if p not in factors)
        most += min(size, max(len(cells), 1) * each)
    if most >= n:
        n_dropped = sample.n_read - n
        dropped = f" ({n_dropped:,} of {sample.n_read:,} were dropped)" if n_dropped else ""
        noun = "coefficients" if total > 1 else "coefficient"
        raise ModelError(
            f"Too few rows: {n:,} can be analysed{dropped}, and a model with "
            f"{total:,} {noun}{share} needs at least {total + 1:,}. Use "
            "more rows or fewer terms."
        )


def check_products(terms: Iterable[Term]) -> None:
    peaks: dict[Variable, float] = {}
    for term in terms:
        parts = [v for v in term.variables if isinstance(v, NumericVariable)]
        if len(parts) < 2:
            continue
        for part in parts:
            if part not in peaks:
                peaks[part] = max(1.0, -float(part.values.min()), float(part.values.max()))
        if prod(peaks[part] for part in parts) == np.inf:
            raise ModelError(
                f"The products in {term.name!r} are too large to compute. Rescale "
                f"{some(repr(part.name) for part in parts)}."
            )


def _check_effects(effects: FixedEffects) -> None:
    largest, others = effects.largest, effects.apart_from(effects.largest)
    count = sum(map(n_levels, others))
    most = min(MAX_SMALL_LEVELS, MAX_ABSORBED_CELLS // n_levels(largest))
    if count > most:
        raise ModelError(
            f"Beside the {n_levels(largest):,} levels of {largest.name!r}, the other absorbed "
            f"factors may have {most:,} in all, and {some(repr(each.name) for each in others)} "
            f"{'have' if len(others) > 1 else 'has'} {count:,}. Absorb fewer factors, or coarser "
            "ones."
        )


def _factor_width(factor: FactorVariable, has_every_level: bool) -> int:
    return len(factor.levels) if has_every_level else len(factor.levels) - 1


def _count(number: int) -> str:
    return f"{number:,}" if number < 10**12 else "over a trillion"
