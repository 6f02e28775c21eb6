"""Choosing the analysed rows: those that meet the criteria, are complete, and have weight."""

from collections.abc import Mapping, Sequence

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats, Integers
from twicefit.formulas.common.errors import DataError, FormulaError, ModelError, some
from twicefit.formulas.data.rows import at_rows, is_missing
from twicefit.formulas.data.table import Column, FactorColumn, NumericColumn, Table
from twicefit.formulas.language.evaluation import (
    Evaluator,
    UndefinedError,
    n_rows,
    numbers,
    rows_text,
)
from twicefit.formulas.language.groupings import Grouping, groupings_text
from twicefit.formulas.language.row_values import RowEvaluator, RowValues
from twicefit.formulas.language.syntax import Expression, Name
from twicefit.formulas.language.trees import expression_text, sources

from .columns import amounts, used_columns
from .factors import observed
from .groups import singletons
from .preparation import Criterion, Items, Preparation
from .recipes import Recipes, refuse_undefined
from .records import Exclusion, Reason, Sample
from .scale_questions import scale_question
from .scales import ScoredScale
from .scoring import keyed_answers
from .variables import FactorVariable, NumericVariable
from .worded import AnswerScores, in_words

_UNPREPARED = Preparation()


class _Selection:
    """The rows that are still in, and why each other one is out."""

    def __init__(self, n_read: int) -> None:
        self.is_kept = np.ones(n_read, dtype=bool)
        self.exclusions: list[Exclusion] = []

    def exclude(self, reason: Reason, is_out: Flags, criterion: Criterion | None = None) -> None:
        positions = np.flatnonzero(self.is_kept & is_out)
        if len(positions) or reason == "not met":
            exclusion = Exclusion(reason=reason, row_numbers=positions + 1, criterion=criterion)
            self.exclusions.append(exclusion)
            self.is_kept[positions] = False


def select_sample(
    table: Table,
    expressions: Sequence[Expression],
    *,
    weights: str | None = None,
    clusters: Sequence[str] = (),
    absorbed: Sequence[Grouping] = (),
    preparation: Preparation = _UNPREPARED,
) -> Sample:
    """Return the one sample for every model that is made of these outcomes and predictors.

    First the columns are gathered, then each rule in turn excludes rows from those that are left.
    """
    defined = preparation.definitions
    wanted = [*expressions, *preparation.complete]
    if preparation.sort is not None:
        wanted.append(Name(preparation.sort))
    uses = [use for e in (*wanted, *preparation.expressions) for use in preparation.uses_of_file(e)]
    read, source = used_columns(
        table,
        uses,
        weights=None if weights in defined else weights,
        clusters=[name for name in clusters if name not in defined],
    )
    wordings = _score_words(read, wanted, preparation)

    selection, recipes = _Selection(n_rows(read)), Recipes(preparation)
    if preparation.duplicates == "drop":
        from .doubts.duplicates import repeated_rows  # It loads pandas.

        selection.exclude("duplicate", repeated_rows(table))
    values = recipes.extended(read, defined, selection.is_kept.copy())
    for criterion in preparation.criteria:
        needed = preparation.behind(sources(criterion.condition))
        recipes.check_ranges(values, needed, selection.is_kept)
        _apply(selection, criterion, values)
    is_eligible = selection.is_kept.copy()
    recipes.check_ranges(values, defined, is_eligible)
    everything = read | {name: values[name].column for name in defined}
    scales = tuple(
        ScoredScale.of(name, scoring, keyed_answers(scoring, everything), is_eligible)
        for name, scoring in recipes.scorings.items()
    )

    names = [*(name for each in wanted for name in sources(each)), weights, *clusters]
    columns = {name: everything[name] for name in names if name is not None}
    gaps = {
        name: values[name].is_absent if name in defined else is_missing(column)
        for name, column in columns.items()
    }
    missing = _exclude_incomplete(selection, gaps)
    for name in defined.keys() & columns.keys():
        refuse_undefined(repr(name), values[name].is_undefined & selection.is_kept)
    if weights is not None:
        _exclude_weightless(selection, columns[weights])
    if absorbed:
        _exclude_singletons(selection, absorbed, columns)

    kept = np.flatnonzero(selection.is_kept)
    if preparation.sort is not None:
        kept = kept[np.argsort(_sort_keys(columns[preparation.sort])[kept], kind="stable")]
    analysed = _take(columns, kept) if selection.exclusions or preparation.sort else columns
    doubted = () if table.settings.as_is else scales
    asked = (scale_question(scale, read, everything, is_eligible) for scale in doubted)
    return Sample(
        source=source,
        columns=analysed,
        row_numbers=kept + 1,
        weights=None if weights is None else _weights(analysed[weights]),
        clusterings=tuple(_clusters(analysed[name]) for name in clusters),
        exclusions=tuple(selection.exclusions),
        excluded_columns=_take(columns, np.flatnonzero(is_eligible & ~selection.is_kept)),
        missing=missing,
        preparation=preparation,
        statistics=recipes.statistics,
        every_column=everything,
        scales=scales,
        wordings=wordings,
        questions=tuple(filter(None, asked)),
    )


def _score_words(
    read: dict[str, Column], expressions: Sequence[Expression], preparation: Preparation
) -> dict[str, AnswerScores]:
    """Give numbers to the worded columns that serve as such. A scale scores its own items."""
    counted = [*expressions, *(criterion.condition for criterion in preparation.criteria)]
    counted += [each for each in preparation.definitions.values() if not isinstance(each, Items)]
    uses = [use for each in counted for use in preparation.uses_of_file(each)]
    names = dict.fromkeys(n for use in uses if not isinstance(use, Name) for n in amounts(use))
    wordings = {}
    for column in in_words([read[name] for name in names]):
        if wording := AnswerScores.of([column]):
            wordings[column.name], read[column.name] = wording, wording.applied(column)
    return wordings


