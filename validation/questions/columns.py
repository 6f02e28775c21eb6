"""Questions about the columns that a model uses as numbers."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from twicefit.formulas.common.errors import some
from twicefit.formulas.common.questions import Choice, Question
from twicefit.formulas.data.rows import code_numbers
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.language.syntax import Condition, Name
from twicefit.formulas.language.trees import expression_text, layers, number_text, sources
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.columns import amounts
from twicefit.formulas.sample.doubts.codes import far_codes_question, stray_codes_question
from twicefit.formulas.sample.doubts.no_answer import labels_by_code
from twicefit.formulas.sample.preparation import Preparation, parts_of
from twicefit.formulas.sample.variables import NumericVariable, Variable
from twicefit.validation.assumptions.grading import share_test
from twicefit.validation.assumptions.residuals import Residuals, inverse_root

_MOST_CODES = 6
_LEAST_ROWS_A_CODE = 3
_LEAST_GAIN, _LEAST_GAIN_OVER_LINE, _STRONG_EVIDENCE = 0.1, 3.0, 0.001


def column_questions(
    model: Model, residuals: Residuals | None, settings: ReadSettings
) -> list[Question]:
    """Return at most one question about each of the file's columns."""
    sample, variables = model.sample, (model.outcome, *model.variables)
    items = {item for scale in sample.scales for item in scale.scoring.items.is_reversed}
    questions = []
    for name in _used_as_amounts(model):
        whole, column = sample.every_column[name], sample.columns.get(name)
        uses = [variable for variable in variables if name in variable.sources]
        is_counted = name in items or any(isinstance(use, NumericVariable) for use in uses)
        if is_counted and (labels := labels_by_code(whole)):
            whole = NumericColumn(name=name, values=code_numbers(whole), value_labels=labels)
        if name in sample.derived or not isinstance(whole, NumericColumn):
            continue
        kept = [*settings.for_column(name).keep, *_singled_out(name, sample.preparation)]
        # Any function of the column, even as.numeric(), says that it is an amount.
        is_bare = [use.expression for use in uses] == [Name(name)] and uses[0] is not model.outcome
        # Any row's answer to an item can set its scale's range.
        is_whole = name in items or sample.n == len(whole.values)
        counting = whole.values if is_whole else whole.values[sample.row_numbers - 1]
        question = far_codes_question(whole, counting, kept)
        if isinstance(column, NumericColumn) and is_bare and name not in settings.numeric:
            question = stray_codes_question(column, kept) or question
            if residuals and not question:
                question = _groups_question(column, uses[0], residuals)
        if question:
            questions.append(question)
    return questions


def _used_as_amounts(model: Model) -> list[str]:
    """List the columns in which a code would count as a number, directly or by a definition."""
    sample, variables = model.sample, (model.outcome, *model.variables)
    preparation = sample.preparation
    in_model = {name for one in (*variables, *sample.clusterings) for name in one.sources}
    conditions = [criterion.condition for criterion in preparation.criteria]
    in_conditions = [name for condition in conditions for name in sources(condition)]
    behind = preparation.behind([*sample.columns, *in_conditions, *(s.name for s in sample.scales)])
    parts = [
        part for name, each in sample.derived.items() if name in behind for part in parts_of(each)
    ]
    expressions = [*(variable.expression for variable in variables), *conditions, *parts]
    counted = [name for expression in expressions for name in amounts(expression)]
    return list(dict.fromkeys([*counted, *(n for n in sample.columns if n not in in_model)]))


def _singled_out(name: str, preparation: Preparation) -> Iterator[str]:
    """Yield the codes that a definition has seen to, as ifelse(x == 99, 0, x) has."""
    for expression in preparation.expressions:
        for part in chain.from_iterable(layers(expression)):
            match part:
                case Condition("==" | "!=" | "%in%", (Name(column), *codes)) if column == name:
                    yield from map(expression_text, codes)


def _groups_question(
    column: NumericColumn, variable: Variable, residuals: Residuals
) -> Question | None:
    """Ask about the codes 1, 2, 3... if a line through their means explains next to nothing."""
    first, last = column.values.min(), column.values.max()
    if first not in (0, 1) or not 3 <= last - first + 1 <= _MOST_CODES:
        return None
    codes = (column.values - first).astype(np.intp)
    if (codes + first != column.values).any() or np.bincount(codes).min() < _LEAST_ROWS_A_CODE:
        return None

    # What an indicator for each code would add, from its part that the model does not span.
    basis, weighted = residuals.rows.basis, residuals.weighted
    lengths = np.sqrt(np.bincount(codes, weighted(weighted(np.ones(residuals.n)))))
    totals = np.bincount(codes, weighted(residuals.unit)) / lengths
    if totals @ totals < _LEAST_GAIN / 10 * residuals.n:  # Spares most columns the work below.
        return None
    spanned = np.array([np.bincount(codes, weighted(one)) for one in basis.T]) / lengths
    root = inverse_root(np.eye(len(lengths)) - spanned.T @ spanned)
    scores = totals @ root
    gain, df = float(scores @ scores) / residuals.n, len(scores)
    if gain < _LEAST_GAIN or residuals.df <= df:
        return None
    if share_test(gain, df, residuals.df - df).p_value >= _STRONG_EVIDENCE:
        return None
    if gain < _LEAST_GAIN_OVER_LINE * _share_of_line(variable, residuals):
        return None
    listed = some((number_text(first + code) for code in range(len(lengths))), most=_MOST_CODES)
    return Question(
        f"{column.name!r} has only the values {listed}, and explains far more as groups than as a "
        "straight line. Are its values groups or amounts?",
        (
            Choice("they are codes for groups", {"reference": {column.name: number_text(first)}}),
            Choice("they are amounts", {"numeric": [column.name]}),
        ),
    )


def _share_of_line(variable: Variable, residuals: Residuals) -> float:
    """Return the sum of squares of the variable's terms, over that of the residuals."""
    rows, fit = residuals.rows, residuals.fit
    is_own = [variable in column.term.variables for column in fit.estimable]
    directions = np.linalg.qr(rows.to_coefficients[is_own].T)[0]
    weights = residuals.model.sample.weights
    roots = 1.0 if weights is None else np.sqrt(weights.values[:, 0])
    effects = (rows.fitted * roots) @ rows.basis @ directions
    return float(effects @ effects / (rows.weighted_residuals @ rows.weighted_residuals))
