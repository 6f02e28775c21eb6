"""Answers in words as scores, by a known ladder or the user's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from twicefit.formulas.data.table import Column, FactorColumn

from .doubts.no_answer import says_no_answer
from .ladders import ladder_of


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


def in_words(columns: Sequence[Column]) -> list[FactorColumn]:
    """Return those columns that have no numbers."""
    return [each for each in columns if isinstance(each, FactorColumn) and each.numbers is None]


def _key(answer: str) -> str:
    return " ".join(answer.casefold().split())
