"""The outcome of a logistic model: which of its two values is the event."""

import numpy as np

from twicefit.formulas.common.errors import FormulaError, ModelError, some
from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.evaluation import Evaluator
from twicefit.formulas.language.trees import sources, variable_name, variable_text
from twicefit.formulas.sample.factors import factor_variable, grouping, observed
from twicefit.formulas.sample.variables import NumericVariable


def event_variable(outcome: s.AsFactor, evaluator: Evaluator) -> NumericVariable:
    """Return 1 for the later of two levels, or for the one that is not the reference."""
    operand = outcome.operand
    name, column = variable_name(operand), grouping(outcome, evaluator, evaluator.sample)
    if isinstance(column, NumericColumn):
        values = np.unique(column.values)
        _require_two(operand, len(values), [f"{value:g}" for value in values[:6]])
    else:
        found = observed(column)[0]
        _require_two(operand, len(found), list(map(repr, found[:6])))
    factor = factor_variable(name, outcome, evaluator)
    is_event = factor.codes == 1
    expression: s.Expression
    if isinstance(operand, s.Condition):
        expression = operand if factor.levels[1] == "TRUE" else s.Condition("!", (operand,))
    elif not isinstance(column, NumericColumn):
        expression = s.Condition("==", (operand, s.String(factor.levels[1])))
    elif (column.values == is_event).all():
        expression = operand
    elif isinstance(operand, s.Name):
        expression = s.Condition("==", (operand, s.String(factor.levels[1])))
    else:  # The engines may round a computed value differently, so neither is asked to equal it.
        middle = s.Number(float(values.mean()))
        is_higher = column.values[is_event.argmax()] > middle.value
        expression = s.Condition(">" if is_higher else "<", (operand, middle))
    return NumericVariable(
        name=name,
        expression=expression,
        sources=sources(operand),
        values=is_event.astype(np.float64)[:, None],
    )


def event_text(outcome: NumericVariable) -> str:
    """Write the event as a condition in the formula language."""
    event = outcome.expression
    return variable_text(
        event if isinstance(event, s.Condition) else s.Condition("==", (event, s.Number(1)))
    )


def _require_two(outcome: s.Expression, count: int, first: list[str]) -> None:
    name = variable_name(outcome)
    if count == 1:
        raise ModelError(
            f"The outcome {name!r} is {first[0]} in all analysed rows, so there is nothing to "
            "explain. Choose an outcome that varies."
        )
    if count > 2:
        shown = some(first, most=6) if count <= 6 else ", ".join(first[:3]) + ", ..."
        value = first[min(count, 6) - 1].replace("'", '"')
        raise FormulaError(
            f"A logistic model needs an outcome with two values, and {name!r} has {count:,} "
            f"({shown}). If some stand for no answer, name them with --missing. Otherwise say what "
            f"counts as the event, as in I({variable_text(outcome)} == {value}), or leave out "
            "--family."
        )
