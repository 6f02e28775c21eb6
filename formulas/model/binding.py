"""Formula text and a table to models: the one way in for both engines."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import prod

import numpy as np

from twicefit.formulas.common.errors import FormulaError, ModelError, nearest, some
from twicefit.formulas.data.table import Table
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.evaluation import Evaluator, UndefinedError
from twicefit.formulas.language.limits import MAX_CELLS, MAX_COLUMNS
from twicefit.formulas.language.terms import Formula, parse_formula
from twicefit.formulas.language.trees import operands, quoted, sources, variable_name
from twicefit.formulas.sample.factors import factor_variable, is_factor
from twicefit.formulas.sample.records import Sample
from twicefit.formulas.sample.selection import select_sample
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable, Variable

from .bases import Bases, width, with_knots
from .coding import design_columns, every_level
from .records import INTERCEPT, Model, Term


def bind(
    formula: str,
    table: Table,
    *,
    then: Sequence[str] = (),
    weights: str | None = None,
    cluster: str | None = None,
    reference: Mapping[str, str] = {},
) -> tuple[Model, ...]:
    """Return a model for the formula and one for each step in `then`, all on the same rows.

    `reference` gives reference levels by column or variable, and makes a numeric one a factor.
    """
    parsed = parse_formula(formula, table.names, then)
    names = _unique(variable_name(expression) for expression in parsed.variables.values())
    predictors = _with_references(
        dict(zip(names, parsed.variables.values(), strict=True)), reference
    )
    sample = _read(table, parsed.outcome, predictors.values(), weights, cluster)
    evaluator = Evaluator(sample.columns)
    outcome = _outcome(parsed.outcome, evaluator, sample)

    # Factors come first: their levels settle the design's size before any basis is computed.
    placed = dict(zip(parsed.variables, predictors.items(), strict=True))
    factors = {}
    for position, (name, expression) in placed.items():
        if is_factor(expression, sample.columns):
            with _naming_rows(name, sample):
                factors[position] = factor_variable(name, expression, evaluator)
    layout = parsed.steps[-1].terms
    flags = every_level(layout, factors)
    _check_size(parsed, flags, factors, sample)
    variables: dict[int, Variable] = {
        position: factors.get(position) or _numeric(name, expression, evaluator, sample)
        for position, (name, expression) in placed.items()
    }

    members = [tuple(variables[position] for position in term) for term in layout]
    term_names = _unique(":".join(v.name for v in term) if term else INTERCEPT for term in members)
    terms = tuple(
        Term(name=name, variables=term, every_level=flag)
        for name, term, flag in zip(term_names, members, flags, strict=True)
    )
    _check_products(terms)
    columns = design_columns(terms)
    models = []
    for step in parsed.steps:
        own = terms[: len(step.terms)]
        included = set(own)
        own_columns = tuple(column for column in columns if column.term in included)
        models.append(
            Model(formula=step.text, sample=sample, outcome=outcome, terms=own, columns=own_columns)
        )
    return tuple(models)


def with_sum_coding(model: Model) -> Model:
    """Return the same model with contrasts that sum to zero, as type III tests need."""
    return replace(model, coding="sum")


def _unique(names: Iterable[str]) -> list[str]:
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
        if not (targets := wrappers or [key] * (key in predictors)):
            raise FormulaError(
                f"A reference level was given for {key!r}, which is not a predictor. "
                + nearest(key, predictors, kind="predictors")
            )
        for name in targets:
            old = result[name]
            factor = old if isinstance(old, s.AsFactor) else s.AsFactor(old)
            if factor.reference not in (None, str(level)):
                raise FormulaError(
                    f"{key!r} was given two reference levels, {factor.reference!r} and {level!r}. "
                    "Give one."
                )
            result[name] = replace(factor, reference=str(level))
    return result


def _read(
    table: Table,
    outcome: s.Expression,
    predictors: Iterable[s.Expression],
    weights: str | None,
    cluster: str | None,
) -> Sample:
    for role, name in (("weights", weights), ("clusters", cluster)):
        if name is not None and name not in table.names:
            raise FormulaError(
                f"{name!r}, named for the {role}, is not a column. "
                + nearest(name, table.names, kind="columns")
            )
    used = [outcome, *predictors]
    used += [] if weights is None else [s.Name(weights)]
    used += [] if cluster is None else [s.AsFactor(s.Name(cluster))]
    names = list(dict.fromkeys(name for expression in used for name in sources(expression)))
    counted = {name for expression in used for name in _maybe_numbers(expression)}
    columns, source = table.read(names, categorical=[name for name in names if name not in counted])
    return select_sample(columns, source, outcome=outcome, weights=weights, cluster=cluster)


def _maybe_numbers(expression: s.Expression) -> Iterator[str]:
    """Yield the columns that serve as more than groups."""
    match expression:
        case s.Name(column):
            yield column
        case s.AsFactor(s.Name()):
            pass
        case s.Condition("==" | "!=" | "%in%", (s.Name(), s.String(), *_)):
            pass
        case _:
            for operand in operands(expression):
                yield from _maybe_numbers(operand)


@contextmanager
def _naming_rows(name: str, sample: Sample) -> Iterator[None]:
    try:
        yield
    except UndefinedError as undefined:
        raise undefined.in_rows(name, sample.row_numbers) from None


def _numeric(
    name: str, expression: s.Expression, evaluator: Evaluator, sample: Sample
) -> NumericVariable:
    with _naming_rows(name, sample):
        if isinstance(expression, s.Spline):
            expression = with_knots(expression, evaluator)
        values = Bases(evaluator).values(expression, sample.columns)
    return NumericVariable(
        name=name, expression=expression, sources=sources(expression), values=values
    )


def _outcome(expression: s.Expression, evaluator: Evaluator, sample: Sample) -> NumericVariable:
    name = variable_name(expression)
    with _naming_rows(name, sample):
        values = evaluator.values(expression, sample.columns)
    low, high = float(values.min()), float(values.max())
    rounding = 0 if isinstance(expression, s.Name) else 4 * np.finfo(float).eps * abs(high)
    if sample.n > 1 and high - low <= rounding:
        raise ModelError(
            f"The outcome {name!r} is {high:g} in all {sample.n:,} analysed rows, so there is "
            "nothing to explain. Choose an outcome that varies."
        )
    return NumericVariable(
        name=name, expression=expression, sources=sources(expression), values=values[:, np.newaxis]
    )


def _check_size(
    formula: Formula,
    flags: Sequence[tuple[bool, ...]],
    factors: Mapping[int, FactorVariable],
    sample: Sample,
) -> None:
    terms, n = formula.steps[-1].terms, sample.n
    sizes = [
        prod(
            len(factors[p].levels) - (not is_full) if p in factors else width(formula.variables[p])
            for p, is_full in zip(term, flag, strict=True)
        )
        for term, flag in zip(terms, flags, strict=True)
    ]
    total, largest = sum(sizes), max(sizes)
    culprit = ":".join(variable_name(formula.variables[p]) for p in terms[sizes.index(largest)])
    share = f" ({_count(largest)} of them for {culprit[:80]!r})" if 1 < largest > total // 3 else ""
    if total > MAX_COLUMNS:
        raise ModelError(
            f"The model has {_count(total)} design columns{share}, and the limit is "
            f"{MAX_COLUMNS:,}. Use fewer interactions, or factors with fewer levels."
        )
    if n * total > MAX_CELLS:
        raise ModelError(
            f"The design has {n:,} rows and {total:,} columns{share}, and the limit is "
            f"{MAX_CELLS:,} cells. Use fewer rows or terms."
        )
    if total < n:
        return
    # Empty cells, as in nested factors, cost no degrees of freedom.
    most = 0
    for term, size in zip(terms, sizes, strict=True):
        cells = set(zip(*(factors[p].codes.tolist() for p in term if p in factors), strict=True))
        each = prod(width(formula.variables[p]) for p in term if p not in factors)
        most += min(size, max(len(cells), 1) * each)
    if most >= n:
        dropped = f" ({sample.n_read - n:,} of {sample.n_read:,} were dropped)"
        raise ModelError(
            f"Too few rows: {n:,} can be analysed{dropped * (sample.n_read > n)}, and a model with "
            f"{total:,} coefficient{'s' * (total > 1)}{share} needs at least {total + 1:,}. Use "
            "more rows or fewer terms."
        )


def _count(number: int) -> str:
    return f"{number:,}" if number < 10**12 else "over a trillion"


def _check_products(terms: Iterable[Term]) -> None:
    peaks: dict[Variable, float] = {}
    for term in terms:
        parts = [v for v in term.variables if isinstance(v, NumericVariable)]
        if len(parts) < 2:
            continue
        for part in parts:
            if part not in peaks:
                peaks[part] = max(1.0, -float(part.values.min()), float(part.values.max()))
        if prod(peaks[part] for part in parts) == np.inf:
            raise ModelError(
                f"The products in {term.name!r} are too large to compute. Rescale "
                f"{some(repr(part.name) for part in parts)}."
            )
