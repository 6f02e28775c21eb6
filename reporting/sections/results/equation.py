"""The fitted equation."""

from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.inference.predictors import is_zero_one
from twicefit.formulas.language import syntax as s
from twicefit.formulas.model.records import DesignColumn
from twicefit.formulas.sample.variables import FactorVariable, Variable
from twicefit.reporting.document.text import Text, Words, join, say, styled
from twicefit.reporting.style import apa

from .voice import Voice

_MOST_IN_EQUATION = 18
_LONGEST_UNBROKEN = 36
_EXACT_DIGITS = 10


def equation(voice: Voice) -> Text:
    step, parts = voice.findings.steps[-1], list[Words]()
    leeways = voice.findings.equation_leeway
    for column, row, leeway in zip(_in_equation(voice), step.coefficients, leeways, strict=False):
        number = _coefficient(abs(row.estimate) if parts else row.estimate, row, leeway)
        part = " × ".join([number, *_factors(voice, column)])
        if parts:
            part = f"{apa.MINUS if row.estimate < 0 else '+'} {part}"
        parts.append(styled(part, "nobreak") if len(part) <= _LONGEST_UNBROKEN else part)
    if len(parts) < len(step.columns):
        parts.append("+ …")
    parts += [f"+ {name} effect" for name in voice.absorbed]
    return f"Predicted {voice.modelled} = " + join(parts)


def _coefficient(size: float, row: Estimate, leeway: float) -> str:
    """Round as in the table, unless a large column, such as a year squared, needs more digits."""
    places = apa.estimate_decimals(row)
    if not leeway:
        return apa.precise(size, _EXACT_DIGITS)
    while abs(round(size, places) - size) > leeway:
        places += 1
    return apa.nonzero(size, places)


def equation_lead(voice: Voice) -> Text:
    shown = _in_equation(voice)
    has_brackets = any(_is_condition(voice, v) for column in shown for v in column.term.variables)
    sources = (name for column in shown for v in column.term.variables for name in v.sources)
    has_dates = any(voice.names.is_date(name) for name in sources)
    keys = []
    if has_brackets:
        keys.append("a bracket is 1 if it applies and 0 otherwise")
    if has_dates:
        keys.append(f"a date is the number of days since {apa.date(0)}")
    where = f", where {', and '.join(keys)}," if keys else ""
    verb = "is" if shown == voice.findings.steps[-1].columns else "begins"
    return say("The fitted equation{where} {verb}:", where=where, verb=verb)


def _in_equation(voice: Voice) -> tuple[DesignColumn, ...]:
    columns = voice.findings.steps[-1].columns
    return columns if len(columns) <= _MOST_IN_EQUATION else columns[: _MOST_IN_EQUATION // 3]


def _is_condition(voice: Voice, variable: Variable) -> bool:
    return isinstance(variable, FactorVariable) or (
        is_zero_one(variable.values[:, 0]) and voice.names.speaks_for_itself(variable)
    )


def _factors(voice: Voice, column: DesignColumn) -> list[str]:
    factors = []
    for variable, part in zip(column.term.variables, column.parts, strict=True):
        name = voice.names.part(variable, part)
        if _is_condition(voice, variable):
            name = f"[{name}]"
        elif isinstance(variable.expression, s.Arithmetic) and variable.expression.operator in "+-":
            name = f"({name})"
        factors.append(name)
    return factors
