"""What checking one file came to."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, TypeAlias

from twicefit.validation.claims.judgement import Judgement, Status
from twicefit.validation.manuscripts.judgement import JudgedResult, Standing
from twicefit.validation.snapshots.drift import Drift

from .json_paths import spelled


@dataclass(frozen=True, kw_only=True)
class JudgedSource:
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
    sources: tuple[JudgedSource, ...]

    @property
    def judgements(self) -> list[Judgement]:
        return [judgement for judged in self.sources for judgement in judged.judgements]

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
                "source": judged.source,
                "claim": spelled(each.claim.steps),
                "printed": each.claim.printed.text,
                "computed": None if each.computed is None else float(each.computed),
                "mc_error": float(each.mc_error) or None,
                "status": each.status,
                "failed": each.fails,
                "reason": each.claim.reason or judged.lacking,
            }
            for judged in self.sources
            for each in judged.judgements
        ]


@dataclass(frozen=True, kw_only=True)
class SnapshotOutcome:
    file: str
    name: str | None = None
    """Which analysis, in a report of several."""
    comparison: Drift | None = None
    obstacle: str = ""
    """Why nothing was compared."""
    is_updated: bool = False

    @property
    def fails(self) -> bool:
        return self.comparison is None or (self.comparison.fails and not self.is_updated)

    def numbers(self) -> dict[str, Any]:
        return {**vars(self), "failed": self.fails}


@dataclass(frozen=True, kw_only=True)
class ManuscriptOutcome:
    file: str
    results: tuple[JudgedResult, ...] = ()
    against: str | None = None
    """What it was compared with."""
    remarks: tuple[str, ...] = ()
    """What the reader must know of that, such as that it could not be rerun."""
    obstacle: str = ""
    """Why it could not be read."""

    @property
    def counts(self) -> Counter[Standing]:
        return Counter(result.status for result in self.results)

    @property
    def findings(self) -> list[JudgedResult]:
        return [result for result in self.results if result.fails]

    @property
    def is_unchecked(self) -> bool:
        """Nothing was learned of what the user asked."""
        if self.against is not None:
            return not any(result.match for result in self.results)
        return set(self.counts) <= {"unchecked"}

    @property
    def fails(self) -> bool:
        return self.is_unchecked or bool(self.findings)


CheckOutcome: TypeAlias = ClaimsOutcome | SnapshotOutcome | ManuscriptOutcome
