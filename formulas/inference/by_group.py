"""The variables within each level of the factor that a study is about, as in a trial's Table 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from twicefit.formulas.common.arrays import Flags
from twicefit.formulas.data.table import FactorColumn
from twicefit.formulas.language.levels import level_names
from twicefit.formulas.language.syntax import AsFactor, Name
from twicefit.formulas.model.focal import variable_named
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable, Variable

from .moments import Moments, moments_of_one
from .overview import Count, Overview, as_groups, counts_of, is_event

_MOST_GROUPS = 5


@dataclass(frozen=True, kw_only=True, eq=False)
class Arm:
    level: str
    n: int
    n_missing: int | None
    """Its rows that were excluded for missing values; None if they cannot be told apart."""
    moments: Mapping[int, Moments]
    """Of the overview's quantities and the columns that they were made from, by position."""
    counts: tuple[Count, ...]
    """Of the overview's other counts, in their order."""


@dataclass(frozen=True, kw_only=True, eq=False)
class ByGroup:
    factor: Variable
    arms: tuple[Arm, ...]

    def numbers(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        for arm in self.arms:
            group = f"{self.factor.name} = {arm.level}"
            rows.append({"term": group, "n": arm.n, "n_missing": arm.n_missing})
            rows += [
                {"term": f"{each.variable} | {group}", **vars(each)}
                for each in arm.moments.values()
            ]
            for count in (each.numbers() for each in arm.counts):
                rows.append(count | {"term": f"{count['term']} | {group}"})
        return rows


def by_group(model: Model, overview: Overview, focal: Sequence[str]) -> ByGroup | None:
    """Split by the first focal term."""
    factor = variable_named(focal[0], model) if focal else None
    return split_by(as_groups(factor, model), overview, model, recorded={}) if factor else None


def split_by(
    factor: Variable, overview: Overview, model: Model | None, recorded: Mapping[str, Flags]
) -> ByGroup | None:
    """Split by a factor or an indicator, if it has few levels and each has every variable.

    `model` is one with just these rows, whose exclusions can be counted. `recorded` marks, for a
    variable that lacks some rows, those that it has.
    """

    def within(variable: Any, members: Flags) -> Any:
        return _cut(variable, members[recorded.get(variable.name, slice(None))])

    if isinstance(factor, FactorVariable) and len(factor.levels) <= _MOST_GROUPS:
        levels, codes, order = factor.levels, factor.codes, list(factor.display_order)
    elif is_event(factor):
        levels, codes, order = ("0", "1"), factor.values[:, 0].astype(np.int8), [0, 1]
    else:
        return None
    counted = dict.fromkeys(c.variable for c in overview.counts if c.variable.name != factor.name)
    if not all(np.unique(codes[rows]).size == len(levels) for rows in recorded.values()):
        return None
    missing = _missing(model, factor) if model else None
    pairs = ((i, overview.untransformed(i)) for i in overview.quantities)
    measured = [i for pair in pairs for i in pair if i is not None]
    arms = []
    for code in order:
        members = codes == code
        arms.append(
            Arm(
                level=levels[code],
                n=int(members.sum()),
                n_missing=None if missing is None else missing.count(levels[code]),
                moments={
                    i: moments_of_one(within(overview.variables[i], members)) for i in measured
                },
                counts=tuple(count for v in counted for count in counts_of(within(v, members))),
            )
        )
    return ByGroup(factor=factor, arms=tuple(arms))


def _cut(variable: Any, rows: Flags) -> Any:
    if isinstance(variable, FactorVariable):
        return replace(variable, codes=variable.codes[rows])
    return replace(variable, values=variable.values[rows])


def _missing(model: Model, factor: Variable) -> list[str] | None:
    """List the group of each row that was excluded for a missing value and has a group."""
    sample, expression = model.sample, factor.expression
    operand = expression.operand if isinstance(expression, AsFactor) else expression
    if not isinstance(operand, Name):
        return None
    if not sample.n_missing:
        return []
    lacking = [each.row_numbers for each in sample.exclusions if each.reason == "missing values"]
    places = np.concatenate(lacking) - 1
    column = sample.every_column[operand.column]
    if isinstance(column, FactorColumn):
        return [column.levels[code] for code in column.codes[places] if code >= 0]
    values = column.values[places]
    known = values[np.isfinite(values)].tolist()
    return (
        level_names(column, known)
        if isinstance(factor, FactorVariable)
        else [f"{v:g}" for v in known]
    )