def _apply(selection: _Selection, criterion: Criterion, values: Mapping[str, RowValues]) -> None:
    text, n_left = expression_text(criterion.condition), int(selection.is_kept.sum())
    try:
        found = RowEvaluator(values, selection.is_kept.copy()).truth(criterion.condition)
    except FormulaError as error:
        raise FormulaError(f"In the condition {text}: {error}") from None
    refuse_undefined(f"Part of the condition {text}", found.is_undefined & selection.is_kept)
    is_unknown = found.is_absent & selection.is_kept
    selection.exclude("not met", numbers(found.column) == 0, criterion)
    selection.exclude("unknown", is_unknown, criterion)
    if n_left and not selection.is_kept.any():
        left = "" if n_left == len(is_unknown) else " that were still in"
        unknown = f"; it is unknown in {is_unknown.sum():,}" if is_unknown.any() else ""
        spans = [_span(values[name].column) for name in sources(criterion.condition)]
        raise ModelError(
            f"None of the {n_left:,} rows{left} meets {text}{unknown}. {''.join(spans[:3])}A "
            "condition says which rows to keep: check it."
        )


def _span(column: Column) -> str:
    if isinstance(column, FactorColumn) or column.is_date or is_missing(column).all():
        return ""
    low, high = np.nanmin(column.values), np.nanmax(column.values)
    return f"In the data, {column.name!r} runs from {low:g} to {high:g}. "


def _sort_keys(column: Column) -> Floats:
    if isinstance(column, FactorColumn) and column.numbers is None:
        raise DataError(
            f"The rows cannot be put in the order of {column.name!r}, which holds text. Name a "
            "column of numbers or dates."
        )
    return numbers(column)


def excluded_values(sample: Sample, expression: Expression) -> Floats:
    """Return a model's variable where it can be computed in the rows that are out for a gap."""
    rows = {name: sample.excluded_columns[name] for name in sources(expression)}
    gaps = np.logical_or.reduce([is_missing(column) for column in rows.values()])
    rows = _take(rows, np.flatnonzero(~gaps))
    evaluator = Evaluator(sample.columns)
    while n_rows(rows):
        try:
            return evaluator.values(expression, rows)
        except UndefinedError as undefined:
            rows = _take(rows, np.delete(np.arange(n_rows(rows)), undefined.positions))
    return np.empty(0)


def weight_values(column: Column, among: Flags | bool = True) -> Floats:
    """Return a column's values, which must be fit to be weights `among` those rows."""
    if not isinstance(column, NumericColumn) and column.numbers is None:
        raise DataError(f"The weights, {column.name!r}, are text. Name a column of numbers.")
    values = numbers(column)
    if (is_unfit := among & ((values < 0) | np.isinf(values))).any():
        raise DataError(
            f"The weights, {column.name!r}, are negative or infinite in "
            f"{rows_text(np.flatnonzero(is_unfit) + 1)}. Correct or remove those rows."
        )
    return values


def _exclude_incomplete(selection: _Selection, gaps: Mapping[str, Flags]) -> dict[str, int]:
    """Return the number of gaps in each column that has any."""
    n_left = int(np.count_nonzero(selection.is_kept))
    is_incomplete = np.zeros_like(selection.is_kept)
    missing = {}
    for name, is_gap in gaps.items():
        if count := int(np.count_nonzero(is_gap & selection.is_kept)):
            missing[name] = count
            is_incomplete |= is_gap
    selection.exclude("missing values", is_incomplete)
    if not selection.is_kept.any():
        raise _no_rows(n_left, missing)
    return missing


def _exclude_weightless(selection: _Selection, weights: Column) -> None:
    selection.exclude("zero weight", weight_values(weights, selection.is_kept) == 0)
    if not selection.is_kept.any():
        raise ModelError(f"Every complete row has a weight of 0. Check {weights.name!r}.")


def _exclude_singletons(
    selection: _Selection, absorbed: Sequence[Grouping], columns: Mapping[str, Column]
) -> None:
    """They say nothing about any slope, and would count as evidence in clustered errors."""
    selection.exclude("singleton", singletons(absorbed, columns, selection.is_kept))
    if not selection.is_kept.any():
        raise ModelError(
            f"No group of{groupings_text(absorbed).removeprefix(' |')} is left with two rows, so "
            "nothing varies within one. Absorb a column whose values repeat, such as the firm or "
            "the person."
        )


def _take(columns: Mapping[str, Column], rows: Integers) -> dict[str, Column]:
    return {name: at_rows(column, rows) for name, column in columns.items()}


def _no_rows(n_read: int, missing: Mapping[str, int]) -> ModelError:
    if not n_read:
        return ModelError("The data have no rows. Check the file, and the sheet if it has several.")
    worst = sorted(missing, key=lambda name: -missing[name])
    return ModelError(
        f"None of the {n_read:,} rows is complete: "
        f"{some(f'{name!r} is missing in {missing[name]:,}' for name in worst)}. Leave out the "
        "columns with the most gaps."
    )


def _weights(column: Column) -> NumericVariable:
    name, values = column.name, numbers(column)[:, np.newaxis]
    return NumericVariable(name=name, expression=Name(name), sources=(name,), values=values)


def _clusters(column: Column) -> FactorVariable:
    name, (levels, codes) = column.name, observed(column)
    if len(levels) == 1:
        raise ModelError(
            f"{name!r} puts all the analysed rows in one cluster, and clustered errors need at "
            "least two. Cluster by another column, or not at all."
        )
    return FactorVariable(
        name=name, expression=Name(name), sources=(name,), levels=tuple(levels), codes=codes
    )
