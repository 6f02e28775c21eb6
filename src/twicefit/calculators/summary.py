"""Test and report from printed statistics, without the data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from twicefit.formulas.calculators import from_statistics
from twicefit.formulas.calculators.arguments import confidence_level, given, take_reading
from twicefit.formulas.calculators.from_moments import Regression, regression
from twicefit.formulas.calculators.moments import moments
from twicefit.formulas.calculators.options import SummaryOptions
from twicefit.formulas.calculators.paper_table import read_moments
from twicefit.formulas.common.errors import InputError
from twicefit.formulas.common.keywords import configured
from twicefit.formulas.inference.correlation import CorrelationTest
from twicefit.reporting.document.blocks import Document
from twicefit.reporting.sections.calculators.from_moments import regression_report
from twicefit.reporting.sections.calculators.from_statistics import (
    coefficient_report,
    correlation_report,
)

from .calculation import Calculation


@dataclass(repr=False, eq=False)
class CoefficientSummary(Calculation):
    test: from_statistics.Coefficient
    options: SummaryOptions

    def _numbers(self) -> Mapping[str, Any]:
        numbers = {k: v for k, v in vars(self.test).items() if k not in ("term", "beta")}
        return {
            "n": self.options.n,
            "level": self.options.level,
            **numbers,
            "df": None if self.options.normal else self.test.df,
        }

    def _compose(self) -> Document:
        return coefficient_report(self.test, self.options.n, self.options.level)


@dataclass(repr=False, eq=False)
class CorrelationSummary(Calculation):
    test: CorrelationTest

    def _numbers(self) -> Mapping[str, Any]:
        return {**vars(self.test), "r_squared": self.test.r**2}

    def _compose(self) -> Document:
        return correlation_report(self.test)


@dataclass(repr=False, eq=False)
class RegressionSummary(Calculation):
    regression: Regression
    level: float

    def _numbers(self) -> Mapping[str, Any]:
        found = self.regression
        return {
            "formula": found.formula,
            "n": found.fit.n,
            "level": self.level,
            "coefficients": found.coefficients,
            "fit": {**vars(found.fit), "ms_model": found.ms_model, "ms_error": found.ms_error},
            "terms": found.terms,
            **vars(found.table),
        }

    def _compose(self) -> Document:
        return regression_report(self.regression, self.level)


def summary(
    table: Any = None,
    *,
    variables: Any = None,
    means: Any = None,
    sds: Any = None,
    correlations: Any = None,
    **options: Any,
) -> CoefficientSummary | CorrelationSummary | RegressionSummary:
    """Test a coefficient or a correlation, or rebuild a regression, from printed numbers.

    - `b`, `se` and `n`, with `predictors`, `null`, `alternative`, or `normal=True` for no `n`;
    - `r` and `n`, with `alternative`;
    - `n`, with `outcome` or `formula`, and either `table`, a file or data frame laid out as in a
      paper, or `variables`, `means`, `sds` and `correlations` (full, or the lower triangle).

    All take `level`; a file takes the keywords for reading one, such as `sheet`.

    >>> round(summary(b=1.893, se=0.267, n=28).to_dict()["statistic"], 2)
    7.09
    """
    reading = take_reading(options, table)
    chosen = configured(SummaryOptions, options)
    level = confidence_level(chosen.level)
    has_lists = any(part is not None for part in (variables, means, sds, correlations))
    if table is not None and has_lists:
        raise InputError("Give either a table or variables, means, sds and correlations; not both.")
    if table is not None:
        from twicefit.formulas.data.sources import open_table

        read, source = read_moments(open_table(table, reading))
        result = RegressionSummary(regression(read, chosen), level)
        return result.recorded("summary", chosen, reading, source=source)
    if has_lists:
        listed = moments(variables, means, sds, correlations)
        result = RegressionSummary(regression(listed, chosen), level)
        return result.recorded("summary", chosen, **vars(listed))
    if given(chosen, "b se"):
        return CoefficientSummary(from_statistics.from_coefficient(chosen), chosen).recorded(
            "summary", chosen
        )
    if given(chosen, "r"):
        return CorrelationSummary(from_statistics.from_correlation(chosen)).recorded(
            "summary", chosen
        )
    raise InputError(
        "There is nothing to test. With n, give b and se, or r, or a table of means, SDs and "
        "correlations."
    )
