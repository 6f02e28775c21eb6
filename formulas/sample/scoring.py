"""Finding a scale's response range, and its items' answers as numbers."""

from collections.abc import Mapping, Sequence

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.common.errors import DataError, some
from twicefit.formulas.common.keywords import as_flags
from twicefit.formulas.data.settings import for_one_column
from twicefit.formulas.data.table import Column, FactorColumn, NumericColumn
from twicefit.formulas.language.evaluation import numbers, rows_text
from twicefit.formulas.language.trees import number_text

from .doubts.no_answer import says_no_answer, says_unsure
from .preparation import Items
from .scales import RangeSource, Scoring
from .worded import AnswerScores, in_words


def scoring_of(items: Items, columns: Mapping[str, Column]) -> Scoring:
    declared, own = items.declared, [columns[item] for item in items.is_reversed]
    wording = _wording(items, own)
    if declared.range:
        low, high = declared.range
        return Scoring(items=items, low=low, high=high, range_source="given", wording=wording)
    values = np.array([_values(column, wording) for column in own])
    if np.isnan(values).all():
        raise DataError("No item has an answer. Check the items' names.")
    chosen = [float(np.nanmin(values)), float(np.nanmax(values))]
    labelled = [*wording.steps] if wording else _labelled_codes(own, *chosen)
    low, high = min(chosen + labelled), max(chosen + labelled)
    source: RangeSource = "labels" if {low, high} <= set(labelled) else "answers"
    return Scoring(items=items, low=low, high=high, range_source=source, wording=wording)


def keyed_answers(scoring: Scoring, columns: Mapping[str, Column]) -> Floats:
    """Return a column for each item, reversed where it is to be.

    A row with an answer outside the range has none; `check_range` refuses it unless it is excluded.
    """
    answers = given_answers(scoring, columns)
    answers[_is_outside(scoring, answers).any(axis=1)] = np.nan
    is_reversed = list(scoring.items.is_reversed.values())
    answers[:, is_reversed] = scoring.low + scoring.high - answers[:, is_reversed]
    return answers


def given_answers(scoring: Scoring, columns: Mapping[str, Column]) -> Floats:
    """Return a column for each item, before any reversal."""
    own = [_values(columns[item], scoring.wording) for item in scoring.items.is_reversed]
    return np.array(own, dtype=float).T


def check_range(scoring: Scoring, columns: Mapping[str, Column], among: Flags | bool) -> None:
    for item in scoring.items.is_reversed:
        values = _values(columns[item], scoring.wording)
        if (is_outside := among & _is_outside(scoring, values)).any():
            codes = [number_text(code) for code in np.unique(values[is_outside])]
            flags = as_flags({"missing": [for_one_column(item, code) for code in codes[:5]]})
            raise DataError(
                f"{item!r} is {some(codes)} in {rows_text(np.flatnonzero(is_outside) + 1)}, "
                f"outside the range of {scoring.low:g} to {scoring.high:g}. Correct that or the "
                "range, or leave those rows out with an earlier --where; or, if it stands for no "
                f"answer, add {' '.join(flags)}."
            )


def _is_outside(scoring: Scoring, values: Floats) -> Flags:
    return (values < scoring.low) | (values > scoring.high)


def _values(column: Column, wording: AnswerScores | None) -> Floats:
    if isinstance(column, FactorColumn) and wording and not wording.unscored(column):
        column = wording.applied(column)
    return numbers(column)


def _labelled_codes(columns: Sequence[Column], lowest: float, highest: float) -> list[float]:
    """Return the codes of the answers that were offered, given the extremes of those chosen."""
    codes = {
        code
        for column in columns
        for code, label in column.value_labels.items()
        if not (says_no_answer(label) or says_unsure(label))
    }
    runs: list[list[float]] = []
    for code in sorted(codes):
        if code - 1 in codes:
            runs[-1].append(code)
        else:
            runs.append([code])
    lone = [run[0] for run in runs if len(run) == 1]
    # A run such as 98 and 99, apart from all the answers, is no part of the scale.
    near = [run for run in runs if len(run) > 1 and run[0] <= highest + 1 and run[-1] >= lowest - 1]
    steps = [code for run in near for code in run]
    # Beside a full run, a lone code is a stray. Otherwise it labels an end or the middle.
    return steps if steps and len(steps) + len(lone) > 3 else steps + lone


def _wording(items: Items, columns: Sequence[Column]) -> AnswerScores | None:
    declared, worded = items.declared, in_words(columns)
    if dates := [each.name for each in columns if isinstance(each, NumericColumn) and each.is_date]:
        raise DataError(f"{dates[0]!r} holds dates, which are no answers. Check the items' names.")
    if declared.answers:  # The user's order wins over a file's codes.
        worded = [each for each in columns if isinstance(each, FactorColumn)]
    if not worded:
        return None
    wording = AnswerScores.of(worded, declared.answers, declared.range[0] if declared.range else 1)
    if wording is None:
        answers = dict.fromkeys(level for column in worded for level in column.levels)
        raise DataError(
            f"The answers to {worded[0].name!r} are words whose order is not known: "
            f"{some(map(repr, answers), most=10)}. List them after the items, from the lowest, as "
            "in '; answers=Never|Sometimes|Often'."
        )
    for column in worded:
        if unscored := wording.unscored(column):
            flags = as_flags({"missing": [for_one_column(column.name, unscored[0])]})
            raise DataError(
                f"{column.name!r} holds {some(map(repr, unscored))}, which the answers leave out. "
                f"List every answer; or, for one that stands for no answer, add {next(flags)}."
            )
    if declared.range and max(wording.steps) != declared.range[1]:
        raise DataError(
            f"The answers are taken for {len(wording.steps)} steps, which do not fill the range. "
            "List every step, as in '; answers=Never|Sometimes|Often'."
        )
    return wording
