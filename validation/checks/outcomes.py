"""What checking one file came to."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, TypeAlias

from .claims import Judgement, Status
from .paths import spelled
from .snapshots import Comparison


@dataclass(frozen=True, kw_only=True)
class Passage:
    """The figures of one place in a publication."""

    source: str
    judgements: tuple[Judgement, ...]
    lacking: str | None = None
    """Why the data that the file names could not be had."""


@dataclass(frozen=True, kw_only=True)
class ClaimsOutcome:
    file: str
    title: str | None
    about: str
    passages: tuple[Passage, ...]

    @property
    def judgements(self) -> list[Judgement]:
        return [judgement for passage in self.passages for judgement in passage.judgements]

    @property
    def counts(self) -> Counter[Status]:
        return Counter(judgement.status for judgement in self.judgements)

    @property
    def is_unchecked(self) -> bool:
        return set(self.counts) == {"data not available"}

    @property
    def fails(self) -> bool:
        return self.is_unchecked or any(judgement.fails for judgement in self.judgements)

    def numbers(self) -> list[dict[str, Any]]:
        return [
            {
                "file": self.file,
                "source": passage.source,
                "claim": spelled(each.claim.steps),
                "printed": each.claim.printed.text,
                "computed": None if each.computed is None else float(each.computed),
                "mc_error": float(each.mc_error) or None,
                "status": each.status,
                "failed": each.fails,
                "reason": each.claim.reason or passage.lacking,
            }
            for passage in self.passages
            for each in passage.judgements
        ]


@dataclass(frozen=True, kw_only=True)
class SnapshotOutcome:
    file: str
    name: str | None = None
    """Which analysis, in a report of several."""
    comparison: Comparison | None = None
    obstacle: str = ""
    """Why there is no comparison."""
    is_updated: bool = False

    @property
    def fails(self) -> bool:
        return self.comparison is None or (self.comparison.fails and not self.is_updated)

    def numbers(self) -> dict[str, Any]:
        return {**vars(self), "failed": self.fails}


Outcome: TypeAlias = ClaimsOutcome | SnapshotOutcome
