"""A formula with its reference levels, before any row is read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from twicefit.formulas.common.choices import ModelFamily
from twicefit.formulas.common.errors import FormulaError, nearest
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.terms import Formula, parse_formula
from twicefit.formulas.language.trees import as_number, quoted, variable_name


@dataclass(frozen=True, kw_only=True)
class Specification:
    formula: Formula
    predictors: Mapping[str, s.Expression]
    """The formula's variables in order, by unique name, with their reference levels."""
    event: s.AsFactor | None = None
    """The outcome of a logistic model, as a factor whose second level is the event."""

    @property
    def expressions(self) -> tuple[s.Expression, ...]:
        """All that a sample must supply."""
        return (
            self.event or as_number(self.formula.outcome),
            *self.predictors.values(),
            *self.formula.groups,
        )


def specify(
    formula: str,
    columns: Iterable[str],
    *,
    then: Sequence[str] = (),
    reference: Mapping[str, str] = {},
    family: ModelFamily = "gaussian",
) -> Specification:
    """`reference` gives levels by column or variable, and makes a numeric one a factor."""
    parsed = parse_formula(formula, columns, then)
    names = unique_names(variable_name(expression) for expression in parsed.variables.values())
    predictors = dict(zip(names, parsed.variables.values(), strict=True))
    if family == "gaussian":
        return Specification(formula=parsed, predictors=_with_references(predictors, reference))
    if parsed.absorbed:
        raise FormulaError(
            "Fixed effects after '|' cannot be absorbed in a logistic model, whose estimates they "
            "would bias. Enter a few large groups as factor(COL), or leave out --family for a "
            "linear probability model."
        )
    outcome = parsed.outcome
    event = outcome if isinstance(outcome, s.AsFactor) else s.AsFactor(outcome)
    name = variable_name(event.operand)
    if name in reference:
        event = replace(event, reference=str(reference[name]))
    others = {key: level for key, level in reference.items() if key != name}
    return Specification(
        formula=parsed, predictors=_with_references(predictors, others), event=event
    )


def unique_names(names: Iterable[str]) -> list[str]:
    """Tell apart, say, the transform log(x) and a column called "log(x)"."""
    found: dict[str, None] = {}
    for name in names:
        while name in found:
            name = quoted(name, "`")
        found[name] = None
    return list(found)


def _with_references(
    predictors: Mapping[str, s.Expression], reference: Mapping[str, str]
) -> dict[str, s.Expression]:
    result = dict(predictors)
    for key, level in reference.items():
        wrappers = [
            name
            for name, expression in predictors.items()
            if isinstance(expression, s.AsFactor) and expression.operand == s.Name(key)
        ]
        if not wrappers and key not in predictors:
            raise FormulaError(
                f"A reference level was given for {key!r}, which is not a predictor. "
                + nearest(key, predictors, kind="predictors")
            )
        for name in wrappers or [key]:
            old = result[name]
            factor = old if isinstance(old, s.AsFactor) else s.AsFactor(old)
            if factor.reference not in (None, str(level)):
                raise FormulaError(
                    f"{key!r} was given two reference levels, {factor.reference!r} and {level!r}. "
                    "Give one."
                )
            result[name] = replace(factor, reference=str(level))
    return result
