"""What only the analyst knows about a scale. Each answer is the whole scale, declared again."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from twicefit.formulas.common.arrays import Flags
from twicefit.formulas.common.errors import some
from twicefit.formulas.common.questions import Choice, Question
from twicefit.formulas.data.settings import for_one_column
from twicefit.formulas.data.table import Column, NumericColumn
from twicefit.formulas.language.declarations import item_text
from twicefit.formulas.language.trees import number_text

from .doubts.codes import far_codes
from .reliability import opposed
from .scales import ScoredScale
from .scoring import given_answers

_LEAST_SPAN = 3


def scale_question(
    scale: ScoredScale, in_file: Mapping[str, Column], columns: Mapping[str, Column], is_kept: Flags
) -> Question | None:
    """One at a time, since each answer replaces the declaration."""
    return (
        _stray_question(scale, in_file)
        or _keys_question(scale)
        or _range_question(scale, columns, is_kept)
    )


def _range_question(
    scale: ScoredScale, columns: Mapping[str, Column], is_kept: Flags
) -> Question | None:
    """Excluded rows, such as a pilot's, must not decide unseen how an answer is reversed."""
    scoring = scale.scoring
    if scoring.range_source != "answers" or not any(scoring.items.is_reversed.values()):
        return None
    answers = given_answers(scoring, columns)[is_kept]
    if np.isnan(answers).all():
        return None
    low, high = float(np.nanmin(answers)), float(np.nanmax(answers))
    if low == high or low + high == scoring.low + scoring.high:
        return None
    return Question(
        f"The answers to the scale {scale.name!r} run from {scoring.low:g} to {scoring.high:g}, "
        f"but only from {low:g} to {high:g} in the rows that are kept. Within which range is an "
        "item to be reversed?",
        (
            _choice("the excluded rows had other answers to choose from", scale, range=(low, high)),
            _choice("an end merely went unused", scale, range=(scoring.low, scoring.high)),
        ),
    )


def _keys_question(scale: ScoredScale) -> Question | None:
    items = scale.scoring.items
    if items.declared.keys or not len(scale.answers):
        return None
    # A code such as -99, which is asked about elsewhere, must not pass for a direction.
    limits = np.quantile(scale.answers, [0.1, 0.9], axis=0)
    reach = np.maximum(limits[1] - limits[0], _LEAST_SPAN)
    is_usual = (scale.answers >= limits[0] - 2 * reach) & (scale.answers <= limits[1] + 2 * reach)
    is_opposed, correlations = opposed(scale.answers[is_usual.all(axis=1)])
    if not is_opposed.any():
        return None
    names = list(items.is_reversed)
    against = [names[place] for place in np.flatnonzero(is_opposed)]
    others = [name for name in names if name not in against]

    def turning(turned: list[str]) -> Choice:
        keyed = [item_text(name, items.is_reversed[name] != (name in turned)) for name in names]
        subject = some(turned, most=8) + (" is" if len(turned) == 1 else " are")
        return _choice(f"{subject} to be scored the other way round", scale, items=tuple(keyed))

    evidence = some(
        (f"{name!r} (r = {correlations[names.index(name)]:.2f})" for name in against), most=8
    )
    verb = "runs" if len(against) == 1 else "run"
    return Question(
        f"In the scale {scale.name!r}, {evidence} {verb} against the other items. Which way is "
        "each to be scored?",
        (
            turning(against),
            turning(others),
            _choice("the items are right as they are", scale, keys="checked"),
        ),
    )


def _stray_question(scale: ScoredScale, in_file: Mapping[str, Column]) -> Question | None:
    """A slip such as 55 for 5 would set the range, and so spoil every reversed answer."""
    scoring = scale.scoring
    columns = [in_file.get(item) for item in scoring.items.is_reversed]
    answers = {
        column.name: given
        for column in columns
        if isinstance(column, NumericColumn)
        and len(given := column.values[np.isfinite(column.values)])
    }
    if scoring.range_source != "answers" or len(answers) < 2:
        return None
    pooled = np.concatenate(list(answers.values()))
    low, high = np.quantile(pooled, [0.02, 0.98], method="nearest")
    span = high - low
    usual = pooled[(pooled > low - span) & (pooled < high + span)]
    if span < _LEAST_SPAN or len(usual) == len(pooled):
        return None
    strays = [
        (name, number_text(value))
        for name, values in answers.items()
        for value in np.setdiff1d(
            values[(values < usual.min() - span / 2) | (values > usual.max() + span / 2)],
            far_codes(values),
        )
    ]
    if not strays:
        return None
    return Question(
        f"The answers to the scale {scale.name!r} run from {usual.min():g} to {usual.max():g}, "
        f"except for {some(f'{value} in {name!r}' for name, value in strays)}. What is the range?",
        (
            Choice(
                "those values are no answers",
                {"missing": [for_one_column(name, value) for name, value in strays]},
            ),
            _choice("they are real answers", scale, range=(scoring.low, scoring.high)),
        ),
    )


def _choice(meaning: str, scale: ScoredScale, **changes: Any) -> Choice:
    declared = replace(scale.scoring.items.declared, **changes)
    return Choice(meaning, {"scale": {scale.name: str(declared)}})
