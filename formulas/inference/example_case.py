"""One analysed row, to show what a fitted value and a residual are."""

from dataclasses import dataclass

from twicefit.formulas.fit.protocols import LeastSquaresFit


@dataclass(frozen=True, kw_only=True)
class ExampleCase:
    row: int
    """As numbered in the data."""
    observed: float
    fitted: float
    residual: float


def first_case(fit: LeastSquaresFit) -> ExampleCase:
    rows, model = fit.rows(), fit.model
    return ExampleCase(
        row=int(model.sample.row_numbers[0]),
        observed=float(model.outcome.values[0, 0]),
        fitted=float(rows.fitted[0]),
        residual=float(rows.residuals[0]),
    )
