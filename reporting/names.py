"""What a report calls the variables: the user's labels, else the file's, else the column names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from twicefit.formulas.data.table import Column
from twicefit.formulas.language.syntax import AsFactor, Name
from twicefit.formulas.model import DesignColumn, FactorVariable, Term, Variable

from .apa import capitalized, title_case

_LABEL_WITH_UNIT = re.compile(r"(?P<label>.+?)\s*\((?P<unit>[^()]+)\)")


@dataclass(frozen=True, kw_only=True)
class Names:
    columns: Mapping[str, Column] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    """By column, or by "column[level]". A label may end in its unit: "birth weight (lb)"."""
    units: Mapping[str, str] = field(default_factory=dict)
    cases: str = "cases"
    """What the rows are, in the plural."""

    def column(self, name: str) -> str:
        """Name a data column in running text."""
        return self._label_and_unit(name)[0]

    def unit(self, name: str) -> str | None:
        return self.units.get(name) or self._label_and_unit(name)[1]

    def variable(self, variable: Variable) -> str:
        """Name a variable, which may be a transformed column, in running text."""
        if isinstance(variable.expression, Name | AsFactor):
            return self.column(variable.sources[0])
        return self.labels.get(variable.name, variable.name)

    def level(self, variable: FactorVariable, level: str) -> str:
        return self.labels.get(f"{variable.sources[0]}[{level}]", level)

    def heading(self, variable: Variable) -> str:
        """Name a variable in a table, with its unit."""
        unit = self.unit(variable.name)
        return capitalized(self.variable(variable)) + (f" ({unit})" if unit else "")

    def axis(self, variable: Variable) -> str:
        unit = self.unit(variable.name)
        return title_case(self.variable(variable)) + (f" ({unit})" if unit else "")

    def term(self, term: Term) -> str:
        return " × ".join(map(self.variable, term.variables)) or "intercept"

    def coefficient(self, column: DesignColumn) -> str:
        """Name a design column in running text."""
        parts = [
            f"{self.variable(variable)}: {self.level(variable, variable.levels[part])}"
            if isinstance(variable, FactorVariable)
            else self.variable(variable)
            for variable, part in zip(column.term.variables, column.parts, strict=True)
        ]
        return " × ".join(parts) or "intercept"

    def _label_and_unit(self, name: str) -> tuple[str, str | None]:
        column = self.columns.get(name)
        label = self.labels.get(name) or (column.label if column else None) or name
        split = _LABEL_WITH_UNIT.fullmatch(label)
        return (split["label"], split["unit"]) if split else (label, None)
