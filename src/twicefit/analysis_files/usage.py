"""The names that a model uses, which decide the shared options that reach it."""

from dataclasses import dataclass
from typing import Self

from twicefit.formulas.data.table import Table
from twicefit.formulas.language.syntax import AsFactor, Name
from twicefit.formulas.language.terms import parse_formula
from twicefit.formulas.language.trees import sources, variable_name
from twicefit.formulas.model.paths import mediator_variables
from twicefit.options import Options


@dataclass(frozen=True, kw_only=True)
class Usage:
    predictors: set[str]
    """What can take a reference level: a predictor, or the column inside factor()."""
    names: set[str]
    """What can take a label or unit: any variable or column."""

    @classmethod
    def of(cls, formula: str, table: Table, options: Options) -> Self:
        parsed = parse_formula(formula, table.names, options.then)
        variables = list(parsed.variables.values())
        variables += mediator_variables(options.mediator, table.names)
        predictors = set(map(variable_name, variables))
        for variable in variables:
            if isinstance(variable, AsFactor) and isinstance(variable.operand, Name):
                predictors.add(variable.operand.column)
        names = {name for name in (*options.cluster, options.weights) if name is not None}
        for variable in (parsed.outcome, *variables):
            names |= {variable_name(variable), *sources(variable)}
        return cls(predictors=predictors, names=names)

    def concerns(self, option: str, key: str) -> bool:
        if option == "reference":
            return key in self.predictors
        is_level = key.endswith("]") and any(key.startswith(f"{name}[") for name in self.names)
        return is_level or key in self.names
