"""A typed formula, taken apart so that the page's choices can follow it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from twicefit.formulas.common.keywords import configured
from twicefit.formulas.language.syntax import Expression
from twicefit.formulas.language.terms import parse_formula
from twicefit.formulas.language.trees import sources, variable_text


@dataclass(frozen=True, kw_only=True)
class _Typed:
    formula: str = ""
    then: tuple[str, ...] = ()
    names: tuple[str, ...] = ()


def terms_of(request: Mapping[str, Any]) -> dict[str, Any]:
    """
    >>> found = terms_of({"formula": "y ~ log(a)", "then": ["b"], "names": ["y", "a", "b"]})
    >>> [(term["step"], term["variables"]) for term in found["terms"]]
    [(0, [{'text': 'log(a)', 'column': 'a'}]), (1, [{'text': 'b', 'column': 'b'}])]
    """
    typed = configured(_Typed, request)
    formula = parse_formula(typed.formula, typed.names, typed.then)
    first_steps: dict[tuple[int, ...], int] = {}
    for number, step in enumerate(formula.steps):
        for term in step.terms:
            first_steps.setdefault(term, number)
    return {
        "outcome": _variable(formula.outcome),
        "intercept": () in first_steps,
        "absorbed": formula.absorbed,
        "terms": [
            {"step": step, "variables": [_variable(formula.variables[at]) for at in term]}
            for term, step in first_steps.items()
            if term
        ],
    }


def _variable(expression: Expression) -> dict[str, str | None]:
    columns = sources(expression)
    return {"text": variable_text(expression), "column": columns[0] if len(columns) == 1 else None}
