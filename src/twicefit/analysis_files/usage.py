"""The names that a model uses, which decide the shared options that reach it."""

from dataclasses import dataclass
from typing import Self

from twicefit.formulas.data.table import Table
from twicefit.formulas.language.syntax import AsFactor, Expression, Name
from twicefit.formulas.language.terms import parse_formula
from twicefit.formulas.language.trees import as_number, sources, variable_name
from twicefit.formulas.model.paths import mediator_variables
from twicefit.options import Options
from twicefit.problem import preparation_of


@dataclass(frozen=True, kw_only=True)
class Usage:
    predictors: set[str]
    """What can take a reference level: a predictor, or the column inside factor()."""
    names: set[str]
    """What can take a label or unit: any variable or column."""
    variables: tuple[Expression, ...]
    """All that a row must have a value for."""

    @classmethod
    def of(cls, formula: str, table: Table, options: Options) -> Self:
        preparation = preparation_of(table, options)
        parsed = parse_formula(formula, preparation.names, options.then)
        variables = list(parsed.variables.values())
        variables += mediator_variables(options.mediator, preparation.names)
        predictors = set(map(variable_name, variables))
        for variable in variables:
            if isinstance(variable, AsFactor) and isinstance(variable.operand, Name):
                predictors.add(variable.operand.column)
        variables += [*parsed.groups, *(AsFactor(Name(name)) for name in options.cluster)]
        variables += [Name(name) for name in (options.weights, options.sort) if name is not None]
        names = set(preparation.definitions)
        for variable in (parsed.outcome, *variables, *preparation.expressions):
            names |= {variable_name(variable), *sources(variable)}
        needed = (as_number(parsed.outcome), *variables, *preparation.complete)
        return cls(predictors=predictors, names=names, variables=needed)

    @property
    def columns(self) -> set[str]:
        return {name for variable in self.variables for name in sources(variable)}

    def concerns(self, option: str, key: str) -> bool:
        if option == "reference":
            return key in self.predictors
        is_level = key.endswith("]") and any(key.startswith(f"{name}[") for name in self.names)
        return is_level or key in self.names
