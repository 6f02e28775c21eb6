"""A specification and a sample to models: the one way in for both engines."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.data.table import Table
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.evaluation import Evaluator, UndefinedError
from twicefit.formulas.language.groupings import Grouping
from twicefit.formulas.language.trees import sources, variable_name
from twicefit.formulas.sample.factors import factor_variable, is_factor
from twicefit.formulas.sample.groups import groups_of, is_nested
from twicefit.formulas.sample.records import Sample
from twicefit.formulas.sample.selection import select_sample
from twicefit.formulas.sample.variables import NumericVariable, Variable

from .bases import Bases, with_knots
from .coding import design_columns, every_level
from .events import event_variable
from .fixed_effects import FixedEffects
from .records import INTERCEPT, Model, Term
from .size import check_products, check_size
from .specification import Specification, specify, unique_names


def bind(
    formula: str,
    table: Table,
    *,
    then: Sequence[str] = (),
    weights: str | None = None,
    cluster: str | Sequence[str] | None = None,
    reference: Mapping[str, str] = {},
) -> tuple[Model, ...]:
    """Go from a table to models in one call, for a formula that has a sample to itself."""
    specification = specify(formula, table.names, then=then, reference=reference)
    clusters = [cluster] if isinstance(cluster, str) else cluster or ()
    sample = select_sample(
        table,
        specification.expressions,
        weights=weights,
        clusters=clusters,
        absorbed=specification.formula.absorbed,
    )
    return bind_to_sample(specification, sample)


def bind_to_sample(specification: Specification, sample: Sample) -> tuple[Model, ...]:
    """Return a model for the formula and one for each later step.

    The sample must have been selected for this specification's expressions, among any others.
    """
    parsed, predictors = specification.formula, specification.predictors
    evaluator = Evaluator(sample.columns)
    if specification.event:
        with _naming_rows(variable_name(parsed.outcome), sample):
            outcome = event_variable(specification.event, evaluator)
    else:
        outcome = _outcome(parsed.outcome, evaluator, sample)

    # Factors come first: their levels settle the design's size before any basis is computed.
    placed = dict(zip(parsed.variables, predictors.items(), strict=True))
    factors = {}
    for position, (name, expression) in placed.items():
        if is_factor(expression, sample.columns):
            with _naming_rows(name, sample):
                factors[position] = factor_variable(
                    name, expression, evaluator, sample.labelled_levels
                )
    layout = parsed.steps[-1].terms
    flags = every_level(layout, factors)
    absorbed = _fixed_effects(parsed.absorbed, sample)
    check_size(parsed, flags, factors, sample, absorbed)
    variables: dict[int, Variable] = {
        position: factors.get(position) or _numeric(name, expression, evaluator, sample)
        for position, (name, expression) in placed.items()
    }

    members = [tuple(variables[position] for position in term) for term in layout]
    term_names = unique_names(
        ":".join(v.name for v in term) if term else INTERCEPT for term in members
    )
    terms = tuple(
        Term(name=name, variables=term, every_level=flag)
        for name, term, flag in zip(term_names, members, flags, strict=True)
    )
    check_products(terms)
    columns = design_columns(terms)
    models = []
    for step in parsed.steps:
        # The intercept has settled the factors' coding, and gives way to the fixed effects.
        own = terms[1 if absorbed else 0 : len(step.terms)]
        included = set(own)
        own_columns = tuple(column for column in columns if column.term in included)
        models.append(
            Model(
                formula=step.text,
                sample=sample,
                outcome=outcome,
                terms=own,
                columns=own_columns,
                absorbed=absorbed,
                family="binomial" if specification.event else "gaussian",
            )
        )
    return tuple(models)


def with_sum_coding(model: Model) -> Model:
    """Return the same model with contrasts that sum to zero, as type III tests need."""
    return replace(model, coding="sum")


def _fixed_effects(groupings: Sequence[Grouping], sample: Sample) -> FixedEffects | None:
    if not groupings:
        return None
    known = {clusters.sources: clusters for clusters in sample.clusterings}
    factors = tuple(known.get(names) or groups_of(names, sample.columns) for names in groupings)
    nested = (f for f in factors if any(is_nested(f, each) for each in sample.clusterings))
    return FixedEffects(factors=factors, nested=tuple(nested))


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
