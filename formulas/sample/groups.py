"""The groups of a panel, which may be very many, and the rows that are alone in one."""

from collections.abc import Mapping, Sequence

import numpy as np

from twicefit.formulas.common.arrays import Flags, Integers
from twicefit.formulas.data.rows import at_rows
from twicefit.formulas.data.table import Column, NumericColumn
from twicefit.formulas.language.syntax import Name

from .factors import observed
from .variables import FactorVariable


def groups_of(names: Sequence[str], columns: Mapping[str, Column]) -> FactorVariable:
    """Return the combinations of values that occur in some complete columns."""
    levels, codes = observed(columns[names[0]])
    for name in names[1:]:
        own_levels, own_codes = observed(columns[name])
        cells, codes = np.unique(_paired(codes, own_codes), return_inverse=True)
        places = zip(*np.divmod(cells, len(own_levels)), strict=True)
        levels = [f"{levels[first]}, {own_levels[second]}" for first, second in places]
    return FactorVariable(
        name="^".join(names),
        expression=Name(names[0]),
        sources=tuple(names),
        levels=tuple(levels),
        codes=codes,
    )


def singletons(
    groupings: Sequence[Sequence[str]], columns: Mapping[str, Column], is_kept: Flags
) -> Flags:
    """Mark each row that is alone in a group, and any that is alone once those have gone."""
    kept = np.flatnonzero(is_kept)
    codes = [_codes([at_rows(columns[name], kept) for name in names]) for names in groupings]
    is_singleton = np.zeros_like(is_kept)
    while (is_alone := np.any([(np.bincount(each) == 1)[each] for each in codes], axis=0)).any():
        is_singleton[kept[is_alone]] = True
        kept, codes = kept[~is_alone], [each[~is_alone] for each in codes]
    return is_singleton


def is_nested(groups: FactorVariable, clusters: FactorVariable) -> bool:
    cluster_of = np.zeros(len(groups.levels), dtype=clusters.codes.dtype)
    cluster_of[groups.codes] = clusters.codes
    return bool((cluster_of[groups.codes] == clusters.codes).all())


def _codes(columns: Sequence[Column]) -> Integers:
    import pandas as pd

    first, *others = (
        pd.factorize(column.values)[0] if isinstance(column, NumericColumn) else column.codes
        for column in columns
    )
    for other in others:
        first = pd.factorize(_paired(first, other))[0]
    return np.asarray(first)


def _paired(first: Integers, second: Integers) -> Integers:
    return first.astype(np.int64) * (int(second.max()) + 1) + second
