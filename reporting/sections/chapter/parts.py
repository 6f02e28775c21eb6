"""What a chapter is made from, and what its text calls each model."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from twicefit.formulas.inference.pooled import Pooled
from twicefit.formulas.model.records import Model
from twicefit.reporting.document.blocks import Document
from twicefit.reporting.document.text import series
from twicefit.reporting.sections.side_by_side import Display
from twicefit.reporting.sections.styles import Subject

_OWN_LABEL = re.compile(r"((?:[^\W\d]+ ){0,2}[^\W\d]*\d[\w.]{0,3})(?:[:.] .+)?")
_NUMBERED = re.compile(r"(Model|Hypothesis|Study) (\S+)")
_PLURALS = {"Model": "Models", "Hypothesis": "Hypotheses", "Study": "Studies"}
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True, kw_only=True, eq=False)
class StudyModel:
    """One model of the study."""

    name: str
    """It prefixes the keys of the model's passages, tables and figures."""
    label: str
    """What the text calls it."""
    title: str | None
    subject: Subject
    overview: Pooled
    """Models of the same data share one."""
    decimals: int | None = None

    @property
    def model(self) -> Model:
        return self.subject.analysis.fit.model

    @property
    def is_one_equation(self) -> bool:
        """It has neither steps nor paths, so one column of a shared table holds it whole."""
        analysis = self.subject.analysis
        return len(analysis.findings.steps) == 1 and not analysis.mediation

    @property
    def heading(self) -> str:
        if not self.title:  # Its first sentence says what it is.
            return self.label
        return self.title if self.title.startswith(self.label) else f"{self.label}: {self.title}"


@dataclass(frozen=True, kw_only=True, eq=False)
class StudyCalculation:
    name: str
    document: Document


@dataclass(frozen=True, kw_only=True, eq=False)
class SharedTable:
    key: str
    models: tuple[StudyModel, ...]
    display: Display
    headings: tuple[str, ...] = ()


def labels_for(titles: Sequence[str | None]) -> list[str]:
    """Call each model by the start of its title, or else by its number.

    >>> labels_for(["H2a: Sleep and Stress", "Sleep and Age", None])
    ['H2a', 'Model 2', 'Model 3']
    """
    numbered = [f"Model {number}" for number in range(1, len(titles) + 1)]
    starts = (_OWN_LABEL.fullmatch(title or "") for title in titles)
    own = [start[1] if start else label for start, label in zip(starts, numbered, strict=True)]
    return own if len(set(own)) == len(own) else numbered


def grouped(
    models: Iterable[StudyModel], by: Callable[[StudyModel], _Key]
) -> dict[_Key, list[StudyModel]]:
    groups: dict[_Key, list[StudyModel]] = {}
    for each in models:
        groups.setdefault(by(each), []).append(each)
    return groups


def labels(models: Sequence[StudyModel]) -> str:
    """Name some models: "Models 1 and 3", "H1, H2, and H4"."""
    parts = [_NUMBERED.fullmatch(each.label) for each in models]
    nouns = {part and part[1] for part in parts}
    if len(models) > 1 and len(nouns) == 1 and (noun := nouns.pop()):
        numbers = [part[2] for part in parts if part]
        if (
            len(numbers) > 3
            and numbers[0].isdecimal()
            and numbers == [str(int(numbers[0]) + i) for i in range(len(numbers))]
        ):
            return f"{_PLURALS[noun]} {numbers[0]} to {numbers[-1]}"
        return f"{_PLURALS[noun]} {series(numbers)}"
    return str(series(each.label for each in models))
