"""How a scale is scored, and what describes it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats

from .preparation import Items
from .reliability import alpha, omega
from .worded import AnswerScores

RangeSource: TypeAlias = Literal["given", "labels", "answers"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Scoring:
    """All that is needed to score any rows."""

    items: Items
    low: float
    high: float
    range_source: RangeSource
    """Where the response range is from; "answers" are the lowest and highest in the data."""
    wording: AnswerScores | None

    @property
    def least(self) -> int:
        """The fewest answers that give a score."""
        return self.items.declared.least or math.ceil(len(self.items.is_reversed) / 2)

    def scores(self, answers: Floats) -> Floats:
        """A sum is prorated, so that a skipped item does not count as a 0."""
        counts = np.count_nonzero(~np.isnan(answers), axis=1)
        totals = np.where(counts >= self.least, np.nansum(answers, axis=1), np.nan)
        if self.items.declared.score == "sum":
            totals *= answers.shape[1]
        return np.asarray(totals / np.maximum(counts, 1))


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoredScale:
    """A scale in the rows that met the criteria, whatever else those rows lack."""

    name: str
    scoring: Scoring
    answers: Floats
    """Of the rows that have every item."""
    scores: Floats
    """Of the rows that have a score."""

    @classmethod
    def of(cls, name: str, scoring: Scoring, answers: Floats, is_kept: Flags) -> Self:
        kept = answers[is_kept]
        scores, is_complete = scoring.scores(kept), ~np.isnan(kept).any(axis=1)
        return cls(
            name=name, scoring=scoring, answers=kept[is_complete], scores=scores[~np.isnan(scores)]
        )

    @cached_property
    def numbers(self) -> dict[str, Any]:
        keys, n = self.scoring.items.is_reversed, len(self.scores)
        return {
            "term": self.name,
            "n_items": len(keys),
            "items": list(keys),
            "reversed": [item for item in keys if keys[item]],
            "score": self.scoring.items.declared.score,
            "range": [self.scoring.low, self.scoring.high],
            "n": n,
            "mean": float(self.scores.mean()) if n else None,
            "sd": float(self.scores.std(ddof=1)) if n > 1 else None,
            "n_complete": len(self.answers),
            "alpha": alpha(self.answers),
            "omega": omega(self.answers),
        }
