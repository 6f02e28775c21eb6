"""Choosing the analysed rows: those that meet the criteria, are complete, and have weight."""

from collections.abc import Mapping, Sequence

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import DataError, ModelError
from twicefit.formulas.data.rows import is_missing, take
from twicefit.formulas.data.table import Column, FactorColumn, Table
from twicefit.formulas.language.evaluation import (
    Evaluator,
    UndefinedError,
    n_rows,
    numbers,
)
from twicefit.formulas.language.groupings import Grouping
from twicefit.formulas.language.syntax import Expression, Name
from twicefit.formulas.language.trees import sources

from .columns import used_columns
from .exclusions import Selection
from .factors import observed
from .preparation import Preparation
from .recipes import Recipes, refuse_undefined
from .records import Sample
from .scale_questions import scale_question
from .scales import ScoredScale
from .scoring import keyed_answers
from .variables import FactorVariable, NumericVariable
from .worded import in_words, wordings_of

_UNPREPARED = Preparation()


def select_sample(
    table: Table,
    expressions: Sequence[Expression],
    *,
    weights: str | None = None,
    clusters: Sequence[str] = (),
    absorbed: Sequence[Grouping] = (),
    preparation: Preparation = _UNPREPARED,
    labelled_levels: Mapping[str, Sequence[str]] = {},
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
    wordings = wordings_of(read, wanted, preparation)
    for column in in_words([read[name] for name in wordings]):
        read[column.name] = wordings[column.name].applied(column)

    selection, recipes = Selection(n_rows(read)), Recipes(preparation)
    if preparation.duplicates == "drop":
        from .doubts.duplicates import repeated_rows  # It loads pandas.

        selection.exclude("duplicate", repeated_rows(table))
    values = recipes.extended(read, defined, selection.is_kept.copy())
    for criterion in preparation.criteria:
        needed = preparation.behind(sources(criterion.condition))
        recipes.check_ranges(values, needed, selection.is_kept)
        selection.require(criterion, values)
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
    missing = selection.exclude_incomplete(gaps)
    for name in defined:
        if name in columns:
            refuse_undefined(repr(name), values[name].is_undefined & selection.is_kept)
    if weights is not None:
        selection.exclude_weightless(columns[weights])
    if absorbed:
        selection.exclude_singletons(absorbed, columns)

    kept = np.flatnonzero(selection.is_kept)
    if preparation.sort is not None:
        kept = kept[np.argsort(_sort_keys(columns[preparation.sort])[kept], kind="stable")]
    analysed = take(columns, kept) if selection.exclusions or preparation.sort else columns
    asked = []
    if not table.settings.as_is:
        asked = [scale_question(scale, read, everything, is_eligible) for scale in scales]
    return Sample(
        source=source,
        columns=analysed,
        row_numbers=kept + 1,
        weights=None if weights is None else _weights(analysed[weights]),
        clusterings=tuple(_clusters(analysed[name]) for name in clusters),
        exclusions=tuple(selection.exclusions),
        excluded_columns=take(columns, np.flatnonzero(is_eligible & ~selection.is_kept)),
        missing=missing,
        preparation=preparation,
        statistics=recipes.statistics,
        every_column=everything,
        scales=scales,
        wordings=wordings,
        questions=tuple(filter(None, asked)),
        labelled_levels=labelled_levels,
    )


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
    rows = take(rows, np.flatnonzero(~gaps))
    evaluator = Evaluator(sample.columns)
    while n_rows(rows):
        try:
            return evaluator.values(expression, rows)
        except UndefinedError as undefined:
            rows = take(rows, np.delete(np.arange(n_rows(rows)), undefined.positions))
    return np.empty(0)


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
