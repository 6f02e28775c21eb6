"""What the six checks' wordings share."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from twicefit.reporting.document.text import Text, Words, join, series, styled
from twicefit.reporting.style import apa
from twicefit.reporting.style.marks import unmarked
from twicefit.reporting.style.names import Names
from twicefit.validation.assumptions import Assessment
from twicefit.validation.assumptions.grading import ChiSquareTest, FTest

from .refits import RefitOutcomes

_MOST_LISTED = 5


@dataclass(frozen=True)
class Finding:
    text: Words
    warning: Words = ""
    """A clause for the Summary, used if the verdict is "problem"."""


@dataclass(frozen=True)
class Context:
    assessment: Assessment
    names: Names
    bootstrapped: bool = False
    refits: RefitOutcomes | None = None

    @property
    def errors_advised_for(self) -> Literal["shocks", "repeats", "time", "spread"] | None:
        """A model has one kind of standard error, so only the gravest need gets its remedy."""
        if not (checks := self.assessment.checks):
            return None
        found, flagged = checks.independence, ("caution", "problem")
        if found.lasting_shocks:
            return "shocks"
        if found.repeats and found.repeats.verdict == "problem":
            return "repeats"
        in_time = found.time_series.correlation.verdict if found.time_series else None
        if not self.assessment.errors.allows_dependence:
            if in_time in flagged or found.serial_verdict in flagged:
                return "time"
            if checks.equal_variance.robust and self.assessment.errors.is_classical:
                return "spread"
        return "repeats" if found.repeats else None

    def coefficient(self, name: str) -> str:
        column = next(c for c in self.assessment.model.columns if c.name == name)
        return self.names.coefficient(column) if column.term.variables else "the intercept"

    def term(self, name: str) -> str:
        return self.names.term(next(t for t in self.assessment.model.terms if t.name == name))


def code(text: str) -> Text:
    return styled(text, "code")


def option(flag: str, value: str) -> Text:
    """Show an option as it is typed in a shell."""
    return code(f"{flag} {shlex.quote(value)}")


def p_is(p: float) -> Text:
    return apa.stat("*p*", apa.p_value(p))


def f_test(test: FTest) -> Text:
    if test.statistic is None:
        return p_is(test.p_value)
    name = f"*F*({apa.degrees(test.df)}, {apa.degrees(test.df_error)})"
    shown = apa.stat(name, apa.fixed(test.statistic))
    return join([shown, p_is(test.p_value)], ", ")


def chi_square(test: ChiSquareTest) -> Text:
    shown = apa.stat(f"χ²({apa.degrees(test.df)})", apa.fixed(test.statistic))
    return join([shown, p_is(test.p_value)], ", ")


def few(items: Sequence[str], total: int | None = None) -> Text:
    """List the first few of `total` items.

    >>> str(few(["a", "b"], 40))
    'a, b, and 38 more'
    """
    shown = list(items[:_MOST_LISTED])
    rest = (total or len(items)) - len(shown)
    return series([*shown, f"{apa.count(rest)} more"] if rest else shown)


def rows(numbers: Sequence[int], total: int | None = None) -> Text:
    return ("row " if len(numbers) == 1 else "rows ") + few([str(n) for n in numbers], total)


def apart(
    first: float, second: float, decimals: int, show: Callable[[float, int], str] = apa.fixed
) -> tuple[str, str]:
    """Show two numbers with up to two further decimals, if that tells them apart.

    >>> apart(0.331, 0.334, 2)
    ('0.331', '0.334')
    """
    shown = [(show(first, decimals + i), show(second, decimals + i)) for i in range(3)]
    return next((pair for pair in shown if unmarked(pair[0]) != unmarked(pair[1])), shown[0])
