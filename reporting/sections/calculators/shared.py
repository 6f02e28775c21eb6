"""Wording and layouts that the calculators' reports have in common."""

from collections.abc import Iterable

from twicefit.formulas.common.choices import Alternative
from twicefit.formulas.distributions.central import Distribution
from twicefit.reporting.document.blocks import Heading, Paragraph, Row, Table
from twicefit.reporting.document.text import Text, Words, styled
from twicefit.reporting.sections.null_plot import axis_label
from twicefit.reporting.style import apa

ROUNDED_INPUTS = Paragraph(
    "These results come from printed statistics, not from the data. Rounding in the inputs limits "
    "their accuracy, so the last digits, and a verdict close to α, may differ from the original "
    "analysis. The model's assumptions could not be checked.",
    key="accuracy",
    role="aside",
)


def distribution_name(distribution: Distribution) -> Text:
    return styled(distribution.symbol, "italic") + axis_label(distribution)[1:]


def sidedness(alternative: Alternative) -> str:
    return "two-sided" if alternative == "two-sided" else "one-sided"


def relation(alternative: Alternative) -> str:
    return "different from" if alternative == "two-sided" else f"{alternative} than"


def significantly(p: float, alpha: float) -> str:
    return "significantly" if p < alpha else "not significantly"


def chance(p: float, decimals: int) -> str:
    """Show a computed probability, which is never certain even where its float is 1."""
    return apa.proportion(min(p, 1 - 2**-53), decimals)


def listing(key: str, title: Words, rows: Iterable[tuple[Words, Words]], note: Words) -> Table:
    """Return a table of quantities and their values."""
    headings = (Heading("Quantity"), Heading("Value", align="center"))
    return Table(key=key, title=title, headings=headings, rows=tuple(map(Row, rows)), note=note)
