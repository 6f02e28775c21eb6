"""The cells, headings and notes that the tables of the Results share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.inference.effects import Effect, Mean
from twicefit.formulas.inference.predictors import Groups
from twicefit.reporting.document.blocks import Heading, Row
from twicefit.reporting.document.text import Text, Words, say, styled
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa
from twicefit.reporting.style.marks import unmarked
from twicefit.reporting.style.names import with_unit
from twicefit.reporting.style.notes import limit_headings
from twicefit.reporting.style.prose import sentence

DASH = "—"
_Entry = TypeVar("_Entry", Effect, Mean)


def test_cells(voice: Voice, test: Estimate | JointTest) -> tuple[str, str]:
    if test.statistic is None or test.p_value is None:
        return DASH, DASH
    return apa.fixed(test.statistic), apa.p_value(test.p_value, voice.alpha)


def df_cell(test: JointTest) -> Text:
    return styled(apa.test_degrees(test), "nobreak")


@dataclass(frozen=True)
class StatisticColumns:
    """Where a table of estimates has its df: in the heading if all rows agree, else in a column."""

    name: str
    has_df_column: bool = False
    has_fractions: bool = False

    @classmethod
    def of(cls, rows: Sequence[Estimate]) -> "StatisticColumns":
        if len(shown := {unmarked(apa.degrees(row.df)) for row in rows}) > 1:
            return cls("*t*", has_df_column=True, has_fractions=any("." in df for df in shown))
        return cls(apa.test_name(rows[0]))

    @property
    def headings(self) -> list[Heading]:
        statistic = Heading(say(self.name))
        return [statistic, Heading(say("*df*"))] if self.has_df_column else [statistic]

    def cells(self, voice: Voice, row: Estimate) -> list[str]:
        """Return the cells under `headings`, and then p."""
        statistic, p = test_cells(voice, row)
        df = apa.degrees(row.df)
        if self.has_fractions and df.isdigit():
            df += ".00"
        return [statistic, df, p] if self.has_df_column else [statistic, p]


def in_shown_order(entries: Sequence[_Entry]) -> Sequence[_Entry]:
    """Order groups as Table 1 and the figures do. Chosen values stay in the order given."""
    if not all(isinstance(each.predictor, Groups) for each in entries[0].at):
        return entries
    return sorted(entries, key=lambda entry: [each.place for each in entry.at])


def dash_note(rows: Sequence[Row]) -> str:
    has_dash = any(DASH in row.cells[1:] for row in rows)
    return "A dash marks a value that the data cannot give." if has_dash else ""


def estimate_cells(row: Estimate, places: int) -> list[str]:
    """Return an estimate, its SE and its limits."""
    limits = (DASH, DASH) if row.statistic is None else apa.limits(row, places)
    return [apa.estimate(row, places), apa.fixed(row.std_error, places), *limits]


def unadjusted_note() -> Text:
    return sentence(say("the *p* values are not adjusted for multiple testing"))


def _has_error(size: Size) -> bool:
    """A back-transformed interval is not symmetric, so no SE goes with it."""
    return size.scale not in ("percent", "geometric mean", "ratio", "probability")


def size_headings(voice: Voice, name: Words, size: Size, unit: str | None) -> list[Heading]:
    error = [Heading(say("*SE*"))] if _has_error(size) else []
    return [Heading(name + with_unit("", unit)), *error, *limit_headings(voice.findings.level)]


def size_cells(size: Size, places: int) -> list[str]:
    error = [apa.fixed(size.std_error, places)] if _has_error(size) else []
    limits = [DASH if end is None else apa.nonzero(end, places) for end in (size.low, size.high)]
    return [apa.fixed(size.value, places), *error, *limits]
