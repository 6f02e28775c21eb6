"""Answers in words as scores, by a known ladder or the user's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from twicefit.formulas.data.table import Column, FactorColumn
from twicefit.formulas.language.syntax import Expression, Name

from .columns import amounts
from .doubts.no_answer import says_no_answer
from .ladders import ladder_of
from .preparation import Items, Preparation


@dataclass(frozen=True, kw_only=True)
class AnswerScores:
    """The score of each answer in words."""

    steps: Mapping[float, str]
    """From the lowest, whether or not anyone chose it."""
    scores: Mapping[str, float]
    """By answer, as the data spell it."""
    no_answers: tuple[str, ...]
    """Those such as "Don't know", which are taken as missing."""

    @classmethod
    def of(
        cls, columns: Sequence[FactorColumn], given: Sequence[str] = (), first: float = 1
    ) -> Self | None:
        """Find a known ladder for all these columns, unless the steps are `given`."""
        answers = list(dict.fromkeys(level for column in columns for level in column.levels))
        places = {_key(step): place for place, step in enumerate(given)}
        blanks = [each for each in answers if says_no_answer(each) and _key(each) not in places]
        if not given:
            if not (ladder := ladder_of(each for each in answers if each not in blanks)):
                return None
            given = ladder.steps
            places = {_key(answer): score - 1 for answer, score in ladder.scores.items()}
        return cls(
            steps={first + place: step for place, step in enumerate(given)},
            scores={each: first + places[_key(each)] for each in answers if _key(each) in places},
            no_answers=tuple(blanks),
        )

    def unscored(self, column: FactorColumn) -> list[str]:
        return [each for each in column.levels if each not in (*self.scores, *self.no_answers)]

    def applied(self, column: FactorColumn) -> FactorColumn:
        levels = [level for level in column.levels if level in self.scores]
        places = [levels.index(each) if each in self.scores else -1 for each in column.levels]
        return replace(
            column,
            codes=np.array([*places, -1])[column.codes],
            levels=tuple(levels),
            numbers=tuple(float(self.scores[level]) for level in levels),
        )


def wordings_of(
    columns: Mapping[str, Column], variables: Sequence[Expression], preparation: Preparation
) -> dict[str, AnswerScores]:
    """Find scores for the worded columns that serve as numbers. A scale scores its own items."""
    expressions = [*variables, *(criterion.condition for criterion in preparation.criteria)]
    expressions += [one for one in preparation.definitions.values() if not isinstance(one, Items)]
    # In post - pre, an answer must count the same in both, whichever steps went unused in each.
    partners: dict[str, dict[str, Column]] = {}
    for expression in expressions:
        uses = [use for use in preparation.uses_of_file(expression) if not isinstance(use, Name)]
        counted = {name: columns[name] for use in uses for name in amounts(use)}
        for name in counted:
            partners.setdefault(name, {}).update(counted)
    wordings = {}
    for column in in_words([columns[name] for name in partners]):
        together = in_words(list(partners[column.name].values()))
        if wording := AnswerScores.of(together) or AnswerScores.of([column]):
            wordings[column.name] = wording
    return wordings


def in_words(columns: Sequence[Column]) -> list[FactorColumn]:
    """Return those columns that have no numbers."""
    return [each for each in columns if isinstance(each, FactorColumn) and each.numbers is None]


def _key(answer: str) -> str:
    return " ".join(answer.casefold().split())
