"""What Table 1 holds: the variables' moments, counts and correlations, all unweighted."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any, TypeGuard

import numpy as np

from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.trees import number_text
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable, Variable

from .correlation import CorrelationTest
from .moments import Moments, correlation_of, moments_of
from .predictors import two_values

MOST_CORRELATED = 15
"""With more variables than this, each is correlated with the outcome alone."""

_MOST_LEVELS_COUNTED = 12


@dataclass(frozen=True, kw_only=True, eq=False)
class Count:
    """The rows at one level of a factor, or those in which an indicator is 1."""

    variable: Variable
    level: str
    n: int
    share: float
    rest: "Count | None" = None
    """An indicator's other rows."""

    def numbers(self) -> dict[str, Any]:
        own = {"term": f"{self.variable.name}[{self.level}]", "n": self.n, "share": self.share}
        return own | {"n_at_0": self.rest.n, "share_at_0": self.rest.share} if self.rest else own


@dataclass(frozen=True, kw_only=True, eq=False)
class Overview:
    variables: tuple[NumericVariable, ...]
    """The outcome as modelled, the numeric columns as they stand, and the transformed ones."""
    moments: tuple[Moments, ...]
    quantities: tuple[int, ...]
    """The positions of the variables as modelled, in the formula's order, without indicators."""
    counts: tuple[Count, ...]
    correlations: dict[tuple[int, int], CorrelationTest]
    """By positions in `variables`, the earlier first; a constant has none."""
    correlations_are_tested: bool
    """Their tests assume what classical errors do, so other errors or weights withhold them."""

    def correlation(self, i: int, j: int) -> CorrelationTest | None:
        return self.correlations.get((min(i, j), max(i, j)))

    def untransformed(self, position: int) -> int | None:
        """Find the one column that a variable was made from, unless that is a quantity too."""
        sources = self.variables[position].sources
        found = (i for i, variable in enumerate(self.variables) if (variable.name,) == sources)
        return next((i for i in found if i not in self.quantities), None)

    def numbers(self) -> dict[str, Any]:
        return {
            "descriptives": self.moments,
            "counts": [count.numbers() for count in self.counts],
            "correlations": self.correlation_numbers(),
        }

    def correlation_numbers(self) -> list[dict[str, Any]]:
        rows = []
        for (i, j), test in self.correlations.items():
            first, second = self.variables[i].name, self.variables[j].name
            numbers = asdict(test) if self.correlations_are_tested else {"r": test.r, "n": test.n}
            rows.append({"pair": f"{first}, {second}", **numbers})
        return rows


def are_ordinary(fits: Sequence[Inference]) -> bool:
    """Say whether every fit assumes what the test of a correlation does."""
    return all(fit.errors.is_classical and not fit.model.sample.weights for fit in fits)


def overview_of(model: Model, *, level: float, are_tested: bool) -> Overview:
    stored = [model.outcome, *(v for v in _numeric_columns(model) if v.name != model.outcome.name)]
    modelled = [v for v in as_modelled(model) if isinstance(v, NumericVariable)]
    names = {variable.name for variable in stored}
    variables = [*stored, *(v for v in modelled if v.name not in names)]
    places = {variable.name: place for place, variable in enumerate(variables)}
    quantities = [places[v.name] for v in modelled if not is_event(v)]
    pairs = {(0, j) for j in range(1, len(variables))}
    for together in (range(len(stored)), sorted(quantities)):
        if len(together) <= MOST_CORRELATED:
            pairs.update(combinations(together, 2))
    moments, products = moments_of(variables)
    tests = {pair: correlation_of(products, pair, model.sample.n, level) for pair in sorted(pairs)}
    return Overview(
        variables=tuple(variables),
        moments=moments,
        quantities=tuple(quantities),
        counts=tuple(count for v in as_modelled(model) if is_counted(v) for count in counts_of(v)),
        correlations={pair: test for pair, test in tests.items() if test},
        correlations_are_tested=are_tested,
    )


def as_modelled(model: Model) -> list[Variable]:
    """List the outcome and the predictors. A column stands for its curve, or its centred copy."""
    columns = {column.name: column for column in _numeric_columns(model)}
    found: dict[str, Variable] = {model.outcome.name: model.outcome}
    for variable in model.variables:
        if isinstance(variable, NumericVariable) and _stands_for_columns(variable):
            own: Sequence[Variable] = [columns[c] for c in variable.sources if c in columns]
        else:
            own = [variable]
        found |= {each.name: as_groups(each, model) for each in own if each.name not in found}
    return list(found.values())


def as_groups(variable: Variable, model: Model) -> Variable:
    """A column of two codes, such as 1 and 2, is described as the groups that the findings see."""
    if isinstance(variable, FactorVariable) or not isinstance(variable.expression, s.Name):
        return variable
    values = variable.values[:, 0]
    pair, column = two_values(values), model.sample.columns[variable.sources[0]]
    if not pair or pair == (0, 1) or (isinstance(column, NumericColumn) and column.is_date):
        return variable
    return FactorVariable(
        name=variable.name,
        expression=variable.expression,
        sources=variable.sources,
        levels=tuple(map(number_text, pair)),
        codes=(values == pair[1]).astype(np.intp),
    )


def is_event(variable: Variable) -> TypeGuard[NumericVariable]:
    if isinstance(variable, FactorVariable) or variable.values[0, 0] not in (0, 1):
        return False
    values = variable.values[:, 0]
    return bool(((values == 0) | (values == 1)).all())


def is_counted(variable: Variable) -> bool:
    if isinstance(variable, FactorVariable):
        return len(variable.levels) <= _MOST_LEVELS_COUNTED
    return is_event(variable)


def counts_of(variable: Variable) -> list[Count]:
    if isinstance(variable, NumericVariable):
        total, events = len(variable.values), int(variable.values.sum())
        rest = Count(variable=variable, level="0", n=total - events, share=(total - events) / total)
        return [Count(variable=variable, level="1", n=events, share=events / total, rest=rest)]
    sizes, total = np.bincount(variable.codes, minlength=len(variable.levels)), len(variable.codes)
    return [
        Count(
            variable=variable,
            level=variable.levels[i],
            n=int(sizes[i]),
            share=int(sizes[i]) / total,
        )
        for i in variable.display_order
    ]


def _stands_for_columns(variable: NumericVariable) -> bool:
    match variable.expression:
        case s.Name() | s.Polynomial() | s.Spline() | s.Scale(s.Name()):
            return True
        case s.Arithmetic("^", s.Name() | s.Scale(s.Name()), s.Number(power)):
            return power in (2, 3, 4)
        case s.Arithmetic("-", s.Name(), s.Number() | s.Statistic()):
            return True
    return False


def _numeric_columns(model: Model) -> list[NumericVariable]:
    numeric = [model.outcome, *(v for v in model.variables if isinstance(v, NumericVariable))]
    names = dict.fromkeys(name for variable in numeric for name in variable.sources)
    return [
        NumericVariable(
            name=name, expression=s.Name(name), sources=(name,), values=column.values[:, None]
        )
        for name in names
        if isinstance(column := model.sample.columns[name], NumericColumn)
    ]
